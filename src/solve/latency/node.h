/* A set of plans: the slots still open to each service, and the volumes allowed before each.
 *
 * Volumes lie on a lattice. Each selectivity is rounded to exp(shift * spacing) with a whole
 * `shift`, and a plan's position is the sum of its shifts so far. A plan that gets down to
 * `floor` stays there and is said to be floored: what it does afterwards is counted as free. */
#ifndef PLACER_SOLVE_LATENCY_NODE_H
#define PLACER_SOLVE_LATENCY_NODE_H

#include "solve/latency/slots.h"

enum fixing { OPEN, MUST_TAKE, MUST_SKIP };

/* A slot that plans may take or skip; or, with NO_SERVICE, a run of slots that they all take. */
struct step {
    int service;
    int slot;
    int shift;
    int low, high; /* The band of positions allowed before this step. */
    unsigned char fixing;
    bool opens, closes; /* It is its service's first step, or its last. */
    double cost;
    double selectivity;
    double drift; /* The selectivity over its rounded value. */
};

struct edge {
    int leader, follower;
};

enum { MOST_ADDED_EDGES = 16 };

struct node {
    double bound;
    double spacing;
    int floor;
    int end; /* Where every plan that is not floored ends. */
    int count;
    int depth;
    bool finest;        /* Its lattice cannot be refined. */
    double step_size;   /* The ascent's step length, which children inherit. */
    struct step *steps; /* count + 1: the last holds only the final band. */
    double *multiplier; /* For each service, what the relaxation pays back for taking it; then the
                           rules'. */
    int *fixed;         /* For each service, its slot if only one is left, else NO_SLOT. */
    /* Orders that splits have chosen, each for two services fixed to one processor. */
    struct edge added[MOST_ADDED_EDGES];
    int added_count;
};

/* All plans, on a lattice on which every plan is floored. NULL if out of memory. Release a node
 * with search_free(). */
struct node *node_new(const struct slots *slots);
struct node *node_copy(const struct slots *slots, const struct node *node);

/* Carries out the steps' verdicts and tightens each band to what its neighbours allow. `tally` is
 * scratch space for 2n. False if no plan is left. */
bool node_propagate(const struct slots *slots, struct node *node, int *tally);

/* For assertions: whether there is a known solution, and it is among the node's plans. */
bool node_holds_known(const struct slots *slots, const struct node *node);

/* The sum of the bands' widths. */
size_t node_cells(const struct node *node);

/* Moves the node to a lattice of this spacing, on which volumes below `least_volume` are floored,
 * and loses no plan. Call node_propagate() afterwards. False, with nothing changed, if that lattice
 * would be too large or its rounding errors too wide to compute with. */
bool node_round(const struct slots *slots, struct node *node, double spacing, double least_volume);

/* A spacing near `about` at which the free services' rounding errors happen to be small. */
double node_fitting_spacing(const struct slots *slots, const struct node *node, double about);

/* The drift that a plan that is not floored can have gathered: its volume over the lattice's. */
struct drift_range {
    double least, most;
};

static inline struct drift_range drift_after(struct drift_range range, const struct step *step)
{
    double down = smaller(step->drift, 1), up = larger(step->drift, 1);
    if (step->opens)
        range = (struct drift_range){range.least * down, range.most * up};
    if (step->closes)
        range = (struct drift_range){range.least * up, range.most * down};
    return range;
}

static inline int position_after(const struct node *node, int position, const struct step *step)
{
    return position == node->floor ? position : int_max(position + step->shift, node->floor);
}

#endif
