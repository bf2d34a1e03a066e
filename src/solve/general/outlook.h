/* Lower bounds on what a partial plan still has to spend. */
#ifndef PLACER_SOLVE_GENERAL_OUTLOOK_H
#define PLACER_SOLVE_GENERAL_OUTLOOK_H

#include "solve/general/tariff.h"

/* A service, or a group of links, in a queue sorted by rank. */
struct errand {
    double cost, factor;
    int service; /* n for links. */
};

/* One way to price the rest of a plan: the latency, or the sum under some tariff. */
struct measure {
    struct errand *queues; /* For each processor, n + m places. NULL if not in use. */
    int *lengths;
    double *per_data; /* For each processor: the later inner links, per unit of the least data. */
    double *constant; /* For each processor: the later delays, and the last link. */
    double *per_row;  /* Set by outlook_survey(). */
};

enum { LATENCY_BY_SPEED, LATENCY_BY_COST, WEIGHTED_CYCLES, PRICED_LIMITS, MEASURES };

struct outlook {
    const struct graph *graph;
    double *weights;
    struct tariff tariff; /* Of PRICED_LIMITS. */
    struct measure measures[MEASURES];
    double *shrink;       /* Set by outlook_survey(): the least data to come, per unit now. */
    double memory_needed; /* Set by outlook_survey(). */
    int *earlier_twin;    /* Of each service, or -1. Twins may as well run in the order listed. */
    struct errand *remaining;
    double *suffix;
};

/* False if out of memory, or if the search is to stop. outlook_release() must follow either way. */
bool outlook_init(struct outlook *outlook, struct search *search, const struct graph *graph,
                  double *weights);
void outlook_release(struct outlook *outlook, struct search *search);

/* Looks at the services outside `set`, from processor u on, in O(n + m). Afterwards, index n of
 * `shrink` and `per_row` speaks of them all, and index i of them all but service i. The set must
 * have a bit for n, left clear. */
void outlook_survey(struct outlook *outlook, const uint64_t *set, int u);

/* At least this much of the measure is to come, given the volumes once service i is placed. */
static inline double outlook_rest(const struct outlook *outlook, int measure, int u, int i,
                                  double rows, double data)
{
    const struct measure *by = &outlook->measures[measure];
    return rows * by->per_row[i] + data * outlook->shrink[i] * by->per_data[u] + by->constant[u];
}

#endif
