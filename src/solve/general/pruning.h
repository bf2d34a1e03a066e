/* Bounds the label that a step has just made, and sets it aside if it cannot lead to a plan of
 * interest. These are the search's inner loop, and are inlined into steps.c. */
#ifndef PLACER_SOLVE_GENERAL_PRUNING_H
#define PLACER_SOLVE_GENERAL_PRUNING_H

#include "solve/general/steps.h"

/* Tables that leave out long periods cannot show that a period is longer still. */
static inline double within_horizon(const struct stepper *stepper, double bound)
{
    bool by_period = stepper->problem->model->objective == PLACER_PERIOD;
    return by_period ? smaller(bound, stepper->completion->horizon) : bound;
}

/* Sets partial plans aside that can only lead to values of `bound` or more, or to no valid plan at
 * all. `is_known` says whether the known solution is among them. Its value is false. */
#define PRUNE(stepper, is_known, bound)                                                            \
    ((void)(is_known),                                                                             \
     assert(!(is_known) ||                                                                         \
            !search_known_below((stepper)->search, within_horizon(stepper, bound))),               \
     (stepper)->least_pruned = smaller((stepper)->least_pruned, within_horizon(stepper, bound)),   \
     false)

static inline struct more_usage *child_usage(const struct stepper *stepper)
{
    assert(stepper->pool.more_figures);
    return more_usage_of(&stepper->pool, stepper->child);
}

/* Whether a load of this length leaves the plan of interest. */
static inline bool allows_load(struct stepper *stepper, bool is_known, double load)
{
    bool by_period = stepper->problem->model->objective == PLACER_PERIOD;
    return load < stepper->ceilings[PLACER_PERIOD] ||
           PRUNE(stepper, is_known, by_period ? load : INFINITY);
}

/* The most replicas that the label's services and the budget leave its processor. */
static inline double replicas_left(const struct stepper *stepper, const struct label *label, int u)
{
    const struct model *model = stepper->problem->model;
    if (!stepper->chooses_replicas)
        return model->processors[u].replicas;
    const struct more_usage *more = more_usage_of(&stepper->pool, label);
    double in_budget = stepper->counts_replicas
                           ? model->max_replicas - more->replicas - stepper->later[u].least_replicas
                           : INFINITY;
    return smaller(model->processors[u].replicas - more->withheld, in_budget);
}

static inline double replicas_used(const struct stepper *stepper)
{
    return stepper->counts_replicas ? child_usage(stepper)->replicas : 0;
}

static inline double table_entry(const struct stepper *stepper, const double *table, int u)
{
    return table[(size_t)u * stepper->completion->states.count + stepper->child->set[0]];
}

/* At least this much of a sum is to come. The child has just run service i, or has i = n. */
static inline double rest_of(const struct stepper *stepper, int kind, int u, int i)
{
    const struct completion *completion = stepper->completion;
    const struct sum *sum = &completion->sums[kind];
    if (completion->has_tables)
        return table_entry(stepper, sum->table, u);
    return queue_rest(&completion->survey, &sum->queue, u, i, stepper->child->rows,
                      stepper->child->data);
}

/* With overlap the current processor's bill is still open, but is for its computing at least. */
static inline double money_so_far(const struct stepper *stepper, int u)
{
    const struct model *model = stepper->problem->model;
    if (!stepper->tracks_money)
        return 0;
    return child_usage(stepper)->money +
           (model->overlap ? processor_fee(model, u) * stepper->child->usage.load : 0);
}

static inline double least_money(const struct stepper *stepper, int u, int i)
{
    const struct sum *rent = &stepper->completion->sums[SUM_RENT];
    double rest = rest_of(stepper, SUM_MONEY, u, i);
    if (rent->is_used) { /* The rent of the least replicas is paid already. */
        double with_rent =
            rent->by.busy[u] * stepper->child->usage.load + rest_of(stepper, SUM_RENT, u, i);
        rest = larger(rest, with_rent * (1 - SHORT_SUM_ERROR) - stepper->later[u].least_rent);
    }
    return money_so_far(stepper, u) + rest;
}

/* What the limits' multipliers say of the objective: the weighted use, less the weighted limits. */
static inline double bound_from_limits(const struct stepper *stepper, int u, int i)
{
    const struct multipliers *by = &stepper->completion->sums[SUM_LIMITS].by;
    const struct usage *usage = &stepper->child->usage;
    double sum = by->latency * usage->latency + by->money * money_so_far(stepper, u) +
                 by->busy[u] * usage->load + by->memory[u] * usage->memory +
                 rest_of(stepper, SUM_LIMITS, u, i);
    for (int q = 0; q < stepper->quotas; q++)
        sum += by->quota[q] * child_usage(stepper)->quotas[q];
    sum = sum * (1 - SHORT_SUM_ERROR) - stepper->later[u].limits;
    double replicas = by->replica * replicas_used(stepper);
    return stepper->problem->model->objective == PLACER_PERIOD
               ? sum / (stepper->later[u].limits_power - replicas)
               : sum + replicas;
}

/* The least that processor u's busy time can come to. */
static inline double least_busy(const struct stepper *stepper, int u, int i)
{
    const struct model *model = stepper->problem->model;
    const struct completion *completion = stepper->completion;
    const struct label *child = stepper->child;
    if (completion->has_tables)
        return child->usage.load + table_entry(stepper, completion->loads, u);
    double sent =
        u + 1 < model->m ? child->data * completion->survey.shrink[i] : stepper->problem->data_out;
    return busy_time(model, 0, child->usage.load, send_time(model, u, sent));
}

/* A bound on the period from all that is to come, which also says how promising the child is. */
static inline double mean_load(const struct stepper *stepper, int u, int i)
{
    const struct multipliers *by = &stepper->completion->sums[SUM_CYCLES].by;
    double load = 0;
    if (stepper->completion->sums[SUM_CYCLES].is_used)
        load = (by->busy[u] * stepper->child->usage.load + rest_of(stepper, SUM_CYCLES, u, i)) /
               (stepper->later[u].power - by->replica * replicas_used(stepper));
    else if (u + 1 == stepper->problem->m)
        load = least_busy(stepper, u, i) / replicas_left(stepper, stepper->child, u);
    for (int q = 0; q < stepper->quotas; q++) {
        if (stepper->completion->sums[SUM_QUOTAS + q].is_used)
            load = larger(load,
                          child_usage(stepper)->quotas[q] + rest_of(stepper, SUM_QUOTAS + q, u, i));
    }
    return load;
}

/* The other bounds give every processor its most replicas. But times c that share R replicas come
 * to at least (sum of their roots)^2 / R, by the inequality of Cauchy and Schwarz. */
static inline double latency_for_want_of_replicas(const struct stepper *stepper, int u)
{
    const struct later *later = &stepper->later[u];
    if (later->roots == 0)
        return 0;
    double left = stepper->problem->model->max_replicas - replicas_used(stepper) - later->reserved;
    return larger(
        later->roots * (later->roots / left) * (1 - SHORT_SUM_ERROR) - later->split_latency, 0);
}

/* The share of the budget that the child needs, at least, to stay below the horizon. */
static inline double budget_needed(const struct stepper *stepper, int u)
{
    const struct completion *completion = stepper->completion;
    double rest = stepper->child->usage.load / completion->horizon +
                  table_entry(stepper, completion->needs, u);
    return certain_replicas(stepper->problem->model, replicas_used(stepper) + rest) /
           stepper->problem->model->max_replicas;
}

/* Whether some split of the spare replicas, between processor u and the later ones, lets the child
 * stay below the horizon. */
static inline bool fits_budget(const struct stepper *stepper, int u)
{
    const struct completion *completion = stepper->completion;
    const struct model *model = stepper->problem->model;
    const struct label *child = stepper->child;
    double least = least_replicas(model, u);
    int spare = (int)(model->max_replicas - replicas_used(stepper) - least -
                      stepper->later[u].least_replicas);
    int most = (int)smaller(model->processors[u].optional_replicas, spare);
    for (int taken = 0; taken <= most; taken++) {
        const double *loads =
            loads_with_spare(&completion->budgeted[u], &completion->states, spare - taken);
        if (child->usage.load + loads[child->set[0]] < completion->horizon * (least + taken))
            return true;
    }
    return false;
}

/* Whether every measure but the objective is below its ceiling. */
static inline bool keeps_limits(struct stepper *stepper, const double *least)
{
    placer_objective objective = stepper->problem->model->objective;
    bool kept = true;
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        kept &= measure == (int)objective || least[measure] < stepper->ceilings[measure];
    return kept || PRUNE(stepper, stepper->child->is_known, INFINITY);
}

static inline bool is_of_interest(struct stepper *stepper)
{
    const struct label *child = stepper->child;
    assert(!child->is_known ||
           !search_known_below(stepper->search, within_horizon(stepper, child->bound)));
    return child->bound < stepper->ceilings[stepper->problem->model->objective] ||
           PRUNE(stepper, child->is_known, child->bound);
}

/* Sets the child's bound and score. False if it cannot lead to a plan of interest. */
static inline bool bound_child(struct stepper *stepper, int u, int i)
{
    const struct model *model = stepper->problem->model;
    const struct sum *sums = stepper->completion->sums;
    struct label *child = stepper->child;
    double least[MEASURE_COUNT] = {0};
    double mean = 0;
    double needed = stepper->completion->has_needs ? budget_needed(stepper, u) : 0;
    if (needed >= 1 || (stepper->completion->budgeted && !fits_budget(stepper, u)))
        return PRUNE(stepper, child->is_known, INFINITY);
    if (stepper->tracks_period) {
        mean = mean_load(stepper, u, i);
        least[PLACER_PERIOD] =
            larger(mean, least_busy(stepper, u, i) / replicas_left(stepper, child, u));
    }
    if (stepper->tracks_latency) {
        double rest = rest_of(stepper, SUM_LATENCY, u, i);
        if (u + 1 < model->m && sums[SUM_LATENCY_BY_SPEED].is_used)
            rest = larger(rest, rest_of(stepper, SUM_LATENCY_BY_SPEED, u, i));
        least[PLACER_LATENCY] =
            child->usage.latency + rest + latency_for_want_of_replicas(stepper, u);
    }
    if (stepper->tracks_money)
        least[PLACER_COST] = least_money(stepper, u, i);
    if (!keeps_limits(stepper, least))
        return false;
    child->score = model->objective == PLACER_PERIOD ? mean : least[model->objective];
    if (sums[SUM_LIMITS].is_used)
        child->score = larger(bound_from_limits(stepper, u, i), child->score);
    child->bound = larger(child->score, least[model->objective]);
    if (needed > 0 && model->objective == PLACER_PERIOD)
        child->score = larger(child->score, needed * stepper->completion->horizon);
    if (stepper->tracks_peak) {
        child->bound = child->usage.peak = larger(child->usage.peak, child->bound);
        child->score = larger(child->score, child->bound);
    }
    return is_of_interest(stepper);
}

/* The same for a child that has left the last processor. */
static inline bool value_child(struct stepper *stepper)
{
    struct label *child = stepper->child;
    double values[] = {[PLACER_LATENCY] = child->usage.latency,
                       [PLACER_PERIOD] = child->usage.peak,
                       [PLACER_COST] = stepper->tracks_money ? child_usage(stepper)->money : 0};
    child->score = child->bound = values[stepper->problem->model->objective];
    return keeps_limits(stepper, values) && is_of_interest(stepper);
}

#endif
