#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>

/* Each test program defines this; main() comes from the support library. */
Suite *test_suite(void);

#endif
