check_programs += [
  ['http', files('test_http.c'), [http_dep]],
  ['daemon', files('test_daemon.c'), daemon_deps],
]
