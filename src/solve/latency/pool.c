#include "solve/latency/pool.h"

void node_pool_init(struct node_pool *pool, const struct slots *slots, int seats)
{
    *pool = (struct node_pool){.slots = slots,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER,
                               .seats = seats,
                               .finished = INFINITY};
    for (int seat = 0; seat < seats; seat++)
        pool->held[seat] = INFINITY;
}

void node_pool_release(struct node_pool *pool)
{
    struct node **heap = pool->heap.data;
    for (int k = 0; k < pool->waiting; k++)
        node_free(pool->slots, heap[k]);
    buffer_release(pool->slots->search, &pool->heap);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}

void node_pool_add(struct node_pool *pool, struct node *node)
{
    pthread_mutex_lock(&pool->lock);
    struct node **heap =
        buffer_reserve(pool->slots->search, &pool->heap, (size_t)pool->waiting + 1, sizeof *heap);
    if (heap) {
        int k = pool->waiting++;
        for (; k > 0 && heap[(k - 1) / 2]->bound > node->bound; k = (k - 1) / 2)
            heap[k] = heap[(k - 1) / 2];
        heap[k] = node;
    } else {
        pool->finished = smaller(pool->finished, node->bound);
        pool->abandoned = true;
        node_free(pool->slots, node);
    }
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static struct node *pop(struct node_pool *pool)
{
    struct node **heap = pool->heap.data;
    struct node *top = heap[0], *last = heap[--pool->waiting];
    int k = 0;
    for (int child = 1; child < pool->waiting; k = child, child = 2 * k + 1) {
        child += child + 1 < pool->waiting && heap[child + 1]->bound < heap[child]->bound;
        if (heap[child]->bound >= last->bound)
            break;
        heap[k] = heap[child];
    }
    heap[k] = last;
    return top;
}

struct node *node_pool_take(struct node_pool *pool, int seat)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->waiting == 0 && pool->in_hand > 0 && !pool->abandoned)
        pthread_cond_wait(&pool->changed, &pool->lock);
    struct node *node = pool->waiting > 0 && !pool->abandoned ? pop(pool) : NULL;
    if (node) {
        pool->held[seat] = node->bound;
        pool->in_hand++;
    }
    pthread_mutex_unlock(&pool->lock);
    return node;
}

/* Unlocks the pool, and passes its bound on to the search. */
static void publish(struct node_pool *pool)
{
    double bound = pool->finished;
    if (pool->waiting > 0)
        bound = smaller(bound, ((struct node **)pool->heap.data)[0]->bound);
    for (int seat = 0; seat < pool->seats; seat++)
        bound = smaller(bound, pool->held[seat]);
    pthread_mutex_unlock(&pool->lock);
    search_raise_bound(pool->slots->search, bound);
}

void node_pool_report(struct node_pool *pool, int seat, double bound, double left_out)
{
    pthread_mutex_lock(&pool->lock);
    pool->held[seat] = bound;
    pool->finished = smaller(pool->finished, left_out);
    publish(pool);
}

void node_pool_finish(struct node_pool *pool, int seat, double left_out, bool abandon)
{
    pthread_mutex_lock(&pool->lock);
    pool->held[seat] = INFINITY;
    pool->in_hand--;
    pool->finished = smaller(pool->finished, left_out);
    pool->abandoned = pool->abandoned || abandon;
    pthread_cond_broadcast(&pool->changed);
    publish(pool);
}
