#include "solve/general/completion.h"

#include "model/sample.h"
#include "solve/search/limits.h"

enum { SURVEY_WORK = 5, SAMPLE_SURVEY_WORK = 22 };

static int sum_count(const struct completion *completion)
{
    return SUM_QUOTAS + completion->quotas;
}

static void use_sum(struct completion *completion, int kind, bool is_used, struct multipliers by)
{
    completion->sums[kind] = (struct sum){.is_used = is_used, .by = by};
}

/* Leaves the sum out if no limit has a multiplier above 0. */
static bool weigh_limits(struct completion *completion)
{
    const struct problem *problem = &completion->problem;
    const struct search *search = problem->search;
    const struct model *model = problem->model;
    unsigned limits = TRAIT_MEMORY | TRAIT_SIZING | (LIMIT_TRAITS & ~limit_trait(model->objective));
    completion->has_weighed_limits = true;
    if (!(search->traits & limits || completion->quotas))
        return true;
    struct multipliers by;
    if (!find_limit_multipliers(&by, completion->scope, problem, completion->lines,
                                completion->weights))
        return false;
    bool weighs = completion->quotas || search->traits & TRAIT_SIZING;
    for (int u = 0; u < problem->m; u++)
        weighs |= weighted_limits(&by, model, u) > 0;
    use_sum(completion, SUM_LIMITS, weighs, by);
    return true;
}

/* With a budget of replicas, a unit of time is worth the same on every processor. */
static bool weigh_cycles(struct completion *completion)
{
    const struct search *search = completion->problem.search;
    int m = search->model->m;
    struct multipliers by = {.busy = completion->weights};
    if (search->traits & TRAIT_REPLICA_BUDGET) {
        if (!ALLOCATE(completion->scope, by.busy, m))
            return false;
        for (int u = 0; u < m; u++)
            by.busy[u] = by.replica = 1;
    }
    use_sum(completion, SUM_CYCLES, measure_matters(search->model, PLACER_PERIOD), by);
    return true;
}

/* Replicas that keep up with the arrivals cost at least their rent for the share of the time that
 * they are busy. */
static bool weigh_rent(struct completion *completion)
{
    const struct search *search = completion->problem.search;
    const struct model *model = search->model;
    struct multipliers by = sum_of(PLACER_COST);
    double period = limit_ceiling(model->max_period);
    if (!(search->traits & TRAIT_SIZING) || !measure_matters(model, PLACER_COST) ||
        model->arrival_rate == 0)
        return true;
    if (!ALLOCATE(completion->scope, by.busy, model->m))
        return false;
    bool is_moderate = true;
    for (int u = 0; u < model->m; u++) {
        by.busy[u] =
            model->processors[u].optional_replicas > 0 ? processor_rent(model, u) / period : 0;
        is_moderate &= by.busy[u] <= LARGEST_MULTIPLIER;
    }
    use_sum(completion, SUM_RENT, is_moderate, by);
    return true;
}

bool completion_init(struct completion *completion, struct scope *scope, double *weights)
{
    struct search *search = scope->search;
    const struct model *model = search->model;
    bool period = measure_matters(model, PLACER_PERIOD);
    bool latency = measure_matters(model, PLACER_LATENCY);
    bool is_free = search->traits & TRAIT_MANY_ORDERS;
    int quotas = period && is_free && search->traits & TRAIT_REMOTE ? model->quota_count : 0;
    *completion = (struct completion){
        .scope = scope, .weights = weights, .quotas = quotas, .horizon = INFINITY};
    unsigned parts =
        PART_VOLUMES | PART_SPEEDS | PART_RANGES | (is_free ? PART_RANKS | PART_SYMMETRY : 0);
    double *units; /* For each quota, a multiplier of 1 among zeros. */
    if (!problem_compile(&completion->problem, search, parts) ||
        !ALLOCATE(scope, completion->sums, sum_count(completion)) ||
        !ALLOCATE(scope, units, 2 * quotas + 1) ||
        !fit_remote_lines(&completion->lines, scope, &completion->problem))
        return false;
    use_sum(completion, SUM_LATENCY, latency, sum_of(PLACER_LATENCY));
    use_sum(completion, SUM_LATENCY_BY_SPEED, latency && model->m > 1, sum_of(PLACER_LATENCY));
    use_sum(completion, SUM_MONEY, measure_matters(model, PLACER_COST), sum_of(PLACER_COST));
    units[quotas] = 1;
    uint64_t used = 0;
    for (int i = 0; quotas && i < model->n; i++) {
        for (int k = 0; k < model->web[i].use_count; k++)
            used |= (uint64_t)1 << model->web[i].uses[k].quota;
    }
    for (int q = 0; q < quotas; q++)
        use_sum(completion, SUM_QUOTAS + q, used >> q & 1,
                (struct multipliers){.quota = units + quotas - q});
    return weigh_cycles(completion) && weigh_rent(completion) &&
           (!is_free || has_few_services(search) || weigh_limits(completion));
}

bool completion_make_queues(struct completion *completion)
{
    bool made = survey_init(&completion->survey, completion->scope, &completion->problem);
    for (int kind = 0; made && kind < sum_count(completion); kind++) {
        struct sum *sum = &completion->sums[kind];
        made = !sum->is_used ||
               queue_init(&sum->queue, completion->scope, &completion->survey, &sum->by,
                          completion->lines,
                          kind == SUM_LATENCY_BY_SPEED ? completion->problem.speed : NULL);
    }
    return completion->has_queues = made;
}

static bool counts_replicas(const struct completion *completion)
{
    const struct search *search = completion->problem.search;
    return search->traits & TRAIT_REPLICA_BUDGET && measure_matters(search->model, PLACER_PERIOD);
}

/* The table of loads says more than the weighted cycles, which then only rank the labels. */
static bool needs_table(const struct completion *completion, int kind)
{
    const struct model *model = completion->problem.model;
    return completion->sums[kind].is_used && kind != SUM_LATENCY_BY_SPEED &&
           (kind != SUM_CYCLES ||
            (model->objective == PLACER_PERIOD && model->m > 1 && !counts_replicas(completion)));
}

uint64_t completion_table_work(const struct completion *completion)
{
    const struct search *search = completion->problem.search;
    uint64_t tables = (uint64_t)completion->sums[SUM_CYCLES].is_used + counts_replicas(completion);
    for (int kind = 0; kind < sum_count(completion); kind++)
        tables += needs_table(completion, kind);
    uint64_t arrays = tables * (uint64_t)search->model->m + 1 +
                      !!(search->traits & TRAIT_SIZE_FACTOR) + !!(search->traits & TRAIT_MEMORY);
    uint64_t bytes = state_count(search) * arrays * sizeof(double);
    if (bytes == 0 || bytes > search_memory_left(search) / 4 * 3)
        return UINT64_MAX;
    return tables * table_work(search) + state_count(search) * (search->model->sample ? 20 : 5);
}

bool completion_set_horizon(struct completion *completion, double horizon)
{
    completion->horizon = horizon;
    completion->has_needs = completion->needs && horizon > 1e-100 && horizon < LARGEST_FIGURE;
    return fill_load_table(&completion->states, horizon, completion->loads) &&
           (!completion->has_needs || fill_replica_table(&completion->states, horizon,
                                                         completion->loads, completion->needs)) &&
           (!completion->budgeted ||
            fill_budgeted_loads(completion->budgeted, &completion->states, horizon));
}

bool completion_heed_budget(struct completion *completion)
{
    const struct search *search = completion->problem.search;
    const struct model *model = search->model;
    double spare = model->max_replicas - model_least_replicas(model);
    if (completion->budgeted || !completion->has_needs || spare > SETS_MOST_SPARE ||
        (spare + 1) * (double)table_work(search) > SETS_BUDGETED_LOADS_WORK)
        return true;
    return ALLOCATE(completion->scope, completion->budgeted, model->m) &&
           budgeted_loads_init(completion->budgeted, completion->scope, &completion->states) &&
           fill_budgeted_loads(completion->budgeted, &completion->states, completion->horizon);
}

static bool make_sum_table(struct completion *completion, struct sum *sum, double horizon)
{
    size_t cells = completion->states.count * (size_t)completion->problem.m;
    return ALLOCATE(completion->scope, sum->table, cells) &&
           fill_sum_table(&completion->states, &sum->by, horizon, completion->loads, sum->table);
}

bool completion_heed_limits(struct completion *completion)
{
    struct sum *sum = &completion->sums[SUM_LIMITS];
    return completion->has_weighed_limits ||
           (weigh_limits(completion) &&
            (!sum->is_used || make_sum_table(completion, sum, completion->horizon)));
}

bool completion_make_tables(struct completion *completion, double horizon)
{
    struct scope *scope = completion->scope;
    if (!states_init(&completion->states, scope, &completion->problem))
        return false;
    size_t cells = completion->states.count * (size_t)completion->problem.m;
    if (counts_replicas(completion) && !ALLOCATE(scope, completion->needs, cells))
        return false;
    if (completion->sums[SUM_CYCLES].is_used &&
        !(ALLOCATE(scope, completion->loads, cells) && completion_set_horizon(completion, horizon)))
        return false;
    for (int kind = 0; kind < sum_count(completion); kind++) {
        struct sum *sum = &completion->sums[kind];
        sum->is_used = needs_table(completion, kind);
        if (sum->is_used && !make_sum_table(completion, sum, horizon))
            return false;
    }
    return completion->has_tables = true;
}

uint64_t completion_survey(struct completion *completion, const uint64_t *set, int u)
{
    const struct sample *sample = completion->problem.model->sample;
    uint64_t work = sample ? 6 + sample->words / 6 : 0;
    survey_set(&completion->survey, set);
    for (int kind = 0; kind < sum_count(completion); kind++) {
        if (!completion->sums[kind].is_used)
            continue;
        survey_queue(&completion->survey, &completion->sums[kind].queue, u);
        work += sample ? SAMPLE_SURVEY_WORK : SURVEY_WORK;
    }
    return work * (uint64_t)(completion->problem.n + 4);
}
