/* Decides whether any plan has a given period, by branch and bound that can pause and go on. */
#ifndef PLACER_SOLVE_PERIOD_TREE_H
#define PLACER_SOLVE_PERIOD_TREE_H

#include "solve/period/branching.h"
#include "solve/period/fill.h"

enum node_stage { NODE_UNSOLVED, NODE_TIGHTENING, NODE_SPLIT, NODE_LEAF };

struct node {
    struct basis *basis;
    enum node_stage stage;
    int level;
    double excess;
    double excess_before; /* The last round of tightening. */
    int next_end;
    struct branch branch;
    int sides_left;
    int side; /* Of its parent's branch, until that has learnt from it; then -1. */
};

enum { TREE_MOST_LEVELS = 300 };

struct tree {
    struct lp lp;
    struct branching branching;
    struct fill *fill; /* Borrowed; NULL if the instance is too large for it. */
    struct node path[TREE_MOST_LEVELS + 1];
    int length; /* Of the path; 0 when nothing is left. */
    struct basis *scratch;
    struct basis *root; /* The first root, as it was when it was split, */
    bool has_root;      /* if it has been. */
    double ruled_out;   /* The longest period that a root has been seen to rule out. */

    double closed;       /* The fraction of the tree that this search has closed. */
    double fill_reach;   /* The greatest reduced cost at which filling is thought worth a try. */
    uint64_t fill_waste; /* Spent on tries that were given up. */
};

/* False if out of memory. */
bool tree_init(struct tree *tree, struct scope *scope, const struct problem *problem,
               const struct vendors *vendors, struct fill *fill);

/* Starts on a period; least_volume[u] is the least volume on processor u. Once the tree has a root
 * it starts from that, and the period must be no longer than that one's. */
void tree_start(struct tree *tree, double period, const double *least_volume);
/* Hands the largest part that `busy` has not begun to `idle`, which has nothing left. */
void tree_hand_over(struct tree *busy, struct tree *idle);

/* Goes on for about `work` steps. After FOUND, the fill's `host` is the plan, and the period
 * must be shortened with lp_set_period(): all that has been ruled out stays ruled out. */
enum verdict tree_advance(struct tree *tree, uint64_t work);

#endif
