/* Looks for the multipliers that give a node its highest bound. */
#ifndef PLACER_SOLVE_LATENCY_ASCENT_H
#define PLACER_SOLVE_LATENCY_ASCENT_H

#include "solve/heuristics/bundle.h"
#include "solve/heuristics/moves.h"
#include "solve/latency/descent.h"
#include "solve/latency/lattice.h"

struct ascent {
    struct lattice *lattice;
    struct descent *descent;
    struct node *node;
    double best;      /* The bound at the node's multipliers. */
    double predicted; /* What the last trial was expected to add to it. */
    bool at_best;     /* The lattice was last solved at the node's multipliers. */
    int solves;       /* Of the lattice, since ascent_begin(). */
    int misses;       /* Trials in a row that gained nothing. */

    /* With rules, paths are made into plans by annealing too. */
    struct annealer annealer;
    double *coupling; /* For each rule's multiplier, how much each service's moves with it. */

    struct bundle bundle;
    struct path path;
    double unit;   /* Of the bundle's values. */
    int *index;    /* The multipliers that the bundle's coordinates stand for: first the free
                         services', */
    int free;      /* which are so many. */
    double *scale; /* For each coordinate, the change of multiplier for a move of 1. */
    double *trial, *move, *slope;
    double *size;        /* For each service, from estimate_multipliers(). */
    double estimated_at; /* The value of the plan that those came from. */
    int *home;           /* That plan's slots. */

    double *link_time; /* In that plan. */

    struct outline outline[MOST_PLANES]; /* Of each plane's path, */
    uint64_t *hosts;                     /* and with rules its hosts. */
};

/* False if out of memory. */
bool ascent_init(struct ascent *ascent, struct scope *scope, struct lattice *lattice,
                 struct descent *descent);

/* Each of these returns false if the search stopped it. */

/* Solves the lattice, which must be prepared for the node, at the node's multipliers. */
bool ascent_begin(struct ascent *ascent, struct node *node);
/* Tries other multipliers, and makes them the node's if they are better. */
bool ascent_step(struct ascent *ascent);
/* Leaves the lattice solved at the node's multipliers. */
bool ascent_finish(struct ascent *ascent);

/* Repairs the last path into a plan, improves it and offers it. */
void ascent_try_path(struct ascent *ascent);

/* About how much of the bound is lost to the lattice's rounding. */
double ascent_rounding_loss(const struct ascent *ascent);

/* Whether the beam has found the node's best plan but for `after`. */
static inline bool is_relaxation_solved(const struct descent *descent, const struct node *node)
{
    return descent->relaxed && descent->relaxed_latency <= node->bound * (1 + LONG_SUM_ERROR);
}

/* Divides the node's plans between it and `other`, a copy of it, so that neither holds the
 * mixture of paths that the bound rests on. The node must have a free service, or unordered
 * leaders. */
void ascent_split(const struct ascent *ascent, struct node *node, struct node *other);

#endif
