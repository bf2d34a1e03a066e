/* Sizing by trying the counts of replicas, where only the period depends on the
 * plan: for the most throughput from a budget, and for the least rent at an arrival rate.
 *
 * More replicas never lengthen the period. So it is enough to rule out those counts to which no
 * replica can be added within the budget, or below the best plan's rent. Given the counts, that is
 * a question for the period's own methods.
 *
 * With many lists, the throughput is bounded a target at a time. The fluid bound and the cuts of
 * capacity.h rule most lists out for a target, often by their first few counts. */
#ifndef PLACER_SOLVE_GENERAL_COUNTS_H
#define PLACER_SOLVE_GENERAL_COUNTS_H

#include "solve/general/capacity.h"
#include "solve/period/fluid.h"

/* Starts zeroed. */
struct counts {
    struct processor *processors; /* With the counts on trial. */
    double *refuted;              /* Lists of m counts that are too few. */
    int refuted_count;
    bool is_out;

    bool has_targets;
    double target; /* The period to rule out next. */
    struct capacity_cuts cuts;
    uint64_t cut_work, trial_work;
    struct model model; /* With `processors`, for the fluid; as is `problem`. */
    struct problem problem;
    struct fluid fluid;
};

bool counts_suit(const struct search *search);

/* Goes on for about `effort` steps. Settles the search if it gets through. Needs the volumes and
 * the ranges. */
void try_counts(struct counts *counts, struct scope *scope, const struct problem *problem,
                uint64_t effort);

#endif
