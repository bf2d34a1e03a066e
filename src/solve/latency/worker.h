/* What one thread does with a node: raise its bound, narrow it, search it, and split the rest. */
#ifndef PLACER_SOLVE_LATENCY_WORKER_H
#define PLACER_SOLVE_LATENCY_WORKER_H

#include "solve/latency/pool.h"

/* Of any lattice. */
#define MOST_CELLS 4e8

struct node_worker;

/* NULL if out of memory. Volumes below `least_volume` are too small to matter. */
struct node_worker *node_worker_new(struct node_pool *pool, int seat, double least_volume);
/* Accepts NULL. */
void node_worker_free(struct node_worker *worker);

/* Takes a node from the pool, and settles it or gives back its halves. False if there was none. */
bool node_worker_run(struct node_worker *worker);

#endif
