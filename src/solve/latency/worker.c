/* What one thread does with a node: raise its bound, tighten it, search it, and split the rest.
 *
 * A node is worked on in rounds. Each climbs towards the best multipliers, tries the exact search,
 * and leaves out what the bound rules out, which makes the next round cheaper. When rounds stop
 * paying, the lattice is refined if rounding is what holds the bound down, and otherwise the node
 * is split. The thresholds here trade time only: no bound depends on them. */
#include "solve/latency/tree.h"

#include "solve/latency/after.h"
#include "solve/latency/ascent.h"
#include "solve/latency/lattice.h"

struct node_worker {
    struct node_pool *pool;
    const struct slots *slots;
    struct search *search;
    int thread;
    double least_volume;
    struct descent descent;
    struct lattice lattice;
    struct ascent ascent;
    int *tally;
    double left_out;   /* A bound on the plans that tightening has taken from its nodes. */
    double beam_reach; /* How far above the lattice's bound the last beam's was. */
};

enum outcome { GO_ON, SETTLED, SPLIT, STOPPED };

static enum outcome raise_bound(struct node_worker *worker, struct node *node, double bound)
{
    assert(!search_known_below(worker->search, bound) || !node_holds_known(worker->slots, node));
    if (bound > node->bound) {
        node->bound = bound;
        node_pool_report(worker->pool, worker->thread, bound, worker->left_out);
    }
    return node->bound >= search_cutoff(worker->search) ? SETTLED : GO_ON;
}

static enum outcome propagate(struct node_worker *worker, struct node *node)
{
    IN_CHECKED_BUILD bool had_known = node_holds_known(worker->slots, node);
    bool has_plans = node_propagate(worker->slots, node, worker->tally);
    assert(!had_known || (has_plans && node_holds_known(worker->slots, node)));
    node->bound = has_plans ? node->bound : INFINITY;
    return has_plans ? GO_ON : SETTLED;
}

static double gap_left(const struct node_worker *worker)
{
    return search_cutoff(worker->search) - worker->ascent.best;
}

static bool has_climbed_enough(const struct node_worker *worker, const struct node *node,
                               int trials)
{
    double expected = worker->ascent.predicted, gap = gap_left(worker);
    if (trials >= (node->depth > 0 ? NODE_BRANCH_TRIALS : NODE_ROOT_TRIALS))
        return expected < NODE_UNFINISHED * gap || trials >= NODE_MOST_TRIALS;
    return trials >= NODE_LEAST_TRIALS && expected < NODE_CONVERGED * gap;
}

static enum outcome climb(struct node_worker *worker, struct node *node)
{
    struct ascent *ascent = &worker->ascent;
    enum outcome outcome = raise_bound(worker, node, ascent->best);
    for (int trials = 0; outcome == GO_ON && !has_climbed_enough(worker, node, trials); trials++) {
        if (trials % NODE_TRIALS_PER_REPAIR == 0)
            ascent_try_path(ascent);
        outcome = ascent_step(ascent) ? raise_bound(worker, node, ascent->best) : STOPPED;
    }
    return outcome == GO_ON && !ascent_finish(ascent) ? STOPPED : outcome;
}

/* The beam gets about a fifth of the work that the climb took, and less where the last beam's
 * reach says that it cannot close the gap. */
static int beam_width(const struct node_worker *worker, const struct node *node, bool hopeful)
{
    if (worker->ascent.free <= NODE_SHORTCUT_SERVICES && !worker->search->settings.no_shortcuts)
        return 2 << NODE_SHORTCUT_SERVICES;
    double climbed =
        worker->ascent.solves * ((double)worker->lattice.cells / 2 + 40.0 * node->count);
    double states = smaller(climbed / (hopeful ? 75 : 300), NODE_MOST_BEAM_STATES);
    return (int)larger(states / node->count, NODE_LEAST_WIDTH);
}

static enum outcome search_exactly(struct node_worker *worker, struct node *node)
{
    /* A node with no free service has one plan, which only the beam will offer. */
    bool hopeful = gap_left(worker) < 3 * worker->beam_reach || worker->ascent.free == 0;
    if (!hopeful && !worker->lattice.one_block)
        return GO_ON;
    double bound = beam_search(&worker->lattice, &worker->descent,
                               beam_width(worker, node, hopeful), search_cutoff(worker->search));
    double reach = smaller(bound, search_cutoff(worker->search)) - worker->ascent.best;
    enum outcome outcome = raise_bound(worker, node, bound);
    worker->beam_reach = hopeful && outcome == GO_ON ? reach : larger(worker->beam_reach, reach);
    return outcome;
}

static bool can_refine(const struct node_worker *worker, const struct node *node)
{
    /* A large lattice takes well under a byte for each cell. */
    double room = (double)search_memory_left(worker->search) / worker->pool->threads;
    return !node->finest && 2 * (double)node_cells(node) < smaller(MOST_CELLS, room);
}

static enum outcome refine(struct node_worker *worker, struct node *node)
{
    if (propagate(worker, node) != GO_ON)
        return SETTLED;
    double spacing = node_fitting_spacing(worker->slots, node, node->spacing / 2);
    IN_CHECKED_BUILD bool had_known = node_holds_known(worker->slots, node);
    node->finest = !node_round(worker->slots, node, spacing, worker->least_volume);
    assert(!had_known || node_holds_known(worker->slots, node));
    return propagate(worker, node);
}

/* After a round that raised the bound by `rise`, on a lattice that had this many cells. */
static enum outcome choose_next(struct node_worker *worker, struct node *node, double rise,
                                size_t cells)
{
    double gap = gap_left(worker);
    bool unfinished = worker->ascent.predicted > NODE_UNFINISHED * gap;
    if (is_relaxation_solved(&worker->descent, node))
        return SPLIT;
    bool paying =
        rise > (unfinished ? NODE_SLOW_RISE : NODE_FAST_RISE) * gap || 2 * node_cells(node) < cells;
    double most_loss = node->depth > 0 ? NODE_BRANCH_ERROR
                       : paying        ? NODE_ROOT_ERROR
                                       : NODE_SPLIT_ERROR;
    if (ascent_rounding_loss(&worker->ascent) > most_loss * gap && can_refine(worker, node))
        return refine(worker, node);
    return paying ? propagate(worker, node) : SPLIT;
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
    IN_CHECKED_BUILD bool had_known = node_holds_known(worker->slots, node);
    /* With every service fixed, only their order may be left to choose. Otherwise the beam was cut
     * short, or the plan is too near a limit to tell. */
    struct edge pair;
    if (ascent->free == 0 && worker->slots->rules & TRAIT_AFTER &&
        find_unordered_leaders(worker->slots, node, &pair))
        return SPLIT;
    if (ascent->free == 0 ||
        !lattice_tighten(&worker->lattice, node, search_cutoff(worker->search), &worker->left_out))
        return STOPPED;
    assert(!had_known || node_holds_known(worker->slots, node) ||
           !search_known_below(worker->search, worker->left_out));
    return choose_next(worker, node, ascent->best - first, cells);
}

/* False if out of memory. */
static bool split(struct node_worker *worker, struct node *node)
{
    node->depth++;
    struct node *other = node_copy(worker->slots, node);
    if (!other)
        return false;
    IN_CHECKED_BUILD bool had_known = node_holds_known(worker->slots, node);
    ascent_split(&worker->ascent, node, other);
    assert(!had_known || node_holds_known(worker->slots, node) ||
           node_holds_known(worker->slots, other));
    node_pool_add(worker->pool, node);
    node_pool_add(worker->pool, other);
    return true;
}

static bool work_on_node(struct node_worker *worker)
{
    struct node *node = node_pool_take(worker->pool, worker->thread);
    if (!node)
        return false;
    /* The root has the threads to itself. */
    worker->lattice.threads = node->depth == 0 ? worker->search->settings.threads : 1;
    enum outcome outcome = raise_bound(worker, node, node->bound);
    if (outcome == GO_ON)
        outcome = propagate(worker, node);
    while (outcome == GO_ON)
        outcome = run_round(worker, node);
    bool passed_on = outcome == SPLIT && split(worker, node);
    if (!passed_on) {
        worker->left_out = smaller(worker->left_out, node->bound);
        search_free(worker->search, node);
    }
    node_pool_finish(worker->pool, worker->thread, worker->left_out,
                     !passed_on && outcome != SETTLED);
    return true;
}

void work_on_nodes(struct node_pool *pool, int thread, double least_volume, bool only_one)
{
    const struct slots *slots = pool->slots;
    SCOPED struct scope scope = {.search = slots->search};
    struct node_worker worker = {
        .pool = pool,
        .slots = slots,
        .search = slots->search,
        .thread = thread,
        .least_volume = least_volume,
        .lattice = {.scope = &scope, .slots = slots, .kernel = kernel_fastest()},
        .left_out = INFINITY,
        .beam_reach = INFINITY};
    bool going = ALLOCATE(&scope, worker.tally, 2 * slots->n) &&
                 descent_init(&worker.descent, &scope, slots) &&
                 ascent_init(&worker.ascent, &scope, &worker.lattice, &worker.descent);
    while (going)
        going = work_on_node(&worker) && !only_one;
}
