/* The least latency when memory, min_services or a period restrict the runs:
 *
 *     L(k, u + 1) = link(u + 1) at k + min of L(j, u) + time(j to k on u), over the j allowed
 *
 * The j allowed are no window: a run's cycle depends on the data at both of its ends. So a binary
 * tree over the positions keeps, for each block, the least load and the least latency of any run
 * from inside it to its end, and the search for j skips the blocks that cannot fit or cannot win.
 * That takes about log n steps for each cell, and n at worst. Nothing is ever subtracted, so small
 * costs are not lost behind large ones. */
#include "solve/fixed/chain.h"

enum { STEPS_PER_BLOCK = 5, BLOCKS_PER_POLL = 8192 };

/* A run from position `begin` to the end of some block. */
struct run {
    double latency, load, memory;
    int begin;
};

/* Block 1 is the root, and block b has the halves 2b and 2b + 1. */
struct block {
    double time, memory; /* Of all its services. */
    double least_load;
    struct run best; /* By latency. */
};

struct program {
    struct chain *chain;
    struct block *blocks;
    double *before, *after; /* L at the cuts on either side of this processor, by position. */
    int **begins;           /* For each processor, the best j for each k in its band. */
    int leaves;             /* A power of two. */
    int origin;             /* The position of the first leaf. */
    uint64_t visits;
};

/* The search for the best run that ends at one position. */
struct query {
    struct room room;
    double toll;         /* Of sending. */
    int latest;          /* The last beginning that min_services allows. */
    double time, memory; /* Of the services between the block in hand and the end. */
    double latency;
    int begin;
};

static void join(struct block *block, const struct block *left, const struct block *right)
{
    struct run longer = {left->best.latency + right->time, left->best.load + right->time,
                         left->best.memory + right->memory, left->best.begin};
    block->time = left->time + right->time;
    block->memory = left->memory + right->memory;
    block->least_load = smaller(left->least_load + right->time, right->least_load);
    block->best = longer.latency < right->best.latency ? longer : right->best;
}

static void build_tree(struct program *program, int u, struct band begins, int count,
                       struct room room)
{
    const struct chain *chain = program->chain;
    program->origin = begins.first;
    for (program->leaves = 1; program->leaves < count;)
        program->leaves *= 2;
    for (int leaf = 0; leaf < count; leaf++) {
        int j = begins.first + leaf;
        double time = chain_time(chain, j, u);
        double memory = chain_service(chain, j)->memory;
        double latency = j <= begins.last ? program->before[j] + time : INFINITY;
        double load = latency < INFINITY ? chain_toll(chain, u, j, room) + time : INFINITY;
        program->blocks[program->leaves + leaf] = (struct block){
            time, memory, load, {load <= room.load ? latency : INFINITY, load, memory, j}};
    }
    /* Only whole blocks are ever looked at. */
    for (int first = program->leaves / 2, whole = count / 2; whole > 0; first /= 2, whole /= 2) {
        for (int b = first; b < first + whole; b++)
            join(&program->blocks[b], &program->blocks[2 * b], &program->blocks[2 * b + 1]);
    }
    program->visits += 2 * (uint64_t)count;
}

static bool fits(const struct query *query, double load, double memory)
{
    return load + query->time + query->toll <= query->room.load &&
           memory + query->memory <= query->room.memory;
}

/* Looks for a beginning among the `size` positions from `first`, then steps over them. */
static void search_block(struct program *program, struct query *query, int b, int first, int size)
{
    const struct block *block = &program->blocks[b];
    program->visits++;
    if (block->best.latency + query->time < query->latency && first <= query->latest &&
        fits(query, block->least_load, 0)) {
        if (block->best.begin <= query->latest &&
            fits(query, block->best.load, block->best.memory)) {
            query->latency = block->best.latency + query->time;
            query->begin = block->best.begin;
        } else if (size > 1) {
            search_block(program, query, 2 * b + 1, first + size / 2, size / 2);
            search_block(program, query, 2 * b, first, size / 2);
            return;
        }
    }
    query->time += block->time;
    query->memory += block->memory;
}

static struct query best_run(struct program *program, int u, struct band begins, int k,
                             struct room room)
{
    const struct chain *chain = program->chain;
    struct query query = {.room = room,
                          .toll = chain_toll(chain, u + 1, k, room),
                          .latest = k - room.min_services,
                          .latency = INFINITY,
                          .begin = k};
    if (room.min_services == 0 && k <= begins.last &&
        fits(&query, chain_toll(chain, u, k, room), 0))
        query.latency = program->before[k];
    for (int end = k - program->origin; end > 0 && fits(&query, 0, 0); end &= end - 1) {
        int level = __builtin_ctz((unsigned)end);
        int size = 1 << level;
        search_block(program, &query, (program->leaves + end - size) >> level,
                     program->origin + end - size, size);
    }
    program->visits++;
    return query;
}

static bool may_go_on(struct program *program)
{
    uint64_t visits = program->visits;
    program->visits = 0;
    return chain_spend(program->chain, STEPS_PER_BLOCK * visits);
}

/* From L at cut u, which is finite only inside `begins`, to L at cut u + 1 and its like band. */
static enum outcome place_processor(struct program *program, int u, double period,
                                    struct band *begins)
{
    struct chain *chain = program->chain;
    struct room room = chain_room(chain, u, period);
    struct band ends = chain->bands[u + 1];
    int *chosen = program->begins[u] =
        search_alloc(chain->search, (size_t)(ends.last - ends.first) + 1, sizeof *chosen);
    if (!chosen)
        return STOPPED;
    if (ends.last < begins->first)
        return NONE;
    build_tree(program, u, *begins, ends.last - begins->first, room);
    struct band reached = {-1, -1};
    for (int k = ends.first > begins->first ? ends.first : begins->first; k <= ends.last; k++) {
        struct query run = best_run(program, u, *begins, k, room);
        program->after[k] = run.latency + link_latency(chain->model, u + 1, chain->data[k]);
        chosen[k - ends.first] = run.begin;
        if (run.latency < INFINITY)
            reached = (struct band){reached.first < 0 ? k : reached.first, k};
        if (program->visits >= BLOCKS_PER_POLL && !may_go_on(program))
            return STOPPED;
    }
    *begins = reached;
    return reached.first < 0 ? NONE : FOUND;
}

static enum outcome run_program(struct program *program, double period)
{
    struct chain *chain = program->chain;
    struct band begins = {0, 0};
    enum outcome outcome = FOUND;
    for (int u = 0; u < chain->model->m && outcome == FOUND; u++) {
        outcome = place_processor(program, u, period, &begins);
        double *spare = program->before;
        program->before = program->after;
        program->after = spare;
    }
    may_go_on(program);
    int *start = chain->plan.start;
    for (int u = chain->model->m - 1; u > 0 && outcome == FOUND; u--)
        start[u] = program->begins[u][start[u + 1] - chain->bands[u + 1].first];
    return outcome;
}

/* Room for the leaves of the longest stretch that any processor can span. */
static size_t most_leaves(const struct chain *chain)
{
    size_t leaves = 1;
    for (int u = 0; u < chain->model->m; u++) {
        while ((int64_t)leaves < chain->bands[u + 1].last - chain->bands[u].first)
            leaves *= 2;
    }
    return leaves;
}

enum outcome cut_for_latency_within_period(struct chain *chain, double period)
{
    struct search *search = chain->search;
    size_t positions = (size_t)chain->model->n + 1;
    struct program program = {
        .chain = chain,
        .blocks = search_alloc(search, 2 * most_leaves(chain), sizeof *program.blocks),
        .before = search_alloc(search, positions, sizeof *program.before),
        .after = search_alloc(search, positions, sizeof *program.after),
        .begins = search_alloc(search, (size_t)chain->model->m, sizeof *program.begins)};
    bool ready = program.blocks && program.before && program.after && program.begins;
    enum outcome outcome = ready ? run_program(&program, period) : STOPPED;
    for (int u = 0; program.begins && u < chain->model->m; u++)
        search_free(search, program.begins[u]);
    search_free(search, program.begins);
    search_free(search, program.after);
    search_free(search, program.before);
    search_free(search, program.blocks);
    return outcome;
}
