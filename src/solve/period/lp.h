/* The linear relaxation of "is there a plan with this period?", within a window for each valley. */
#ifndef PLACER_SOLVE_PERIOD_LP_H
#define PLACER_SOLVE_PERIOD_LP_H

#include "solve/period/roster.h"
#include "solve/period/simplex.h"

/* A processor at the relaxation's solution. */
struct station {
    double depth;        /* Of its valley. */
    double load;         /* For a volume of 1 in the valley, */
    double wing_load[2]; /* of which this much before the valley, and after. */
};

struct lp {
    const struct roster *roster;
    struct simplex simplex;
    double period;
    struct room *room;
    struct station *station;
    uint64_t work; /* Spent so far. */

    double *depth;     /* For each service: -ln(selectivity), */
    double *growth;    /* e^|depth|, */
    double *spread;    /* and |depth / (1 - selectivity)|. */
    double *amount;    /* For each processor, by rank: how much of a service it has. */
    uint64_t *present; /* A bit for each of those that is not 0. */
};

/* Depths and their exponentials must be finite, and one pivot must not outlast a time limit. */
bool lp_suits(const struct model *model);
/* False if out of memory. Release it either way. */
bool lp_init(struct lp *lp, const struct roster *roster);
void lp_release(struct lp *lp);

/* A basis stays good when the period is shortened. */
void lp_set_period(struct lp *lp, double period);

/* Starts a basis with the widest windows; valley[u] is the least volume that
 * processor u can see. False if it is plain that there is no plan. */
bool lp_start(struct lp *lp, struct basis *basis, const double *valley);

/* Keeps off processor u each service that would overfill it anywhere in its window. False if one
 * then has nowhere to run. */
bool lp_forbid_oversized(struct lp *lp, struct basis *basis, int u);

/* Narrows the windows' deep ends, each from the one before. False if one closes. */
bool lp_propagate(struct lp *lp, struct basis *basis);

/* Pivots to the least z, and returns simplex_certify(): above 0, no plan is in the windows. */
double lp_solve(struct lp *lp, struct basis *basis);

/* Moves one end of processor u's window in as far as the rows prove safe. Works in `scratch`: a
 * copy of the basis, or what the last call for this basis left. False if the window closes. */
bool lp_narrow(struct lp *lp, struct basis *basis, struct basis *scratch, int u, bool deep_end,
               double tolerance);

/* Whether the solution, without the chord's help, asks more of processor u than it has. */
bool lp_overloads(const struct lp *lp, int u);

/* How much more time the window's chord allows at `depth` than there is, as a fraction. */
double chord_error(const struct basis *basis, int u, double depth);

#endif
