/* What single services and links impose on the period. */
#ifndef PLACER_SOLVE_GENERAL_STEPS_H
#define PLACER_SOLVE_GENERAL_STEPS_H

#include "solve/general/graph.h"

/* A bound on the period, with each service and link seeing the least volume it can. */
double largest_step_bound(struct search *search, const struct graph *graph);

#endif
