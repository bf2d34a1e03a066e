/* The pool of nodes that tree.h describes: a heap by bound, under one lock. */
#include "solve/latency/tree.h"

void node_pool_init(struct node_pool *pool, const struct slots *slots, int threads)
{
    *pool = (struct node_pool){.slots = slots,
                               .scope.search = slots->search,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER,
                               .threads = threads,
                               .finished = INFINITY};
    for (int thread = 0; thread < threads; thread++)
        pool->held[thread] = INFINITY;
}

void node_pool_release(struct node_pool *pool)
{
    for (int k = 0; k < pool->waiting; k++)
        search_free(pool->slots->search, pool->heap[k].pointer);
    scope_release(&pool->scope);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}

void node_pool_add(struct node_pool *pool, struct node *node)
{
    pthread_mutex_lock(&pool->lock);
    struct heap_entry *heap = pool->heap;
    if (pool->waiting == pool->capacity && ALLOCATE(&pool->scope, heap, 2 * pool->capacity + 16)) {
        if (pool->heap)
            memcpy(heap, pool->heap, (size_t)pool->waiting * sizeof *heap);
        search_free(pool->slots->search, pool->heap);
        pool->heap = heap;
        pool->capacity = 2 * pool->capacity + 16;
    }
    if (heap) {
        heap_push(heap, &pool->waiting, (struct heap_entry){node->bound, .pointer = node});
    } else {
        pool->finished = smaller(pool->finished, node->bound);
        pool->abandoned = true;
        search_free(pool->slots->search, node);
    }
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

struct node *node_pool_take(struct node_pool *pool, int thread)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->waiting == 0 && pool->in_hand > 0 && !pool->abandoned)
        pthread_cond_wait(&pool->changed, &pool->lock);
    struct node *node =
        pool->waiting > 0 && !pool->abandoned && search_work(pool->slots->search) < pool->work_end
            ? heap_pop(pool->heap, &pool->waiting).pointer
            : NULL;
    if (node) {
        pool->held[thread] = node->bound;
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
        bound = smaller(bound, pool->heap[0].key);
    for (int thread = 0; thread < pool->threads; thread++)
        bound = smaller(bound, pool->held[thread]);
    pthread_mutex_unlock(&pool->lock);
    search_raise_bound(pool->slots->search, bound);
}

void node_pool_report(struct node_pool *pool, int thread, double bound, double left_out)
{
    pthread_mutex_lock(&pool->lock);
    pool->held[thread] = bound;
    pool->finished = smaller(pool->finished, left_out);
    publish(pool);
}

void node_pool_finish(struct node_pool *pool, int thread, double left_out, bool abandon)
{
    pthread_mutex_lock(&pool->lock);
    pool->held[thread] = INFINITY;
    pool->in_hand--;
    pool->finished = smaller(pool->finished, left_out);
    pool->abandoned = pool->abandoned || abandon;
    pthread_cond_broadcast(&pool->changed);
    publish(pool);
}
