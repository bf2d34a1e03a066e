/* For unrelated machines: annealing over short chains of jobs that push each other on. */
#ifndef PLACER_SOLVE_MAKESPAN_CHAINS_H
#define PLACER_SOLVE_MAKESPAN_CHAINS_H

#include "solve/makespan/shop.h"

/* Starts from `hosts`, which it changes, and offers each better plan. */
void anneal_chains(const struct shop *shop, const double *prices, int *hosts,
                   struct allowance *allowance, uint64_t *random);

#endif
