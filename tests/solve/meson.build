check_programs += [['general', files('test_general.c'), []]]
check_programs += [['polynomial', files('test_polynomial.c'), []]]
check_programs += [['results', files('test_results.c'), []]]
