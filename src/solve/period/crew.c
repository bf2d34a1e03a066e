#include "solve/period/crew.h"

#include "solve/random.h"

enum { MOST_WORKERS = 64 };

static void dismiss(struct worker *worker)
{
    tree_release(&worker->tree);
    fill_release(&worker->fill);
    annealer_release(&worker->annealer);
}

static uint64_t seed_for(const struct crew *crew, int k)
{
    uint64_t state = crew->roster->search->seed * MOST_WORKERS + (uint64_t)k;
    return random_next(&state);
}

bool crew_init(struct crew *crew, const struct roster *roster)
{
    struct search *search = roster->search;
    *crew = (struct crew){.roster = roster,
                          .most = search->threads < MOST_WORKERS ? search->threads : MOST_WORKERS};
    crew->worker = search_alloc(search, (size_t)crew->most, sizeof *crew->worker);
    if (!crew->worker)
        return false;
    struct worker *first = &crew->worker[crew->hired++];
    if (!plan_init(&crew->plan, roster->n, roster->m)) {
        search->budget->memory_was_refused = true;
        return false;
    }
    if (!annealer_init(&first->annealer, roster, seed_for(crew, 0)))
        return false;
    crew->has_fill = fill_suits(roster->model);
    if (crew->has_fill && !fill_init(&first->fill, roster))
        return false;
    crew->has_tree = lp_suits(roster->model) &&
                     tree_init(&first->tree, roster, crew->has_fill ? &first->fill : NULL);
    return true;
}

void crew_release(struct crew *crew)
{
    for (int k = 0; k < crew->hired; k++)
        dismiss(&crew->worker[k]);
    if (crew->roster)
        search_free(crew->roster->search, crew->worker);
    plan_release(&crew->plan);
}

void crew_hire_all(struct crew *crew)
{
    const struct roster *roster = crew->roster;
    while (crew->hired < crew->most) {
        struct worker *worker = &crew->worker[crew->hired];
        struct fill *fill = crew->has_fill && crew->has_tree ? &worker->fill : NULL;
        if (annealer_init(&worker->annealer, roster, seed_for(crew, crew->hired)) &&
            (!fill || fill_init(fill, roster)) &&
            (!crew->has_tree || tree_init(&worker->tree, roster, fill))) {
            crew->hired++;
        } else {
            dismiss(worker);
            crew->most = crew->hired;
        }
    }
}

/* Runs grow longer, so that whenever the time is up a run of a fitting length has ended. Every
 * other one is cool, and polishes the best plan instead of forgetting it. */
static void start_run(struct crew *crew, struct annealer *annealer)
{
    const struct roster *roster = crew->roster;
    double shortest = smaller(20 * roster->n * roster->n * roster->m + 2e4, 3e7);
    double length = shortest * pow(1.4, smaller(crew->runs, 14));
    search_copy_best(roster->search, &crew->plan);
    anneal_start(annealer, &crew->plan, crew->runs++ % 2 ? 0.2 : 1, (uint64_t)length);
}

static void do_round(void *context, int k)
{
    struct worker *worker = &((struct crew *)context)->worker[k];
    worker->verdict =
        worker->tree_work ? tree_advance(&worker->tree, worker->tree_work) : UNDECIDED;
    anneal_advance(&worker->annealer, worker->anneal_work);
}

static void share_tree(struct crew *crew)
{
    for (int k = 0; k < crew->hired; k++) {
        struct tree *idle = &crew->worker[k].tree;
        for (int other = 0; other < crew->hired && idle->length == 0; other++)
            tree_hand_over(&crew->worker[other].tree, idle);
    }
}

uint64_t crew_work(struct crew *crew, uint64_t work, double tree_share)
{
    const struct roster *roster = crew->roster;
    uint64_t for_tree = (uint64_t)(tree_share * (double)work * crew->hired);
    uint64_t left = for_tree;
    if (for_tree > work)
        share_tree(crew);
    for (int k = 0; k < crew->hired; k++) {
        struct worker *worker = &crew->worker[k];
        worker->tree_work = worker->tree.length == 0 ? 0 : left < work ? left : work;
        worker->anneal_work = work - worker->tree_work;
        left -= worker->tree_work;
        if (worker->anneal_work && worker->annealer.done >= worker->annealer.length)
            start_run(crew, &worker->annealer);
    }
    search_in_parallel(roster->search, crew->hired, do_round, crew);
    for (int k = 0; k < crew->hired; k++) {
        struct worker *worker = &crew->worker[k];
        if (worker->verdict == PLAN_FOUND)
            roster_offer(roster, worker->fill.host, &crew->plan);
        if (worker->anneal_work &&
            worker->annealer.best_period < search_value(roster->search) * (1 - PERIOD_TIE))
            roster_offer(roster, worker->annealer.best_host, &crew->plan);
    }
    return for_tree - left;
}

static void clear_trees(struct crew *crew)
{
    for (int k = 0; k < crew->hired; k++) {
        crew->worker[k].tree.length = 0;
        crew->worker[k].tree.closed = 0;
    }
}

void crew_start(struct crew *crew, double period, const double *valley)
{
    clear_trees(crew);
    tree_start(&crew->worker[0].tree, period, valley);
}

void crew_shorten(struct crew *crew, double period)
{
    for (int k = 0; k < crew->hired; k++)
        tree_shorten(&crew->worker[k].tree, period);
}

void crew_retreat(struct crew *crew, double period)
{
    clear_trees(crew);
    tree_retreat(&crew->worker[0].tree, period);
}

bool crew_tree_is_closed(const struct crew *crew)
{
    bool closed = true;
    for (int k = 0; k < crew->hired; k++)
        closed &= crew->worker[k].tree.length == 0;
    return closed;
}

double crew_fraction_closed(const struct crew *crew)
{
    double closed = 0;
    for (int k = 0; k < crew->hired; k++)
        closed += crew->worker[k].tree.closed;
    return closed;
}
