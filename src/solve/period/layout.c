#include "solve/period/layout.h"

#include <limits.h>
#include <string.h>

bool layout_init(struct layout *layout, const struct roster *roster)
{
    struct search *search = roster->search;
    const struct model *model = roster->model;
    size_t n = (size_t)roster->n;
    size_t m = (size_t)roster->m;
    *layout = (struct layout){.roster = roster,
                              .lane = search_alloc(search, m, sizeof(struct lane)),
                              .turns = search_alloc(search, m * (n + 1), sizeof(struct turn)),
                              .host = search_alloc(search, n, sizeof(int)),
                              .position = search_alloc(search, n, sizeof(int))};
    if (!layout->lane || !layout->turns || !layout->host || !layout->position)
        return false;
    for (int u = 0; u < roster->m; u++) {
        double per_copy = 1 / model->processors[u].replicas;
        double delay = model->overlap ? 0 : model->links[u].delay + model->links[u + 1].delay;
        layout->lane[u] = (struct lane){.turn = &layout->turns[cell(roster->n + 1, u, 0)],
                                        .in = model->links[u].per_unit,
                                        .out = model->links[u + 1].per_unit,
                                        .per_copy = per_copy,
                                        .delay = delay * per_copy};
    }
    return true;
}

void layout_release(struct layout *layout)
{
    void *blocks[] = {layout->lane, layout->turns, layout->host, layout->position};
    for (size_t k = 0; layout->roster && k < sizeof blocks / sizeof *blocks; k++)
        search_free(layout->roster->search, blocks[k]);
}

static void add_up(struct layout *layout, int u)
{
    const struct roster *roster = layout->roster;
    struct lane *lane = &layout->lane[u];
    struct turn *turn = lane->turn;
    double volume = 1;
    for (int k = 0; k < lane->count; k++) {
        layout->position[turn[k].i] = k;
        turn[k].volume = volume;
        /* A selectivity of 0 is taken as tiny, so that removing the service can undo it. */
        volume = volume_after(volume, larger(roster->sigma[turn[k].i], 1e-100));
    }
    turn[lane->count] = (struct turn){volume, 0, INT_MAX, -1};
    for (int k = lane->count - 1; k >= 0; k--)
        turn[k].time =
            turn[k + 1].time + turn[k].volume * roster->cost[cell(roster->n, u, turn[k].i)];
}

void layout_rebuild(struct layout *layout)
{
    const struct roster *roster = layout->roster;
    for (int u = 0; u < roster->m; u++) {
        struct lane *lane = &layout->lane[u];
        lane->count = 0;
        for (int k = 0; k < roster->allowed[u]; k++) {
            int i = roster->order[cell(roster->n, u, k)];
            if (layout->host[i] == u)
                lane->turn[lane->count++] = (struct turn){.place = k, .i = i};
        }
        add_up(layout, u);
    }
}

void layout_move(struct layout *layout, int i, int to)
{
    int from = layout->host[i];
    struct lane *lane = &layout->lane[from];
    int at = layout->position[i];
    memmove(&lane->turn[at], &lane->turn[at + 1],
            (size_t)(lane->count-- - at) * sizeof *lane->turn);
    add_up(layout, from);

    lane = &layout->lane[to];
    at = layout_slot(layout, to, i);
    memmove(&lane->turn[at + 1], &lane->turn[at],
            (size_t)(lane->count++ - at) * sizeof *lane->turn);
    lane->turn[at] =
        (struct turn){.place = layout->roster->place[cell(layout->roster->n, to, i)], .i = i};
    add_up(layout, to);
    layout->host[i] = to;
}
