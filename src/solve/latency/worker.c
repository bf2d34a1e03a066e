/* A node is worked on in rounds. Each climbs towards the best prices, tries the exact search, and
 * leaves out what the bound rules out, which makes the next round cheaper. When rounds stop paying,
 * the lattice is refined if rounding is what holds the bound down, and otherwise the node is split.
 * The thresholds here trade time only: no bound depends on them. */
#include "solve/latency/worker.h"

#include "solve/latency/ascent.h"
#include "solve/latency/beam.h"

#define MOST_CELLS 4e8
#define MOST_BEAM_STEPS 2e7

enum { LEAST_WIDTH = 8, SHORTCUT_SERVICES = 7 };

struct node_worker {
    struct node_pool *pool;
    const struct slots *slots;
    struct search *search;
    int seat;
    double least_volume;
    struct descent descent;
    struct lattice lattice;
    struct ascent ascent;
    struct beam_memory beam;
    int *tally;
    double left_out;   /* A bound on the plans that narrowing has taken from its nodes. */
    double beam_reach; /* How far above the lattice's bound the last beam's was. */
};

enum outcome { GO_ON, SETTLED, SPLIT, STOPPED };

struct node_worker *node_worker_new(struct node_pool *pool, int seat, double least_volume)
{
    const struct slots *slots = pool->slots;
    struct node_worker *worker = search_alloc(slots->search, 1, sizeof *worker);
    if (!worker)
        return NULL;
    worker->pool = pool;
    worker->slots = worker->lattice.slots = slots;
    worker->search = slots->search;
    worker->seat = seat;
    worker->least_volume = least_volume;
    worker->left_out = worker->beam_reach = INFINITY;
    worker->lattice.kernel = kernel_fastest();
    worker->tally = search_alloc(slots->search, 2 * (size_t)slots->n, sizeof *worker->tally);
    if (worker->tally && descent_init(&worker->descent, slots) &&
        ascent_init(&worker->ascent, &worker->lattice, &worker->descent))
        return worker;
    node_worker_free(worker);
    return NULL;
}

void node_worker_free(struct node_worker *worker)
{
    if (!worker)
        return;
    beam_release(worker->search, &worker->beam);
    ascent_release(&worker->ascent);
    lattice_release(&worker->lattice);
    descent_release(&worker->descent);
    search_free(worker->search, worker->tally);
    search_free(worker->search, worker);
}

static enum outcome raise_bound(struct node_worker *worker, struct node *node, double bound)
{
    if (bound > node->bound) {
        node->bound = bound;
        node_pool_report(worker->pool, worker->seat, bound, worker->left_out);
    }
    return node->bound >= search_cutoff(worker->search) ? SETTLED : GO_ON;
}

static enum outcome tidy(struct node_worker *worker, struct node *node)
{
    return node_tidy(worker->slots, node, worker->tally) ? GO_ON
                                                         : raise_bound(worker, node, INFINITY);
}

static double gap_left(const struct node_worker *worker)
{
    return search_cutoff(worker->search) - worker->ascent.best;
}

static enum outcome climb(struct node_worker *worker, struct node *node, int trials)
{
    struct ascent *ascent = &worker->ascent;
    enum outcome outcome = raise_bound(worker, node, ascent->best);
    for (int trial = 0; outcome == GO_ON && trial < trials; trial++) {
        if (trial % (int)3 == 0)
            ascent_try_path(ascent);
        if (!ascent_step(ascent))
            return STOPPED;
        outcome = raise_bound(worker, node, ascent->best);
        if (trial >= 2 && ascent->predicted < 0.02 * gap_left(worker))
            break;
    }
    return outcome == GO_ON && !ascent_finish(ascent) ? STOPPED : outcome;
}

/* The beam gets a share of the work that the climb took, but only where it may close the gap. */
static enum outcome search_exactly(struct node_worker *worker, struct node *node, uint64_t climbed)
{
    bool hopeful = gap_left(worker) < 3 * worker->beam_reach;
    double share = hopeful ? 0.5 : 0.05;
    double steps = smaller(share * (double)climbed / 15, MOST_BEAM_STEPS);
    if (!hopeful && !worker->lattice.one_block && 0)
        return GO_ON;
    int width = (int)larger(steps / node->count, LEAST_WIDTH);
    if (worker->ascent.bundle.size <= SHORTCUT_SERVICES && !worker->search->no_shortcuts)
        width = int_max(width, 2 << SHORTCUT_SERVICES);
    double bound = beam_search(&worker->lattice, &worker->beam, &worker->descent, width,
                               search_cutoff(worker->search));
    double reach = smaller(bound, search_cutoff(worker->search)) - worker->ascent.best;
    if (hopeful && bound < search_cutoff(worker->search))
        worker->beam_reach = reach;
    else
        worker->beam_reach = larger(worker->beam_reach, reach);
    return raise_bound(worker, node, bound);
}

static bool can_refine(const struct node_worker *worker, const struct node *node)
{
    /* A large lattice takes well under a byte for each cell. */
    double room = (double)search_memory_left(worker->search) / worker->pool->seats;
    return !node->finest && 2 * (double)node_cells(node) < smaller(MOST_CELLS, room);
}

static enum outcome run_round(struct node_worker *worker, struct node *node, int round)
{
    struct search *search = worker->search;
    struct ascent *ascent = &worker->ascent;
    if (!lattice_prepare(&worker->lattice, node) || !ascent_begin(ascent, node))
        return STOPPED;
    double first = ascent->best;
    size_t cells = node_cells(node);
    int trials = node->depth ? 10 : round == 0 ? 10 : 20;
    enum outcome outcome = climb(worker, node, trials);
    if (outcome == GO_ON)
        outcome = search_exactly(worker, node,
                                 (uint64_t)ascent->bundle.count *
                                     (worker->lattice.cells + 40 * (size_t)node->count));
    if (outcome != GO_ON)
        return outcome;
    if (ascent->bundle.size == 0) /* Its one plan needs no width: the beam was cut short. */
        return STOPPED;
    double gap = gap_left(worker);
    if (!lattice_narrow(&worker->lattice, node, search_cutoff(search), &worker->left_out))
        return STOPPED;
    bool blurred = ascent_blur(ascent) > (node->depth ? 1.5 : 0.3) * gap;
    bool rising = ascent->best - first > 0.7 * gap && ascent->predicted > 0 * gap;
    bool shrinking = (double)node_cells(node) < 0.5 * (double)cells;
    if (blurred && can_refine(worker, node)) {
        outcome = tidy(worker, node);
        if (outcome != GO_ON ||
            node_round(worker->slots, node, node->spacing / 2, worker->least_volume))
            return outcome == GO_ON ? tidy(worker, node) : outcome;
        node->finest = true;
        return GO_ON;
    }
    return rising || shrinking ? tidy(worker, node) : SPLIT;
}

/* False if out of memory. */
static bool split(struct node_worker *worker, struct node *node)
{
    node->depth++;
    struct node *other = node_copy(worker->slots, node);
    if (!other)
        return false;
    ascent_split(&worker->ascent, node, other);
    node_pool_add(worker->pool, node);
    node_pool_add(worker->pool, other);
    return true;
}

bool node_worker_run(struct node_worker *worker)
{
    struct node *node = node_pool_take(worker->pool, worker->seat);
    if (!node)
        return false;
    enum outcome outcome = raise_bound(worker, node, node->bound);
    if (outcome == GO_ON)
        outcome = tidy(worker, node);
    for (int round = 0; outcome == GO_ON; round++)
        outcome = run_round(worker, node, round);
    bool passed_on = outcome == SPLIT && split(worker, node);
    if (!passed_on) {
        worker->left_out = smaller(worker->left_out, node->bound);
        node_free(worker->slots, node);
    }
    node_pool_finish(worker->pool, worker->seat, worker->left_out,
                     !passed_on && outcome != SETTLED);
    return true;
}
