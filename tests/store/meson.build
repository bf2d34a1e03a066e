wrapped_calls = []
foreach name : ['malloc', 'calloc', 'realloc', 'strdup', 'sqlite3_step', 'PQsendQueryPrepared']
  wrapped_calls += '-Wl,--wrap=' + name
endforeach

store_test_dep = declare_dependency(sources: files('faults.c', 'places.c'),
  compile_args: '-DPOSTGRES_SCRIPT="@0@"'.format(meson.current_source_dir() / 'postgres'),
  link_args: wrapped_calls,
  dependencies: store_dep)

check_programs += [
  ['store', files('test_store.c'), [store_test_dep]],
  ['jobs', files('test_jobs.c'), [store_test_dep, jobs_dep]],
]
