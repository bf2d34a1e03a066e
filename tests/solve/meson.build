check_programs += [['general', files('test_general.c'), []]]
check_programs += [['polynomial', files('test_polynomial.c'), []]]
