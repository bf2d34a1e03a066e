/* Any weighted mean of the cycle times is at most the period. These weights make it large. */
#ifndef PLACER_SOLVE_GENERAL_WEIGHTS_H
#define PLACER_SOLVE_GENERAL_WEIGHTS_H

#include "solve/general/graph.h"

/* Writes a positive weight for each processor's busy time, before division by its replicas. */
void balance_weights(struct search *search, const struct graph *graph, double *weights);

/* A bound on the period from single services and links, each seeing the least volume it can. */
double largest_step_bound(struct search *search, const struct graph *graph);

#endif
