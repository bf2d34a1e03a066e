cli_sources = files(
  'answer.c',
  'arguments.c',
  'client.c',
  'input.c',
  'live.c',
  'local.c',
  'main.c',
  'remote.c',
  'report.c',
  'sheet.c',
  'terminal.c',
  'view.c',
  'view_chain.c',
  'view_svg.c',
)
cli_deps = [codec_dep, dependency('libcurl', version: '>= 7.66')]
