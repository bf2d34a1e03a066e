/* The exact search, over sets of services that are closed under `after`. */
#ifndef PLACER_SOLVE_GENERAL_SETS_H
#define PLACER_SOLVE_GENERAL_SETS_H

#include "solve/general/outlook.h"

struct sweep_result {
    bool finished;   /* False if memory or the budget ran out: then the rest says nothing. */
    bool exhaustive; /* The width left nothing out. */
    bool found;      /* It offered a plan that was kept. */
    double bound;    /* No valid plan is below this; INFINITY if there is none. */
    uint64_t work;
};

enum sweep_goal {
    ANY_PLAN, /* Of the period: any below the ceiling, which takes fewer partial plans. */
    BEST_PLAN,
    PROOF_ONLY, /* As ANY_PLAN, but gives up as soon as the width leaves something out. */
};

/* Looks for a plan below `ceiling`, keeping `width` partial plans for each number of services and
 * each processor. */
struct sweep_result sweep_sets(struct search *search, struct outlook *outlook, double ceiling,
                               int width, enum sweep_goal goal);

#endif
