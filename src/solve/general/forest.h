/* A polynomial relaxation that keeps most of `after`, and gives a bound and an order. */
#ifndef PLACER_SOLVE_GENERAL_FOREST_H
#define PLACER_SOLVE_GENERAL_FOREST_H

#include "solve/general/graph.h"

/* Returns a lower bound on `measure` over all valid plans; 0 if memory or the budget runs out.
 * `weights` are those of balance_weights(), and are used for the period only. `order` is NULL, or
 * receives an order that keeps `after`: the topological one at worst. */
double forest_bound(struct search *search, const struct graph *graph, placer_objective measure,
                    double *weights, int *order);

#endif
