/* A plan for a planner that cannot wait. */
#ifndef PLACER_SOLVE_FIRST_PLAN_H
#define PLACER_SOLVE_FIRST_PLAN_H

#include "solve/search.h"

/* With more services than this, a valid plan at once is worth more than a better one. */
enum { FIRST_PLAN_MANY = 5000 };

/* The budget is spent, and the instance so large that even a first plan takes milliseconds. */
static inline bool first_plan_is_hurried(const struct search *search)
{
    return search->model->n > FIRST_PLAN_MANY && search->budget->stopped != PLACER_STOP_NONE;
}

/* Offers greedy plans, in near-linear time and whatever the budget says. One of them is valid
 * whenever any plan is, unless there are limits, min_services, or memory in a free order. */
void offer_first_plan(struct search *search);

#endif
