store_libraries = [dependency('sqlite3', version: '>= 3.35'), dependency('libpq', version: '>= 14')]

store_dep = declare_dependency(
  link_with: static_library('store', 'admission.c', 'copy.c', 'driver.c', 'job.c', 'postgres.c',
    'postgres_connect.c', 'requests.c', 'schema.c', 'sqlite.c', 'statements.c', 'store.c',
    include_directories: source_includes,
    dependencies: store_libraries),
  include_directories: source_includes,
  dependencies: store_libraries)
