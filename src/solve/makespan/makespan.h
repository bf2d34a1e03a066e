/* The least period in a free order when no service filters: classical makespan scheduling. */
#ifndef PLACER_SOLVE_MAKESPAN_MAKESPAN_H
#define PLACER_SOLVE_MAKESPAN_MAKESPAN_H

#include "solve/search.h"

/* For the models that solve_period() takes. Returns false, having done nothing, if a selectivity is
 * not 1 or the model is out of its range. Starts from the search's best plan, if it has one. */
bool solve_makespan(struct search *search);

#endif
