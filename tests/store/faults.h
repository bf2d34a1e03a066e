/* Makes chosen calls fail. The linker routes our code's calls through here (see meson.build). */
#ifndef TESTS_STORE_FAULTS_H
#define TESTS_STORE_FAULTS_H

#include <stdbool.h>

enum fault { FAULT_ALLOCATION, FAULT_STATEMENT, FAULTS };

/* Lets `calls` succeed, then fails the next `failures`. A PostgreSQL statement fails by losing its
 * connection. Only the first few allocations of a solver thread count: the library has tests of its
 * own for the rest. */
void fault_arm(enum fault fault, long calls, long failures);
bool fault_has_struck(enum fault fault);
void fault_disarm(enum fault fault);

#endif
