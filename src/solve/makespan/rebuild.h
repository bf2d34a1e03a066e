/* For unrelated machines: frees the least settled jobs of the best plan, and places them exactly.
 */
#ifndef PLACER_SOLVE_MAKESPAN_REBUILD_H
#define PLACER_SOLVE_MAKESPAN_REBUILD_H

#include "solve/makespan/shop.h"

/* Offers each better plan. *freed is how many jobs to free, which it adapts to what it can solve.
 * `hosts` is scratch space. */
void rebuild_parts(const struct shop *shop, const double *prices, double *freed, int *hosts,
                   struct allowance *allowance, uint64_t *random);

#endif
