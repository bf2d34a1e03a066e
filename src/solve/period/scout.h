/* Looks for better plans, by turns of annealing and of the beam. */
#ifndef PLACER_SOLVE_PERIOD_SCOUT_H
#define PLACER_SOLVE_PERIOD_SCOUT_H

#include "solve/period/anneal.h"
#include "solve/period/beam.h"

enum scout_task { SCOUT_IDLE, SCOUT_ANNEALING, SCOUT_BUILDING };

struct scout {
    struct annealer annealer;
    struct beam beam;
    bool has_beam;
    enum scout_task task;
    int turns;       /* Begun so far. */
    uint64_t length; /* Of this one, in steps. */
    double aim;      /* The beam aims this fraction below the best period. */
    double target;   /* The period that it aims at in this turn, or 0. */
    int *host;
};

/* Borrows `lp`, which is NULL if the beam does not suit the instance. False if out of memory.
 * Release it either way. */
bool scout_init(struct scout *scout, const struct roster *roster, struct lp *lp, uint64_t seed);
void scout_release(struct scout *scout);

/* Begins the next turn, from the best plan so far. */
void scout_begin(struct scout *scout, const struct plan *best, double period);
/* Goes on for about `work` steps, or to the end of the turn. The best plan that the turn has met is
 * the annealer's. */
void scout_advance(struct scout *scout, uint64_t work);

#endif
