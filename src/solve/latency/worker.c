/* A node is worked on in rounds. Each climbs towards the best prices, tries the exact search, and
 * leaves out what the bound rules out, which makes the next round cheaper. When rounds stop paying,
 * the lattice is refined if rounding is what holds the bound down, and otherwise the node is split.
 * The thresholds here trade time only: no bound depends on them. */
#include "solve/latency/worker.h"

#include "solve/latency/ascent.h"
#include "solve/latency/beam.h"

/* Fractions of the gap between a node's bound and the best plan. */
#define CONVERGED 0.05  /* A climb that expects to gain less than this ends early, */
#define UNFINISHED 0.6  /* and one that expects more than this goes on for longer. */
#define FAST_RISE 0.7   /* A round that gained this much is followed by another, */
#define SLOW_RISE 0.1   /* and so is an unfinished one that gained this much. */
#define BRANCH_BLUR 1.2 /* Blur that calls for a finer lattice: below the root, */
#define ROOT_BLUR 0.6   /* at the root, */
#define SPLIT_BLUR 0.15 /* and before splitting the root, as refining would smear the cuts. */

#define MOST_BEAM_STATES 2e7 /* Summed over the steps. */

enum {
    LEAST_TRIALS = 3,
    BRANCH_TRIALS = 6,
    ROOT_TRIALS = 10,
    MOST_TRIALS = 40,
    TRIALS_PER_REPAIR = 8,
    LEAST_WIDTH = 8,
    SHORTCUT_SERVICES = 7 /* With so few free, the beam is made wide enough for every set. */
};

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

static bool has_climbed_enough(const struct node_worker *worker, const struct node *node,
                               int trials)
{
    double expected = worker->ascent.predicted, gap = gap_left(worker);
    if (trials >= (node->depth > 0 ? BRANCH_TRIALS : ROOT_TRIALS))
        return expected < UNFINISHED * gap || trials >= MOST_TRIALS;
    return trials >= LEAST_TRIALS && expected < CONVERGED * gap;
}

static enum outcome climb(struct node_worker *worker, struct node *node)
{
    struct ascent *ascent = &worker->ascent;
    enum outcome outcome = raise_bound(worker, node, ascent->best);
    for (int trials = 0; outcome == GO_ON && !has_climbed_enough(worker, node, trials); trials++) {
        if (trials % TRIALS_PER_REPAIR == 0)
            ascent_try_path(ascent);
        outcome = ascent_step(ascent) ? raise_bound(worker, node, ascent->best) : STOPPED;
    }
    return outcome == GO_ON && !ascent_finish(ascent) ? STOPPED : outcome;
}

/* The beam gets about a fifth of the work that the climb took, and less where the last beam's
 * reach says that it cannot close the gap. */
static int beam_width(const struct node_worker *worker, const struct node *node, bool hopeful)
{
    if (worker->ascent.bundle.size <= SHORTCUT_SERVICES && !worker->search->no_shortcuts)
        return 2 << SHORTCUT_SERVICES;
    double climbed =
        worker->ascent.solves * ((double)worker->lattice.cells / 2 + 40.0 * node->count);
    double states = smaller(climbed / (hopeful ? 75 : 300), MOST_BEAM_STATES);
    return (int)larger(states / node->count, LEAST_WIDTH);
}

static enum outcome search_exactly(struct node_worker *worker, struct node *node)
{
    /* A node with no free service has one plan, which only the beam will offer. */
    bool hopeful = gap_left(worker) < 3 * worker->beam_reach || worker->ascent.bundle.size == 0;
    if (!hopeful && !worker->lattice.one_block)
        return GO_ON;
    double bound = beam_search(&worker->lattice, &worker->beam, &worker->descent,
                               beam_width(worker, node, hopeful), search_cutoff(worker->search));
    double reach = smaller(bound, search_cutoff(worker->search)) - worker->ascent.best;
    enum outcome outcome = raise_bound(worker, node, bound);
    worker->beam_reach = hopeful && outcome == GO_ON ? reach : larger(worker->beam_reach, reach);
    return outcome;
}

static bool can_refine(const struct node_worker *worker, const struct node *node)
{
    /* A large lattice takes well under a byte for each cell. */
    double room = (double)search_memory_left(worker->search) / worker->pool->seats;
    return !node->finest && 2 * (double)node_cells(node) < smaller(MOST_CELLS, room);
}

static enum outcome refine(struct node_worker *worker, struct node *node)
{
    if (tidy(worker, node) != GO_ON)
        return SETTLED;
    double spacing = node_fitting_spacing(worker->slots, node, node->spacing / 2);
    node->finest = !node_round(worker->slots, node, spacing, worker->least_volume);
    return tidy(worker, node);
}

/* After a round that raised the bound by `rise`, on a lattice that had this many cells. */
static enum outcome choose_next(struct node_worker *worker, struct node *node, double rise,
                                size_t cells)
{
    double gap = gap_left(worker);
    bool unfinished = worker->ascent.predicted > UNFINISHED * gap;
    bool paying = rise > (unfinished ? SLOW_RISE : FAST_RISE) * gap || 2 * node_cells(node) < cells;
    double most_blur = node->depth > 0 ? BRANCH_BLUR : paying ? ROOT_BLUR : SPLIT_BLUR;
    if (ascent_blur(&worker->ascent) > most_blur * gap && can_refine(worker, node))
        return refine(worker, node);
    return paying ? tidy(worker, node) : SPLIT;
}

static enum outcome run_round(struct node_worker *worker, struct node *node)
{
    struct ascent *ascent = &worker->ascent;
    if (!lattice_prepare(&worker->lattice, node) || !ascent_begin(ascent, node))
        return STOPPED;
    double first = ascent->best;
    size_t cells = node_cells(node);
    enum outcome outcome = climb(worker, node);
    if (outcome == GO_ON)
        outcome = search_exactly(worker, node);
    if (outcome != GO_ON)
        return outcome;
    /* One plan is left open only if the beam was cut short. */
    if (ascent->bundle.size == 0 ||
        !lattice_narrow(&worker->lattice, node, search_cutoff(worker->search), &worker->left_out))
        return STOPPED;
    return choose_next(worker, node, ascent->best - first, cells);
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
    /* The root has the threads to itself. */
    worker->lattice.threads = node->depth == 0 ? worker->search->threads : 1;
    enum outcome outcome = raise_bound(worker, node, node->bound);
    if (outcome == GO_ON)
        outcome = tidy(worker, node);
    while (outcome == GO_ON)
        outcome = run_round(worker, node);
    bool passed_on = outcome == SPLIT && split(worker, node);
    if (!passed_on) {
        worker->left_out = smaller(worker->left_out, node->bound);
        node_free(worker->slots, node);
    }
    node_pool_finish(worker->pool, worker->seat, worker->left_out,
                     !passed_on && outcome != SETTLED);
    return true;
}
