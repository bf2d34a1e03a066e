/* A method lists the traits that it solves exactly, and a model with any other never reaches it. So
 * a new field, which is a new trait, cannot make an old method quietly wrong. */
#include "solve/methods.h"

#include "model/instance.h"
#include "solve/diagnosis.h"
#include "solve/fixed/fixed.h"
#include "solve/general/general.h"
#include "solve/general/tables.h"
#include "solve/heuristics/construction.h"
#include "solve/latency/latency.h"
#include "solve/makespan/makespan.h"
#include "solve/period/period.h"
#include "solve/problem/problem.h"
#include "solve/problem/reduction.h"
#include "solve/rank/rank.h"
#include "solve/search/limits.h"
#include "solve/search/relay.h"

/* These groups only shorten the table. A new trait belongs in the rows that know of it. */
enum {
    PLACES = TRAIT_COSTS | TRAIT_ONLY_ON,
    /* These leave the best latency alone. */
    CYCLES = TRAIT_REPLICAS | TRAIT_DELAY | TRAIT_OVERLAP | TRAIT_OCCUPIES,
    RULES = TRAIT_AFTER | TRAIT_SIZE_FACTOR | TRAIT_MEMORY | TRAIT_MIN_SERVICES,
    LIMITS = TRAIT_MAX_PERIOD | TRAIT_MAX_LATENCY,
    PLAIN = TRAIT_MANY_ORDERS | TRAIT_MANY_PROCESSORS | TRAIT_SELECTIVITY,
    WEB = TRAIT_SAMPLE | TRAIT_REMOTE | TRAIT_PRICE | TRAIT_PLACE_PRICE | TRAIT_MAX_COST,
    REPLICATION = TRAIT_SPLIT | TRAIT_REPLICA_CAP | TRAIT_SIZING | TRAIT_REPLICA_BUDGET,
    IN_ORDER = (PLAIN & ~TRAIT_MANY_ORDERS) | PLACES | CYCLES | RULES | LIMITS
};

enum {
    FOR_LATENCY = 1 << PLACER_LATENCY,
    FOR_PERIOD = 1 << PLACER_PERIOD,
    FOR_COST = 1 << PLACER_COST
};

/* The first row that fits decides. */
static const struct {
    void (*run)(struct search *search);
    unsigned objectives;
    unsigned solves;
    unsigned relaxes; /* With these traits dropped, its bound is still true. */
    bool is_polynomial;
} methods[METHODS] = {
    [METHOD_FIXED] = {solve_fixed, FOR_LATENCY | FOR_PERIOD, .solves = IN_ORDER,
                      .is_polynomial = true},
    [METHOD_ONE_PROCESSOR] = {solve_by_rank, FOR_LATENCY | FOR_PERIOD,
                              .solves = (PLAIN & ~TRAIT_MANY_PROCESSORS) | PLACES | CYCLES | RULES |
                                        LIMITS,
                              .is_polynomial = true},
    [METHOD_RANK] = {solve_by_rank, FOR_LATENCY, .solves = PLAIN | CYCLES | TRAIT_AFTER,
                     .is_polynomial = true},
    [METHOD_LATENCY] = {solve_latency, FOR_LATENCY, .solves = PLAIN | PLACES | CYCLES,
                        .relaxes = RULES | TRAIT_GENERAL_AFTER | LIMITS},
    [METHOD_MAKESPAN] = {solve_makespan, FOR_PERIOD,
                         .solves = (PLAIN & ~TRAIT_SELECTIVITY) | PLACES | CYCLES},
    [METHOD_PERIOD] = {solve_period, FOR_PERIOD, .solves = PLAIN | PLACES | CYCLES,
                       .relaxes = RULES | TRAIT_GENERAL_AFTER | LIMITS},
    /* Choosing cuts is a knapsack problem only if they decide two sums that both matter: the
     * latency, the cost, or the replicas in all. */
    [METHOD_ORDER_ONE_SUM] = {solve_in_order, FOR_PERIOD | FOR_COST,
                              .solves = (IN_ORDER | WEB | TRAIT_REPLICA_CAP | TRAIT_SIZING) &
                                        ~TRAIT_MAX_LATENCY,
                              .is_polynomial = true},
    [METHOD_ORDER_FIXED_COST] = {solve_in_order, FOR_LATENCY | FOR_PERIOD | FOR_COST,
                                 .solves = (IN_ORDER | WEB | TRAIT_REPLICA_CAP | TRAIT_SPLIT) &
                                           ~TRAIT_PLACE_PRICE,
                                 .is_polynomial = true},
    [METHOD_ORDER_BUDGET] = {solve_in_order, FOR_PERIOD,
                             .solves = (IN_ORDER | WEB | REPLICATION) &
                                       ~(TRAIT_MAX_LATENCY | TRAIT_MAX_COST),
                             .is_polynomial = true},
    [METHOD_GENERAL] = {solve_general, FOR_LATENCY | FOR_PERIOD | FOR_COST,
                        .solves = PLAIN | PLACES | CYCLES | RULES | TRAIT_GENERAL_AFTER | LIMITS |
                                  WEB | REPLICATION},
};

static bool takes(enum method method, placer_objective objective, unsigned traits, unsigned also)
{
    return methods[method].objectives >> objective & 1 &&
           !(traits & ~(methods[method].solves | also));
}

/* A limit on the objective can be lifted, for a method that does not know of it. */
static enum method first_method_from(enum method method, placer_objective objective,
                                     unsigned traits)
{
    while (method < METHODS && !takes(method, objective, traits, limit_trait(objective)))
        method++;
    return method;
}

enum method method_for(const struct model *model, unsigned traits)
{
    unsigned plain = 0;
    if (needs_reduction(model, traits) && reduces_exactly(model, traits, &plain))
        return first_method_from(0, reduced_objective(model), plain);
    return first_method_from(0, model->objective, traits);
}

bool method_is_polynomial(enum method method)
{
    return method < METHODS && methods[method].is_polynomial;
}

bool placer_instance_is_polynomial(const placer_instance *instance)
{
    return instance_is_ready(instance) &&
           method_is_polynomial(method_for(&instance->model, model_traits(&instance->model)));
}

void run_method(struct search *search, enum method method)
{
    assert(takes(method, search->model->objective, search->traits, 0));
    search->settings.solve = solve_model;
    search->relaxable = 0;
    for (enum method other = 0; other < method && !search->relaxable; other++) {
        if (takes(other, search->model->objective, search->traits, methods[other].relaxes))
            search->relaxable = methods[other].relaxes;
    }
    methods[method].run(search);
}

/* The latency and period methods are usually the quickest, but are slow where many plans nearly
 * tie. With few services the general search's tables take the same time whatever the figures. */
static uint64_t work_before_next_method(const struct search *search, enum method method)
{
    uint64_t work = method == METHOD_PERIOD || method == METHOD_LATENCY ? table_work(search) : 0;
    return work > 0 && work <= SETS_CHEAP_TABLES ? SETS_TABLES_WORTH * work + SETS_LEAST_TURN
                                                 : UINT64_MAX;
}

/* A method that ends with neither a proof nor a limit reached has used up its turn, or has met
 * figures that it cannot compute with. The next one goes on from its plan and bound. */
static void run_methods(struct search *search, enum method method)
{
    for (; method < METHODS && !plan_is_hurried(search);
         method = first_method_from(method + 1, search->model->objective, search->traits)) {
        uint64_t work_end = search->work_end;
        search_allow(search, search, work_before_next_method(search, method));
        run_method(search, method);
        search->work_end = work_end;
        if (method_is_polynomial(method) || search->budget->memory_was_refused ||
            !search_spend(search, 0))
            return;
    }
}

/* Solves the plain model that is the same problem. `foreseen` are the traits that it was said to
 * have. */
static void solve_reduced(struct search *search, unsigned foreseen)
{
    SCOPED struct scope scope = {.search = search};
    struct problem problem;
    struct relaxation plain;
    struct search child;
    if (!problem_compile(&problem, search, PART_RANGES) ||
        (problem.stranded >= 0 && refute_by_windows(&problem)) ||
        !reduction_init(&plain, &scope, &problem))
        return;
    search_raise_bound(search, plain.floor);
    if (plain.floor == INFINITY || !search_init_child(&child, search, &plain.model, UINT64_MAX))
        return;
    assert(!(child.traits & ~(foreseen | CYCLES)));
    (void)foreseen;
    /* Its limits are not the caller's, so the parent must find its own words for them. */
    child.settings.needs_no_reason |= (search->traits & LIMIT_TRAITS) != 0;
    struct relay relay = {search, true, plain.offset};
    relay_connect(&relay, &child);
    /* The child sees the best plan with the most replicas, and may find none that is better. */
    if (search->model->has_ranges && search_has_plan(&child))
        search_offer(search, &child.best);
    solve_model(&child);
    search->algorithm = child.algorithm;
    if (child.reason)
        search_refute(search, "%s", child.reason);
    else
        search_raise_bound(search, relaxed_bound(&plain, search_bound(&child)));
    search_release(&child);
}

/* solve_model() without the diagnosis. */
static void prove(struct search *search)
{
    search->algorithm = "presolve";
    search->settings.solve = solve_model;
    if (plan_is_hurried(search)) {
        /* Any plan will do, and one that the caller gave stays as it is. */
        if (!search_has_plan(search))
            offer_first_plan(search);
        search->best_in_order |= search_work(search) == 0;
    }
    if ((!search_has_plan(search) && refute_plain_obstacles(search)) || plan_is_hurried(search))
        return;
    placer_objective objective = search->model->objective;
    unsigned plain = 0;
    bool reduces = needs_reduction(search->model, search->traits) &&
                   reduces_exactly(search->model, search->traits, &plain);
    enum method method = first_method_from(0, objective, search->traits);
    if (search->traits & limit_trait(objective) &&
        (reduces || (method < METHODS && !takes(method, objective, search->traits, 0)))) {
        minimise_limited_measure(search, UINT64_MAX);
        return;
    }
    if (reduces) {
        solve_reduced(search, plain);
        if (!search_is_settled(search) && !search_has_plan(search))
            offer_first_plan(search);
        return;
    }
    bool has_searched_plan = search_has_plan(search) && search_work(search) > 0;
    bool is_polynomial = method_is_polynomial(method);
    if (!is_polynomial && !(has_searched_plan && search->model->n > MANY_SERVICES))
        offer_first_plan(search);
    run_methods(search, method);
    if (is_polynomial && !search_is_settled(search) && !search_has_plan(search))
        offer_first_plan(search);
}

void solve_model(struct search *search)
{
    prove(search);
    if (search_bound(search) == INFINITY && !search->reason && !search->settings.needs_no_reason)
        diagnose(search, prove);
}
