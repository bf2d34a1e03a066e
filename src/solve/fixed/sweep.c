/* Whether a trial period can be met, in O(nm).
 *
 * For each processor in turn, a sweep over the positions marks those at which its run can end,
 * given those at which it can begin. Taking as much as fits would be wrong, since a longer run may
 * send less. Only the least load of any run up to here matters, and is carried along. With memory
 * or min_services, the beginnings allowed form a window that only moves on, and a queue of rising
 * loads gives the least. The problem is its own mirror image:
 * the same sweep from the far end marks the positions from which the rest can be placed. */
#include "solve/fixed/chain.h"

#include <string.h>

enum { CELLS_PER_POLL = 8192, STEPS_PER_CELL = 10 };

struct totals {
    double time, memory;
};

/* A place to begin, `step` services into the sweep. */
struct beginning {
    double link_load;
    int step;
};

struct sweep {
    struct totals *totals;   /* At each step, from an origin that follows the window. */
    struct beginning *queue; /* By rising step and rising load. */
    struct band *reached;    /* For each cut, the first and last position marked. */
    bool *marks;             /* For each cut's band in turn; meaningful only inside `reached`. */
    size_t *bases;           /* Cut u's mark for position k is marks[bases[u] + k]. */
};

struct window {
    int oldest; /* The first step from which a run to here still fits. */
    int head, tail;
};

static bool lay_out_marks(struct chain *chain)
{
    struct sweep *sweep = chain->sweep;
    size_t count = 0;
    for (int cut = 0; cut <= chain->model->m; cut++) {
        struct band band = chain->bands[cut];
        sweep->bases[cut] = count - (size_t)band.first; /* Wraps round and back, as it should. */
        count += (size_t)(band.last - band.first) + 1;
    }
    sweep->marks = scope_scratch(&chain->scope, sweep->marks, count, sizeof *sweep->marks);
    return sweep->marks;
}

static bool needs_window(const struct processor *processor)
{
    return processor->min_services > 0 || processor->memory < INFINITY;
}

static bool sweep_prepare(struct chain *chain)
{
    struct scope *scope = &chain->scope;
    if (!chain->sweep && ALLOCATE(scope, chain->sweep, 1)) {
        int steps = 0;
        for (int u = 0; u < chain->model->m; u++)
            steps = needs_window(&chain->model->processors[u]) ? chain->model->n : steps;
        ALLOCATE_LONG(scope, chain->sweep->totals, steps + 1);
        ALLOCATE_LONG(scope, chain->sweep->queue, steps + 1);
        ALLOCATE(scope, chain->sweep->reached, chain->model->m + 1);
        ALLOCATE(scope, chain->sweep->bases, chain->model->m + 1);
    }
    return !scope->failed && lay_out_marks(chain);
}

static bool *mark_at(const struct sweep *sweep, int cut, int k)
{
    return &sweep->marks[sweep->bases[cut] + (size_t)k];
}

static bool holds(struct band band, int k)
{
    return k >= band.first && k <= band.last;
}

/* Takes one more service into the window. A run's size is a difference of totals, which would lose
 * small costs behind a huge one: so what cannot fit is never added, and the origin is moved up
 * before the totals pass twice the room. Each step is moved at most a few times. */
static inline void advance(struct window *window, struct totals *totals, int step,
                           const struct cell *added, struct room room)
{
    if (added->time > room.load || added->memory > room.memory) {
        window->oldest = step;
        totals[step] = (struct totals){0};
        return;
    }
    struct totals now = {totals[step - 1].time + added->time,
                         totals[step - 1].memory + added->memory};
    totals[step] = now;
    while (window->oldest < step - 1 && (now.time - totals[window->oldest].time > room.load ||
                                         now.memory - totals[window->oldest].memory > room.memory))
        window->oldest++;
    struct totals origin = totals[window->oldest];
    if (origin.time > room.load || origin.memory > room.memory) {
        for (int k = window->oldest; k <= step; k++) {
            totals[k].time -= origin.time;
            totals[k].memory -= origin.memory;
        }
    }
}

static inline double load_at(const struct sweep *sweep, struct beginning beginning, int step)
{
    return beginning.link_load + (sweep->totals[step].time - sweep->totals[beginning.step].time);
}

/* A later beginning with no more load outlasts an earlier one, and replaces it. */
static inline void enqueue(const struct sweep *sweep, struct window *window,
                           struct beginning beginning)
{
    while (window->tail > window->head &&
           load_at(sweep, sweep->queue[window->tail - 1], beginning.step) >= beginning.link_load)
        window->tail--;
    sweep->queue[window->tail++] = beginning;
}

/* The least load, bar sending, of a run that ends `step` services into the sweep. */
static inline double least_in_window(const struct sweep *sweep, struct window *window, int step,
                                     struct beginning ripe)
{
    while (window->head < window->tail && sweep->queue[window->head].step < window->oldest)
        window->head++;
    if (ripe.step >= window->oldest && ripe.link_load < INFINITY)
        enqueue(sweep, window, ripe);
    return window->head < window->tail ? load_at(sweep, sweep->queue[window->head], step)
                                       : INFINITY;
}

/* Adds whole blocks from position k up to `limit` to a load that can neither begin nor end there.
 * Returns how many services that was. */
static int skip_blocks(const struct chain *chain, int u, int k, int limit, double *load)
{
    int from = k;
    for (const struct cell *block = NULL; (block = chain_block(chain, k, limit, u)); k += BLOCK)
        *load += block->time;
    return k - from;
}

/* If the data never grows, a run is lighter for beginning later. So the beginnings before the last
 * one up to position k are of no use to runs that end from there on. */
static int first_useful_beginning(const struct chain *chain, int u, int k)
{
    struct band begins = chain->sweep->reached[u];
    int j = chain->grows ? begins.first : int_max(int_min(k, begins.last), begins.first);
    while (!*mark_at(chain->sweep, u, j))
        j--;
    return j;
}

static inline __attribute__((always_inline)) enum verdict
mark_ends(struct chain *chain, int u, int direction, double period, bool has_window)
{
    const struct sweep *sweep = chain->sweep;
    struct room room = chain_room(chain, u, period);
    bool forward = direction > 0;
    int entry = forward ? u : u + 1;
    int exit = entry + direction;
    struct crossing way_in = chain_crossing(chain, entry, room);
    struct crossing way_out = chain_crossing(chain, exit, room);
    struct band begins = sweep->reached[entry];
    struct band ends = chain->bands[exit];
    int origin = forward ? begins.first : begins.last;
    int steps = forward ? ends.last - origin : origin - ends.first;

    struct window window = {0};
    double load = INFINITY;
    int first_end = -1;
    int last_end = -1;
    int step = forward && !has_window ? first_useful_beginning(chain, u, ends.first) - origin : 0;
    int unpaid = step - 1; /* Cells count as work even if they are passed over. */
    sweep->totals[0] = (struct totals){0};
    for (; step <= steps; step++) {
        int k = origin + direction * step;
        int ripe = has_window ? step - room.min_services : step;
        int j = origin + direction * ripe;
        double link_load =
            holds(begins, j) && *mark_at(sweep, entry, j) ? crossing_load(way_in, j) : INFINITY;
        if (++unpaid >= CELLS_PER_POLL) {
            if (!meter_spend(&chain->meter, STEPS_PER_CELL * (uint64_t)unpaid))
                return UNDECIDED;
            unpaid = 0;
        }
        /* Where beginning anew is no worse, the cell is left as the processor before saw it. */
        if (step > 0 && (has_window || load < link_load)) {
            const struct cell *cell = chain_cell(chain, forward ? k - 1 : k, u);
            load += cell->time;
            if (has_window)
                advance(&window, sweep->totals, step, cell, room);
        }
        load = has_window
                   ? least_in_window(sweep, &window, step, (struct beginning){link_load, ripe})
                   : smaller(load, link_load);
        if (load > room.load && ripe >= begins.last - begins.first)
            break;
        if (!holds(ends, k)) {
            if (forward && !has_window && k >= begins.last)
                step += skip_blocks(chain, u, k, ends.first - 1, &load);
            continue;
        }
        bool fits = load + crossing_load(way_out, k) <= room.load;
        *mark_at(sweep, exit, k) = fits;
        if (fits) {
            first_end = first_end < 0 ? k : first_end;
            last_end = k;
        }
    }
    if (!meter_spend(&chain->meter,
                     STEPS_PER_CELL * (uint64_t)(int_max(unpaid, 0) + step / BLOCK + 4)))
        return UNDECIDED;
    sweep->reached[exit] =
        forward ? (struct band){first_end, last_end} : (struct band){last_end, first_end};
    assert(bands_keep_known(chain, sweep->reached, exit, period));
    return first_end < 0 ? REFUTED : FOUND;
}

/* Marks where processor u can end, or with a `direction` of -1 where it can begin. Inlining gives
 * the usual case a loop of its own. */
static enum verdict sweep_processor(struct chain *chain, int u, int direction, double period)
{
    bool has_window = needs_window(&chain->model->processors[u]);
    return direction > 0 && !has_window ? mark_ends(chain, u, 1, period, false)
                                        : mark_ends(chain, u, direction, period, has_window);
}

static bool start_sweep(struct chain *chain, int cut, int k)
{
    if (!sweep_prepare(chain))
        return false;
    chain->sweep->reached[cut] = (struct band){k, k};
    *mark_at(chain->sweep, cut, k) = true;
    return true;
}

static enum verdict sweep_all(struct chain *chain, int direction, double period)
{
    int m = chain->model->m;
    if (!start_sweep(chain, direction > 0 ? 0 : m, direction > 0 ? 0 : chain->model->n))
        return UNDECIDED;
    enum verdict verdict = FOUND;
    for (int done = 0; done < m && verdict == FOUND; done++)
        verdict = sweep_processor(chain, direction > 0 ? done : m - 1 - done, direction, period);
    return verdict;
}

/* The marked beginning that gives the least load to a run on u that ends at `end`. */
static int best_beginning(const struct chain *chain, int u, int end, double period)
{
    if (!chain->grows && !needs_window(&chain->model->processors[u]))
        return first_useful_beginning(chain, u, end);
    struct room room = chain_room(chain, u, period);
    struct band begins = chain->sweep->reached[u];
    struct totals run = {0};
    double least = INFINITY;
    int best = begins.first;
    for (int j = end; j >= begins.first; j--) {
        if (j < end) {
            const struct cell *cell = chain_cell(chain, j, u);
            run.time += cell->time;
            run.memory += cell->memory;
        }
        if (run.time >= least || run.memory > room.memory)
            break;
        if (j > begins.last || end - j < room.min_services || !*mark_at(chain->sweep, u, j))
            continue;
        double load = chain_link_load(chain, u, j, room) + run.time;
        if (load < least) {
            least = load;
            best = j;
        }
    }
    return best;
}

/* The first processor from which on all could stay empty, once every service is placed. */
static int first_spare_processor(const struct chain *chain, double period)
{
    int n = chain->model->n;
    int u = chain->model->m;
    for (; u > 0; u--) {
        struct room room = chain_room(chain, u - 1, period);
        if (room.min_services > 0 ||
            chain_link_load(chain, u - 1, n, room) + chain_link_load(chain, u, n, room) > room.load)
            break;
    }
    return u;
}

enum verdict cut_within_period(struct chain *chain, double period)
{
    const struct model *model = chain->model;
    if (!start_sweep(chain, 0, 0))
        return UNDECIDED;
    /* Behind strong filters nearly every position can be reached: stop as soon as the last is. */
    int spare = first_spare_processor(chain, period);
    int used = 0;
    for (; used < spare || chain->sweep->reached[used].last < model->n; used++) {
        enum verdict verdict = sweep_processor(chain, used, 1, period);
        if (verdict != FOUND)
            return verdict;
    }
    int *start = chain->plan.start;
    for (int u = model->m - 1; u > 0; u--)
        start[u] = u >= used ? model->n : best_beginning(chain, u, start[u + 1], period);
    return FOUND;
}

enum verdict tighten_bands(struct chain *chain, double period)
{
    enum verdict verdict = tighten_bands_roughly(chain, period);
    for (int direction = 1; direction >= -1 && verdict == FOUND; direction -= 2) {
        verdict = sweep_all(chain, direction, period);
        if (verdict == FOUND)
            memcpy(chain->bands, chain->sweep->reached,
                   ((size_t)chain->model->m + 1) * sizeof *chain->bands);
    }
    return verdict;
}

/* The last processor can end at position k, but no later. */
static void refute_service(struct chain *chain, int k)
{
    const struct model *model = chain->model;
    int i = chain->plan.order[k];
    int u = model->m - 1;
    while (u > 0 && model_cost(model, i, u) == INFINITY)
        u--;
    if (u == model->m - 1)
        search_refute(chain->search,
                      "memory is short: in this order, the services before \"%s\" leave less than "
                      "the %.10g it needs on \"%s\", the last processor, which has %.10g",
                      model->service_names[i], model->services[i].memory, model->processor_names[u],
                      model->processors[u].memory);
    else
        search_refute(chain->search,
                      "\"%s\" has nowhere to run in this order: it may run no later than on "
                      "\"%s\", and where the other services must run leaves it no place by then",
                      model->service_names[i], model->processor_names[u]);
}

void refute_cuts(struct chain *chain)
{
    const struct model *model = chain->model;
    chain_reset_bands(chain);
    chain->bands[model->m].first = 0;
    enum verdict verdict = sweep_all(chain, 1, INFINITY);
    if (verdict == FOUND && chain->sweep->reached[model->m].last < model->n) {
        refute_service(chain, chain->sweep->reached[model->m].last);
    } else if (verdict == REFUTED) {
        int u = 0;
        while (chain->sweep->reached[u + 1].first >= 0)
            u++;
        search_refute(chain->search,
                      "\"%s\" cannot reach its min_services of %d: in this order, the processors "
                      "before it never leave it that many in a row that may run there and fit",
                      model->processor_names[u], model->processors[u].min_services);
    } else {
        search_refute(chain->search, "no way to cut this order keeps all the rules");
    }
}
