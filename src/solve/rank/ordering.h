/* The best order of one processor's services, where `after` forbids their order by rank. */
#ifndef PLACER_SOLVE_RANK_ORDERING_H
#define PLACER_SOLVE_RANK_ORDERING_H

#include "solve/problem/problem.h"
#include "util/sort.h"

struct ordering {
    const struct problem *problem;
    int *members; /* The caller lists the services here, by rank. */
    int *order;   /* Their best order. */
    int *trial;
    int *number; /* Of each service among the members that `after` links. */
    struct keyed *others;
    uint64_t work; /* Of the last call. */
};

/* Needs the ranks. False if out of memory. */
bool ordering_init(struct ordering *ordering, struct scope *scope, const struct problem *problem);

static inline bool has_neighbours(const struct model *model, int i)
{
    return leaders_of(model, i).count + followers_of(model, i).count > 0;
}

/* Orders the first `count` members on processor u, and returns their time for a volume of 1 coming
 * in. NAN if `after` links too many of them, or in too many ways. */
double find_best_order(struct ordering *ordering, int u, int count);

/* Offers the plan in which each processor runs its services in their best order. `host` must keep
 * `after`. True if the search kept it. */
bool offer_in_best_order(struct ordering *ordering, const int *host);

#endif
