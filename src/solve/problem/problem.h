/* The model compiled for the methods: what follows from its services, processors and links,
 * whatever the objective and the limits. Each part is worked out when a method first asks for it,
 * and is then shared by all the variants of the search. */
#ifndef PLACER_SOLVE_PROBLEM_PROBLEM_H
#define PLACER_SOLVE_PROBLEM_PROBLEM_H

#include "model/precedence.h"
#include "solve/search/search.h"

#include <string.h>

/* Costs need windows, ranks need costs, and volumes need windows. */
enum problem_part {
    PART_WINDOWS = 1 << 0,
    PART_VOLUMES = 1 << 1,
    PART_SPEEDS = 1 << 2,
    PART_COSTS = 1 << 3,
    PART_RANKS = 1 << 4,
    PART_SYMMETRY = 1 << 5,
    PART_RANGES = 1 << 6
};

struct range {
    double least, most;
};

/* Tables with an entry for each processor and service are indexed by cell(). */
struct problem {
    struct search *search;
    const struct model *model;
    int n, m;
    unsigned parts;

    /* Windows: no valid plan runs service i before processor first[i], or after last[i]. */
    int *first, *last;
    int stranded; /* A service with nowhere to run, or -1. With one, no other part is made. */

    /* Volumes. */
    double least_share;           /* Of the sample; 1 without one. */
    double most_rows, least_data; /* Anywhere in any plan. */
    double data_out;              /* On the last link, or a rounding error less. */
    double *least_size;           /* Data per row is at least this on each link. */

    /* Speeds: of each processor, fitted to the costs. The fastest has 1. */
    double *speed;

    /* Costs. */
    double *selectivity;
    double *cost; /* INFINITY wherever the rules are known to keep the service away. */

    /* Ranks. */
    int *order;   /* Each processor's services by rank, those that may not run there last. */
    int *place;   /* The inverse of `order`. */
    int *allowed; /* For each processor: how many may run there, */
    int *filters; /* and how many of those do not expand. */

    /* Symmetry: the service listed last before this one that is equal to it, or -1. Equal services
     * may as well run in the order listed. */
    int *earlier_equal;

    /* Ranges. Where only one order is allowed, both are exact. */
    struct range *rows_in; /* What each service can see. */
    double *least_kept;    /* The least share of its rows that the sample lets each keep. */
};

/* Fills in `problem` with at least these parts. False if the budget or the memory ran out first.
 * One thread at a time may call it for a search and its variants. */
bool problem_compile(struct problem *problem, struct search *search, unsigned parts);

static inline size_t cell(int n, int u, int i)
{
    return (size_t)u * (size_t)n + (size_t)i;
}

/* Whether service i could run on u if it were alone. */
static inline bool service_fits(const struct model *model, int i, int u)
{
    return model_cost(model, i, u) < INFINITY &&
           least_replicas(model, u) <= replica_cap(model, i) &&
           model->services[i].memory <= model->processors[u].memory * LIMIT_SLACK;
}

/* An entry of `cost`, even if the problem has only its windows. */
static inline double problem_cost(const struct problem *problem, int i, int u)
{
    if (problem->parts & PART_COSTS)
        return problem->cost[cell(problem->n, u, i)];
    bool open = u >= problem->first[i] && u <= problem->last[i];
    return open && service_fits(problem->model, i, u) ? model_cost(problem->model, i, u) : INFINITY;
}

/* No plan sends less over link u. Needs the volumes. */
static inline double least_data_on(const struct problem *problem, int u)
{
    if (u == 0)
        return problem->model->input_size;
    return u == problem->m ? problem->data_out : problem->least_data;
}

/* The share of its processor's time that a service of the usual size takes. */
static inline double grain(const struct problem *problem)
{
    return smaller((double)problem->m / problem->n, 1);
}

/* The delays and the outer links, which add the same to every plan's latency, or a rounding error
 * less. Needs the volumes. */
double fixed_latency(const struct problem *problem);
/* What max_latency leaves for the rest. It errs upwards. */
double latency_room(const struct problem *problem);

#define MODERATE_SPAN 300.0

/* Whether the logarithm of every volume, row size and amount of data, in any order, lies within
 * MODERATE_SPAN of 0. Then none underflows or overflows. O(n). */
bool has_moderate_volumes(const struct model *model);

/* The least and the most rows anywhere in any order. O(n), and a pass over the sample. */
struct range rows_range(const struct model *model);

/* Of that range, what service i can see: it does not follow itself. */
static inline struct range rows_before(const struct model *model, struct range rows, int i)
{
    double selectivity = model->services[i].selectivity;
    return (struct range){rows.least > 0 ? rows.least / smaller(selectivity, 1) : 0,
                          rows.most / larger(selectivity, 1)};
}

/* The least that service i costs anywhere, if processor u's time counts weight[u] times (or once,
 * for NULL), and in *host where that is. Needs the windows. */
double problem_least_cost(const struct problem *problem, int i, const double *weight, int *host);

/* The problem relaxed to one processor, on which each service has its least weighted cost. */
struct ranking {
    int count;
    int *order;   /* By rank. */
    int *host;    /* Of each service: where it has that cost. */
    double *cost; /* Of each service. */
    struct keyed *keys;
};

/* Ranks every `stride`-th service. A ranking starts zeroed, and may be used again. False if stopped
 * or out of memory. */
bool rank_by_least_cost(struct ranking *ranking, struct scope *scope, const struct problem *problem,
                        const double *weight, int stride);

/* Offers the plan in which each processor runs its services by rank. O(nm). */
bool problem_offer_hosts(const struct problem *problem, const int *host);

/* ---- Obstacles. Each is true if it has refuted the search. ---- */

/* A service has nowhere to run, `after` contradicts a fixed order, or the memory or the services do
 * not go round. On one processor, nothing else but max_period and max_latency can be in the way. */
bool refute_plain_obstacles(struct search *search);

/* `after` leaves a service no processor, or some stretch of processors is short of memory or of
 * services. */
bool refute_by_windows(const struct problem *problem);

/* ---- Relaxations ---- */

/* A simpler model whose bounds hold for the problem too. The caller may relax its arrays
 * further. */
struct relaxation {
    struct model model;
    struct service *services;
    struct processor *processors;
    struct link *links;
    double offset, floor; /* See relaxed_bound(). */
};

/* What a bound on the simpler model says of the problem. */
static inline double relaxed_bound(const struct relaxation *relaxation, double bound)
{
    return larger(bound + relaxation->offset, relaxation->floor);
}

/* A latency problem with the problem's selectivities and no rules. The caller fills in its links,
 * and its costs in *costs, service by service. False if out of memory. */
bool blank_relaxation_init(struct relaxation *relaxation, double **costs, struct scope *scope,
                           const struct problem *problem);

/* Drops the search's `relaxable` traits. Needs the volumes. False if out of memory. */
bool relaxation_init(struct relaxation *relaxation, struct scope *scope,
                     const struct problem *problem);

#endif
