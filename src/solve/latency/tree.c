/* Branch and bound over nodes, best bound first, on as many threads as the search allows. */

#include "solve/latency/tree.h"

#define LEAST_SPACING 1e-6

/* Judged by the most time per row that the best plan, which `descent` holds, has left anywhere. */
static double negligible_volume(const struct slots *slots, const struct descent *descent)
{
    double per_row = DBL_MIN;
    for (int s = 0; s < slots->count; s++) {
        if (descent->volume[s] > 0)
            per_row = larger(per_row, descent->rest[s] / descent->volume[s]);
    }
    return LATTICE_NEGLIGIBLE * search_value(slots->search) / per_row;
}

/* The span of the logarithms of the volumes that matter. */
static double lattice_height(const struct model *model, double least_volume)
{
    double rise = 0, fall = 0;
    for (int i = 0; i < model->n; i++) {
        double change = log(model->services[i].selectivity);
        rise += larger(change, 0);
        fall -= smaller(change, 0);
    }
    return rise + smaller(fall, larger(log(model->input_size) - log(least_volume), 0));
}

/* Starts coarse: most cells are ruled out before a finer lattice has to pay for them. */
static bool round_root(const struct slots *slots, struct node *root, double least_volume)
{
    double height = lattice_height(slots->search->model, least_volume);
    double positions =
        smaller(LATTICE_POSITIONS_PER_SERVICE * slots->n, LATTICE_MOST_FIRST_CELLS / slots->count);
    while (positions * slots->count < MOST_CELLS && search_spend(slots->search, 0)) {
        if (node_round(slots, root,
                       node_fitting_spacing(slots, root, larger(height / positions, LEAST_SPACING)),
                       least_volume))
            return true;
        positions *= 4;
    }
    return false;
}

bool latency_tree_init(struct latency_tree *tree, const struct slots *slots,
                       struct descent *descent)
{
    node_pool_init(&tree->pool, slots, slots->search->settings.threads);
    if (slots->count > LATTICE_MOST_SLOTS)
        return false;
    struct node *root = node_new(slots);
    int *tally = search_alloc(slots->search, 2 * (size_t)slots->n, sizeof *tally);
    bool ready = root && tally && node_propagate(slots, root, tally);
    search_free(slots->search, tally);
    if (ready) {
        root->bound = search_bound(slots->search);
        estimate_multipliers(descent, root->multiplier, NULL);
        for (int u = 0; slots->rules & TRAIT_SIZE_FACTOR && u < slots->m; u++)
            root->multiplier[rule_multiplier(slots, ON_SIZE, u)] = link_time(descent, u);
        tree->least_volume = negligible_volume(slots, descent);
        root->finest = !round_root(slots, root, tree->least_volume);
    }
    if (!ready || (root->finest && slots->n > LATTICE_FEW_SERVICES)) {
        search_free(slots->search, root);
        return false;
    }
    for (int i = 0; root->finest && i < slots->multipliers; i++)
        root->multiplier[i] = 0;
    node_pool_add(&tree->pool, root);
    return true;
}

static void run_worker(void *context, int thread)
{
    struct latency_tree *tree = context;
    work_on_nodes(&tree->pool, thread, tree->least_volume, false);
}

bool latency_tree_advance(struct latency_tree *tree, uint64_t work)
{
    struct node_pool *pool = &tree->pool;
    struct search *search = pool->slots->search;
    pool->work_end =
        work < UINT64_MAX ? search_work(search) + work * (uint64_t)pool->threads : work;
    /* Most searches end at the root, and need not pay for starting threads. */
    if (pool->threads > 1 && pool->waiting == 1)
        work_on_nodes(pool, 0, tree->least_volume, true);
    if (pool->waiting > 0)
        search_in_parallel(search, pool->threads, run_worker, tree);
    return pool->waiting > 0 && !pool->abandoned && search_work(search) >= pool->work_end;
}
