/* The known-solution check. Each search is given an optimal plan, and a build with assertions then
 * stops at the first pruning, fixing or bound that cuts it off, and names the place.
 *
 * The heuristics usually have the optimum before an exact search begins, which would hide a rule
 * that prunes too much. So half of the runs go without them. break_rules.py shows that the check
 * catches a broken rule in each engine. */
#include "solve/general/counts.h"
#include "solve/general/parts.h"
#include "solve/heuristics/construction.h"
#include "solve/heuristics/weights.h"
#include "solve/latency/latency.h"
#include "solve/period/period.h"
#include "solve/problem/symmetry.h"
#include "solve/search/limits.h"
#include "support/exhaustive.h"
#include "support/instances.h"
#include "support/seeds.h"
#include "support/subsets.h"
#include "support/suite.h"
#include "support/verify.h"

#define SIZED (ALL_TRAITS | REPLICA_TRAITS)
#define SIZED_WEB (ALL_WEB_TRAITS | REPLICA_TRAITS)
/* With no budget, the plain methods take the top of each range. */
#define ONE_SIDED (TRAIT_OCCUPIES | TRAIT_SIZING)

/* The search adds some of its tables only once a narrow sweep has failed, which at these sizes is
 * rare. */
static void sweep_with_every_table(struct search *search)
{
    if (!search->known) {
        solve_model(search);
        return;
    }
    const struct model *model = search->model;
    SCOPED struct scope scope = {.search = search};
    struct problem problem;
    ck_assert(problem_compile(&problem, search, PART_VOLUMES | PART_SPEEDS));
    double weights[SUBSETS_MOST_M];
    find_weights(&problem, weights, 1, UINT32_MAX);
    double ceiling = smaller(1.01 * search->known->value + DBL_MIN,
                             limit_ceiling(model_limit(model, model->objective)));
    double horizon = model->objective == PLACER_PERIOD ? ceiling : limit_ceiling(model->max_period);
    struct completion completion;
    if (!completion_init(&completion, &scope, weights) ||
        !completion_make_tables(&completion, horizon) || !completion_heed_limits(&completion) ||
        !completion_heed_budget(&completion))
        return;
    struct sweep_result result = sweep_sets(&completion, ceiling, 1 << 20, BEST_PLAN);
    if (result.finished)
        search_raise_bound(search, result.bound);
}

/* No cut may rule out the known counts, or any first part of them. */
static void aim_cuts_at_known(const struct problem *problem)
{
    const struct model *model = problem->model;
    const struct known_solution *known = problem->search->known;
    SCOPED struct scope scope = {.search = problem->search};
    struct processor counts[SUBSETS_MOST_M];
    for (int u = 0; u < model->m; u++)
        counts[u].replicas = known->plan.replicas[u];
    struct capacity_cuts cuts = {0};
    for (int k = 0; k < 4; k++)
        add_cut(&cuts, &scope, problem, counts, known->value / 2);
    double spare = model->max_replicas - model_least_replicas(model);
    for (int u = 0; u <= model->m; u++) {
        ck_assert(!cuts_rule_out(&cuts, problem, counts, u, spare, known->value * (1 + 1e-9)));
        spare -= u < model->m ? counts[u].replicas - least_replicas(model, u) : 0;
    }
}

/* At these sizes the sweeps would finish first. */
static void try_counts_first(struct search *search)
{
    SCOPED struct scope scope = {.search = search};
    struct problem problem;
    struct counts counts = {0};
    search->settings.solve = solve_model;
    if (search->known && counts_suit(search) &&
        problem_compile(&problem, search, PART_VOLUMES | PART_SPEEDS | PART_RANGES)) {
        aim_cuts_at_known(&problem);
        offer_first_plan(search);
        try_counts(&counts, &scope, &problem, UINT32_MAX);
    }
    if (search_spend(search, 0))
        solve_model(search);
}

/* It follows only one quota. */
static bool period_method_suffices(const struct search *search)
{
    return search->traits & TRAIT_REMOTE
               ? period_takes_calls(search) && search->model->quota_count <= 1
               : period_takes_rules(search);
}

/* In a whole solve the search over sets would settle these first, or make up for a method that gave
 * up. */
static void run_with_rules(struct search *search)
{
    enum { TURN = 20000 };
    SCOPED struct scope scope = {.search = search};
    offer_first_plan(search);
    if (search_has_plan(search) && latency_takes_rules(search)) {
        struct latency_solver *solver = latency_open(&scope);
        while (solver && latency_advance(solver, TURN))
            continue;
        latency_close(solver);
    } else if (search_has_plan(search) && period_method_suffices(search)) {
        struct period_solver *solver = period_open(&scope);
        while (solver && period_advance(solver, TURN))
            continue;
        period_close(solver);
    } else {
        solve_model(search);
    }
}

static const struct engine {
    const char *name;
    void (*run)(struct search *search);
    int objective; /* -1 for both in turn. */
    placer_ordering ordering;
    unsigned traits;
    bool has_no_filters;
    int instances;
} engines[] = {
    {"fixed", solve_model, -1, PLACER_FIXED, ALL_TRAITS, false, 1000},
    {"rank", solve_model, PLACER_LATENCY, PLACER_FREE, TRAIT_AFTER | TRAIT_DELAY, false, 200},
    {"latency", solve_model, PLACER_LATENCY, PLACER_FREE, PLAIN_TRAITS, false, 300},
    {"latency with rules", run_with_rules, PLACER_LATENCY, PLACER_FREE,
     (ALL_TRAITS | TRAIT_OCCUPIES) & ~TRAIT_MAX_LATENCY, false, 300},
    {"period", solve_model, PLACER_PERIOD, PLACER_FREE, PLAIN_TRAITS, false, 200},
    {"period with rules", run_with_rules, PLACER_PERIOD, PLACER_FREE,
     ALL_TRAITS & ~TRAIT_MAX_PERIOD, false, 300},
    {"period with calls", run_with_rules, PLACER_PERIOD, PLACER_FREE,
     (ALL_TRAITS | TRAIT_REMOTE) & ~LIMIT_TRAITS, false, 100},
    {"makespan", solve_model, PLACER_PERIOD, PLACER_FREE, PLAIN_TRAITS, true, 300},
    {"general", solve_model, -1, PLACER_FREE, ALL_TRAITS, false, 300},
    {"general in a fixed order", run_general, -1, PLACER_FIXED, ALL_TRAITS & ~TRAIT_AFTER, false,
     200},
    {"web latency", solve_model, PLACER_LATENCY, PLACER_FREE, ALL_WEB_TRAITS, false, 200},
    {"web period", solve_model, PLACER_PERIOD, PLACER_FREE, ALL_WEB_TRAITS, false, 200},
    {"web cost", solve_model, PLACER_COST, PLACER_FREE, ALL_WEB_TRAITS, false, 200},
    {"fixed web latency", solve_model, PLACER_LATENCY, PLACER_FIXED, ALL_WEB_TRAITS, false, 400},
    {"fixed web period", solve_model, PLACER_PERIOD, PLACER_FIXED, ALL_WEB_TRAITS, false, 400},
    {"fixed web cost", solve_model, PLACER_COST, PLACER_FIXED, ALL_WEB_TRAITS, false, 400},
    {"one-sided fixed", solve_model, -1, PLACER_FIXED, ALL_TRAITS | ONE_SIDED, false, 600},
    {"one-sided latency", solve_model, PLACER_LATENCY, PLACER_FREE,
     PLAIN_TRAITS | ONE_SIDED | TRAIT_SPLIT, false, 60},
    {"one-sided period", solve_model, PLACER_PERIOD, PLACER_FREE, PLAIN_TRAITS | ONE_SIDED, false,
     100},
    {"one-sided makespan", solve_model, PLACER_PERIOD, PLACER_FREE, PLAIN_TRAITS | ONE_SIDED, true,
     100},
    {"one-sided general", solve_model, -1, PLACER_FREE, ALL_TRAITS | ONE_SIDED | TRAIT_SPLIT, false,
     60},
    {"sized", solve_model, -1, PLACER_FREE, SIZED, false, 100},
    {"every table", sweep_with_every_table, -1, PLACER_FREE, SIZED, false, 200},
    {"every web table", sweep_with_every_table, -1, PLACER_FREE, SIZED_WEB, false, 100},
    {"counts", try_counts_first, PLACER_PERIOD, PLACER_FREE,
     (SIZED | TRAIT_REMOTE) & ~TRAIT_REPLICA_CAP, false, 200},
    {"fixed sized", solve_model, -1, PLACER_FIXED, SIZED, false, 400},
    {"sized web latency", solve_model, PLACER_LATENCY, PLACER_FREE, SIZED_WEB, false, 60},
    {"sized web period", solve_model, PLACER_PERIOD, PLACER_FREE, SIZED_WEB, false, 60},
    {"sized web cost", solve_model, PLACER_COST, PLACER_FREE, SIZED_WEB, false, 60},
    {"fixed sized web latency", solve_model, PLACER_LATENCY, PLACER_FIXED, SIZED_WEB, false, 300},
    {"fixed sized web period", solve_model, PLACER_PERIOD, PLACER_FIXED, SIZED_WEB, false, 300},
    {"fixed sized web cost", solve_model, PLACER_COST, PLACER_FIXED, SIZED_WEB, false, 300},
};

enum { ENGINES = sizeof engines / sizeof *engines };

static placer_instance *draw(const struct engine *engine, uint64_t seed)
{
    placer_objective objective = engine->objective < 0 ? (int)(seed % 2) : engine->objective;
    struct recipe recipe = small_recipe(seed, objective, engine->ordering, engine->traits, 0, 1);
    recipe.n = 6 + (int)(seed / 2 % 7);
    recipe.m = 2 + (int)(seed / 14 % 4);
    if (engine->run == run_with_rules && engine->traits & TRAIT_REMOTE) {
        recipe.n = 6 + (int)(seed % 4);
        recipe.traits |= TRAIT_REMOTE;
    } else if (engine->traits & (WEB_TRAITS | TRAIT_REPLICA_BUDGET)) {
        recipe.n = engine->ordering == PLACER_FREE ? 5 + (int)(seed % 3) : recipe.n;
        recipe.m--;
    }
    /* Without costs, the latency would go to the rank order. */
    recipe.traits |=
        engine->traits == PLAIN_TRAITS && objective == PLACER_LATENCY ? TRAIT_COSTS : 0;
    recipe.traits |= engine->traits & TRAIT_REPLICA_BUDGET ? 0 : engine->traits & TRAIT_OCCUPIES;
    recipe.has_no_filters = engine->has_no_filters;
    return random_instance(recipe);
}

/* Returns whether the instance has a plan. */
static bool check_seed(const struct engine *engine, uint64_t seed)
{
    placer_instance *instance = draw(engine, seed);
    const struct model *model = &instance->model;
    int order[SUBSETS_MOST_N];
    int start[SUBSETS_MOST_M + 1] = {0};
    int replicas[SUBSETS_MOST_M];
    int host[SUBSETS_MOST_N];
    struct known_solution known = {.plan = {order, start, replicas}, .host = host};
    struct trial trial = {model, engine->run, subsets_optimum(model, &known.plan), .seed = seed};
    if (trial.optimum < INFINITY) {
        if (!order_equal_services(model, model_traits(model), &known.plan) ||
            !independent_measure(model, &known.plan, &known.measures))
            ck_abort_msg("seed %d: the known solution is not valid", (int)seed);
        plan_to_hosts(&known.plan, model->m, host);
        known.value = objective_value(known.measures, model->objective);
        trial.known = &known;
    }
    for (int mode = 0; mode < 3; mode++) {
        trial.no_shortcuts = mode > 0;
        trial.exact_only = mode == 2;
        verify_method(trial, mode == (int)(seed % 3) ? 2 : 0);
    }
    placer_instance_free(instance);
    return trial.known;
}

START_TEST(no_engine_cuts_off_the_known_solution)
{
    const struct engine *engine = &engines[_i];
    uint64_t first = (uint64_t)first_seed();
    uint64_t count = seeds(engine->instances);
    uint64_t with_plans = 0;
    for (uint64_t seed = first; seed < first + count; seed++)
        with_plans += check_seed(engine, seed);
    ck_assert_uint_gt(with_plans, count / 3);
}
END_TEST

/* A narrow sweep here ends with neither a plan nor a bound, so there is no ceiling to lower. */
START_TEST(a_descent_needs_a_ceiling)
{
    const struct engine engine = {.run = solve_model, PLACER_PERIOD, PLACER_FREE, ALL_WEB_TRAITS};
    check_seed(&engine, 100540);
}
END_TEST

START_TEST(the_program_over_subsets_agrees_with_enumeration)
{
    static const unsigned traits[] = {ALL_TRAITS, ALL_WEB_TRAITS, SIZED, SIZED_WEB};
    uint64_t objectives = traits[_i] & WEB_TRAITS ? 3 : 2;
    int most_m = traits[_i] & TRAIT_SIZING ? 3 : 4;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        placer_instance *instance = random_instance(small_recipe(
            seed, seed % objectives, seed / objectives % 2, traits[_i], most_m + 1, most_m));
        double expected = exhaustive_optimum(&instance->model);
        if (!is_close(subsets_optimum(&instance->model, NULL), expected))
            ck_abort_msg("seed %d", (int)seed);
        placer_instance_free(instance);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("known solution");
    for (int k = 0; k < ENGINES; k++) {
        TCase *tests = tcase_create(engines[k].name);
        tcase_add_loop_test(tests, no_engine_cuts_off_the_known_solution, k, k + 1);
        suite_add_tcase(suite, tests);
    }
    TCase *rare = tcase_create("rare");
    tcase_add_test(rare, a_descent_needs_a_ceiling);
    suite_add_tcase(suite, rare);
    TCase *tests = tcase_create("subsets");
    tcase_add_loop_test(tests, the_program_over_subsets_agrees_with_enumeration, 0, 4);
    suite_add_tcase(suite, tests);
    return suite;
}
