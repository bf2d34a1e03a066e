/* For uniform machines: quick bounds from sums and counts of the largest jobs, and a first plan. */
#ifndef PLACER_SOLVE_MAKESPAN_COUNTING_H
#define PLACER_SOLVE_MAKESPAN_COUNTING_H

#include "solve/makespan/shop.h"

/* Rules out what it can of the periods up to `most`. */
void raise_counting_bound(const struct shop *shop, double most);

/* Gives each job, the largest first, to the machine with the most room left within the bound. */
void offer_largest_first(const struct shop *shop);

#endif
