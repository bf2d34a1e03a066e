/* A plan for a planner that cannot wait. */
#ifndef PLACER_SOLVE_FIRST_PLAN_H
#define PLACER_SOLVE_FIRST_PLAN_H

#include "solve/search.h"

/* Offers greedy plans, in near-linear time and whatever the budget says. One of them is valid
 * whenever any plan is, unless there are limits, min_services, or memory in a free order. */
void offer_first_plan(struct search *search);

#endif
