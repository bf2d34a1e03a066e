/* Plans made by filling one processor after the other. */
#ifndef PLACER_SOLVE_GENERAL_FILL_H
#define PLACER_SOLVE_GENERAL_FILL_H

#include "solve/general/graph.h"

/* Offers plans that take the services roughly in `order`, which must keep `after`. Unless it
 * returns false, because the search is to stop, `plan` receives one that keeps `after` and uses
 * allowed places, but may break the other rules. */
bool fill_processors(struct search *search, const struct graph *graph, const int *order,
                     struct plan *plan);

/* One pass, whatever the budget says, unless the model is too large for that to be brief. */
void fill_at_once(struct search *search, const struct graph *graph, struct plan *plan);

#endif
