store_libraries = [
  dependency('sqlite3', version: '>= 3.35'),
  dependency('libpq', version: '>= 14'),
  dependency('libssl'),
  dependency('gnutls'),
]

store_dep = declare_dependency(
  link_with: static_library('store', 'admission.c', 'copy.c', 'cursor.c', 'driver.c', 'job.c',
    'labels.c', 'listing.c', 'postgres.c', 'postgres_connect.c', 'postgres_wait.c', 'requests.c',
    'schema.c', 'sqlite.c', 'sqlite_room.c', 'statements.c', 'store.c',
    include_directories: source_includes,
    dependencies: store_libraries),
  include_directories: source_includes,
  dependencies: store_libraries)
