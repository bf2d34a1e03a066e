/* The explanation of a result that has a plan. */
#ifndef PLACER_SOLVE_EXPLAIN_H
#define PLACER_SOLVE_EXPLAIN_H

#include "solve/result.h"
#include "solve/search/search.h"

/* O(n + m), and a few passes over the sample. False if out of memory. */
bool explain_result(placer_result *result, const struct model *model);
/* Its part that speaks of the sample: the redundant services and the standard errors. */
bool explain_sample(placer_result *result, const struct model *model);
/* Warns if the value rests on few of the sample's rows. It needs no explanation. False if out of
 * memory. */
bool check_sample_size(placer_result *result, const struct model *model);
/* After explain_result(), for the cost: the gains of the first few limits, from what is left of the
 * budget. */
void explain_limits_by_search(placer_result *result, struct search *search);

/* A remote service with one limit 10% higher. `uses` receives its uses of quotas. */
struct web_service with_more_concurrency(struct web_service service);
struct web_service with_higher_rate(struct web_service service);
struct web_service with_higher_quota(struct web_service service, int quota, struct quota_use *uses);

#endif
