/* The nodes that wait to be worked on, best bound first, shared by the search's threads. The least
 * bound of all nodes, whether waiting, in hand or finished, is the search's bound. */
#ifndef PLACER_SOLVE_LATENCY_POOL_H
#define PLACER_SOLVE_LATENCY_POOL_H

#include "solve/latency/node.h"

enum { MOST_SEATS = 64 };

struct node_pool {
    const struct slots *slots;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct buffer heap;
    int waiting, in_hand;
    int seats;
    double held[MOST_SEATS]; /* The bound of each thread's node; INFINITY if it has none. */
    double finished;         /* A bound on the plans that are in no node any more. */
    bool abandoned;
};

void node_pool_init(struct node_pool *pool, const struct slots *slots, int seats);
void node_pool_release(struct node_pool *pool);

/* Takes the node over. If there is no room for it, its bound stands and the pool is abandoned. */
void node_pool_add(struct node_pool *pool, struct node *node);
/* Waits while other threads may yet add nodes. NULL when there is nothing more to do. */
struct node *node_pool_take(struct node_pool *pool, int seat);
/* Reports a better bound for the seat's node, and a bound on plans that it no longer holds. */
void node_pool_report(struct node_pool *pool, int seat, double bound, double left_out);
/* The seat has added back what remains of its node, and has a bound on the rest. With `abandon`,
 * no more nodes are handed out. */
void node_pool_finish(struct node_pool *pool, int seat, double left_out, bool abandon);

#endif
