/* Taking as much as fits, in about O(n). It is not exact, but it brackets the exact programs: with
 * the links it gives a period that is nearly the least, and without them it bounds every cut. */
#include "solve/fixed/chain.h"

#include <stdlib.h>

enum { STEPS_PER_CELL = 3, CELLS_PER_POLL = 16384, SAMPLES = 128 };

struct tally {
    uint64_t cells;
    bool stopped;
};

static bool count_cells(const struct chain *chain, struct tally *tally, int cells, bool last)
{
    tally->cells += (uint64_t)cells + 1;
    if (last || tally->cells >= CELLS_PER_POLL) {
        tally->stopped = !chain_spend(chain, STEPS_PER_CELL * tally->cells);
        tally->cells = 0;
    }
    return !tally->stopped;
}

double estimate_period(const struct chain *chain)
{
    const struct model *model = chain->model;
    int stride = model->n / SAMPLES;
    if (stride < model->m)
        return INFINITY; /* The sample would cost more than a trial. */
    double rate = 0;
    for (int u = 0; u < model->m; u++) {
        double total = 0;
        for (int k = 0; k < model->n; k += stride) {
            double time = chain_time(chain, k, u);
            total += time < INFINITY ? stride * time : 0;
        }
        rate += model->processors[u].replicas / total;
    }
    return 1 / rate;
}

enum outcome cut_greedily(struct chain *chain, double period)
{
    const struct model *model = chain->model;
    int *start = chain->plan.start;
    int64_t reserved = 0; /* For the min_services of later processors. */
    for (int u = 0; u < model->m; u++)
        reserved += model->processors[u].min_services;
    struct tally tally = {0};
    for (int u = 0, begin = 0; u < model->m; u++) {
        struct room room = chain_room(chain, u, period);
        reserved -= room.min_services;
        double load = chain_toll(chain, u, begin, room);
        double memory = 0;
        int end = -1;
        int k = begin;
        for (; k <= model->n - reserved && load <= room.load && memory <= room.memory; k++) {
            if (k - begin >= room.min_services &&
                load + chain_toll(chain, u + 1, k, room) <= room.load)
                end = k;
            const struct cell *block = chain_block(chain, k, model->n - (int)reserved, u);
            if (block && k - begin >= room.min_services && memory + block->memory <= room.memory &&
                load + block->time + chain_toll(chain, u + 1, k + BLOCK, room) <= room.load) {
                load += block->time;
                memory += block->memory;
                k += BLOCK - 1;
            } else if (k < model->n) {
                const struct cell *cell = chain_cell(chain, k, u);
                load += cell->time;
                memory += cell->memory;
            }
        }
        bool last = u == model->m - 1;
        if (!count_cells(chain, &tally, k - begin, last || end < 0))
            return STOPPED;
        if (end < 0 || (last && end < model->n))
            return NONE;
        start[u + 1] = begin = end;
    }
    return FOUND;
}

/* How far processor u can get from position k towards `limit`, if the links were free. */
static int reach(const struct chain *chain, int u, int k, int limit, int direction, double period)
{
    struct room room = chain_room(chain, u, period);
    double load = 0;
    double memory = 0;
    for (; (limit - k) * direction > 0; k += direction) {
        const struct cell *cell = chain_cell(chain, direction > 0 ? k : k - 1, u);
        load += cell->time;
        memory += cell->memory;
        if (load > room.load || memory > room.memory)
            return k;
    }
    return limit;
}

/* A run that begins earlier ends no later, so only the band's far edge need be followed. */
enum outcome narrow_bands_roughly(struct chain *chain, double period)
{
    int m = chain->model->m;
    struct band *bands = chain->bands;
    struct tally tally = {0};
    for (int u = 0; u < m; u++) {
        int last = reach(chain, u, bands[u].last, bands[u + 1].last, 1, period);
        if (!count_cells(chain, &tally, abs(last - bands[u].last), false))
            return STOPPED;
        if (last < bands[u + 1].first)
            return NONE;
        bands[u + 1].last = last;
    }
    for (int u = m - 1; u >= 0; u--) {
        int first = reach(chain, u, bands[u + 1].first, bands[u].first, -1, period);
        if (!count_cells(chain, &tally, abs(bands[u + 1].first - first), u == 0))
            return STOPPED;
        if (first > bands[u].last)
            return NONE;
        bands[u].first = first;
    }
    return FOUND;
}
