/* The general search takes whatever no other method can. It begins with quick plans and bounds.
 * Then come rounds of doubling effort. The latency or the period method has most of each, if it
 * takes the model's rules, and the rest goes to three parts:
 *
 *   anneal.c      improves the plan, by moves that keep `after`
 *   relaxation    improves the bound: a quicker method solves the model with its rules dropped
 *   lagrangian.c  improves the bound too, where there are limits or replicas to choose
 *   counts.c      settles sizing, one list of counts at a time
 *   cover.c       improves the bound too, for a sample
 *   sweeps.c      improves both, by a beam over sets of services that widens until it is exact
 *
 * A new rule must be enforced in steps.c. The bounds stay true without knowing of it, as long as it
 * only adds time or forbids plans. docs/methods-general.md explains the whole. */
#include "solve/general/general.h"

#include "solve/general/counts.h"
#include "solve/general/lagrangian.h"
#include "solve/general/parts.h"
#include "solve/general/sweeps.h"
#include "solve/heuristics/construction.h"
#include "solve/heuristics/cuts.h"
#include "solve/heuristics/weights.h"
#include "solve/latency/latency.h"
#include "solve/period/period.h"
#include "solve/problem/reduction.h"
#include "solve/search/limits.h"

/* Each part of a round may have a thread to itself, and keeps to its own members. */
struct general {
    struct search *search;
    struct problem problem;
    double *weights;
    bool is_small, is_web;
    int round;
    uint64_t effort;

    struct plan current; /* Where the annealing stands. */
    uint64_t random;

    struct sweeps sweeps;

    struct scope *relaxation_scope;
    struct relaxation relaxation;
    struct search relaxed; /* Holds its best plan and bound from one round to the next. */
    bool relaxation_is_out, cover_is_out;
    struct lagrangian lagrangian;
    struct counts counts;

    struct latency_solver *latency;
    struct period_solver *period;
    bool method_is_out;
    bool is_dense, has_calls;
    int fruitless_turns; /* Of that method, in a row. */
};

static void improve_plan(struct general *general)
{
    static const double heats[] = {SEQUENCE_HEATS};
    struct search *search = general->search;
    if (search->settings.exact_only)
        return;
    search_copy_best(search, &general->current);
    anneal(&general->problem, &general->current, general->effort, heats[general->round % 3],
           &general->random);
    if (search_spend(search, 0))
        offer_best_cuts(search, general->current.order);
}

static bool open_relaxation(struct general *general)
{
    return (general->is_web ? reduction_init : relaxation_init)(
               &general->relaxation, general->relaxation_scope, &general->problem) &&
           search_init_child(&general->relaxed, general->search, &general->relaxation.model, 0);
}

/* Passes the relaxation's bound on, and its order as far as `after` allows. */
static void solve_relaxation(struct general *general)
{
    struct search *search = general->search;
    struct search *relaxed = &general->relaxed;
    SCOPED struct scope scope = {.search = search};
    int *order;
    int n = general->problem.n;
    /* A web model's often has the same optimum, so it need not wait. */
    bool waits = general->round % 2 == 0 || (general->round == 1 && !search->settings.no_shortcuts);
    /* With the rules, the same method gives the better bound. */
    bool is_outdone = !general->method_is_out && !general->has_calls && search_has_plan(search);
    if (general->relaxation_is_out || is_outdone ||
        (waits && !(general->is_web && general->round == 0)))
        return;
    general->relaxation_is_out =
        !ALLOCATE(&scope, order, 2 * n) || (!relaxed->model && !open_relaxation(general));
    if (general->relaxation_is_out)
        return;
    search_allow(relaxed, search, general->effort * (general->is_small ? 1 : 2));
    relaxed->settings.threads = 1;
    relaxed->settings.needs_no_reason = true;
    relaxed->settings.solve(relaxed);
    search_raise_bound(search, relaxed_bound(&general->relaxation, search_bound(relaxed)));
    if (search_has_plan(relaxed) && !search->settings.exact_only) {
        search_offer(search, &relaxed->best);
        precedence_order(search->model, relaxed->best.order, order, order + n);
        if (search_spend(search, 30 * (uint64_t)n))
            offer_best_cuts(search, order);
    }
    /* Its bound cannot pass its best plan. */
    general->relaxation_is_out =
        search_is_settled(relaxed) ||
        relaxed_bound(&general->relaxation, search_value(relaxed)) <= search_bound(search);
}

static void improve_bound(struct general *general)
{
    struct search *search = general->search;
    /* With few services, the sweep of the first or second round is nearly always exhaustive. */
    if (has_few_services(search) && general->round < 2)
        return;
    try_counts(&general->counts, general->relaxation_scope, &general->problem,
               COUNTS_SHARE * general->effort);
    if (search_spend(search, 0))
        solve_relaxation(general);
    if (general->round >= (general->is_small ? LAGRANGIAN_SMALL_ROUND : 1) &&
        search_spend(search, 0))
        lagrangian_climb(&general->lagrangian, general->relaxation_scope, &general->problem,
                         general->weights, 2 * general->effort);
    if (!general->cover_is_out && search_spend(search, 0))
        search_raise_bound(search, cover_bound(&general->problem, general->weights, general->effort,
                                               &general->cover_is_out));
}

static void search_sets(struct general *general)
{
    sweep_and_widen(&general->sweeps, general->effort * (general->is_small ? SETS_SMALL_SHARE : 1));
}

static void run_part(void *context, int part)
{
    static void (*const parts[])(struct general *) = {improve_plan, search_sets, improve_bound};
    struct general *general = context;
    if (search_spend(general->search, 0))
        parts[part](general);
}

/* Long chains of `after` leave few sets of services, and the sweeps do best. Many followers of a
 * few leaders do not. */
static bool is_dense(const struct model *model)
{
    int inner = 0;
    for (int i = 0; i < model->n; i++)
        inner += leaders_of(model, i).count > 0 && followers_of(model, i).count > 0;
    return inner > RULES_DENSE_SHARE * model->n;
}

static uint64_t method_share(const struct general *general)
{
    if (general->is_dense)
        return 1;
    if (general->has_calls)
        return (uint64_t)int_max(CALLS_SHARE - CALLS_BACKOFF * general->fruitless_turns, 1);
    bool sweeps_may_win = general->is_small && general->round >= RULES_SMALL_ROUNDS;
    return sweeps_may_win ? SETS_SMALL_SHARE : RULES_SHARE;
}

/* The latency or the period method, which has all the threads to itself. */
static void run_quick_method(struct general *general)
{
    struct search *search = general->search;
    struct scope *scope = general->relaxation_scope;
    if (general->method_is_out || !search_has_plan(search) || !search_spend(search, 0))
        return;
    /* Calls often bind nothing, and the first rounds then end the search. */
    if (general->has_calls && general->round < CALLS_FIRST_ROUND && !search->settings.no_shortcuts)
        return;
    uint64_t work = method_share(general) * general->effort;
    double gap = search_value(search) - search_bound(search);
    bool by_period = search->model->objective == PLACER_PERIOD;
    if (by_period) {
        general->period = general->period ? general->period : period_open(scope);
        general->method_is_out = !general->period || !period_advance(general->period, work);
    } else {
        general->latency = general->latency ? general->latency : latency_open(scope);
        general->method_is_out = !general->latency || !latency_advance(general->latency, work);
    }
    bool has_gained = search_value(search) - search_bound(search) < 0.98 * gap;
    general->fruitless_turns = has_gained ? 0 : general->fruitless_turns + 1;
    if (search_is_settled(search))
        search->algorithm = by_period ? PERIOD_ALGORITHM : LATENCY_ALGORITHM;
}

/* A bound above the objective's own limit leaves no plan. */
static bool goes_on(struct search *search)
{
    if (!search_has_plan(search) && search_bound(search) >= value_ceiling(search))
        search_raise_bound(search, INFINITY);
    return search_spend(search, 1);
}

static bool open_search(struct general *general, struct scope *scope)
{
    struct search *search = general->search;
    const struct problem *problem = &general->problem;
    int *order;
    if (!ALLOCATE(scope, order, problem->n) || !ALLOCATE(scope, general->weights, problem->m) ||
        !ALLOCATE(scope, general->current.order, problem->n) ||
        !ALLOCATE(scope, general->current.start, problem->m + 1))
        return false;
    for (int k = 0; k < problem->n; k++)
        order[k] = service_in_order(search->model, k);
    bool by_period = search->model->objective == PLACER_PERIOD;
    bool costs_vary = problem->m > 1 && search->traits & (TRAIT_COSTS | TRAIT_ONLY_ON);
    if (by_period || search->traits & TRAIT_MAX_PERIOD) {
        double mean = find_weights(problem, general->weights,
                                   costs_vary ? GENERAL_WEIGHT_ROUNDS : 1, GENERAL_WEIGHT_WORK);
        search_raise_bound(search, by_period ? mean : 0);
    }
    double bound = forest_bound(problem, by_period ? general->weights : problem->speed, order);
    if (!by_period && costs_vary && !general->is_small)
        bound = larger(bound, forest_bound(problem, NULL, NULL));
    search_raise_bound(search, by_period ? larger(bound, bottleneck_bound(problem)) : bound);
    if (search->model->sample && !order_greedily(problem, order))
        return false;
    if (!fit_in_order(problem, order, &general->current))
        return false;
    if (search->traits & TRAIT_SIZING && !ALLOCATE(scope, general->current.replicas, problem->m))
        return false;
    for (int u = 0; general->current.replicas && u < problem->m; u++)
        general->current.replicas[u] = (int)least_replicas(search->model, u);
    offer_best_cuts(search, order);
    return true;
}

static void run_rounds(struct general *general)
{
    struct search *search = general->search;
    uint64_t n = (uint64_t)general->problem.n;
    general->effort =
        search->settings.no_shortcuts ? GENERAL_FIRST_EFFORT / 100 : GENERAL_FIRST_EFFORT + 200 * n;
    general->is_dense = is_dense(search->model);
    general->has_calls = period_takes_calls(search);
    general->method_is_out =
        !general->has_calls &&
        !(search->relaxable && (latency_takes_rules(search) || period_takes_rules(search)));
    general->sweeps.weights = general->weights;
    general->sweeps.is_small = general->is_small;
    general->sweeps.width = general->is_small ? SETS_SMALL_WIDTH : 1;
    general->sweeps.next_work = n * n * (uint64_t)general->problem.m * 30;
    if (has_few_services(search) && search_spend(search, 0)) {
        general->sweeps.width = SETS_FEW_WIDTH;
        for (int k = 0; k < 3 && search_spend(search, 0); k++)
            search_sets(general);
    }
    for (int idle = 0; goes_on(search) && idle < MOST_IDLE_ROUNDS; general->round++) {
        double value = search_value(search);
        double bound = search_bound(search);
        run_quick_method(general);
        search_in_parallel(search, 3, run_part, general);
        bool has_gained = search_value(search) < value ||
                          (!general->method_is_out && search_bound(search) > bound);
        idle = general->sweeps.are_out && !has_gained ? idle + 1 : 0;
        if (general->round % 2 && goes_on(search) && !search_has_plan(search) &&
            search->traits & LIMIT_TRAITS)
            minimise_limited_measure(search, 4 * general->effort);
        general->effort *= general->effort < MOST_EFFORT ? 2 : 1;
    }
}

void solve_in_order(struct search *search)
{
    assert(!(search->traits & TRAIT_MANY_ORDERS));
    search->algorithm = "fixed-order labels";
    SCOPED struct scope scope = {.search = search};
    struct problem problem;
    if (!search_has_plan(search) && !search->settings.exact_only)
        offer_first_plan(search);
    if (!problem_compile(&problem, search, PART_WINDOWS | PART_SPEEDS) ||
        refute_by_windows(&problem))
        return;
    /* The last millionth costs little here, and ties are broken from the true optimum. */
    search->settings.gap = search->settings.gap <= OPTIMAL_GAP ? 0 : search->settings.gap;
    struct sweeps sweeps = {&scope, problem.speed, .width = SETS_SMALL_WIDTH};
    for (uint64_t effort = 0; goes_on(search) && !sweeps.are_out;) {
        effort = GENERAL_FIRST_EFFORT + 2 * (sweeps.next_work > effort ? sweeps.next_work : effort);
        sweep_and_widen(&sweeps, effort);
    }
}

void solve_general(struct search *search)
{
    const struct model *model = search->model;
    if (!(search->traits & TRAIT_MANY_ORDERS)) {
        solve_in_order(search);
        return;
    }
    bool is_web = needs_reduction(model, search->traits);
    search->algorithm = "search over sets";
    SCOPED struct scope scope = {.search = search};
    SCOPED struct scope relaxation_scope = {.search = search};
    struct general general = {
        .search = search,
        .is_small = model->n <= SETS_SMALL_SERVICES && !search->settings.no_shortcuts,
        .random = search->settings.seed,
        .is_web = is_web,
        .counts.is_out = !counts_suit(search),
        .lagrangian.is_out = !lagrangian_suits(search),
        .cover_is_out = !model->sample,
        .sweeps.scope = &scope,
        .relaxation_scope = &relaxation_scope,
        .relaxation_is_out = !(search->relaxable & search->traits) && !is_web};
    size_t cells = cell(model->n, model->m, 0);
    bool tables =
        cells <= GENERAL_TABLED_COSTS && cells * sizeof(double) <= search_memory_left(search) / 4;
    if (problem_compile(&general.problem, search,
                        PART_VOLUMES | PART_SPEEDS | (is_web ? PART_RANGES : 0) |
                            (tables ? PART_COSTS : 0)) &&
        !refute_by_windows(&general.problem) && open_search(&general, &scope))
        run_rounds(&general);
    latency_close(general.latency);
    period_close(general.period);
    search_release(&general.relaxed);
}
