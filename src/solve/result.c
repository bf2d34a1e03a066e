#include "solve/result.h"

#include "solve/search/search.h"

#include <stdlib.h>

static double shortfall(double lower, double upper)
{
    return upper > 0 ? 1 - lower / upper : 0;
}

void result_set_bound(placer_result *result, double bound)
{
    result->bound = bound;
    result->gap = shortfall(bound, result->value);
    result->status = result->gap <= OPTIMAL_GAP ? PLACER_OPTIMAL : PLACER_FEASIBLE;
}

placer_error result_conclude(placer_result *result, const struct model *model,
                             const struct plan *plan, double bound)
{
    placer_plan_free(result->plan);
    result->plan = NULL;
    result->value = result->gap = result->gain = NAN;
    if (!plan) {
        result->status = bound < INFINITY ? PLACER_UNKNOWN : PLACER_INFEASIBLE;
        result->bound = bound < INFINITY ? bound_for_every_order(model, bound) : NAN;
        return PLACER_OK;
    }
    result->plan = evaluated_plan_new(model, plan);
    if (!result->plan)
        return PLACER_NO_MEMORY;
    result->value = objective_value(result->plan->measures, model->objective);
    if (result->plan->violations.count || plan_contradicts(model, result->value, bound))
        return PLACER_INTERNAL;
    result_set_bound(result, bound_for_every_order(model, smaller(bound, result->value)));
    if (result->current && !result->current->violations.count)
        result->gain =
            shortfall(result->value, objective_value(result->current->measures, model->objective));
    return PLACER_OK;
}

void result_release(placer_result *result)
{
    for (int k = 0; k < result->frontier_count; k++)
        placer_plan_free(result->frontier[k].plan);
    free(result->frontier);
    free(result->explanation.figures[0]);
    placer_plan_free(result->current);
    placer_plan_free(result->plan);
    free(result->reason);
    free(result->defect);
    faults_release(&result->warnings);
}

void placer_result_free(placer_result *result)
{
    if (result)
        result_release(result);
    free(result);
}

const placer_fault *placer_result_warning(const placer_result *result, size_t index)
{
    return faults_at(&result->warnings, index);
}

placer_status placer_result_status(const placer_result *result)
{
    return result->status;
}

placer_stop_reason placer_result_stop_reason(const placer_result *result)
{
    return result->stop_reason;
}

const char *placer_result_algorithm(const placer_result *result)
{
    return result->algorithm;
}

const char *placer_result_defect(const placer_result *result)
{
    return result->defect;
}

const char *placer_result_reason(const placer_result *result)
{
    if (result->status != PLACER_INFEASIBLE)
        return NULL;
    return result->reason ? result->reason : "no plan keeps all the rules together";
}

double placer_result_get(const placer_result *result, placer_result_figure figure)
{
    switch (figure) {
    case PLACER_RESULT_VALUE:
        return result->value;
    case PLACER_RESULT_LOWER_BOUND:
        return result->bound;
    case PLACER_RESULT_GAP:
        return result->gap;
    case PLACER_RESULT_GAIN:
        return result->gain;
    case PLACER_RESULT_SOLVE_MS:
        return result->solve_ms;
    case PLACER_RESULT_WORK:
        return result->work;
    case PLACER_RESULT_VALUE_ERROR:
        return placer_result_is_explained(result) ? result->explanation.value_error : NAN;
    case PLACER_RESULT_GAIN_ERROR:
        return placer_result_is_explained(result) ? result->explanation.gain_error : NAN;
    }
    return NAN;
}

const placer_plan *placer_result_plan(const placer_result *result)
{
    return result->plan;
}

const placer_plan *placer_result_current(const placer_result *result)
{
    return result->current;
}

bool placer_result_kept_current(const placer_result *result)
{
    return result->kept_current;
}

const placer_result *placer_result_frontier(const placer_result *result, size_t index)
{
    return index < (size_t)result->frontier_count ? &result->frontier[index] : NULL;
}

bool placer_result_is_explained(const placer_result *result)
{
    return result->explanation.figures[0];
}

double placer_result_explain(const placer_result *result, placer_explain_figure figure,
                             size_t index)
{
    if ((unsigned)figure >= EXPLAIN_FIGURES || index >= result->explanation.counts[figure])
        return NAN;
    return result->explanation.figures[figure][index];
}
