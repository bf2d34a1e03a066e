inih_dep = dependency('inih')
config_dir = get_option('prefix') / get_option('sysconfdir') / 'placer'

daemon_args = ['-DPLACER_DEFAULT_CONFIG="@0@"'.format(config_dir / 'placerd.conf')]
if cc.has_header_symbol('ini.h', 'ini_max_line', dependencies: inih_dep)
  daemon_args += '-DHAVE_INI_MAX_LINE'
endif

daemon_sources = files(
  'command_line.c',
  'config_file.c',
  'cpus.c',
  'listener.c',
  'service.c',
  'setting_table.c',
  'settings.c',
)

daemon_needs = [http_dep, inih_dep, dependency('libsystemd')]
daemon_main = files('main.c')
daemon_deps = [declare_dependency(
  link_with: static_library('daemon', daemon_sources, c_args: daemon_args,
    dependencies: daemon_needs),
  dependencies: daemon_needs)]
