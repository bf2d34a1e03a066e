/* Solves tiny instances with samples, remote calls and prices, and compares with enumeration. */
#include "judging.h"
#include "solve/general/parts.h"
#include "solve/heuristics/weights.h"
#include "solve/solve.h"
#include "support/exhaustive.h"
#include "support/instances.h"
#include "support/seeds.h"
#include "support/subsets.h"
#include "support/suite.h"
#include "support/verify.h"
#include "util/random.h"

#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { VARIANTS = 2 * MEASURE_COUNT };

/* Loop tests run each objective in each ordering. */
static struct recipe recipe_for(int variant, int seed)
{
    bool fixed = variant / MEASURE_COUNT;
    return small_recipe(hash_mix((uint64_t)seed, (uint64_t)variant), variant % MEASURE_COUNT,
                        fixed ? PLACER_FIXED : PLACER_FREE, ALL_WEB_TRAITS, fixed ? 10 : 5,
                        fixed ? 5 : 3);
}

START_TEST(every_claim_is_true_wherever_the_search_stops)
{
    int with_plans = 0;
    int without = 0;
    for (int seed = first_seed(); seed < end_seed(800); seed++) {
        struct recipe recipe = recipe_for(_i, seed);
        recipe.current_plan = seed % 4 == 0;
        placer_instance *instance = random_instance(recipe);
        bool has_plan = check_whole_and_stopped(instance, seed);
        with_plans += has_plan;
        without += !has_plan;
        placer_instance_free(instance);
    }
    ck_assert(with_plans > 400 && without > 80);
}
END_TEST

/* A tiny instance is proved long before the search would pay for this bound. */
START_TEST(the_covering_bound_is_true)
{
    int strong = 0;
    for (int seed = first_seed(); seed < end_seed(120); seed++) {
        struct recipe recipe = recipe_for(_i, seed);
        recipe.traits = (recipe.traits | TRAIT_SAMPLE) & ~(unsigned)LIMIT_TRAITS;
        recipe.m = seed % 2 ? 1 : recipe.m;
        placer_instance *instance = random_instance(recipe);
        struct budget budget;
        struct search search;
        struct problem problem;
        unlimited_budget(&budget);
        EXPECT(search_init(&search, &instance->model, &budget));
        EXPECT(problem_compile(&problem, &search, PART_VOLUMES | PART_SPEEDS | PART_RANGES));
        if (instance->model.sample && problem.stranded < 0) {
            double weights[EXHAUSTIVE_MOST];
            bool is_final = false;
            find_weights(&problem, weights, 60, UINT32_MAX);
            double bound = cover_bound(&problem, weights, seed % 3 ? 2000000 : 20000000, &is_final);
            double optimum = exhaustive_optimum(&instance->model);
            EXPECT(bound <= optimum * (1 + ROUNDING));
            strong += bound > optimum * 0.9;
        }
        search_release(&search);
        placer_instance_free(instance);
    }
    ck_assert_int_gt(strong, 10);
}
END_TEST

static void check_lines(struct search *search, int seed)
{
    const struct model *model = search->model;
    SCOPED struct scope scope = {.search = search};
    struct problem problem;
    struct remote_lines *lines = NULL;
    double rows[SUBSETS_MOST_N];
    EXPECT(problem_compile(&problem, search, PART_RANGES) &&
           fit_remote_lines(&lines, &scope, &problem));
    search_best_rows(search, rows);
    for (int i = 0; lines && i < model->n; i++) {
        struct line wait = lines[i].wait;
        struct line calls = lines[i].calls;
        EXPECT(wait.slope * rows[i] + wait.intercept <=
               remote_wait(&model->web[i], rows[i]) * (1 + ROUNDING));
        EXPECT(calls.slope * rows[i] + calls.intercept <=
               remote_calls(&model->web[i], rows[i]) * (1 + ROUNDING));
    }
}

/* They need not hold for other plans. Extreme figures would make some of those tie. */
START_TEST(the_lines_lie_below_the_calls_of_an_optimal_plan)
{
    for (int seed = first_seed(); seed < end_seed(2000); seed++) {
        struct recipe recipe = recipe_for(_i, seed);
        recipe.flavour = seed % 3 ? FLAVOUR_MIXED : FLAVOUR_TIES;
        recipe.traits |= TRAIT_REMOTE | TRAIT_COSTS;
        if (seed % 4)
            recipe.traits &= ~(unsigned)(TRAIT_MEMORY | TRAIT_MIN_SERVICES | LIMIT_TRAITS);
        placer_instance *instance = random_instance(recipe);
        int order[SUBSETS_MOST_N];
        int start[SUBSETS_MOST_M + 1] = {0};
        struct plan plan = {order, .start = start};
        struct budget budget;
        struct search search;
        unlimited_budget(&budget);
        EXPECT(search_init(&search, &instance->model, &budget));
        if (subsets_optimum(&instance->model, &plan) < INFINITY && search_offer(&search, &plan))
            check_lines(&search, seed);
        search_release(&search);
        placer_instance_free(instance);
    }
}
END_TEST

/* The expander is dear on the last processor, so the best plan runs it first and sends 50 rows to
 * the remote filter, although only half a row enters or leaves. */
START_TEST(the_lines_allow_for_an_expander_that_is_cheaper_early)
{
    placer_instance *instance = placer_instance_new(PLACER_LATENCY, PLACER_FREE);
    placer_instance_set(instance, PLACER_INPUT_SIZE, 0.5);
    placer_add_processor(instance, "near");
    placer_add_processor(instance, "far");
    size_t expander = placer_add_service(instance, "expander");
    placer_service_set(instance, expander, PLACER_SERVICE_SELECTIVITY, 100);
    placer_service_set_costs(instance, expander, (double[]){0.001, 1000}, 2);
    size_t filter = placer_add_service(instance, "filter");
    placer_service_set(instance, filter, PLACER_SERVICE_SELECTIVITY, 0.01);
    placer_service_set_costs(instance, filter, (double[]){1000, 0.001}, 2);
    placer_service_set(instance, filter, PLACER_SERVICE_CALL_TIME, 1);
    placer_service_set(instance, filter, PLACER_SERVICE_BATCH_SIZE, 1000);
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_OK);

    int order[2];
    int start[3] = {0};
    struct plan plan = {order, .start = start};
    struct budget budget;
    struct search search;
    unlimited_budget(&budget);
    ck_assert(search_init(&search, &instance->model, &budget));
    ck_assert(subsets_optimum(&instance->model, &plan) < INFINITY && search_offer(&search, &plan));
    ck_assert_int_eq(order[0], expander);
    check_lines(&search, 0);
    search_release(&search);
    placer_instance_free(instance);
}
END_TEST

/* Together the two screens drop the whole sample, though each passes half of it. A guess that takes
 * them as independent finds max_cost hopeless, and so drives that limit's multiplier towards
 * overflow. */
static placer_instance *screened(placer_objective objective, int rows)
{
    enum { PAID = 9 };
    placer_instance *instance = placer_instance_new(objective, PLACER_FREE);
    placer_instance_set(instance, PLACER_INPUT_SIZE, rows * 1e-6);
    placer_instance_set(instance, PLACER_MAX_COST, 2);
    char *passes = malloc((size_t)rows);
    for (int i = 0; i < PAID + 2; i++) {
        placer_add_service(instance, (char[]){(char)('a' + i), '\0'});
        placer_service_set(instance, i, PLACER_SERVICE_WORK, 1 + i * i);
        if (i < PAID) {
            placer_service_set(instance, i, PLACER_SERVICE_SELECTIVITY, 0.3 + 0.05 * i);
            placer_service_set(instance, i, PLACER_SERVICE_PRICE, i % 2 * 2e6);
            continue;
        }
        for (int row = 0; row < rows; row++)
            passes[row] = (char)('0' + (row + i) % 2);
        placer_service_set_passes(instance, i, passes, (size_t)rows);
    }
    free(passes);
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_OK);
    return instance;
}

/* Left to itself, the search would not join multipliers and tables for so few services. */
static void sweep_with_tables(struct search *search)
{
    SCOPED struct scope scope = {.search = search};
    struct completion completion;
    double weight = 1;
    ck_assert(completion_init(&completion, &scope, &weight) &&
              completion_make_tables(&completion, INFINITY));
    search_raise_bound(search, sweep_sets(&completion, INFINITY, 1 << 20, BEST_PLAN).bound);
}

START_TEST(a_limit_that_only_correlation_can_meet_is_met)
{
    for (int rows = 100; rows <= 300000; rows *= 4) {
        placer_instance *instance = screened(_i, rows);
        double optimum = subsets_optimum(&instance->model, NULL);
        ck_assert(optimum < INFINITY);
        placer_options *options = exact_options();
        placer_result *result = solve(instance, options, rows);
        check_claims(&instance->model, result, optimum, rows);
        ck_assert_int_eq(placer_result_status(result), PLACER_OPTIMAL);
        verify_run((struct trial){&instance->model, sweep_with_tables, optimum, .seed = rows,
                                  .no_shortcuts = true});
        placer_result_free(result);
        placer_options_free(options);
        placer_instance_free(instance);
    }
}
END_TEST

/* ---- Ties ---- */

struct contest {
    placer_objective objective;
    struct measures chosen;
    bool has_cheaper, has_quicker, has_worse_tie;
};

static void compare_tie(void *context, const struct plan *plan, struct measures measures)
{
    (void)plan;
    struct contest *contest = context;
    struct measures chosen = contest->chosen;
    if (objective_value(measures, contest->objective) >
        objective_value(chosen, contest->objective) * (1 + NOISE))
        return;
    contest->has_cheaper |= measures.cost * (1 + 2 * ROUNDING) < chosen.cost;
    contest->has_quicker |= measures.cost <= chosen.cost * (1 + NOISE) &&
                            measures.latency * (1 + 2 * ROUNDING) < chosen.latency;
    contest->has_worse_tie |=
        measures.cost > chosen.cost * 1.01 || measures.latency > chosen.latency * 1.01;
}

START_TEST(ties_go_to_the_lower_cost_and_then_the_lower_latency)
{
    placer_options *options = exact_options();
    int decided = 0;
    for (int seed = first_seed(); seed < end_seed(_i / MEASURE_COUNT ? 1500 : 400); seed++) {
        struct recipe recipe = recipe_for(_i, seed);
        recipe.flavour = seed % 2 ? FLAVOUR_TIES : recipe.flavour;
        recipe.n += recipe.n == 5 && seed % 8 == 1;
        placer_instance *instance = random_instance(recipe);
        placer_result *result = solve(instance, options, seed);
        if (placer_result_plan(result)) {
            struct contest contest = {recipe.objective,
                                      .chosen = check_plan(&instance->model, result, seed)};
            exhaustive_visit(&instance->model, compare_tie, &contest);
            EXPECT(!contest.has_cheaper);
            EXPECT(!contest.has_quicker);
            decided += contest.has_worse_tie;
        }
        placer_result_free(result);
        placer_instance_free(instance);
    }
    ck_assert_int_gt(decided, 10);
    placer_options_free(options);
}
END_TEST

/* ---- Frontiers ---- */

/* `_i` also says which of the other two measures stands against the objective. */
START_TEST(a_frontier_is_the_pareto_set)
{
    int longest = 0;
    for (int seed = first_seed(); seed < end_seed(150); seed++) {
        placer_instance *instance = random_instance(recipe_for(_i % VARIANTS, seed));
        longest = int_max(longest,
                          check_frontier(instance, (_i + 1 + _i / VARIANTS) % MEASURE_COUNT, seed));
        placer_instance_free(instance);
    }
    ck_assert_int_ge(longest, 4);
}
END_TEST

START_TEST(a_frontier_needs_two_measures)
{
    placer_instance *instance = random_instance(recipe_for(_i, 0));
    placer_options *options = exact_options();
    ck_assert_int_eq(placer_options_set(options, PLACER_FRONTIER_AGAINST, MEASURE_COUNT),
                     PLACER_INVALID);
    placer_options_set(options, PLACER_FRONTIER_POINTS, 2);
    placer_options_set(options, PLACER_FRONTIER_AGAINST, _i);
    placer_result *result;
    ck_assert_int_eq(placer_solve(instance, options, &result), PLACER_INVALID);
    placer_options_free(options);
    placer_instance_free(instance);
}
END_TEST

/* ---- Instances that reduce to a plain problem ---- */

static const struct reduction {
    placer_objective objective, plain_objective;
    placer_ordering ordering;
    int n;
    unsigned web_traits, traits;
    bool is_polynomial;
} reductions[] = {
    /* Prices take the place of work, and nothing else costs money. */
    {PLACER_COST, PLACER_LATENCY, PLACER_FREE, 300, TRAIT_PRICE, 0, true},
    {PLACER_COST, PLACER_LATENCY, PLACER_FREE, 300, TRAIT_PRICE | TRAIT_REMOTE, 0, true},
    /* In a fixed order, volumes, waits and loads are the same in every plan. */
    {PLACER_LATENCY, PLACER_LATENCY, PLACER_FIXED, 300, TRAIT_SAMPLE, TRAIT_COSTS, true},
    {PLACER_PERIOD, PLACER_PERIOD, PLACER_FIXED, 300, TRAIT_SAMPLE, TRAIT_COSTS, true},
    {PLACER_LATENCY, PLACER_LATENCY, PLACER_FIXED, 300, TRAIT_SAMPLE | TRAIT_REMOTE, 0, true},
    {PLACER_PERIOD, PLACER_PERIOD, PLACER_FIXED, 300, TRAIT_SAMPLE | TRAIT_REMOTE, 0, true},
    /* Prices that neither the objective nor a limit looks at. */
    {PLACER_LATENCY, PLACER_LATENCY, PLACER_FREE, 300, TRAIT_PRICE, 0, true},
    {PLACER_LATENCY, PLACER_LATENCY, PLACER_FREE, 9, TRAIT_PRICE, TRAIT_COSTS, false},
    {PLACER_PERIOD, PLACER_PERIOD, PLACER_FREE, 9, TRAIT_PRICE, TRAIT_COSTS, false},
};

START_TEST(a_plain_problem_in_disguise_runs_on_its_own_engine)
{
    const struct reduction *row = &reductions[_i];
    placer_options *options = exact_options();
    for (int seed = 0; seed < 4; seed++) {
        struct recipe recipe = {(uint64_t)seed,       row->n,        3,
                                row->plain_objective, row->ordering, FLAVOUR_LONG,
                                .traits = row->traits};
        placer_instance *plain = random_instance(recipe);
        recipe.objective = row->objective;
        recipe.traits |= row->web_traits;
        placer_instance *web = random_instance(recipe);
        placer_result *plain_result = solve(plain, options, seed);
        placer_result *web_result = solve(web, options, seed);
        EXPECT(placer_instance_is_polynomial(web) == row->is_polynomial);
        EXPECT(placer_result_status(web_result) == PLACER_OPTIMAL);
        check_plan(&web->model, web_result, seed);
        ck_assert_str_eq(placer_result_algorithm(web_result),
                         placer_result_algorithm(plain_result));
        placer_result_free(web_result);
        placer_result_free(plain_result);
        placer_instance_free(web);
        placer_instance_free(plain);
    }
    placer_options_free(options);
}
END_TEST

START_TEST(correlation_and_batches_make_a_free_order_hard)
{
    placer_instance *instance = random_instance((struct recipe){
        .n = 8, .m = 1, .flavour = FLAVOUR_LONG, .traits = _i ? TRAIT_SAMPLE : TRAIT_REMOTE});
    ck_assert(!placer_instance_is_polynomial(instance));
    placer_instance_free(instance);
}
END_TEST

/* ---- Reasons ---- */

/* At best "geocode" sees 50 of the 100 rows and costs 100; each of its calls takes 8. */
static const struct obstacle {
    placer_instance_field field;
    double limit, concurrency, tokens;
    const char *words[3];
} obstacles[] = {
    {PLACER_ARRIVAL_RATE, 1, 1000, 30, {"arrival_rate", "llm-tokens", "0.15"}},
    {PLACER_ARRIVAL_RATE, 1, 2, 1e6, {"arrival_rate", "geocode", "0.5"}},
    {PLACER_MAX_PERIOD, 100, 1000, 30, {"max_period", "llm-tokens"}},
    {PLACER_MAX_COST, 99, 2, 30, {"max_cost", "100"}},
};

START_TEST(a_reason_names_the_limit_and_the_bottleneck)
{
    const struct obstacle *obstacle = &obstacles[_i / VARIANTS];
    placer_instance *instance =
        placer_instance_new(_i % MEASURE_COUNT, _i % VARIANTS / MEASURE_COUNT);
    placer_instance_set(instance, PLACER_INPUT_SIZE, 100);
    placer_instance_set(instance, obstacle->field, obstacle->limit);
    placer_add_quota(instance, "unused", 1);
    placer_add_quota(instance, "llm-tokens", obstacle->tokens);
    size_t filter = placer_add_service(instance, "in-region");
    placer_service_set_passes(instance, filter, "1010", 4);
    placer_service_set(instance, filter, PLACER_SERVICE_WORK, 0.01);
    size_t call = placer_add_service(instance, "geocode");
    placer_service_set(instance, call, PLACER_SERVICE_SELECTIVITY, 0.9);
    placer_service_set(instance, call, PLACER_SERVICE_PRICE, 2);
    placer_service_set(instance, call, PLACER_SERVICE_CALL_TIME, 8);
    placer_service_set(instance, call, PLACER_SERVICE_CONCURRENCY, obstacle->concurrency);
    placer_service_use_quota(instance, call, "llm-tokens", 400);
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_OK);
    placer_result *result = solve(instance, NULL, 0);
    ck_assert_int_eq(placer_result_status(result), PLACER_INFEASIBLE);
    const char *reason = placer_result_reason(result);
    for (int k = 0; k < COUNT(obstacle->words) && obstacle->words[k]; k++)
        ck_assert_msg(strstr(reason, obstacle->words[k]), "no %s in: %s", obstacle->words[k],
                      reason);
    placer_result_free(result);
    placer_instance_free(instance);
}
END_TEST

/* Running "a" first has the period 3, and costs 2: which is 5e-13 more than the limit allows. */
START_TEST(a_plan_a_hair_above_a_limit_is_ruled_out)
{
    static const double figures[][2] = {{1, 1.5}, {4, 1}};
    placer_instance *instance = placer_instance_new(PLACER_PERIOD, PLACER_FREE);
    placer_instance_set(instance, PLACER_MAX_COST, 1.9999999979989997);
    for (int i = 0; i < 2; i++) {
        placer_add_service(instance, i ? "b" : "a");
        placer_service_set(instance, i, PLACER_SERVICE_SELECTIVITY, 0.5);
        placer_service_set(instance, i, PLACER_SERVICE_WORK, figures[i][0]);
        placer_service_set(instance, i, PLACER_SERVICE_PRICE, figures[i][1]);
    }
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_OK);
    placer_options *options = exact_options();
    placer_options_set(options, PLACER_WORK_LIMIT, 1e8);
    placer_result *result = solve(instance, options, 0);
    ck_assert_int_eq(placer_result_status(result), PLACER_OPTIMAL);
    ck_assert_double_eq(placer_result_get(result, PLACER_RESULT_VALUE), 4.5);
    placer_result_free(result);
    placer_options_free(options);
    placer_instance_free(instance);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("web");
    TCase *claims = tcase_create("claims");
    tcase_add_loop_test(claims, every_claim_is_true_wherever_the_search_stops, 0, VARIANTS);
    suite_add_tcase(suite, claims);
    TCase *extremes = tcase_create("extremes");
    tcase_add_loop_test(extremes, a_limit_that_only_correlation_can_meet_is_met, 0, PLACER_COST);
    tcase_add_test(extremes, a_plan_a_hair_above_a_limit_is_ruled_out);
    suite_add_tcase(suite, extremes);
    TCase *bounds = tcase_create("bounds");
    tcase_add_loop_test(bounds, the_covering_bound_is_true, 0, MEASURE_COUNT);
    tcase_add_loop_test(bounds, the_lines_lie_below_the_calls_of_an_optimal_plan, 0, MEASURE_COUNT);
    tcase_add_test(bounds, the_lines_allow_for_an_expander_that_is_cheaper_early);
    suite_add_tcase(suite, bounds);
    TCase *ties = tcase_create("ties");
    tcase_add_loop_test(ties, ties_go_to_the_lower_cost_and_then_the_lower_latency, 0, VARIANTS);
    suite_add_tcase(suite, ties);
    TCase *frontier = tcase_create("frontier");
    tcase_add_loop_test(frontier, a_frontier_is_the_pareto_set, 0, 2 * VARIANTS);
    tcase_add_loop_test(frontier, a_frontier_needs_two_measures, 0, MEASURE_COUNT);
    suite_add_tcase(suite, frontier);
    TCase *words = tcase_create("words");
    tcase_add_loop_test(words, a_plain_problem_in_disguise_runs_on_its_own_engine, 0,
                        COUNT(reductions));
    tcase_add_loop_test(words, correlation_and_batches_make_a_free_order_hard, 0, 2);
    tcase_add_loop_test(words, a_reason_names_the_limit_and_the_bottleneck, 0,
                        VARIANTS * COUNT(obstacles));
    suite_add_tcase(suite, words);
    return suite;
}
