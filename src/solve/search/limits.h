/* Limits on the period, the latency and the cost, met or refuted by minimising what they limit. */
#ifndef PLACER_SOLVE_SEARCH_LIMITS_H
#define PLACER_SOLVE_SEARCH_LIMITS_H

#include "solve/search/search.h"

/* A figure that reaches this surely breaks the limit, if its relative error is at most `rounding`.
 */
static inline double limit_ceiling_within(double limit, double rounding)
{
    return limit * LIMIT_SLACK * (1 + rounding) + DBL_MIN;
}

static inline double limit_ceiling(double limit)
{
    return limit_ceiling_within(limit, SHORT_SUM_ERROR);
}

static inline double memory_ceiling(const struct model *model, int u)
{
    return limit_ceiling(model->processors[u].memory);
}

/* For a model with a limit: lifts it, the objective's own if it has one, and minimises its
 * measure for at most `work` steps. The best plan without the limit either keeps it, and is
 * offered, or refutes the search and says how far out of reach the limit is. */
void minimise_limited_measure(struct search *search, uint64_t work);

#endif
