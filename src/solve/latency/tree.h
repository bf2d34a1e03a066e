/* The nodes that wait to be worked on, best bound first, shared by the search's threads. The least
 * bound of all nodes, whether waiting, in hand or finished, is the search's bound. */
#ifndef PLACER_SOLVE_LATENCY_TREE_H
#define PLACER_SOLVE_LATENCY_TREE_H

#include "solve/latency/lattice.h"
#include "util/heap.h"

struct node_pool {
    const struct slots *slots;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct scope scope;
    struct heap_entry *heap;
    int waiting, capacity, in_hand;
    int threads;
    double held[MOST_WORKERS]; /* The bound of each thread's node; INFINITY if it has none. */
    double finished;           /* A bound on the plans that are in no node any more. */
    bool abandoned;
    uint64_t work_end; /* No node is handed out once the search's work gets here. */
};

void node_pool_init(struct node_pool *pool, const struct slots *slots, int threads);
void node_pool_release(struct node_pool *pool);

/* Takes the node over. If there is no room for it, its bound stands and the pool is abandoned. */
void node_pool_add(struct node_pool *pool, struct node *node);
/* Waits while other threads may yet add nodes. NULL when there is nothing more to do. */
struct node *node_pool_take(struct node_pool *pool, int thread);
/* Reports a better bound for the thread's node, and a bound on plans that it no longer holds. */
void node_pool_report(struct node_pool *pool, int thread, double bound, double left_out);
/* The thread has added back what remains of its node, and has a bound on the rest. With `abandon`,
 * no more nodes are handed out. */
void node_pool_finish(struct node_pool *pool, int thread, double left_out, bool abandon);

/* Of any lattice. */
#define MOST_CELLS 4e8

/* Takes nodes from the pool, and settles each or gives back its halves: one if `only_one`, or else
 * until none is left. Volumes below `least_volume` are too small to matter. */
void work_on_nodes(struct node_pool *pool, int thread, double least_volume, bool only_one);

struct latency_tree {
    struct node_pool pool;
    double least_volume;
};

/* The search must have a plan. `descent` is scratch space. False if the instance is too large for a
 * lattice, or for the memory. Release the pool either way. */
bool latency_tree_init(struct latency_tree *tree, const struct slots *slots,
                       struct descent *descent);
/* Goes on for about `work` steps on each thread. False if there is no use in more. */
bool latency_tree_advance(struct latency_tree *tree, uint64_t work);

#endif
