check_programs += [
  ['http', files('test_http.c'), [http_dep]],
  ['daemon', files('test_daemon.c'), daemon_deps],
  ['server', files('test_server.c'), [store_test_dep, daemon_deps]],
]
