/* For unrelated machines: the exact search, by branch and bound with a knapsack per machine. */
#ifndef PLACER_SOLVE_MAKESPAN_BRANCH_H
#define PLACER_SOLVE_MAKESPAN_BRANCH_H

#include "solve/makespan/shop.h"

/* Tries to place the jobs whose host is -1 within `period`, beside the others. Writes their hosts
 * if it answers FITS. `prices` are those of find_prices(). */
enum verdict assign_exactly(const struct shop *shop, const double *prices, double period,
                            int *hosts, struct allowance *allowance);

#endif
