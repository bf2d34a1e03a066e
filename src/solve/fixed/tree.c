/* The least latency when memory, min_services or a period restrict the runs:
 *
 *     L(k, u + 1) = link(u + 1) at k + min of L(j, u) + time(j to k on u), over the j allowed
 *
 * The j allowed are no window: a run's cycle depends on the data at both of its ends. So a binary
 * tree over the positions keeps, for each block, the least load and the least latency of any run
 * from inside it to its end, and the search for j skips the blocks that cannot fit or cannot win.
 * That takes about log n steps for each cell, and n at worst. Nothing is ever subtracted, so small
 * costs are not lost behind large ones.
 *
 * Mostly the best run to one position is the best run to the one before, a service longer, or else
 * the empty run. While that is certain the tree is neither asked nor built. */
#include "solve/fixed/chain.h"

enum { STEPS_PER_BLOCK = 5, BLOCKS_PER_POLL = 8192 };

/* A run from position `begin` to the end of some block. */
struct run {
    double latency, load, memory;
    int begin;
};

/* A stretch of positions whose size is a power of two, and divides its offset from the first entry.
 * It is kept at the offset of its middle; a single position's is worked out when it is needed. */
struct block {
    double time, memory; /* Of all its services. */
    double least_load;
    struct run best; /* By latency. */
};

struct program {
    struct chain *chain;
    struct scope *scope;
    struct block *blocks;
    double *before, *after; /* L at the cuts on either side of this processor, by position. */
    int **begins;           /* For each processor, the best j for each k in its band. */

    int u; /* The processor in hand. */
    struct room room;
    struct crossing way_in, way_out;
    struct band entries; /* `before` is INFINITY outside, whatever it holds. */
    int built;           /* Leaves so far, from the first entry on. */
    uint64_t visits;
};

/* The search for the best run that ends at one position. */
struct query {
    struct room room;
    double link_load;    /* Of sending. */
    bool link_mattered;  /* It alone ruled something out, which may fit at a later end. */
    int latest;          /* The last beginning that min_services allows. */
    double time, memory; /* Of the services between the block in hand and the end. */
    struct run best;
};

static inline void join(struct block *block, const struct block *left, const struct block *right)
{
    struct run longer = {left->best.latency + right->time, left->best.load + right->time,
                         left->best.memory + right->memory, left->best.begin};
    block->time = left->time + right->time;
    block->memory = left->memory + right->memory;
    block->least_load = smaller(left->least_load + right->time, right->least_load);
    block->best = longer.latency < right->best.latency ? longer : right->best;
}

static inline struct run empty_run(const struct program *program, int j)
{
    if (j > program->entries.last)
        return (struct run){INFINITY, INFINITY, 0, j};
    double latency = program->before[j];
    double link_load = crossing_load(program->way_in, j);
    bool possible = latency < INFINITY && link_load <= program->room.load;
    return (struct run){possible ? latency : INFINITY, possible ? link_load : INFINITY, 0, j};
}

static inline struct run lengthen(struct run run, const struct cell *cell)
{
    return (struct run){run.latency + cell->time, run.load + cell->time, run.memory + cell->memory,
                        run.begin};
}

static inline struct block leaf_at(const struct program *program, int j)
{
    const struct cell *cell = chain_cell(program->chain, j, program->u);
    struct run run = lengthen(empty_run(program, j), cell);
    return (struct block){cell->time, cell->memory, run.load, run};
}

static inline struct block *block_at(const struct program *program, int first, int size)
{
    return &program->blocks[first - program->entries.first + size / 2];
}

/* Adds the blocks that so many leaves complete: no others are ever looked at. */
static void build_tree(struct program *program, int count)
{
    for (int leaves = (program->built | 1) + 1; leaves <= count; leaves += 2) {
        int end = program->entries.first + leaves;
        struct block left = leaf_at(program, end - 2);
        struct block right = leaf_at(program, end - 1);
        join(block_at(program, end - 2, 2), &left, &right);
        for (int half = 2; !(leaves & half); half *= 2)
            join(block_at(program, end - 2 * half, 2 * half),
                 block_at(program, end - 2 * half, half), block_at(program, end - half, half));
    }
    program->visits += 2 * (uint64_t)(count - program->built);
    program->built = count;
}

static inline bool fits(struct query *query, double load, double memory)
{
    if (load + query->time > query->room.load || memory + query->memory > query->room.memory)
        return false;
    bool with_link = load + query->time + query->link_load <= query->room.load;
    query->link_mattered |= !with_link;
    return with_link;
}

/* Looks for a beginning among the `size` positions from `first`, then steps over them. */
static void search_block(struct program *program, struct query *query, int first, int size)
{
    struct block leaf;
    if (size == 1)
        leaf = leaf_at(program, first);
    const struct block *block = size == 1 ? &leaf : block_at(program, first, size);
    const struct run *run = &block->best;
    program->visits++;
    if (run->latency + query->time < query->best.latency && first <= query->latest &&
        fits(query, block->least_load, 0)) {
        if (run->begin <= query->latest && fits(query, run->load, run->memory)) {
            query->best = (struct run){run->latency + query->time, run->load + query->time,
                                       run->memory + query->memory, run->begin};
        } else if (size > 1) {
            search_block(program, query, first + size / 2, size / 2);
            search_block(program, query, first, size / 2);
            return;
        }
    }
    query->time += block->time;
    query->memory += block->memory;
}

static struct query ask_tree(struct program *program, int k, double link_load)
{
    struct query query = {.room = program->room,
                          .link_load = link_load,
                          .latest = k - program->room.min_services,
                          .best = {INFINITY, 0, 0, k}};
    struct run empty = empty_run(program, k);
    if (query.latest == k && fits(&query, empty.load, 0))
        query.best = empty;
    int origin = program->entries.first;
    build_tree(program, k - origin);
    for (int end = k - origin; end > 0 && fits(&query, 0, 0); end &= end - 1) {
        int size = end & -end;
        search_block(program, &query, origin + end - size, size);
    }
    return query;
}

/* While `known`, no run to here that fits, sending aside, has a lower latency than `run`. That
 * stays true as runs lengthen, since they all gain alike and none comes to fit. */
struct leader {
    struct run run;
    bool known;
};

static inline void follow_leader(const struct program *program, struct leader *leader, int k)
{
    if (k > program->entries.first)
        leader->run = lengthen(leader->run, chain_cell(program->chain, k - 1, program->u));
    struct run empty = empty_run(program, k);
    if (empty.latency <= leader->run.latency)
        leader->run = empty;
}

static inline struct run best_run(struct program *program, struct leader *leader, int k)
{
    struct room room = program->room;
    double link_load = crossing_load(program->way_out, k);
    if (leader->known &&
        (leader->run.latency == INFINITY ||
         (leader->run.load + link_load <= room.load && leader->run.memory <= room.memory)))
        return leader->run;
    struct query query = ask_tree(program, k, link_load);
    if (room.min_services == 0 && !query.link_mattered)
        *leader = (struct leader){query.best, true};
    return query.best;
}

static bool report_visits(struct program *program)
{
    uint64_t visits = program->visits;
    program->visits = 0;
    return meter_spend(&program->chain->meter, STEPS_PER_BLOCK * visits);
}

/* From L at cut u to L at cut u + 1. */
static enum verdict place_processor(struct program *program, int u, double period)
{
    struct chain *chain = program->chain;
    struct band ends = chain->bands[u + 1];
    int *chosen = ALLOCATE(program->scope, program->begins[u], ends.last - ends.first + 1);
    if (!chosen)
        return UNDECIDED;
    program->u = u;
    program->room = chain_room(chain, u, period);
    program->way_in = chain_crossing(chain, u, program->room);
    program->way_out = chain_crossing(chain, u + 1, program->room);
    program->built = 0;
    struct leader leader = {{.latency = INFINITY}, program->room.min_services == 0};
    struct band reached = {-1, -1};
    for (int k = program->entries.first; k <= ends.last; k++) {
        if (++program->visits >= BLOCKS_PER_POLL && !report_visits(program))
            return UNDECIDED;
        if (leader.known)
            follow_leader(program, &leader, k);
        if (k < ends.first)
            continue;
        struct run run = best_run(program, &leader, k);
        program->after[k] = run.latency + link_latency(chain->model, u + 1, chain->data[k]);
        chosen[k - ends.first] = run.begin;
        if (run.latency < INFINITY)
            reached = (struct band){reached.first < 0 ? k : reached.first, k};
    }
    program->entries = reached;
    return reached.first < 0 ? REFUTED : FOUND;
}

static enum verdict run_program(struct program *program, double period)
{
    struct chain *chain = program->chain;
    enum verdict verdict = FOUND;
    for (int u = 0; u < chain->model->m && verdict == FOUND; u++) {
        verdict = place_processor(program, u, period);
        double *spare = program->before;
        program->before = program->after;
        program->after = spare;
    }
    report_visits(program);
    int *start = chain->plan.start;
    for (int u = chain->model->m - 1; u > 0 && verdict == FOUND; u--)
        start[u] = program->begins[u][start[u + 1] - chain->bands[u + 1].first];
    return verdict;
}

/* The longest stretch that any processor can span. */
static int most_leaves(const struct chain *chain)
{
    int leaves = 0;
    for (int u = 0; u < chain->model->m; u++)
        leaves = int_max(leaves, chain->bands[u + 1].last - chain->bands[u].first);
    return leaves;
}

enum verdict cut_for_latency_within_period(struct chain *chain, double period)
{
    SCOPED struct scope scope = {.search = chain->search};
    struct program program = {.chain = chain, .scope = &scope};
    size_t positions = (size_t)chain->model->n + 1;
    ALLOCATE_LONG(&scope, program.blocks, most_leaves(chain));
    ALLOCATE_LONG(&scope, program.before, 2 * positions);
    ALLOCATE(&scope, program.begins, chain->model->m);
    if (scope.failed)
        return UNDECIDED;
    program.before[0] = 0;
    program.after = program.before + positions;
    return run_program(&program, period);
}
