/* The period problem laid out for its methods. Since a processor runs its services in rank order,
 * a plan is only a host for each service. Tables hold a row of n for each processor. */
#ifndef PLACER_SOLVE_PERIOD_ROSTER_H
#define PLACER_SOLVE_PERIOD_ROSTER_H

#include "solve/search.h"

/* Proofs allow every processor this much more time than asked, to stay clear of rounding. */
#define ROUNDING (1 + 1e-11)

struct roster {
    struct search *search;
    const struct model *model;
    int n, m;
    double *sigma;
    double *cost; /* INFINITY where forbidden. */
    int *order;   /* The services by rank, those that are forbidden last. */
    int *place;   /* The inverse of `order`. */
    int *allowed; /* For each processor: how many may run there, */
    int *filters; /* and how many of those do not expand. */
    int *twin;    /* An earlier service that is the same in every way, or -1. */
};

/* False if memory or the budget ran out. Release it either way. */
bool roster_init(struct roster *roster, struct search *search);
void roster_release(struct roster *roster);

/* What a period leaves a processor: in * volume in + compute + out * volume out <= time. With
 * overlap the links take none of that time, and cap the volumes instead. */
struct room {
    double time;
    double in, out;
    double most_in, most_out;
};

struct room room_at(const struct model *model, int u, double period);

/* Offers the plan to the search, laying it out in `plan`. */
bool roster_offer(const struct roster *roster, const int *host, struct plan *plan);
void hosts_of(const struct plan *plan, int m, int *host);

/* The share of its processor's time that a service of the usual size takes. */
static inline double grain(const struct roster *roster)
{
    return smaller((double)roster->m / roster->n, 1);
}

static inline size_t cell(int n, int u, int i)
{
    return (size_t)u * (size_t)n + (size_t)i;
}

#endif
