/* Exact completion bounds, for few services or for a given order.
 *
 * A table has an entry for every state and processor: the least that the rest of a plan adds to one
 * weighted sum, or to the processor's load. It heeds `after`, where services may run, the sample
 * and the batches, and leaves only memory, min_services and the other sums to the labels. A state
 * is a set of services as a number with a bit for each or, in a given order, how many have run. */
#ifndef PLACER_SOLVE_GENERAL_TABLES_H
#define PLACER_SOLVE_GENERAL_TABLES_H

#include "solve/problem/weighted.h"

enum { MOST_TABLED_SERVICES = 26 };

struct states {
    const struct problem *problem;
    bool is_chain; /* There is only one order. */
    size_t count;
    double *rows, *data; /* NAN for a set that breaks `after`. */
    double *memory;      /* That the other services need; NULL if it does not matter. */
};

/* 0 if there are too many. */
size_t state_count(const struct search *search);
/* The steps that one table takes. */
uint64_t table_work(const struct search *search);

/* Needs the costs and the ranges. This and the next two are false if out of memory, or if the
 * search is to stop. */
bool states_init(struct states *states, struct scope *scope, const struct problem *problem);

/* The tables leave out plans with a load of `horizon` or more, and are INFINITY where that leaves
 * none. A load counts what the processor has yet to compute and, without overlap, to send. */
bool fill_load_table(const struct states *states, double horizon, double *loads);
/* The replicas that the rest needs below the horizon: that load in units of it, and a whole number
 * for the later processors. */
bool fill_replica_table(const struct states *states, double horizon, const double *loads,
                        double *needs);
/* `loads` is NULL, or a table for this horizon. */
bool fill_sum_table(const struct states *states, const struct multipliers *by, double horizon,
                    const double *loads, double *sums);

/* Tables of loads that heed the budget of replicas as well as each processor's own most. Processor
 * u has one for each number of optional replicas that the later processors may be left. */
struct budgeted_loads {
    int fewest, most; /* With more to spare, they could not use them. */
    double *loads;
};

/* For a budget of few replicas. `tables` has room for each processor's. */
bool budgeted_loads_init(struct budgeted_loads *tables, struct scope *scope,
                         const struct states *states);
bool fill_budgeted_loads(const struct budgeted_loads *tables, const struct states *states,
                         double horizon);

static inline const double *loads_with_spare(const struct budgeted_loads *own,
                                             const struct states *states, int spare)
{
    assert(spare >= own->fewest);
    return own->loads + (size_t)(int_min(spare, own->most) - own->fewest) * states->count;
}

/* What is certain of a sum of replicas. Its whole part can be so large that rounding reaches a load
 * that just fits. */
static inline double certain_replicas(const struct model *model, double sum)
{
    return sum * (1 - 2 * DBL_EPSILON * (model->n + model->m + 4));
}

static inline size_t state_after(const struct states *states, size_t state, int i)
{
    return states->is_chain ? state + 1 : state | (size_t)1 << i;
}

#endif
