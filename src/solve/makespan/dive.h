/* What the program over patterns does for the search: it raises the bound, and leads to plans. */
#ifndef PLACER_SOLVE_MAKESPAN_DIVE_H
#define PLACER_SOLVE_MAKESPAN_DIVE_H

#include "solve/makespan/patterns.h"

/* Rules out periods by bisection. *fits_from is the least at which the program was seen to fit,
 * INFINITY at first. True once the bound has come that far. `hosts` is scratch space. */
bool raise_pattern_bound(const struct shop *shop, struct patterns *patterns, double *fits_from,
                         int *hosts, struct allowance *allowance);

/* Fixes the patterns that the program favours at `period`, solving it again each time, and packs
 * the last jobs exactly. Offers the plan if that works. */
void dive_for_plan(const struct shop *shop, struct patterns *patterns, double period, int *hosts,
                   struct allowance *allowance, uint64_t *random);

#endif
