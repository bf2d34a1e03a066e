/* A plan held so that moving a service can be priced in constant time. The prices steer a search
 * and prove nothing: a plan is priced afresh when it is offered. */
#ifndef PLACER_SOLVE_PERIOD_LAYOUT_H
#define PLACER_SOLVE_PERIOD_LAYOUT_H

#include "solve/period/roster.h"

/* One service's turn on a processor, for a volume of 1 coming in. */
struct turn {
    double volume; /* Before it. */
    double time;   /* Of it and of all after it. */
    int place;     /* In the processor's rank order. */
    int i;
};

/* For a volume of 1 coming in. */
struct effect {
    double time;
    double volume; /* Going out. */
};

struct lane {
    struct turn *turn; /* One more than `count`, which closes the list. */
    int count;
    double in, out, per_copy, delay;
};

struct layout {
    const struct roster *roster;
    struct lane *lane;
    struct turn *turns;
    int *host;
    int *position; /* Of each service in its host's turns. */
};

/* False if out of memory. Release it either way. */
bool layout_init(struct layout *layout, const struct roster *roster);
void layout_release(struct layout *layout);
/* Lays out layout->host, after the caller has written it. */
void layout_rebuild(struct layout *layout);
void layout_move(struct layout *layout, int i, int to);

/* Where service i would take its turn on u. */
static inline int layout_slot(const struct layout *layout, int u, int i)
{
    const struct lane *lane = &layout->lane[u];
    int place = layout->roster->place[cell(layout->roster->n, u, i)];
    int first = 0;
    for (int left = lane->count + 1; left > 1; left -= left / 2)
        first += lane->turn[first + left / 2 - 1].place < place ? left / 2 : 0;
    return first;
}

/* What processor u would do without service `gone` and with service `added`; -1 for none. */
static inline struct effect layout_effect(const struct layout *layout, int u, int gone, int added)
{
    const struct roster *roster = layout->roster;
    const struct lane *lane = &layout->lane[u];
    const struct turn *turn = lane->turn;
    struct effect effect = {turn[0].time, turn[lane->count].volume};
    int left_at = lane->count;
    double undo = 1;
    if (gone >= 0) {
        left_at = layout->position[gone];
        undo = 1 / larger(roster->sigma[gone], 1e-100);
        effect.time += turn[left_at + 1].time * undo - turn[left_at].time;
        effect.volume *= undo;
    }
    if (added >= 0) {
        int at = layout_slot(layout, u, added);
        double sigma = larger(roster->sigma[added], 1e-100);
        double volume = turn[at].volume * (at > left_at ? undo : 1);
        double later =
            at > left_at ? turn[at].time * undo : turn[at].time - turn[0].time + effect.time;
        effect.time += volume * roster->cost[cell(roster->n, u, added)] + (sigma - 1) * later;
        effect.volume *= sigma;
    }
    return effect;
}

/* The cycle time is this times the volume coming in, plus the lane's delay. */
static inline double layout_unit_cycle(const struct layout *layout, int u, struct effect effect)
{
    const struct lane *lane = &layout->lane[u];
    double send = effect.volume * lane->out;
    if (layout->roster->model->overlap)
        return larger(lane->in, larger(effect.time, send)) * lane->per_copy;
    return (lane->in + effect.time + send) * lane->per_copy;
}

#endif
