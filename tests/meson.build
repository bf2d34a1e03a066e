check_dep = dependency('check')

# UBSan findings pass unless they halt; TAP gives meson one line for each check test.
check_env = {
  'CK_TAP_LOG_FILE_NAME': '-',
  'CK_VERBOSITY': 'silent',
  'CK_DEFAULT_TIMEOUT': '300',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

subdir('support')

# Each folder adds rows of [name, sources, dependencies].
check_programs = []
subdir('model')
subdir('solve')
subdir('codec')
subdir('store')
subdir('daemon')
# These also run under ThreadSanitizer, which is too slow for the exhaustive searches of the rest.
threaded_programs = ['jobs', 'store', 'threads']
# A quick run spares these AddressSanitizer, under which known_solution still runs every method.
answer_programs = ['general', 'latency', 'makespan', 'period', 'polynomial', 'results', 'sizing', 'web']
foreach row : check_programs
  test(row[0], executable('test_' + row[0], row[1], dependencies: [support_dep, row[2]]),
    env: check_env, protocol: 'tap', timeout: 600,
    suite: (row[0] in threaded_programs ? ['threads'] : []) +
      (row[0] in answer_programs ? ['answers'] : []))
endforeach

subdir('e2e')
subdir('bench')
subdir('fuzz')
