/* Annealing usually has the optimum before any proof starts, and would hide a rule that prunes too
 * much. So each way of ruling a period out is also put to the optimal period itself. */
#include "solve/period/fluid.h"
#include "solve/period/tree.h"
#include "support/instances.h"
#include "support/seeds.h"
#include "support/subsets.h"
#include "support/suite.h"
#include "support/verify.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_N = 12, MOST_M = 6, MOST_TURNS = 600 };

static placer_instance *draw(uint64_t seed, unsigned rules, int most_n, int most_m)
{
    struct recipe recipe =
        small_recipe(seed, PLACER_PERIOD, PLACER_FREE, PLAIN_TRAITS | rules, most_n, most_m);
    recipe.n += recipe.n == 0;
    return random_instance(recipe);
}

START_TEST(plans_and_bounds_are_true_wherever_it_stops)
{
    for (uint64_t seed = 0; seed < seeds(1200); seed++) {
        placer_instance *instance = draw(seed, 0, 10, MOST_M);
        struct trial trial = {.model = &instance->model,
                              .method = run_period,
                              .optimum = subsets_optimum(&instance->model, NULL),
                              .seed = seed,
                              .no_shortcuts = _i};
        if (trial.optimum < INFINITY)
            verify_method(trial, 2);
        placer_instance_free(instance);
    }
}
END_TEST

enum prover { PLAIN_FILL, TREE_ALONE, TREE_AND_FILL, TWO_TREES, PROVERS };

struct bench {
    struct budget budget;
    struct search search;
    struct fluid fluid;
    struct scope scope;
    struct problem problem;
    struct vendors vendors;
    struct fill fill;
    struct tree tree[2];
};

static struct bench *bench_new(const struct model *model, enum prover prover)
{
    struct bench *bench = calloc(1, sizeof *bench);
    unlimited_budget(&bench->budget);
    ck_assert(search_init(&bench->search, model, &bench->budget));
    struct scope *scope = &bench->scope;
    scope->search = &bench->search;
    struct vendors *vendors = bench->search.traits & TRAIT_REMOTE ? &bench->vendors : NULL;
    ck_assert(
        problem_compile(&bench->problem, &bench->search,
                        PART_VOLUMES | PART_SPEEDS | PART_RANKS | PART_SYMMETRY | PART_RANGES) &&
        (!vendors || vendors_init(vendors, scope, &bench->problem)) &&
        fluid_init(&bench->fluid, scope, &bench->problem) &&
        fill_init(&bench->fill, scope, &bench->problem, vendors, false));
    for (int k = 0; k < 2 && prover != PLAIN_FILL; k++)
        ck_assert(tree_init(&bench->tree[k], scope, &bench->problem, vendors, &bench->fill));
    return bench;
}

static void bench_free(struct bench *bench)
{
    scope_release(&bench->scope);
    search_release(&bench->search);
    ck_assert_uint_eq(bench->budget.memory_bytes, 0);
    free(bench);
}

static enum verdict decide(struct bench *bench, enum prover prover, double period)
{
    if (!fluid_allows(&bench->fluid, period) ||
        least_vendor_load(&bench->problem) > period * (1 + TIE))
        return REFUTED;
    if (prover == PLAIN_FILL) {
        fill_prepare_plain(&bench->fill, period, bench->fluid.least_volume);
        return fill_search(&bench->fill, UINT64_MAX / 2);
    }
    struct tree *tree = bench->tree;
    /* With no reach, filling is left only the nodes in which every service has one place. */
    tree[0].fill_reach = tree[1].fill_reach = prover == TREE_AND_FILL ? 1 : -1;
    tree[0].has_root = false;
    tree[1].length = 0;
    tree_start(&tree[0], period, bench->fluid.least_volume);
    for (int turn = 0; tree[0].length || tree[1].length; turn++) {
        int k = turn % 2;
        if (turn == MOST_TURNS)
            return UNDECIDED;
        if (prover == TWO_TREES && !tree[k].length)
            tree_hand_over(&tree[k ^ 1], &tree[k]);
        if (tree_advance(&tree[k], 10000) == FOUND)
            return FOUND;
    }
    return REFUTED;
}

START_TEST(a_prover_finds_the_optimum_and_nothing_below_it)
{
    enum prover prover = _i % PROVERS;
    /* The method takes no max_latency beside remote services, and follows one quota. */
    static const unsigned kinds[] = {0, (PERIOD_RULES & ~TRAIT_REMOTE) | TRAIT_OCCUPIES,
                                     (PERIOD_RULES & ~TRAIT_MAX_LATENCY) | TRAIT_OCCUPIES};
    unsigned rules = kinds[_i / PROVERS];
    bool has_calls = rules & TRAIT_REMOTE;
    int tried = 0;
    int undecided = 0;
    for (uint64_t seed = 0; seed < seeds(has_calls ? 400 : rules ? 1000 : 2500); seed++) {
        placer_instance *instance = draw(seed + 10000 * (uint64_t)_i, rules,
                                         has_calls   ? 8
                                         : seed % 16 ? 9
                                                     : MOST_N,
                                         MOST_M);
        const struct model *model = &instance->model;
        double optimum = subsets_optimum(model, NULL);
        if (optimum > 0 && optimum < INFINITY && model->quota_count <= 1 &&
            ((prover == PLAIN_FILL && !rules) || lp_suits(model))) {
            struct bench *bench = bench_new(model, prover);
            enum verdict below = decide(bench, prover, optimum * (1 - 1e-6));
            enum verdict at = decide(bench, prover, optimum);
            ck_assert_msg(below != FOUND && at != REFUTED, "seed %d", (int)seed);
            if (at == FOUND) {
                ck_assert(fill_offer(&bench->fill));
                ck_assert_msg(is_close(search_value(&bench->search), optimum), "seed %d",
                              (int)seed);
            }
            undecided += below == UNDECIDED || at == UNDECIDED;
            bench_free(bench);
            tried++;
        }
        placer_instance_free(instance);
    }
    ck_assert_int_gt(tried, seeds(has_calls ? 100 : rules ? 400 : 1200));
    /* Without filling to finish its nodes, the tree can be slow where many plans tie. */
    ck_assert_int_le(undecided, prover == PLAIN_FILL || prover == TREE_AND_FILL ? 2 : tried / 20);
}
END_TEST

static placer_instance *large_instance(uint64_t seed, int n, int m)
{
    return random_instance((struct recipe){seed, n, m, PLACER_PERIOD, PLACER_FREE, FLAVOUR_LONG,
                                           true, .traits = TRAIT_COSTS});
}

struct outcome {
    double value, bound;
    int order[1500];
};

static void solve_within(const struct model *model, int threads, uint64_t work, size_t bytes,
                         struct outcome *outcome)
{
    struct budget budget;
    unlimited_budget(&budget);
    budget.work_limit = work;
    budget.memory_limit_bytes = bytes;
    struct search search;
    ck_assert(search_init(&search, model, &budget));
    search.settings.threads = threads;
    run_period(&search);
    *outcome = (struct outcome){search_value(&search), search_bound(&search), {0}};
    memcpy(outcome->order, search.best.order, (size_t)model->n * sizeof(int));
    search_release(&search);
    ck_assert_uint_eq(budget.memory_bytes, 0);
}

START_TEST(equal_work_gives_the_same_plan_and_bound)
{
    placer_instance *instance = large_instance(1, 120, 10);
    struct outcome first;
    struct outcome second;
    solve_within(&instance->model, 1, 60000000, SIZE_MAX, &first);
    solve_within(&instance->model, 1, 60000000, SIZE_MAX, &second);
    ck_assert(first.value == second.value && first.bound == second.bound);
    ck_assert_mem_eq(first.order, second.order, sizeof first.order);
    placer_instance_free(instance);
}
END_TEST

START_TEST(no_bound_passes_a_plan_whatever_the_threads_or_memory)
{
    static const int sizes[][2] = {{60, 8}, {150, 12}, {1500, 6}, {40, 150}};
    placer_instance *instance = large_instance(2, sizes[_i][0], sizes[_i][1]);
    double value = INFINITY;
    double bound = 0;
    for (int run = 0; run < 14; run++) {
        struct outcome outcome;
        solve_within(&instance->model, 1 + run % 3, run < 2 ? 150000000 : 3000000,
                     run < 2 ? SIZE_MAX : (size_t)4000 << run, &outcome);
        ck_assert(run >= 2 || (outcome.bound > 0 && outcome.value < INFINITY));
        value = fmin(value, outcome.value);
        bound = fmax(bound, outcome.bound);
    }
    ck_assert_double_le(bound, value * (1 + 1e-9));
    placer_instance_free(instance);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("period");
    tcase_add_loop_test(tests, plans_and_bounds_are_true_wherever_it_stops, 0, 2);
    tcase_add_loop_test(tests, a_prover_finds_the_optimum_and_nothing_below_it, 0, 3 * PROVERS);
    tcase_add_test(tests, equal_work_gives_the_same_plan_and_bound);
    tcase_add_loop_test(tests, no_bound_passes_a_plan_whatever_the_threads_or_memory, 0, 4);
    Suite *suite = suite_create("period");
    suite_add_tcase(suite, tests);
    return suite;
}
