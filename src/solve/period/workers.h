/* One worker for each thread, each with primal heuristics and a part of the tree. They work in
 * rounds and learn of one another's results only between them, so the outcome does not depend on
 * timing. */
#ifndef PLACER_SOLVE_PERIOD_WORKERS_H
#define PLACER_SOLVE_PERIOD_WORKERS_H

#include "solve/period/primal.h"
#include "solve/period/tree.h"

struct worker {
    struct scope scope;
    struct primal primal;
    struct fill fill;
    struct tree tree;
    uint64_t primal_work, tree_work; /* Its orders for this round. */
    enum verdict verdict;
};

struct worker_pool {
    const struct problem *problem;
    const struct vendors *vendors; /* NULL without remote services. */
    bool is_stuck; /* The trial has found a plan that a vendor refuses, and cannot get past it. */
    struct worker *worker;
    int count, most;
    bool has_fill, has_tree; /* As the instance and the memory allow. */
    bool is_short_of_memory;
};

/* Starts the first worker. False if out of memory. */
bool workers_init(struct worker_pool *workers, struct scope *scope, const struct problem *problem,
                  const struct vendors *vendors);
/* Accepts a zeroed one, and one whose init failed. */
void workers_release(struct worker_pool *workers);
/* Starts one for each of the search's threads, as far as memory allows. */
void workers_add_all(struct worker_pool *workers);

/* Each worker takes `work` steps: if there is enough of the tree to go round, `tree_share` of them
 * there, and the rest in the primal heuristics. Offers what they found. Returns the steps given to
 * the tree. */
uint64_t workers_run(struct worker_pool *workers, uint64_t work, double tree_share);

/* Begins a trial, as tree_start() does. */
void workers_start(struct worker_pool *workers, double period, const double *least_volume);

#endif
