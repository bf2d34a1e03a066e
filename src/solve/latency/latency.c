/* The latency method from end to end: first a plan and a bound that cost little more than reading
 * the instance, then local search from a few starts, then branch and bound. */
#include "solve/latency/latency.h"

#include "solve/latency/tree.h"

/* Puts each service where it costs least. No plan computes for less than one processor would that
 * had those costs, and no link carries less than what all the filters leave. */
static void start_cheaply(struct search *search)
{
    const struct model *model = search->model;
    SCOPED struct scope scope = {.search = search};
    struct problem problem;
    struct ranking ranking = {0};
    if (!problem_compile(&problem, search, PART_WINDOWS) ||
        !rank_by_least_cost(&ranking, &scope, &problem, NULL, 1))
        return;
    search_offer_hosts(search, ranking.order, ranking.host);
    double volume = model->input_size, least = volume;
    double bound = link_latency(model, 0, volume);
    for (int k = 0; k < model->n; k++) {
        bound += volume * ranking.cost[ranking.order[k]];
        volume = volume_after(volume, model->services[ranking.order[k]].selectivity);
        least = smaller(least, volume);
    }
    for (int u = 1; u <= model->m; u++)
        bound += link_latency(model, u, u < model->m ? least : volume);
    search_raise_bound(search, bound * (1 - 4 * DBL_EPSILON * (model->n + model->m)));
}

/* Local optima differ mostly in which processor does the bulk of the filtering, so each start
 * gathers the services on one processor. */
static void descend_from_starts(const struct slots *slots, struct descent *descent)
{
    descent_load_best(descent);
    descend(descent);
    int starts = int_min(slots->m, 1 + slots->n / DESCENT_SERVICES_PER_START);
    for (int k = 0; k < starts && search_spend(slots->search, (uint64_t)slots->count); k++) {
        int u = (int)((int64_t)k * slots->m / starts);
        for (int i = 0; i < slots->n; i++) {
            if (slots->index[i * slots->m + u] != NO_SLOT)
                descent->chosen[i] = slots->index[i * slots->m + u];
        }
        descend(descent);
    }
}

struct latency_solver {
    struct slots slots;
    struct descent descent;
    struct latency_tree tree;
    bool has_tree;
};

bool latency_takes_rules(const struct search *search)
{
    const struct model *model = search->model;
    return model->objective == PLACER_LATENCY && search->traits & LATENCY_RULES && model->m > 1 &&
           model->n <= MOST_RULED_SERVICES && model->m <= MOST_RULED_PROCESSORS &&
           has_moderate_volumes(model);
}

struct latency_solver *latency_open(struct scope *scope)
{
    struct latency_solver *solver;
    assert(search_has_plan(scope->search));
    if (!ALLOCATE(scope, solver, 1) || !slots_init(&solver->slots, scope) ||
        !descent_init(&solver->descent, scope, &solver->slots))
        return NULL;
    descend_from_starts(&solver->slots, &solver->descent);
    if (!search_spend(scope->search, 0))
        return NULL;
    solver->has_tree = latency_tree_init(&solver->tree, &solver->slots, &solver->descent);
    return solver;
}

bool latency_advance(struct latency_solver *solver, uint64_t work)
{
    return solver->has_tree && latency_tree_advance(&solver->tree, work);
}

void latency_close(struct latency_solver *solver)
{
    if (solver)
        node_pool_release(&solver->tree.pool);
}

void solve_latency(struct search *search)
{
    const struct model *model = search->model;
    search->algorithm = LATENCY_ALGORITHM;
    search_raise_bound(search, link_latency(model, 0, model->input_size));
    start_cheaply(search);
    SCOPED struct scope scope = {.search = search};
    struct latency_solver *solver =
        search_has_plan(search) && search_spend(search, 0) ? latency_open(&scope) : NULL;
    if (!solver)
        return;
    latency_advance(solver, UINT64_MAX);
    /* Where no lattice is of use, better plans are all that is left to look for. */
    uint64_t random = search->settings.seed;
    while (!solver->has_tree && !search->budget->memory_was_refused && search_spend(search, 0))
        descend_after_kick(&solver->descent, &random);
    latency_close(solver);
}
