/* Simulated annealing over orders and cuts together. */
#ifndef PLACER_SOLVE_GENERAL_ANNEAL_H
#define PLACER_SOLVE_GENERAL_ANNEAL_H

#include "solve/general/graph.h"

/* Cools once, for about `effort` steps, offering each better plan. `plan` is where it starts, and
 * receives where it ends. It must keep `after` and use allowed places, but may break the other
 * rules. `heat` scales the first temperature: 1 is enough to leave most local optima. */
void anneal(struct search *search, const struct graph *graph, struct plan *plan, uint64_t effort,
            double heat, uint64_t *random);

#endif
