/* The least period in a free order: NP-hard, solved by an anytime search. */
#ifndef PLACER_SOLVE_PERIOD_PERIOD_H
#define PLACER_SOLVE_PERIOD_PERIOD_H

#include "solve/search/search.h"

/* Needs a first plan. */
void solve_period(struct search *search);

#define PERIOD_ALGORITHM "convex branch and bound"

/* ---- The same method in turns, for the general search ---- */

struct period_solver;

/* Whether the model has rules that the method keeps: `after`, size_factor, memory, min_services and
 * max_latency. The caller must see that it has no web or sizing fields. */
bool period_takes_rules(const struct search *search);
/* Whether it has remote services, and no field beside them that the method does not keep. */
bool period_takes_calls(const struct search *search);

/* The search must have a plan. NULL if it is settled or stopped, or out of memory. */
struct period_solver *period_open(struct scope *scope);
/* Each thread goes on for about `work` steps. False if there is no use in more. */
bool period_advance(struct period_solver *solver, uint64_t work);
/* Accepts NULL. Comes before the scope's release. */
void period_close(struct period_solver *solver);

#endif
