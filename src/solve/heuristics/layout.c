#include "solve/heuristics/layout.h"

#include <limits.h>

bool layout_init(struct layout *layout, struct scope *scope, const struct problem *problem)
{
    const struct model *model = problem->model;
    *layout = (struct layout){.problem = problem};
    struct turn *turns;
    ALLOCATE(scope, turns, cell(problem->n + 1, problem->m, 0));
    ALLOCATE(scope, layout->sequence, problem->m);
    ALLOCATE(scope, layout->host, problem->n);
    ALLOCATE(scope, layout->position, problem->n);
    if (scope->failed)
        return false;
    for (int u = 0; u < problem->m; u++) {
        double per_copy = 1 / model->processors[u].replicas;
        struct link in = link_seen_from(model, u, u);
        struct link out = link_seen_from(model, u + 1, u);
        layout->sequence[u] = (struct sequence){.turn = &turns[cell(problem->n + 1, u, 0)],
                                                .in = in.per_unit,
                                                .out = out.per_unit,
                                                .per_copy = per_copy,
                                                .delay = (in.delay + out.delay) * per_copy};
    }
    return true;
}

static void add_up(struct layout *layout, int u)
{
    const struct problem *problem = layout->problem;
    struct sequence *sequence = &layout->sequence[u];
    struct turn *turn = sequence->turn;
    double volume = 1;
    for (int k = 0; k < sequence->count; k++) {
        layout->position[turn[k].i] = k;
        turn[k].volume = volume;
        /* A selectivity of 0 is taken as tiny, so that removing the service can undo it. */
        volume = volume_after(volume, larger(problem->selectivity[turn[k].i], 1e-100));
    }
    turn[sequence->count] = (struct turn){volume, 0, INT_MAX, -1};
    for (int k = sequence->count - 1; k >= 0; k--)
        turn[k].time =
            turn[k + 1].time + turn[k].volume * problem->cost[cell(problem->n, u, turn[k].i)];
}

void layout_rebuild(struct layout *layout)
{
    const struct problem *problem = layout->problem;
    for (int u = 0; u < problem->m; u++) {
        struct sequence *sequence = &layout->sequence[u];
        sequence->count = 0;
        for (int k = 0; k < problem->allowed[u]; k++) {
            int i = problem->order[cell(problem->n, u, k)];
            if (layout->host[i] == u)
                sequence->turn[sequence->count++] = (struct turn){.place = k, .i = i};
        }
        add_up(layout, u);
    }
}

void layout_move(struct layout *layout, int i, int to)
{
    int from = layout->host[i];
    struct sequence *sequence = &layout->sequence[from];
    int at = layout->position[i];
    memmove(&sequence->turn[at], &sequence->turn[at + 1],
            (size_t)(sequence->count-- - at) * sizeof *sequence->turn);
    add_up(layout, from);

    sequence = &layout->sequence[to];
    at = layout_slot(layout, to, i);
    memmove(&sequence->turn[at + 1], &sequence->turn[at],
            (size_t)(sequence->count++ - at) * sizeof *sequence->turn);
    sequence->turn[at] =
        (struct turn){.place = layout->problem->place[cell(layout->problem->n, to, i)], .i = i};
    add_up(layout, to);
    layout->host[i] = to;
}
