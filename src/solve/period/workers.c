#include "solve/period/workers.h"

#include "util/random.h"

static bool add_worker(struct worker_pool *workers)
{
    const struct problem *problem = workers->problem;
    struct worker *worker = &workers->worker[workers->count];
    struct scope *scope = &worker->scope;
    *worker = (struct worker){.scope.search = problem->search};
    struct fill *fill = workers->has_fill ? &worker->fill : NULL;
    /* On a small instance the tree finds the plans sooner than the beam would. */
    bool has_beam = workers->has_tree && !workers->vendors &&
                    (cell(problem->n, problem->m, 0) > PERIOD_BEAM_FEWEST_CELLS ||
                     problem->search->settings.no_shortcuts);
    uint64_t seed = problem->search->settings.seed * MOST_WORKERS + (uint64_t)workers->count;
    if ((!workers->has_fill || fill_init(&worker->fill, scope, problem, workers->vendors, false)) &&
        (!workers->has_tree || tree_init(&worker->tree, scope, problem, workers->vendors, fill)) &&
        primal_init(&worker->primal, scope, problem, has_beam ? &worker->tree.lp : NULL,
                    random_next(&seed))) {
        workers->count++;
        return true;
    }
    scope_release(scope);
    return false;
}

bool workers_init(struct worker_pool *workers, struct scope *scope, const struct problem *problem,
                  const struct vendors *vendors)
{
    *workers = (struct worker_pool){.problem = problem,
                                    .vendors = vendors,
                                    .most = problem->search->settings.threads,
                                    .has_fill = fill_suits(problem->model),
                                    .has_tree = lp_suits(problem->model)};
    if (!ALLOCATE(scope, workers->worker, workers->most))
        return false;
    if (add_worker(workers))
        return true;
    workers->is_short_of_memory = true;
    workers->has_fill = workers->has_tree = false; /* Annealing alone needs far less. */
    return add_worker(workers);
}

void workers_release(struct worker_pool *workers)
{
    for (int k = 0; k < workers->count; k++)
        scope_release(&workers->worker[k].scope);
}

void workers_add_all(struct worker_pool *workers)
{
    while (workers->count < workers->most && add_worker(workers))
        continue;
    workers->most = workers->count;
}

static void do_round(void *context, int k)
{
    struct worker *worker = &((struct worker_pool *)context)->worker[k];
    worker->verdict =
        worker->tree_work ? tree_advance(&worker->tree, worker->tree_work) : UNDECIDED;
    if (worker->primal_work)
        primal_advance(&worker->primal, worker->primal_work);
}

static void share_tree(struct worker_pool *workers)
{
    for (int k = 0; k < workers->count; k++) {
        struct tree *idle = &workers->worker[k].tree;
        for (int other = 0; other < workers->count && idle->length == 0; other++)
            tree_hand_over(&workers->worker[other].tree, idle);
    }
}

uint64_t workers_run(struct worker_pool *workers, uint64_t work, double tree_share)
{
    const struct problem *problem = workers->problem;
    uint64_t for_tree = (uint64_t)(tree_share * (double)work * workers->count);
    uint64_t left = for_tree;
    /* Its annealing knows nothing of remote services. */
    bool seeks_plans = !problem->search->settings.exact_only && !workers->vendors;
    if (for_tree > work)
        share_tree(workers);
    for (int k = 0; k < workers->count; k++) {
        struct worker *worker = &workers->worker[k];
        worker->tree_work = worker->tree.length == 0 ? 0 : left < work ? left : work;
        worker->primal_work = seeks_plans ? work - worker->tree_work : 0;
        left -= worker->tree_work;
        if (worker->primal_work && worker->primal.task == PRIMAL_IDLE)
            primal_begin(&worker->primal);
    }
    search_in_parallel(problem->search, workers->count, do_round, workers);
    for (int k = 0; k < workers->count; k++) {
        struct worker *worker = &workers->worker[k];
        search_raise_bound(problem->search, worker->tree.ruled_out);
        if (worker->verdict == FOUND && !fill_offer(&worker->fill) && workers->vendors)
            workers->is_stuck |=
                search_value(problem->search) > worker->fill.period * (1 + CONTRADICTION);
        if (worker->primal_work &&
            worker->primal.annealer.best_value < search_value(problem->search) * (1 - TIE))
            offer_in_best_order(&worker->primal.annealer.ordering,
                                worker->primal.annealer.best_host);
    }
    return for_tree - left;
}

void workers_start(struct worker_pool *workers, double period, const double *least_volume)
{
    for (int k = 0; k < workers->count; k++) {
        workers->worker[k].tree.length = 0;
        workers->worker[k].tree.closed = 0;
    }
    workers->is_stuck = false;
    tree_start(&workers->worker[0].tree, period, least_volume);
}
