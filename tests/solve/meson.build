check_programs += [['general', files('test_general.c'), []]]
