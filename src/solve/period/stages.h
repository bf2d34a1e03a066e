/* Measures the relaxation's solution, processor by processor. */
#ifndef PLACER_SOLVE_PERIOD_STAGES_H
#define PLACER_SOLVE_PERIOD_STAGES_H

#include "solve/period/lp.h"

enum { FILTERING, EXPANDING };

/* Sets the stages and the amounts from the basis just solved. */
void measure_stages(struct lp *lp, const struct basis *basis);

/* How much of service i processor u has. */
static inline double amount_of(const struct lp *lp, int i, int u)
{
    int n = lp->problem->n;
    int k = lp->transfers.place[cell(n, u, i)];
    return bitset_has(&lp->present[bitset_words(n) * (size_t)u], k) ? lp->amount[cell(n, u, k)] : 0;
}

/* A point that moves along one side, from the least volume outwards. */
struct walk {
    double volume; /* If the least volume is 1. */
    double load;   /* Between here and the least volume. */
};

static inline void walk_past(const struct lp *lp, struct walk *walk, int i, double cost,
                             double amount)
{
    double drop = fabs(lp->drop[i]);
    if (amount == 1) {
        double beyond = walk->volume * lp->growth[i];
        walk->load += cost * (lp->drop[i] > 0 ? beyond : walk->volume);
        walk->volume = beyond;
    } else {
        double rise = expm1(drop * amount);
        walk->load += cost * lp->spread[i] * walk->volume * (drop > 0 ? rise / drop : amount);
        walk->volume += walk->volume * rise;
    }
}

/* The slope of a side's load in the amount of service i, where the walk has just passed it. More of
 * a service adds its own time, and scales up all that lies further out. */
static inline double tangent_weight(const struct lp *lp, int i, double cost, struct walk walk,
                                    double whole)
{
    return cost * lp->spread[i] * walk.volume + fabs(lp->drop[i]) * (whole - walk.load);
}

#endif
