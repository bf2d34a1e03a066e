/* Services in a given order, and the programs that cut them into runs.
 *
 * Position k lies between the first k services and the rest. Cut u is the position at which the
 * data crosses link u, so processor u runs the services between cuts u and u + 1. The order fixes
 * the volume at every position, which is what makes these problems polynomial. */
#ifndef PLACER_SOLVE_FIXED_CHAIN_H
#define PLACER_SOLVE_FIXED_CHAIN_H

#include "solve/search/meter.h"

/* Positions from `first` to `last`; empty if first > last. */
struct band {
    int first, last;
};

/* The service after a position, as last seen from a processor. Passes mostly meet a service on the
 * same processor again, and reading these in a row spares them a cache miss at each one. */
struct cell {
    double time; /* INFINITY where it may not run. */
    double memory;
    int processor_plus_one;
};

/* The sums of BLOCK cells in a row. Trials close to one another differ only near the cuts, and with
 * these they step over the rest, so that more trials for a longer chain add little. */
enum { BLOCK = 64 };

struct chain {
    struct search *search;
    const struct model *model;
    struct scope scope;
    struct meter meter;
    const struct known_solution *known; /* Only if every valid plan has this order. */
    double *rows, *data;                /* At each position. */
    bool grows;                         /* The data does, at some position. */
    struct band *bands;                 /* For each cut, where it may still lie. */
    struct plan plan;                   /* The order, with the cuts last found. */
    struct cell *cells;                 /* At each position. */
    struct cell *blocks;                /* From each position that is a multiple of BLOCK. */
    struct sweep *sweep;                /* Made on first use. */
};

/* False if out of memory. Release the chain's scope either way. */
bool chain_init(struct chain *chain, struct search *search, const int *order);
/* Needed by chain_period(), refute_cuts() and whatever takes a period. False if out of memory. */
bool chain_add_cells(struct chain *chain);
void chain_reset_bands(struct chain *chain);
/* The period of the plan, from the cells: the evaluator's figure at a fraction of its cost. */
double chain_period(struct chain *chain);
/* For assertions: whether this cut's band holds the known solution, if that meets `period`. */
bool bands_keep_known(const struct chain *chain, const struct band *bands, int cut, double period);

/* The least latency, heeding only where services may run. O(nm). */
enum verdict cut_for_latency(struct chain *chain);

/* Any cuts inside the bands with no cycle above `period`, under every rule but the limits.
 * O(nm). */
enum verdict cut_within_period(struct chain *chain, double period);
/* The period if the work could be shared out evenly, from a sample of a long chain; or INFINITY. */
double estimate_period(const struct chain *chain);
/* Cuts as cut_within_period() gives, in about O(n), heedless of the bands; but REFUTED proves
 * nothing. */
enum verdict cut_greedily(struct chain *chain, double period);
/* Shrinks the bands towards what those cuts can use: part of the way in O(n + m), or all of it. */
enum verdict tighten_bands_roughly(struct chain *chain, double period);
enum verdict tighten_bands(struct chain *chain, double period);
/* Why there are no cuts at any period: refutes the search. */
void refute_cuts(struct chain *chain);

/* Of the cuts that cut_within_period() could give, those of least latency. */
enum verdict cut_for_latency_within_period(struct chain *chain, double period);

static inline const struct service *chain_service(const struct chain *chain, int k)
{
    return &chain->model->services[chain->plan.order[k]];
}

/* The time of the service after position k on processor u; INFINITY where it may not run. */
static inline double chain_time(const struct chain *chain, int k, int u)
{
    double cost = model_cost(chain->model, chain->plan.order[k], u);
    return cost < INFINITY ? chain->rows[k] * cost : INFINITY;
}

enum { PREFETCH_FROM = 2000, PREFETCH_DISTANCE = 24 };

/* NULL if there is none. */
static inline const double *chain_cost_address(const struct chain *chain, int k, int u)
{
    const double *costs = k >= 0 && k < chain->model->n ? chain_service(chain, k)->costs : NULL;
    return costs ? costs + u : NULL;
}

static inline const struct cell *chain_cell(const struct chain *chain, int k, int u)
{
    struct cell *cell = &chain->cells[k];
    if (cell->processor_plus_one != u + 1) {
        const struct service *service = chain_service(chain, k);
        /* One processor's costs lie too far apart for the hardware to see the next coming. */
        if (service->costs && chain->model->n >= PREFETCH_FROM) {
            __builtin_prefetch(chain_cost_address(chain, k + PREFETCH_DISTANCE, u));
            __builtin_prefetch(chain_cost_address(chain, k - PREFETCH_DISTANCE, u));
        }
        *cell = (struct cell){chain_time(chain, k, u), service->memory, u + 1};
    }
    return cell;
}

/* The block that starts at position k, if one does and it ends by `limit`; or NULL. */
static inline const struct cell *chain_block(const struct chain *chain, int k, int limit, int u)
{
    if (k % BLOCK || k + BLOCK > limit)
        return NULL;
    struct cell *block = &chain->blocks[k / BLOCK];
    if (block->processor_plus_one != u + 1) {
        struct cell sum = {.processor_plus_one = u + 1};
        for (int j = k; j < k + BLOCK; j++) {
            const struct cell *cell = chain_cell(chain, j, u);
            sum.time += cell->time;
            sum.memory += cell->memory;
        }
        *block = sum;
    }
    return block;
}

/* What a run on one processor may come to. Both sizes are finite, and safe to add to. */
struct room {
    double load, memory;
    int min_services;
    int processor;
};

/* A link as one room's processor feels it. */
struct crossing {
    const double *data;
    double per_unit, delay;
    double hidden; /* With overlap a time up to the room's load adds nothing to it. */
};

static inline struct room chain_room(const struct chain *chain, int u, double period)
{
    const struct processor *processor = &chain->model->processors[u];
    return (struct room){smaller(period * processor->replicas, DBL_MAX / 8),
                         smaller(processor->memory * LIMIT_SLACK, DBL_MAX / 8),
                         processor->min_services, u};
}

static inline struct crossing chain_crossing(const struct chain *chain, int link, struct room room)
{
    struct link seen = link_seen_from(chain->model, link, room.processor);
    return (struct crossing){chain->data, seen.per_unit, seen.delay,
                             chain->model->overlap ? room.load : -1};
}

/* What crossing at position k adds to the load. */
static inline double crossing_load(struct crossing crossing, int k)
{
    double busy = crossing.data[k] * crossing.per_unit + crossing.delay;
    return busy <= crossing.hidden ? 0 : busy;
}

static inline double chain_link_load(const struct chain *chain, int link, int k, struct room room)
{
    return crossing_load(chain_crossing(chain, link, room), k);
}

#endif
