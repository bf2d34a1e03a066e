/* A quick bound for any size: the services as one fluid that can be cut anywhere. */
#ifndef PLACER_SOLVE_PERIOD_FLUID_H
#define PLACER_SOLVE_PERIOD_FLUID_H

#include "solve/problem/problem.h"

struct fluid {
    const struct problem *problem;
    int filters;
    double *least_volume; /* Set by fluid_allows(). */
    int *order;           /* The services by rank. */
    double *volume;       /* Before the k-th of them, and after the last. */
    double *work;         /* Done before the k-th of them, and in all. */
};

/* Needs the speeds and the volumes. False if memory or the budget ran out. */
bool fluid_init(struct fluid *fluid, struct scope *scope, const struct problem *problem);

/* False if no plan has this period. Otherwise least_volume[u] is a volume below which no such plan
 * gets anywhere on processor u. */
bool fluid_allows(const struct fluid *fluid, double period);

/* Raises the search's bound to the greatest period that fluid_allows() rules out, or at which some
 * service fits nowhere. */
void fluid_raise_bound(struct fluid *fluid);

#endif
