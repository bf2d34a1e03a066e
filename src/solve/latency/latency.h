/* The least latency in a free order with arbitrary costs: NP-hard, solved by an anytime search.
 * docs/methods-latency.md describes the method and says why its bounds hold. */
#ifndef PLACER_SOLVE_LATENCY_LATENCY_H
#define PLACER_SOLVE_LATENCY_LATENCY_H

#include "solve/search.h"

/* The traits that solve_latency() takes into account, or that cannot change a latency. */
#define LATENCY_TRAITS (TRAIT_COSTS | TRAIT_ONLY_ON | TRAIT_REPLICAS | TRAIT_DELAY | TRAIT_OVERLAP)

/* For a free order with the latency objective and no other traits, in which every service has
 * somewhere to run. Starts from the search's best plan, if it has one. */
void solve_latency(struct search *search);

#endif
