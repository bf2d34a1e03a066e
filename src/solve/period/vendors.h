/* What remote services ask of a period: each can take only so many rows in it, and a quota allows
 * only so many calls. The method follows one quota, the one that the best plan loads most. A plan
 * that it finds may break another, which the search sees when the plan is offered. */
#ifndef PLACER_SOLVE_PERIOD_VENDORS_H
#define PLACER_SOLVE_PERIOD_VENDORS_H

#include "solve/problem/weighted.h"

/* How a service loads the quota. */
struct quota_load {
    double per_call;
    struct line line; /* Below its load, by the rows. */
};

struct vendors {
    const struct model *model;
    bool has_quota;
    struct quota_load *load; /* For each service. */
    double intercepts;       /* Of all the lines. */
    int *users;              /* The services whose line rises, by rank. */
    int user_count, filters; /* So many of the first users do not expand. */
};

/* Needs the ranges. False if out of memory. */
bool vendors_init(struct vendors *vendors, struct scope *scope, const struct problem *problem);

/* What a period leaves for the quota's load above the intercepts. It errs upwards. */
double quota_room(const struct vendors *vendors, double period);

/* The services of one processor, to be put in order. */
struct vendor_stage {
    int u, count;
    const int *members; /* By rank. */
    double rows;        /* Coming in. */
    double time;        /* For computing. */
    double period;
};

/* The least that they add to the quota's load above the intercepts, in any order that keeps
 * `after`, the time and each service's own limit; INFINITY if none does. That order is written to
 * `order`. Where there are too many to try, the result is a lower bound and the order may be any.
 * Adds its steps to *work. */
double least_quota_load(const struct vendors *vendors, const struct problem *problem,
                        struct vendor_stage stage, int *order, uint64_t *work);

#endif
