/* Branch and bound over nodes, best bound first, on as many threads as the search allows. */
#ifndef PLACER_SOLVE_LATENCY_TREE_H
#define PLACER_SOLVE_LATENCY_TREE_H

#include "solve/latency/descent.h"

/* The search must have a plan. `descent` is scratch space. False, with nothing done, if the
 * instance is too large for a lattice. */
bool search_tree(const struct slots *slots, struct descent *descent);

#endif
