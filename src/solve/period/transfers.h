/* Lets the relaxation see what `after` costs inside a processor, by moving cost from leaders to
 * followers. */
#ifndef PLACER_SOLVE_PERIOD_TRANSFERS_H
#define PLACER_SOLVE_PERIOD_TRANSFERS_H

#include "solve/period/simplex.h"
#include "solve/problem/problem.h"
#include "util/sort.h"

/* A processor's load with these costs, in this order, plus the credits of its services, is at most
 * its true load in every plan that the last basis given allows. */
struct transfers {
    const struct problem *problem;
    double *cost;       /* For each processor and service. Without `after`, these three */
    int *order, *place; /* are the problem's own. */
    double *credit;     /* If the processor's least volume is 1. */
    bool *is_changed;   /* For each processor. */
    struct keyed *keys;
};

/* Needs the ranks. False if out of memory. */
bool transfers_init(struct transfers *transfers, struct scope *scope,
                    const struct problem *problem);

/* Chooses the transfers that suit the basis's homes. Returns the work done. */
uint64_t transfers_update(struct transfers *transfers, const struct simplex *simplex,
                          const struct basis *basis);

/* What a transfer on processor u would move now: 0 unless both services filter, and the follower
 * would rather run first. */
double transfer_amount(const struct transfers *transfers, int u, int leader, int follower);
/* Whether the basis lets service i run before processor u. */
bool may_run_before(const struct simplex *simplex, const struct basis *basis, int i, int u);
/* Whether every filter on processor u can run before every expanding service. */
bool filters_run_first(const struct problem *problem, const struct simplex *simplex,
                       const struct basis *basis, int u);

#endif
