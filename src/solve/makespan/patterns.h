/* For uniform machines with few jobs each: the linear program over whole machine loads. */
#ifndef PLACER_SOLVE_MAKESPAN_PATTERNS_H
#define PLACER_SOLVE_MAKESPAN_PATTERNS_H

#include "solve/makespan/shop.h"

/* Keeps the patterns found, from one call to the next. */
struct patterns;

/* NULL if out of memory, or if the shop is too large for this method. */
struct patterns *patterns_new(const struct shop *shop);
void patterns_free(struct patterns *patterns);

/* Whether the jobs whose host is -1 fit within `period` on the machines that host none, if machines
 * may mix patterns in fractions. Only CANNOT_FIT is a proof. */
enum verdict patterns_relax(struct patterns *patterns, double period, const int *hosts,
                            struct allowance *allowance);

/* After FITS: gives machines the patterns that are used whole or, if there is none, the one that is
 * used most, give or take `noise`. Returns the number of jobs placed. */
int patterns_round(struct patterns *patterns, int *hosts, double noise, uint64_t *random);

#endif
