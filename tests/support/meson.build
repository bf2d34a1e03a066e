support_dep = declare_dependency(
  link_with: static_library('support', 'main.c', dependencies: [core_dep, check_dep],
    include_directories: include_directories('..')),
  include_directories: include_directories('..'),
  dependencies: [core_dep, check_dep])
