library_sources = []
subdir('model')
subdir('solve')

libplacer = both_libraries('placer', library_sources,
  include_directories: source_includes,
  dependencies: [math_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: '1',
  install: true)

# The programs and the tests link the library statically and may include its private headers.
core_dep = declare_dependency(link_with: libplacer.get_static_lib(),
  include_directories: source_includes,
  dependencies: [math_dep, threads_dep])

if build_programs
  subdir('log')
  subdir('codec')
  subdir('cli')
  subdir('store')
  subdir('jobs')
  subdir('web')
  subdir('http')
  subdir('daemon')
endif
