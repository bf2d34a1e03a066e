/* Looks for better plans, by turns of annealing and of the beam. */
#ifndef PLACER_SOLVE_PERIOD_PRIMAL_H
#define PLACER_SOLVE_PERIOD_PRIMAL_H

#include "solve/heuristics/moves.h"
#include "solve/period/beam.h"

enum primal_task { PRIMAL_IDLE, PRIMAL_ANNEALING, PRIMAL_BEAM };

struct primal {
    struct annealer annealer;
    struct beam beam;
    bool has_beam;
    enum primal_task task;
    int turns;       /* Begun so far. */
    uint64_t length; /* Of this one, in steps. */
    double aim;      /* The beam aims this fraction below the best period. */
    double target;   /* The period that it aims at in this turn, or 0. */
    int *host;
};

/* Borrows `lp`, which is NULL if the beam does not suit the instance. False if out of memory. */
bool primal_init(struct primal *primal, struct scope *scope, const struct problem *problem,
                 struct lp *lp, uint64_t seed);

/* Begins the next turn, from the best plan so far. */
void primal_begin(struct primal *primal);
/* Goes on for about `work` steps, or to the end of the turn. The best plan that the turn has met is
 * the annealer's. */
void primal_advance(struct primal *primal, uint64_t work);

#endif
