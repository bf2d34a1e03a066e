/* Inequalities that the counts of replicas must keep, if some plan is to reach a period with them.
 *
 * For any weights w, a plan of period K has sum w(u) * busy(u) <= K * sum w(u) * replicas(u). The
 * least left side is a latency, and does not depend on the counts. So one solve of the latency
 * method rules out many lists of counts, like a Benders cut. */
#ifndef PLACER_SOLVE_GENERAL_CAPACITY_H
#define PLACER_SOLVE_GENERAL_CAPACITY_H

#include "solve/general/lagrangian.h"

/* Starts zeroed. */
struct capacity_cuts {
    struct lagrangian solver;
    double *weights; /* m for each cut, over its least weighted sum. */
    double *busy;    /* m for each plan that those solves found. */
    int count;
    int last_used; /* The cut to try first. */
    bool are_out;
};

/* Whether a cut rules out every period below this one, for the counts of the processors before
 * `fixed` and any that the others make of their least and `spare` more. Pays for its work. */
bool cuts_rule_out(struct capacity_cuts *cuts, const struct problem *problem,
                   const struct processor *counts, int fixed, double spare, double period);

/* Adds a cut aimed at these counts. False if the plans found so far show that no cut rules them
 * out, or if there can be no more cuts. Needs the volumes and the ranges. */
bool add_cut(struct capacity_cuts *cuts, struct scope *scope, const struct problem *problem,
             const struct processor *counts, double period);

#endif
