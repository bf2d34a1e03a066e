/* Decides whether any plan has a given period, by branch and bound that can pause and go on. */
#ifndef PLACER_SOLVE_PERIOD_TREE_H
#define PLACER_SOLVE_PERIOD_TREE_H

#include "solve/period/branching.h"
#include "solve/period/fill.h"

enum node_stage { NODE_UNSOLVED, NODE_NARROWING, NODE_SPLIT, NODE_LEAF };

struct node {
    struct basis *basis;
    enum node_stage stage;
    int level;
    double excess;
    double excess_before; /* The last round of narrowing. */
    int next_probe;
    struct branch branch;
    int sides_left;
    int side; /* Of its parent's branch, until that has learnt from it; then -1. */
};

enum { TREE_DEEPEST = 300 };

struct tree {
    struct lp lp;
    struct branching branching;
    struct fill *fill; /* Borrowed; NULL if the instance is too large for it. */
    struct node path[TREE_DEEPEST + 1];
    int length; /* Of the path; 0 when nothing is left. */
    struct basis *scratch;
    struct basis *root; /* The first root, as it was when it was split, */
    bool has_root;      /* if it has been. */
    double ruled_out;   /* The longest period that a root has been seen to rule out. */

    double closed;       /* The fraction of the tree that this search has closed. */
    double fill_reach;   /* The greatest regret at which filling is thought worth a try. */
    uint64_t fill_waste; /* Spent on tries that were given up. */
};

/* False if out of memory. Release it either way. */
bool tree_init(struct tree *tree, const struct roster *roster, struct fill *fill);
void tree_release(struct tree *tree);

/* Starts on a period; valley[u] is the least volume on processor u. */
void tree_start(struct tree *tree, double period, const double *valley);
/* Goes on with a shorter period, for which all that has been ruled out stays ruled out. */
void tree_shorten(struct tree *tree, double period);
/* Starts again from the first root, with a period no longer than that one's. */
void tree_restart(struct tree *tree, double period);
/* Hands the largest part that `busy` has not begun to `idle`, which has nothing left. */
void tree_hand_over(struct tree *busy, struct tree *idle);

/* Goes on for about `work` steps. After PLAN_FOUND, the fill's `host` is the plan, and the period
 * must be shortened. */
enum verdict tree_advance(struct tree *tree, uint64_t work);

#endif
