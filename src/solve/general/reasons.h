/* Proofs that no valid plan exists, in words that say what to change. */
#ifndef PLACER_SOLVE_GENERAL_REASONS_H
#define PLACER_SOLVE_GENERAL_REASONS_H

#include "solve/general/graph.h"

/* Refutes the search, and returns true, if `after` leaves a service no processor, or if some
 * stretch of processors is short of memory or of services. */
bool refute_by_windows(struct search *search, const struct graph *graph);

/* For a search without a plan, whose model has max_period or max_latency: minimises the limited
 * measure for about `effort` steps, which may give it a plan or refute it. */
void try_meeting_limit(struct search *search, uint64_t effort);

/* Refutes a search that is known to have no valid plan, after looking for the rule to blame. */
void refute_with_cause(struct search *search, const struct graph *graph);

#endif
