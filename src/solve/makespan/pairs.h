/* For related machines: local search that shares out the jobs of two machines afresh. */
#ifndef PLACER_SOLVE_MAKESPAN_PAIRS_H
#define PLACER_SOLVE_MAKESPAN_PAIRS_H

#include "solve/makespan/shop.h"

/* Starts from `hosts`, which it changes, and offers each better plan. */
void repartition_pairs(const struct shop *shop, int *hosts, struct allowance *allowance,
                       uint64_t *random);

#endif
