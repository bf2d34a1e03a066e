cli_sources = files(
  'answer.c',
  'arguments.c',
  'client.c',
  'input.c',
  'job_id.c',
  'live.c',
  'local.c',
  'main.c',
  'remote.c',
  'report.c',
  'sheet.c',
  'terminal.c',
  'view.c',
  'view_chain.c',
  'view_explanation.c',
  'view_svg.c',
)
cli_deps = [codec_dep, dependency('libcurl', version: '>= 7.66')]

install_data('completion/placer.bash', rename: 'placer',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_data('completion/_placer', install_dir: get_option('datadir') / 'zsh' / 'site-functions')
install_data('completion/placer.fish',
  install_dir: get_option('datadir') / 'fish' / 'vendor_completions.d')
