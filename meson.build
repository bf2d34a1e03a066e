project('placer', 'c',
  version: '1.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release', 'b_ndebug=if-release'])

cc = meson.get_compiler('c')

# Fused multiply-adds would make plans differ from one machine to the next.
add_project_arguments('-D_GNU_SOURCE', '-DPLACER_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-ffp-contract=off', '-fno-math-errno', '-Wshadow', '-Wvla',
    '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wundef'),
  language: 'c')

public_includes = include_directories('include')
source_includes = include_directories('include', 'src')
math_dep = cc.find_library('m', required: false)
threads_dep = dependency('threads')

# A project that takes placer as a subproject wants the library and none of the programs' needs.
build_programs = get_option('programs').disable_auto_if(meson.is_subproject()).allowed()
tests_wanted = get_option('tests').disable_auto_if(meson.is_subproject())
build_tests = dependency('check', required: tests_wanted).found()

subdir('src')
if build_programs
  # Declared here so that they land at the top of the build folder.
  if cli_sources.length() > 0
    placer_cli = executable('placer', cli_sources, dependencies: cli_deps, install: true)
  endif
  if daemon_main.length() > 0
    placerd = executable('placerd', daemon_main, dependencies: daemon_deps, install: true)
  endif
  subdir('config')
  subdir('systemd')
  subdir('docs')
endif
if build_tests and build_programs
  subdir('tests')
endif
