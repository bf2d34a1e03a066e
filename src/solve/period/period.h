/* The least period in a free order: NP-hard, solved by an anytime search. */
#ifndef PLACER_SOLVE_PERIOD_PERIOD_H
#define PLACER_SOLVE_PERIOD_PERIOD_H

#include "solve/search.h"

/* The traits that solve_period() takes into account. */
#define PERIOD_TRAITS (TRAIT_COSTS | TRAIT_ONLY_ON | TRAIT_REPLICAS | TRAIT_DELAY | TRAIT_OVERLAP)

/* For a free order with the period objective and no other traits, in which every service has
 * somewhere to run. Starts from the search's best plan, if it has one. */
void solve_period(struct search *search);

#endif
