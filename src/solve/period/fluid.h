/* A quick bound for any size: the services as one fluid that can be cut anywhere. */
#ifndef PLACER_SOLVE_PERIOD_FLUID_H
#define PLACER_SOLVE_PERIOD_FLUID_H

#include "solve/search.h"

struct fluid {
    struct search *search;
    int filters;
    double *speed;  /* Of each processor; estimated where costs are arbitrary. */
    int *order;     /* The services by rank. */
    double *volume; /* Before the k-th of them, and after the last. */
    double *work;   /* Done before the k-th of them, and in all. */
};

/* False if memory or the budget ran out. Release it either way. */
bool fluid_init(struct fluid *fluid, struct search *search);
void fluid_release(struct fluid *fluid);

/* False if no plan has this period. Otherwise valley[u] is a volume below which no such plan gets
 * anywhere on processor u. */
bool fluid_allows(const struct fluid *fluid, double period, double *valley);

/* Raises the search's bound to the greatest period that fluid_allows() rules out. */
void fluid_raise_bound(const struct fluid *fluid, double *valley);

#endif
