/* A plan held so that a move can be evaluated in about constant time, with each processor's
 * services by rank. That steers the search and proves nothing: a plan is evaluated afresh when it
 * is offered. */
#ifndef PLACER_SOLVE_HEURISTICS_LAYOUT_H
#define PLACER_SOLVE_HEURISTICS_LAYOUT_H

#include "solve/problem/problem.h"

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

struct sequence {
    struct turn *turn; /* One more than `count`, which closes the list. */
    int count;
    double in, out, per_copy, delay;
};

struct layout {
    const struct problem *problem;
    struct sequence *sequence;
    int *host;
    int *position; /* Of each service in its host's turns. */
};

/* False if out of memory. */
bool layout_init(struct layout *layout, struct scope *scope, const struct problem *problem);
/* From its `host`. */
void layout_rebuild(struct layout *layout);
void layout_move(struct layout *layout, int i, int to);

/* Where service i would take its turn on u. */
static inline int layout_slot(const struct layout *layout, int u, int i)
{
    const struct sequence *sequence = &layout->sequence[u];
    int place = layout->problem->place[cell(layout->problem->n, u, i)];
    int first = 0;
    for (int left = sequence->count + 1; left > 1; left -= left / 2)
        first += sequence->turn[first + left / 2 - 1].place < place ? left / 2 : 0;
    return first;
}

/* What processor u would do without service `gone` and with service `added`; -1 for none. */
static inline struct effect layout_effect(const struct layout *layout, int u, int gone, int added)
{
    const struct problem *problem = layout->problem;
    const struct sequence *sequence = &layout->sequence[u];
    const struct turn *turn = sequence->turn;
    struct effect effect = {turn[0].time, turn[sequence->count].volume};
    int left_at = sequence->count;
    double undo = 1;
    if (gone >= 0) {
        left_at = layout->position[gone];
        undo = 1 / larger(problem->selectivity[gone], 1e-100);
        effect.time += turn[left_at + 1].time * undo - turn[left_at].time;
        effect.volume *= undo;
    }
    if (added >= 0) {
        int at = layout_slot(layout, u, added);
        double sigma = larger(problem->selectivity[added], 1e-100);
        double volume = turn[at].volume * (at > left_at ? undo : 1);
        double later =
            at > left_at ? turn[at].time * undo : turn[at].time - turn[0].time + effect.time;
        effect.time += volume * problem->cost[cell(problem->n, u, added)] + (sigma - 1) * later;
        effect.volume *= sigma;
    }
    return effect;
}

#endif
