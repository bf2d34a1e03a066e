/* The polynomial methods against enumeration, and against the plain recurrence at larger sizes. */
#include "model/precedence.h"
#include "solve/fixed/fixed.h"
#include "solve/methods.h"
#include "solve/problem/rank_key.h"
#include "solve/solve.h"
#include "support/exhaustive.h"
#include "support/instances.h"
#include "support/seeds.h"
#include "support/suite.h"
#include "support/verify.h"
#include "util/random.h"

#include <string.h>

static void verify_instance(const struct model *model, uint64_t seed)
{
    verify_method((struct trial){.model = model,
                                 .method = solve_model,
                                 .optimum = exhaustive_optimum(model),
                                 .seed = seed},
                  2);
}

START_TEST(fixed_order_matches_enumeration)
{
    int infeasible = 0;
    for (uint64_t seed = 0; seed < seeds(12000); seed++) {
        unsigned traits = seed % 4 ? ALL_TRAITS : TRAIT_COSTS;
        placer_instance *instance =
            random_instance(small_recipe(seed, _i, PLACER_FIXED, traits, 11, 5));
        struct trial trial = {&instance->model, solve_model, exhaustive_optimum(&instance->model),
                              .seed = seed};
        verify_method(trial, 2);
        /* Without the dispatcher, it meets every obstacle and both limits itself. */
        trial.method = solve_fixed;
        verify_method(trial, 1);
        infeasible += trial.optimum == INFINITY;
        placer_instance_free(instance);
    }
    ck_assert_int_gt(infeasible, seeds(500));
    ck_assert_int_lt(infeasible, seeds(6000));
}
END_TEST

struct tie {
    double period, latency;
};

static void find_least_latency(void *context, const struct plan *plan, struct measures measures)
{
    (void)plan;
    struct tie *tie = context;
    if (measures.period <= tie->period * (1 + 1e-14))
        tie->latency = smaller(tie->latency, measures.latency);
}

START_TEST(equal_periods_go_to_the_lower_latency)
{
    for (uint64_t seed = 0; seed < seeds(10000); seed++) {
        placer_instance *instance =
            random_instance(small_recipe(seed, PLACER_PERIOD, PLACER_FIXED, ALL_TRAITS, 11, 5));
        struct tie tie = {exhaustive_optimum(&instance->model), INFINITY};
        exhaustive_visit(&instance->model, find_least_latency, &tie);
        placer_result *result;
        if (placer_solve(instance, NULL, &result) != PLACER_OK)
            ck_abort_msg("seed %d is not solved", (int)seed);
        const placer_plan *plan = placer_result_plan(result);
        if (plan ? plan->measures.latency > tie.latency * (1 + 1e-12) : tie.latency < INFINITY)
            ck_abort_msg("seed %d misses the latency %.17g", (int)seed, tie.latency);
        placer_result_free(result);
        placer_instance_free(instance);
    }
}
END_TEST

enum { MEDIUM = 400 };

/* O(n^2 m): the best value over the runs with no cycle above `period`. */
static double plain_recurrence(const struct model *model, placer_objective objective, double period)
{
    double rows[MEDIUM + 1] = {model->input_size};
    double data[MEDIUM + 1] = {model->input_size};
    double best[MEDIUM + 1] = {objective == PLACER_PERIOD ? 0 : link_latency(model, 0, data[0])};
    for (int k = 0; k < model->n; k++) {
        rows[k + 1] = rows[k] * model->services[k].selectivity;
        data[k + 1] = data[k] * model->services[k].data_factor;
        best[k + 1] = INFINITY;
    }
    for (int u = 0; u < model->m; u++) {
        for (int k = model->n; k >= 0; k--) {
            double least = INFINITY;
            double compute = 0;
            double memory = 0;
            for (int j = k; j >= 0 && memory <= model->processors[u].memory; j--) {
                double cycle = cycle_time(model, u, receive_time(model, u, data[j]), compute,
                                          send_time(model, u, data[k]));
                double latency = best[j] + compute + link_latency(model, u + 1, data[k]);
                if (k - j >= model->processors[u].min_services && cycle <= period)
                    least = smaller(least,
                                    objective == PLACER_PERIOD ? larger(best[j], cycle) : latency);
                if (j == 0 || model_cost(model, j - 1, u) == INFINITY)
                    break;
                compute += rows[j - 1] * model_cost(model, j - 1, u);
                memory += model->services[j - 1].memory;
            }
            best[k] = least;
        }
    }
    return best[model->n];
}

START_TEST(longer_chains_match_the_plain_recurrence)
{
    for (uint64_t seed = 0; seed < seeds(500); seed++) {
        unsigned traits = ALL_TRAITS & ~(TRAIT_MAX_LATENCY | TRAIT_ONLY_ON);
        struct recipe recipe = small_recipe(seed, _i, PLACER_FIXED, traits, seed % 8 ? 160 : MEDIUM,
                                            seed % 8 ? 12 : 3);
        if (recipe.n > 20)
            recipe.flavour = seed % 4 ? FLAVOUR_LONG + seed % 2 : FLAVOUR_TIES;
        placer_instance *instance = random_instance(recipe);
        const struct model *model = &instance->model;
        double optimum = plain_recurrence(model, _i, model->max_period * LIMIT_SLACK);
        verify_method((struct trial){model, solve_model, optimum, .seed = seed}, 2);
        if (_i == PLACER_PERIOD && optimum < INFINITY) {
            placer_result *result;
            ck_assert_int_eq(placer_solve(instance, NULL, &result), PLACER_OK);
            ck_assert_double_le(placer_result_plan(result)->measures.latency,
                                plain_recurrence(model, PLACER_LATENCY, optimum * (1 + 1e-13)) *
                                    (1 + 1e-12));
            placer_result_free(result);
        }
        placer_instance_free(instance);
    }
}
END_TEST

START_TEST(many_processors_need_no_table_of_all_cells)
{
    placer_instance *instance = random_instance(
        (struct recipe){1, 100000, 1000, PLACER_PERIOD, PLACER_FIXED, .flavour = FLAVOUR_LONG});
    placer_options *options = placer_options_new();
    placer_options_set(options, PLACER_TIME_LIMIT_MS, INFINITY);
    placer_options_set(options, PLACER_MEMORY_LIMIT_BYTES, 30e6);
    placer_result *result;
    ck_assert_int_eq(placer_solve(instance, options, &result), PLACER_OK);
    ck_assert_int_eq(placer_result_status(result), PLACER_OPTIMAL);
    placer_result_free(result);
    placer_options_free(options);
    placer_instance_free(instance);
}
END_TEST

struct ordered {
    const int *order;
    const struct model *model;
    double best;
};

static void find_best_in_order(void *context, const struct plan *plan, struct measures measures)
{
    struct ordered *ordered = context;
    if (!memcmp(plan->order, ordered->order, (size_t)ordered->model->n * sizeof(int)))
        ordered->best =
            smaller(ordered->best, objective_value(measures, ordered->model->objective));
}

START_TEST(best_cuts_of_any_order_claim_no_bound)
{
    for (uint64_t seed = 0; seed < seeds(2000); seed++) {
        placer_instance *instance =
            random_instance(small_recipe(seed, _i, PLACER_FREE, ALL_TRAITS, 5, 4));
        const struct model *model = &instance->model;
        int order[5];
        for (int k = 0; k < model->n; k++)
            order[k] = model->n - 1 - k;
        struct ordered ordered = {order, model, INFINITY};
        exhaustive_visit(model, find_best_in_order, &ordered);
        struct budget budget;
        struct search search;
        unlimited_budget(&budget);
        if (!search_init(&search, model, &budget) ||
            fixed_best_cuts(&search, order) != (ordered.best < INFINITY) ||
            !is_close(search_value(&search), ordered.best) || search_bound(&search) != 0)
            ck_abort_msg("seed %d: %g, not %g", (int)seed, search_value(&search), ordered.best);
        search_release(&search);
        placer_instance_free(instance);
    }
}
END_TEST

START_TEST(proportional_latency_matches_enumeration)
{
    unsigned harmless = TRAIT_REPLICAS | TRAIT_DELAY | TRAIT_OVERLAP | TRAIT_MAX_LATENCY;
    for (uint64_t seed = 0; seed < seeds(3000); seed++) {
        placer_instance *instance = random_instance(
            small_recipe(seed, PLACER_LATENCY, PLACER_FREE, harmless | TRAIT_AFTER, 6, 4));
        if (placer_instance_is_polynomial(instance))
            verify_instance(&instance->model, seed);
        else
            ck_assert(model_traits(&instance->model) & TRAIT_AFTER);
        placer_instance_free(instance);
    }
}
END_TEST

START_TEST(one_processor_matches_enumeration)
{
    for (uint64_t seed = 0; seed < seeds(3000); seed++) {
        placer_instance *instance =
            random_instance(small_recipe(seed, _i, PLACER_FREE, ALL_TRAITS, 6, 1));
        if (placer_instance_is_polynomial(instance))
            verify_instance(&instance->model, seed);
        else
            ck_assert(model_traits(&instance->model) & TRAIT_AFTER);
        placer_instance_free(instance);
    }
}
END_TEST

enum { GRAPH = 9 };

/* By definition: no four services form an N, in which a < c > b < d and nothing else is ordered. */
static bool has_an_n(bool before[GRAPH][GRAPH], int n)
{
    for (int k = 0; k < n * n * n * n; k++) {
        int a = k % n, b = k / n % n, c = k / n / n % n, d = k / n / n / n;
        if (a != b && c != d && before[a][c] && before[b][c] && before[b][d] && !before[a][d] &&
            !before[d][a] && !before[a][b] && !before[b][a] && !before[c][d] && !before[d][c])
            return true;
    }
    return false;
}

START_TEST(every_series_parallel_order_is_recognised_and_solved)
{
    int recognised = 0;
    for (uint64_t seed = 0; seed < seeds(6000); seed++) {
        struct recipe recipe = small_recipe(seed, PLACER_LATENCY, PLACER_FREE, 0, GRAPH, 2);
        recipe.n += recipe.n == 0;
        placer_instance *instance = random_instance(recipe);
        struct model model = instance->model;
        struct service services[GRAPH];
        int after[GRAPH][GRAPH];
        bool before[GRAPH][GRAPH] = {0};
        uint64_t state = seed;
        double density = 0.15 + 0.75 * random_unit(&state);
        for (int i = model.n - 1; i >= 0; i--) {
            services[i] = model.services[i];
            services[i].after = after[i];
            for (int j = i + 1; j < model.n; j++) {
                if (random_unit(&state) >= density)
                    continue;
                after[i][services[i].after_count++] = j;
                for (int k = j; k < model.n; k++)
                    before[k][i] |= k == j || before[k][j];
            }
        }
        model.services = services;
        precedence_build(&model, &instance->arena);
        bool is = !(model_traits(&model) & TRAIT_AFTER) || model.precedence.compositions;
        if (is == has_an_n(before, model.n) ||
            is != method_is_polynomial(method_for(&model, model_traits(&model))))
            ck_abort_msg("seed %d is misjudged", (int)seed);
        if (is)
            verify_instance(&model, seed);
        recognised += is;
        placer_instance_free(instance);
    }
    ck_assert_int_gt(recognised, seeds(2000));
    ck_assert_int_lt(recognised, seeds(5000));
}
END_TEST

enum { STRAND = 100 };

/* The least latency of any interleaving of services 0 to STRAND - 1 with the next STRAND. */
static double best_interleaving(const struct model *model)
{
    static double rest[STRAND + 1][STRAND + 1];
    for (int a = STRAND; a >= 0; a--) {
        for (int b = STRAND; b >= 0; b--) {
            double least = a + b == 2 * STRAND ? 0 : INFINITY;
            if (a < STRAND)
                least = model_cost(model, a, 0) + model->services[a].selectivity * rest[a + 1][b];
            if (b < STRAND)
                least =
                    smaller(least, model_cost(model, STRAND + b, 0) +
                                       model->services[STRAND + b].selectivity * rest[a][b + 1]);
            rest[a][b] = least;
        }
    }
    return model->input_size * rest[0][0];
}

START_TEST(two_long_chains_interleave_at_their_best)
{
    for (uint64_t seed = 0; seed < seeds(100); seed++) {
        placer_instance *instance = random_instance(
            (struct recipe){seed, 2 * STRAND, 1, .flavour = FLAVOUR_LONG + seed % 2});
        struct model model = instance->model;
        struct service services[2 * STRAND];
        int earlier[2 * STRAND];
        for (int i = 0; i < model.n; i++) {
            earlier[i] = i - 1;
            services[i] = model.services[i];
            services[i].after = &earlier[i];
            services[i].after_count = i % STRAND != 0;
        }
        model.services = services;
        precedence_build(&model, &instance->arena);
        ck_assert_int_eq(method_for(&model, model_traits(&model)), METHOD_ONE_PROCESSOR);
        verify_run((struct trial){&model, solve_model, best_interleaving(&model), .seed = seed});
        placer_instance_free(instance);
    }
}
END_TEST

START_TEST(many_services_come_out_by_rank)
{
    placer_instance *instance = random_instance(
        (struct recipe){.seed = 1, .n = 5000, .m = 1, .flavour = FLAVOUR_LONG, .links = true});
    placer_result *result;
    ck_assert_int_eq(placer_solve(instance, NULL, &result), PLACER_OK);
    double previous = -INFINITY;
    int out_of_order = 0;
    for (int k = 0; k < instance->model.n; k++) {
        const struct service *service =
            &instance->model.services[placer_plan_service(placer_result_plan(result), 0, k)];
        out_of_order += (service->selectivity - 1) / service->work < previous;
        previous = (service->selectivity - 1) / service->work;
    }
    ck_assert_int_eq(out_of_order, 0);
    placer_result_free(result);
    placer_instance_free(instance);
}
END_TEST

START_TEST(keys_sort_stably_by_either_half)
{
    enum { COUNT = 2000 };
    static struct keyed items[2 * COUNT];
    uint64_t state = 1;
    for (int k = 0; k < COUNT; k++) {
        uint64_t upper = (uint64_t)random_below(&state, _i ? 5 : 500);
        items[k] = (struct keyed){upper << 50 | (uint64_t)random_below(&state, 300) << 15, k};
    }
    sort_keyed(items, items + COUNT, COUNT);
    int out_of_order = 0;
    for (int k = 1; k < COUNT; k++)
        out_of_order += items[k - 1].key == items[k].key ? items[k - 1].item >= items[k].item
                                                         : items[k - 1].key > items[k].key;
    ck_assert_int_eq(out_of_order, 0);
    ck_assert_uint_lt(rank_key(1e140, 1e-200), rank_key(1e141, 1e-200));
    ck_assert_uint_lt(rank_key(1e141, 1e-200), rank_key(2, 0));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("polynomial");
    TCase *fixed = tcase_create("fixed");
    tcase_add_loop_test(fixed, fixed_order_matches_enumeration, 0, 2);
    tcase_add_test(fixed, equal_periods_go_to_the_lower_latency);
    tcase_add_loop_test(fixed, longer_chains_match_the_plain_recurrence, 0, 2);
    tcase_add_loop_test(fixed, best_cuts_of_any_order_claim_no_bound, 0, 2);
    tcase_add_test(fixed, many_processors_need_no_table_of_all_cells);
    suite_add_tcase(suite, fixed);
    TCase *rank = tcase_create("rank");
    tcase_add_test(rank, proportional_latency_matches_enumeration);
    tcase_add_loop_test(rank, one_processor_matches_enumeration, 0, 2);
    tcase_add_test(rank, every_series_parallel_order_is_recognised_and_solved);
    tcase_add_test(rank, two_long_chains_interleave_at_their_best);
    tcase_add_test(rank, many_services_come_out_by_rank);
    tcase_add_loop_test(rank, keys_sort_stably_by_either_half, 0, 2);
    suite_add_tcase(suite, rank);
    return suite;
}
