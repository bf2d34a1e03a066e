/* The answer of a solve, as callers see it. */
#ifndef PLACER_SOLVE_RESULT_H
#define PLACER_SOLVE_RESULT_H

#include "model/plan.h"

enum { EXPLAIN_FIGURES = PLACER_EXPLAIN_LINK_TIME + 1 };

struct explanation {
    double *figures[EXPLAIN_FIGURES]; /* One allocation, which the first owns; or NULL. */
    size_t counts[EXPLAIN_FIGURES];
    double value_error, gain_error; /* NAN without a sample. */
};

/* Owns whatever it points to, except the algorithm's name. */
struct placer_result {
    placer_status status;
    placer_stop_reason stop_reason;
    const char *algorithm;
    char *reason;
    char *defect;
    struct faults warnings;
    double value, bound, gap, gain, solve_ms, work;
    placer_plan *plan;
    placer_plan *current;
    bool kept_current;
    placer_result *frontier;
    int frontier_count;
    struct explanation explanation;
};

/* Sets the plan (NULL for none), the status and the figures that follow from them. The plan is
 * measured and checked afresh: PLACER_INTERNAL if it breaks a rule or lies below `bound`. */
placer_error result_conclude(placer_result *result, const struct model *model,
                             const struct plan *plan, double bound);
/* For a result with a plan: sets the bound, and the gap and status that follow from it. */
void result_set_bound(placer_result *result, double bound);
/* Releases what the result owns, but not the result. */
void result_release(placer_result *result);

#endif
