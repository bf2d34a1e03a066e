/* Finds good plans by simulated annealing, in runs that can pause and go on. */
#ifndef PLACER_SOLVE_PERIOD_ANNEAL_H
#define PLACER_SOLVE_PERIOD_ANNEAL_H

#include "solve/period/layout.h"

enum { HAUNTS = 4 };

/* A processor in the plan that is being annealed. */
struct post {
    double unit_cycle, pass; /* For a volume of 1 coming in: its cycle time, and what goes out. */
    double volume;           /* Coming in. */
    double weight;
    double energy;
};

struct annealer {
    struct layout layout;
    struct post *post;
    int (*haunt)[HAUNTS]; /* For each service, the processors that it was on most recently. */
    uint64_t random;

    uint64_t length, done; /* Of the run, in steps. */
    double heat;
    double per_target; /* 1 / the period aimed at. */
    int *best_host;    /* The best plan of the run. */
    double best_period;
};

/* False if out of memory. Release it either way. */
bool annealer_init(struct annealer *annealer, const struct roster *roster, uint64_t seed);
void annealer_release(struct annealer *annealer);

/* Begins a run from the plan. A heat of 1 forgets most of it, and 0 only evens it out. */
void anneal_start(struct annealer *annealer, const int *host, double heat, uint64_t length);
/* Goes on for about `work` steps, or to the end of the run. */
void anneal_advance(struct annealer *annealer, uint64_t work);

#endif
