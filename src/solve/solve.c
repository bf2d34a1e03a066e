/* One solve from end to end: the budget, the warm starts, the search, and the checked result. */
#include "solve/solve.h"

#include "model/instance.h"
#include "solve/explain.h"
#include "solve/fixed/fixed.h"
#include "solve/frontier.h"
#include "solve/heuristics/construction.h"
#include "solve/problem/symmetry.h"
#include "solve/progress.h"
#include "solve/result.h"
#include "solve/ties.h"

#include <stdlib.h>
#include <string.h>

/* A frontier has a point to finish too. */
static double ending_ms(double size, bool has_frontier, double allowed_ms)
{
    const double negligible_ms = 1, largest_share = 0.25;
    if (size * ENDING_MS < negligible_ms)
        return 0;
    return smaller(size * ENDING_MS, allowed_ms * largest_share) * (has_frontier ? 2.5 : 1);
}

/* Starting the method would by itself overrun the limit. */
static bool leaves_no_time_to_search(const struct search *search, double size, double allowed_ms)
{
    const double least_overrun_ms = 5;
    if (search_is_polynomial(search))
        return size * POLYNOMIAL_START_MS > larger(allowed_ms, least_overrun_ms);
    return search->model->n > MANY_SERVICES && size * SEARCH_START_MS > allowed_ms;
}

static void set_budget(struct search *search, const placer_options *options, double began_ms)
{
    struct budget *budget = search->budget;
    double size = search->model->n + (double)model_entries(search->model) / ENTRIES_PER_SERVICE;
    double limit = options->values[PLACER_TIME_LIMIT_MS];
    double deadline = options->values[PLACER_DEADLINE_MS];
    double work = options->values[PLACER_WORK_LIMIT];
    double memory = options->values[PLACER_MEMORY_LIMIT_BYTES];
    bool has_frontier = options->values[PLACER_FRONTIER_POINTS] > 0;
    double allowed_ms = smaller(limit, deadline);
    budget->stop_at_ms = began_ms + allowed_ms - ending_ms(size, has_frontier, allowed_ms);
    budget->time_reason = deadline < limit ? PLACER_STOP_DEADLINE : PLACER_STOP_TIME_LIMIT;
    if (leaves_no_time_to_search(search, size, allowed_ms))
        budget->stopped = budget->time_reason;
    budget->work_limit = work < 0x1p63 ? (uint64_t)work : UINT64_MAX;
    budget->memory_limit_bytes = memory < (double)(SIZE_MAX / 2) ? (size_t)memory : SIZE_MAX / 2;
    budget->cancel = options->cancel;
    budget->cancel_context = options->cancel_context;
}

static void offer_warm_starts(struct search *search, const placer_plan *current,
                              const placer_options *options)
{
    const struct model *model = search->model;
    if (current && !current->violations.count)
        search_offer(search, &current->plan);
    if (options->start.start && options->start_n == model->n && options->start_m == model->m)
        search_offer(search, &options->start);
}

static placer_error answer(struct search *search, const placer_options *options,
                           placer_result *result)
{
    const struct model *model = search->model;
    struct plan *best = search_has_plan(search) ? &search->best : NULL;
    if (best && !search->best_in_order && !order_equal_services(model, search->traits, best))
        return PLACER_NO_MEMORY;
    placer_error error = result_conclude(result, model, best, search_bound(search));
    if (error)
        return error;
    result->algorithm = search->algorithm;
    result->stop_reason = search_stop_reason(search);
    result->reason = search->reason;
    search->reason = NULL;
    if (search->budget->has_defect) {
        result->defect = strdup(search->budget->defect);
        if (!result->defect)
            return PLACER_NO_MEMORY;
    }

    /* The gain is NAN, and the test false, unless the current plan is valid. */
    double min_gain = options->values[PLACER_MIN_GAIN];
    result->kept_current = min_gain > 0 && result->gain < min_gain;
    if (result->kept_current)
        error = result_conclude(result, model, &result->current->plan, result->bound);
    if (!error && best && model->sample && !check_sample_size(result, model))
        return PLACER_NO_MEMORY;
    if (error || !best || options->values[PLACER_EXPLAIN] == 0)
        return error;
    if (!explain_result(result, model))
        return PLACER_NO_MEMORY;
    explain_limits_by_search(result, search);
    return PLACER_OK;
}

static placer_objective second_measure(const struct model *model, const placer_options *options)
{
    double asked = options->values[PLACER_FRONTIER_AGAINST];
    if (asked < INFINITY)
        return (placer_objective)asked;
    return model->objective == PLACER_PERIOD ? PLACER_LATENCY : PLACER_PERIOD;
}

static placer_error search_as_asked(struct search *search, const placer_options *options,
                                    placer_result *result)
{
    int points = (int)options->values[PLACER_FRONTIER_POINTS];
    placer_error error = PLACER_OK;
    if (points > 0)
        error = solve_with_frontier(search, second_measure(search->model, options), points, result);
    if (points == 0) {
        solve_model(search);
        break_ties(search);
    }
    if (search_has_plan(search) && !(search->traits & TRAIT_MANY_ORDERS))
        even_out_loads(search);
    return error;
}

static placer_error run(const placer_instance *instance, const placer_options *options,
                        struct solve_hooks *hooks, placer_result *result)
{
    struct budget budget = {.clock_ms = hooks->clock_ms ? hooks->clock_ms : monotonic_ms};
    double began_ms = budget.clock_ms();
    if (placer_evaluate(instance, &result->current) == PLACER_NO_MEMORY)
        return PLACER_NO_MEMORY;
    struct search search;
    if (!search_init(&search, &instance->model, &budget))
        return PLACER_NO_MEMORY;
    set_budget(&search, options, began_ms);
    search.settings.solve = solve_model;
    search.settings.gap = options->values[PLACER_GAP];
    search.settings.seed = (uint64_t)options->values[PLACER_SEED];
    search.settings.threads = int_min((int)options->values[PLACER_THREADS], MOST_WORKERS);
    search.settings.no_shortcuts = hooks->no_shortcuts;

    struct progress progress;
    progress_begin(&progress, &search, options, result->current, began_ms);
    offer_warm_starts(&search, result->current, options);
    placer_error error = search_as_asked(&search, options, result);
    progress_end(&progress);

    if (!error)
        error = answer(&search, options, result);
    result->work = (double)search_work(&search);
    search_release(&search);
    result->solve_ms = budget.clock_ms() - began_ms;
    hooks->peak_memory_bytes = budget.peak_memory_bytes;
    return error;
}

placer_error solve_instance(const placer_instance *instance, const placer_options *options,
                            struct solve_hooks *hooks, placer_result **out)
{
    *out = NULL;
    if (!instance_is_ready(instance) ||
        (options && second_measure(&instance->model, options) == instance->model.objective))
        return PLACER_INVALID;
    placer_options defaults;
    if (!options)
        options_init(&defaults);
    placer_result *result = calloc(1, sizeof *result);
    if (!result)
        return PLACER_NO_MEMORY;
    placer_error error = run(instance, options ? options : &defaults, hooks, result);
    if (error)
        placer_result_free(result);
    else
        *out = result;
    return error;
}

placer_error placer_solve(const placer_instance *instance, const placer_options *options,
                          placer_result **out)
{
    struct solve_hooks hooks = {0};
    return solve_instance(instance, options, &hooks, out);
}
