/* What `after` does to a node. The lattice does not know of it, so the search splits a node on an
 * edge that its best plan breaks, until the two services are apart or fixed to one processor. */
#ifndef PLACER_SOLVE_LATENCY_AFTER_H
#define PLACER_SOLVE_LATENCY_AFTER_H

#include "solve/latency/node.h"

/* Rules out the steps that would put a service on an earlier processor than its leader. `tally` is
 * scratch space for 2n. False if no plan is left. */
bool keep_after_between_processors(const struct slots *slots, struct node *node, int *tally);

/* Moves the fixed steps of services that share a processor into an order that keeps `after` among
 * them, as far as it forms a forest. No plan of the node is quicker than its steps in that order.
 * Does nothing if out of memory. */
void keep_after_within_processors(const struct slots *slots, struct node *node);

/* Where that order breaks `after`, some service has two leaders on its processor that may run
 * either way round. Finds such a pair, for a split on their order. False if there is none, or no
 * room for another edge. */
bool find_unordered_leaders(const struct slots *slots, const struct node *node, struct edge *pair);

#endif
