/* Chooses how to split a node of the search tree, learning from what earlier splits gained. */
#ifndef PLACER_SOLVE_PERIOD_BRANCHING_H
#define PLACER_SOLVE_PERIOD_BRANCHING_H

#include "solve/period/lp.h"

/* What holds on side 1 of a branch, and not on side 0. */
enum branch_kind {
    BRANCH_WINDOW, /* The peak drop of u is above `drop`. */
    BRANCH_PLACE,  /* Service i runs on u. */
    BRANCH_LEADER, /* Service i runs on u or later, which allows transfers from it. */
    BRANCH_KINDS
};

struct branch {
    enum branch_kind kind;
    int i, u;
    double drop;
    double moved[2]; /* How far each side moves the relaxation's solution. */
    double score;
};

/* What the two sides have gained so far, for each unit moved. */
struct pseudo_cost {
    double gain[2];
    int count[2];
};

struct branching {
    struct lp *lp;
    double *chord_gain;              /* For each processor: what closing its window might gain. */
    double *multiplier;              /* For each processor: of its rows for the load. */
    struct pseudo_cost *pseudo_cost; /* For each processor, service and kind. */
    struct pseudo_cost of_kind[BRANCH_KINDS];
};

/* False if out of memory. */
bool branching_init(struct branching *branching, struct scope *scope, struct lp *lp);

/* Fills in chord_gain for the basis just solved, and returns its sum. */
double branching_weigh_chords(struct branching *branching, const struct basis *basis);
/* After that. The branch's u is -1 if every service has only one place. */
struct branch branching_choose(struct branching *branching, const struct basis *basis);
void branching_learn(struct branching *branching, struct branch branch, int side, double gain);

/* False if that leaves a service nowhere to run. */
bool branch_apply(struct lp *lp, struct basis *basis, struct branch branch, int side);

#endif
