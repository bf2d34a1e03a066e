unit_dir = get_option('prefix') / 'lib' / 'systemd' / 'system'

# Only @bindir@ is replaced: the other @ words are systemd's, and have no closing @.
configure_file(input: 'placerd.service.in', output: 'placerd.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: unit_dir)
install_data('placerd.socket', install_dir: unit_dir)
