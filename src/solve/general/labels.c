#include "solve/general/labels.h"

#include <string.h>

enum { FEWEST_SLOTS = 16, LABELS_PER_POLL = 4096, LABEL_WORK = 15 };

static bool keep_going(struct pool *pool, int k)
{
    return k % LABELS_PER_POLL < LABELS_PER_POLL - 1 ||
           search_spend(pool->search, (uint64_t)LABELS_PER_POLL * LABEL_WORK);
}

static bool same_set(const struct pool *pool, const struct label *a, const struct label *b)
{
    bool same = a->hash == b->hash;
    for (int w = 0; same && w < pool->words; w++)
        same = a->set[w] == b->set[w];
    return same;
}

static int *slot_of(const struct pool *pool, const struct label *label)
{
    uint64_t mask = (uint64_t)pool->slot_count - 1;
    uint64_t k = label->hash & mask;
    while (pool->slots[k] && !same_set(pool, label_at(&pool->labels, pool->slots[k] - 1), label))
        k = (k + 1) & mask;
    return &pool->slots[k];
}

/* Makes a table with room for `expected` labels, and enters those that are there. */
static bool index_labels(struct pool *pool, int expected)
{
    int count = FEWEST_SLOTS;
    while (count < 2 * expected)
        count *= 2;
    if (count > pool->slot_capacity) {
        search_free(pool->search, pool->slots);
        pool->slots = search_alloc(pool->search, (size_t)count, sizeof *pool->slots);
        pool->slot_capacity = pool->slots ? count : 0;
        if (!pool->slots)
            return false;
    } else {
        memset(pool->slots, 0, (size_t)count * sizeof *pool->slots);
    }
    pool->slot_count = count;
    for (int k = 0; k < pool->labels.count; k++) {
        struct label *label = label_at(&pool->labels, k);
        int *slot = slot_of(pool, label);
        label->next = *slot;
        *slot = k + 1;
        if (!keep_going(pool, k))
            return false;
    }
    return true;
}

bool pool_begin(struct pool *pool, int expected)
{
    pool->labels.count = 0;
    pool->threshold = INFINITY;
    return index_labels(pool, expected);
}

/* The value that would stand at `rank` if they were sorted. Reorders them. */
static double select_rank(double *values, int count, int rank)
{
    for (int low = 0, high = count - 1; low < high;) {
        double pivot = values[low + (high - low) / 2];
        int left = low;
        int right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
    return values[rank];
}

/* Lowers the threshold to fit the width, and counts the labels just on it that may stay. */
static bool find_threshold(struct pool *pool, int *ties)
{
    double *scores = search_alloc(pool->search, (size_t)pool->labels.count, sizeof *scores);
    if (!scores)
        return false;
    int count = 0;
    for (int k = 0; k < pool->labels.count; k++) {
        const struct label *label = label_at(&pool->labels, k);
        if (!label->beaten)
            scores[count++] = label->score;
    }
    if (count > pool->width) {
        pool->threshold = select_rank(scores, count, pool->width - 1);
        *ties = pool->width;
        for (int k = 0; k < count; k++)
            *ties -= scores[k] < pool->threshold;
    }
    search_free(pool->search, scores);
    return search_spend(pool->search, (uint64_t)count * LABEL_WORK);
}

static bool thin_out(struct pool *pool)
{
    struct labels *labels = &pool->labels;
    int ties = labels->count;
    if (labels->count > pool->width && !find_threshold(pool, &ties))
        return false;
    int kept = 0;
    for (int k = 0; k < labels->count; k++) {
        const struct label *label = label_at(labels, k);
        if (!keep_going(pool, k))
            return false;
        if (label->beaten)
            continue;
        if (label->score > pool->threshold || (label->score == pool->threshold && ties-- <= 0))
            pool->least_dropped = smaller(pool->least_dropped, label->bound);
        else if (kept++ < k)
            memcpy(label_at(labels, kept - 1), label, labels->label_bytes);
    }
    labels->count = kept;
    return true;
}

static bool make_room(struct pool *pool)
{
    struct labels *labels = &pool->labels;
    if (labels->count >= 3 * pool->width + FEWEST_SLOTS || 2 * labels->count >= pool->slot_count) {
        if (!thin_out(pool) || !index_labels(pool, 2 * labels->count))
            return false;
    }
    if (labels->count < labels->capacity)
        return true;
    int capacity = labels->capacity + labels->capacity / 2 + 8;
    char *bytes = search_resize(pool->search, labels->bytes, (size_t)capacity, labels->label_bytes);
    if (!bytes)
        return false;
    labels->bytes = bytes;
    labels->capacity = capacity;
    return true;
}

static bool no_worse(const struct usage *a, const struct usage *b)
{
    return a->load <= b->load && a->latency <= b->latency && a->memory <= b->memory &&
           a->peak <= b->peak && a->lacking <= b->lacking;
}

bool pool_add(struct pool *pool, const struct label *label)
{
    if (!make_room(pool))
        return false;
    if (label->score >= pool->threshold) {
        pool->least_dropped = smaller(pool->least_dropped, label->bound);
        return true;
    }
    int *slot = slot_of(pool, label);
    int place = 0; /* The first label that this one beats gives up its place. */
    for (int *link = slot; *link;) {
        struct label *other = label_at(&pool->labels, *link - 1);
        if (no_worse(&other->usage, &label->usage))
            return true;
        if (no_worse(&label->usage, &other->usage)) {
            other->beaten = true;
            place = place ? place : *link;
            *link = other->next;
        } else {
            link = &other->next;
        }
    }
    place = place ? place : ++pool->labels.count;
    struct label *added = label_at(&pool->labels, place - 1);
    memcpy(added, label, pool->labels.label_bytes);
    added->beaten = false;
    added->next = *slot;
    *slot = place;
    return true;
}

bool pool_end(struct pool *pool, struct labels *out)
{
    if (!thin_out(pool))
        return false;
    struct labels gathered = pool->labels;
    pool->labels = *out;
    *out = gathered;
    return true;
}

void pool_release(struct pool *pool)
{
    search_free(pool->search, pool->slots);
    search_free(pool->search, pool->labels.bytes);
}
