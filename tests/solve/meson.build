check_programs += [['general', files('test_general.c'), []]]
check_programs += [['polynomial', files('test_polynomial.c'), []]]
check_programs += [['results', files('test_results.c'), []]]
check_programs += [['solve', files('test_solve.c'), []]]
check_programs += [['interruptions', files('test_interruptions.c'),
  declare_dependency(link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc')]]
check_programs += [['period', files('test_period.c'), []]]
check_programs += [['makespan', files('test_makespan.c'), []]]
check_programs += [['latency', files('test_latency.c'), []]]
