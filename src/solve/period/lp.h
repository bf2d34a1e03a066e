/* The linear relaxation of "is there a plan with this period?".
 *
 * The drop at a point of the chain is ln(input size / volume), so each service adds a constant to
 * it. A processor's peak drop is that at its least volume, between its filters and its expanding
 * services. The relaxation holds within a window, a range for each processor's peak drop. */
#ifndef PLACER_SOLVE_PERIOD_LP_H
#define PLACER_SOLVE_PERIOD_LP_H

#include "solve/period/room.h"
#include "solve/period/simplex.h"
#include "solve/period/transfers.h"
#include "solve/period/vendors.h"
#include "util/bitset.h"

/* A processor at the relaxation's solution. */
struct relaxed_stage {
    double drop; /* At its peak. */
    /* If its least volume is 1, before that point and after it: */
    double compute[2];
    double data[2];     /* On the link, */
    double log_size[2]; /* and the logarithm of a row's size there. */
    double memory, count, credit;
    double sum_share; /* Of the limited sum's room. */
};

struct lp {
    const struct problem *problem;
    struct simplex simplex;
    struct transfers transfers;
    double period;
    struct room *room;             /* For volumes. */
    const struct vendors *vendors; /* NULL without remote services. */
    double *needed_drop; /* With them, for each service: the least peak drop of its processor. */
    /* What a limited sum, the latency or a quota's load, leaves the processors; 0 if there is none.
     * They share it out like one more service, which comes last in the simplex. */
    double sum_room;
    struct relaxed_stage *stage;
    uint64_t work; /* Spent so far. */

    double *drop;      /* For each service: -ln(selectivity), */
    double *log_size;  /* ln(size_factor), unless none has one, */
    double *growth;    /* e^|drop|, */
    double *spread;    /* and |drop / (1 - selectivity)|. */
    double *amount;    /* For each processor, by rank: how much of a service it has. */
    uint64_t *present; /* A bit for each of those that is not 0. */
};

/* Drops and their exponentials must be finite, and one pivot must not outlast a time limit. */
bool lp_suits(const struct model *model);
/* False if out of memory. */
bool lp_init(struct lp *lp, struct scope *scope, const struct problem *problem,
             const struct vendors *vendors);

/* A basis stays good when the period is shortened. */
void lp_set_period(struct lp *lp, double period);

/* Starts a basis with the widest windows; least_volume[u] is the least volume that
 * processor u can see. False if it is plain that there is no plan. */
bool lp_start(struct lp *lp, struct basis *basis, const double *least_volume);

/* Keeps off processor u each service that would overfill it, or see too many rows, anywhere in its
 * window. False if one then has nowhere to run. */
bool lp_forbid_oversized(struct lp *lp, struct basis *basis, int u);

/* Tightens the windows' upper ends, each from the one before. False if one closes. */
bool lp_propagate(struct lp *lp, struct basis *basis);

/* Pivots to the least z, and returns simplex_certify(): above 0, no plan is in the windows. */
double lp_solve(struct lp *lp, struct basis *basis);

/* Moves one end of processor u's window in as far as the rows prove safe. Works in `scratch`: a
 * copy of the basis, or what the last call for this basis left. False if the window closes. */
bool lp_tighten(struct lp *lp, struct basis *basis, struct basis *scratch, int u, bool upper_end,
                double tolerance);

/* For assertions: whether the known solution meets the period, and lies within the basis's places
 * and windows. */
bool lp_holds_known(const struct lp *lp, const struct basis *basis);

static inline bool lp_allows(const struct lp *lp, const struct basis *basis, int i, int u)
{
    return basis->allow[cell(lp->simplex.n, u, i)];
}

static inline double volume_at(const struct lp *lp, double drop)
{
    return lp->problem->model->input_size * exp(-drop);
}

#endif
