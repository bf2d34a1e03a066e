/* Simulated annealing over the services' hosts, in runs that can pause and go on. */
#ifndef PLACER_SOLVE_HEURISTICS_MOVES_H
#define PLACER_SOLVE_HEURISTICS_MOVES_H

#include "solve/heuristics/annealing.h"
#include "solve/heuristics/layout.h"
#include "solve/rank/ordering.h"

enum { RECENT_HOSTS = 4 };

/* A processor in the plan that is being annealed. */
struct stage_state {
    double time, link_time; /* Of each replica, for a volume of 1 and for data of 1 coming in. */
    double pass, data_pass; /* What then goes out. */
    double volume, data;    /* Coming in. */
    double weight;
    double energy, latency;

    double size, memory; /* Its services' size factors multiplied, and their memory added up. */
    int count;
    double order_cost; /* What `after` adds to the time, as a fraction. */
    double misfit;     /* About how many services it has too many or too few. */
    double misfit_weight;
};

struct annealer {
    struct layout layout;
    struct stage_state *state;
    unsigned rules;
    bool by_latency, needs_latency;
    struct ordering ordering;
    double per_memory;             /* 1 / a usual service's. */
    double latency, fixed_latency; /* The plan's is their sum. */
    double latency_room, latency_weight;
    int (*recent_host)[RECENT_HOSTS]; /* For each service, the processors that it was on most
                                         recently. */
    uint64_t random;

    struct cooling cooling;
    double per_target; /* 1 / the period aimed at, or a processor's share of the latency. */
    int *best_host;    /* The best valid plan of the run. */
    double best_value;
    uint64_t due; /* The search's work at which anneal_if_due() next runs. */
};

/* Needs the volumes and the ranks. False if out of memory. */
bool annealer_init(struct annealer *annealer, struct scope *scope, const struct problem *problem,
                   uint64_t seed);

/* Begins a run from the plan. A heat of 1 forgets most of it, and 0 only evens it out. */
void anneal_start(struct annealer *annealer, const int *host, double heat, uint64_t length);
/* Goes on for about `work` steps, or to the end of the run. */
void anneal_advance(struct annealer *annealer, uint64_t work);

/* For a search that meets many plans, valid or not: makes a short, cool run from this one and
 * offers the outcome, as long as that takes a small share of the search's work or keeps gaining. */
void anneal_if_due(struct annealer *annealer, const int *host);

#endif
