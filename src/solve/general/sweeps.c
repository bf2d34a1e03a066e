#include "solve/general/sweeps.h"

#include "solve/general/parts.h"
#include "solve/search/limits.h"
#include "solve/search/meter.h"
#include "solve/search/target.h"

double value_ceiling(const struct search *search)
{
    const struct model *model = search->model;
    return smaller(search_goal(search), limit_ceiling(model_limit(model, model->objective)));
}

/* A table of loads prunes most at its own horizon, so it is made anew once that would pay. */
static bool fit_horizon(struct sweeps *sweeps, double ceiling)
{
    struct completion *completion = &sweeps->completion;
    struct search *search = sweeps->scope->search;
    if (!completion->has_tables || search->model->objective != PLACER_PERIOD ||
        ceiling == completion->horizon ||
        (ceiling < completion->horizon && sweeps->work_at_horizon < table_work(search) / 2))
        return true;
    assert(ceiling <= sweeps->first_horizon);
    sweeps->work_at_horizon = 0;
    return completion_set_horizon(completion, ceiling);
}

/* Sweeps for a plan that is `share` of the way from the ceiling down to the bound. */
static struct sweep_result sweep_at_width(struct sweeps *sweeps, double share, enum sweep_goal goal,
                                          int width)
{
    struct search *search = sweeps->scope->search;
    double ceiling = value_ceiling(search);
    ceiling = share > 0 ? target_below(search, ceiling, share) : ceiling;
    if (!fit_horizon(sweeps, ceiling)) {
        sweeps->are_out = true;
        return (struct sweep_result){.work = UNLIMITED_WORK};
    }
    struct sweep_result result = sweep_sets(&sweeps->completion, ceiling, width, goal);
    if (result.finished)
        search_raise_bound(search, result.bound);
    sweeps->work_at_horizon += result.work;
    result.work += GENERAL_FIRST_EFFORT / 100; /* So that a run of empty sweeps ends too. */
    return result;
}

static struct sweep_result sweep(struct sweeps *sweeps, double share, enum sweep_goal goal)
{
    return sweep_at_width(sweeps, share, goal, sweeps->width);
}

/* A cheap table of loads decides most periods by itself, and the narrowest sweep then finds a plan.
 * So bisection closes most of the gap before the labels must tell periods apart. */
static void bisect_with_tables(struct sweeps *sweeps)
{
    struct search *search = sweeps->scope->search;
    int width = 1;
    while (search_has_plan(search) && width <= SETS_TABLED_WIDTH && search_spend(search, 0)) {
        double bound = search_bound(search);
        /* Where rules outside the tables took a wider sweep, telling periods apart would be dear
         * too. */
        if (bound >= value_ceiling(search) * (1 - SETS_BISECTED_GAP / width))
            break;
        sweeps->work_at_horizon = UNLIMITED_WORK;
        if (!sweep_at_width(sweeps, bound > 0 ? 0.5 : 0.3, ANY_PLAN, width).found &&
            search_bound(search) == bound)
            width *= 16;
    }
    sweeps->work_at_horizon = UNLIMITED_WORK;
}

/* With few services the best plan is often the optimum early on, so each period that is ruled out
 * is followed by a try at the ceiling. The widest sweeps look for the best plan, which ends the
 * search if they are exhaustive. */
static void bisect_few(struct sweeps *sweeps)
{
    struct search *search = sweeps->scope->search;
    bool is_refuted = false;
    for (int width = 1; search_has_plan(search) && width <= SETS_TABLED_WIDTH && !sweeps->are_out &&
                        search_spend(search, 0);) {
        double bound = search_bound(search);
        double ceiling = value_ceiling(search);
        if (bound >= ceiling * (1 - SETS_BISECTED_GAP / width))
            break;
        sweeps->work_at_horizon = UNLIMITED_WORK;
        double share = is_refuted ? 0 : bound > 0 ? 0.5 : 0.3;
        struct sweep_result result =
            sweep_at_width(sweeps, share, width == SETS_TABLED_WIDTH ? BEST_PLAN : ANY_PLAN, width);
        is_refuted = !result.found && result.exhaustive && search_bound(search) > bound;
        if (is_refuted || value_ceiling(search) < ceiling)
            continue;
        width *= 16;
        if (width == SETS_TABLED_WIDTH)
            sweeps->are_out |= !completion_heed_budget(&sweeps->completion);
    }
    sweeps->work_at_horizon = UNLIMITED_WORK;
}

/* Fewer partial plans stay below a lower period, so a sweep too narrow to prove the best plan may
 * still rule out a period part of the way up to it. */
static void rule_out_periods(struct sweeps *sweeps, uint64_t effort)
{
    struct search *search = sweeps->scope->search;
    double reach = 0.5;
    for (uint64_t work = 0; work < effort && reach > 0.05 && search_spend(search, 0);) {
        double high = value_ceiling(search);
        if (high == INFINITY || search_bound(search) >= high * 0.999)
            return;
        struct sweep_result result = sweep(sweeps, 1 - reach, PROOF_ONLY);
        work += result.work;
        reach *= result.finished ? 1 : 0.4;
    }
}

/* A sweep for any plan returns one that only just fits, so each success lowers the ceiling further.
 * Returns a sweep made at the true ceiling. */
static struct sweep_result descend(struct sweeps *sweeps, uint64_t effort)
{
    struct search *search = sweeps->scope->search;
    struct sweep_result first = sweep(sweeps, 0, ANY_PLAN);
    if (!first.finished || first.bound > 0 || search->model->objective != PLACER_PERIOD ||
        !search_spend(search, 0))
        return first;
    if (first.exhaustive)
        return sweep(sweeps, 0, BEST_PLAN);
    double share = value_ceiling(search) < INFINITY ? 0.15 : 0;
    for (uint64_t work = 0; work < effort && share > 0.01 && search_spend(search, 0);) {
        struct sweep_result result = sweep(sweeps, share, ANY_PLAN);
        work += result.work;
        share = result.found ? smaller(share * 2, 0.6) : share / 3;
    }
    return first;
}

/* Tables take over from the queues once they cost less than the next sweep would. */
static bool prepare_bounds(struct sweeps *sweeps)
{
    struct search *search = sweeps->scope->search;
    struct completion *completion = &sweeps->completion;
    if (!completion->sums && !completion_init(completion, sweeps->scope, sweeps->weights))
        return false;
    if (completion->has_tables)
        return true;
    uint64_t work = completion_table_work(completion);
    bool by_period = search->model->objective == PLACER_PERIOD;
    bool has_few = has_few_services(search);
    bool are_cheap =
        work / (has_few && by_period ? SETS_FEW_TABLES_FACTOR : 1) <= SETS_CHEAP_TABLES;
    bool would_pay = are_cheap || work <= sweeps->next_work;
    if (search->traits & TRAIT_MANY_ORDERS && (search->settings.no_shortcuts || !would_pay))
        return completion->has_queues || completion_make_queues(completion);
    sweeps->first_horizon =
        by_period ? value_ceiling(search) : limit_ceiling(search->model->max_period);
    sweeps->width = int_min(sweeps->width, SETS_TABLED_WIDTH);
    if (!completion_make_tables(completion, sweeps->first_horizon))
        return false;
    if (by_period && (are_cheap || completion->states.is_chain))
        (has_few ? bisect_few : bisect_with_tables)(sweeps);
    return !sweeps->are_out;
}

/* After a sweep at the true ceiling that was too narrow. */
static bool widen_for_few(struct sweeps *sweeps)
{
    bool was_last_beam = sweeps->width >= SETS_FEW_LAST_WIDTH;
    sweeps->width = was_last_beam ? SETS_FEW_FULL_WIDTH : SETS_FEW_LAST_WIDTH;
    return completion_heed_limits(&sweeps->completion) &&
           (!was_last_beam || completion_heed_budget(&sweeps->completion));
}

void sweep_and_widen(struct sweeps *sweeps, uint64_t effort)
{
    struct search *search = sweeps->scope->search;
    if (sweeps->are_out || sweeps->next_work > 2 * effort + SETS_EARLY_WORK)
        return;
    sweeps->are_out = !prepare_bounds(sweeps);
    if (sweeps->are_out)
        return;
    double ceiling = value_ceiling(search);
    bool is_quick = has_few_services(search) && sweeps->completion.has_tables &&
                    sweeps->width <= SETS_FEW_FULL_WIDTH;
    struct sweep_result result = is_quick ? sweep(sweeps, 0, BEST_PLAN) : descend(sweeps, effort);
    /* An exact sweep that settles nothing has met figures too small, or too near a limit, to tell.
     */
    sweeps->are_out |= !result.finished || (result.exhaustive && result.bound < ceiling &&
                                            value_ceiling(search) == ceiling);
    if (sweeps->are_out || result.exhaustive)
        return;
    if (is_quick && sweeps->width < SETS_FEW_FULL_WIDTH) {
        sweeps->next_work = 0;
        sweeps->are_out = search_spend(search, 0) && !widen_for_few(sweeps);
        return;
    }
    if (search->model->objective == PLACER_PERIOD && !sweeps->is_small)
        rule_out_periods(sweeps, effort / 2);
    int growth = result.work < effort / 2 ? 8 : 4;
    sweeps->next_work = result.work * (uint64_t)growth;
    if (sweeps->width >= SETS_MOST_WIDTH) {
        sweeps->are_out = true;
        search_lacks_memory(search);
    }
    sweeps->width *= growth;
}
