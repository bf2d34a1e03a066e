/* Lists of partial plans, none of which beats another, for the programs over subsets. All the lists
 * share one growing array, in which way 0 stands for none. */
#ifndef TESTS_SUPPORT_WAYS_H
#define TESTS_SUPPORT_WAYS_H

#include "model/model.h"

#include <stdlib.h>
#include <string.h>

struct ways {
    const struct model *model;
    size_t way_bytes;
    bool (*is_no_worse)(const struct model *model, const void *one, const void *other);
    char *bytes;
    int *next; /* Of each way: the one after it in its list. */
    int count, capacity;
};

static inline void *way_at(const struct ways *ways, int k)
{
    return ways->bytes + (size_t)k * ways->way_bytes;
}

/* Adds a copy to the list unless one there is no worse, and takes out those that it beats. */
static inline void ways_add(struct ways *ways, int *head, const void *way)
{
    for (int *link = head; *link;) {
        if (ways->is_no_worse(ways->model, way_at(ways, *link), way))
            return;
        if (ways->is_no_worse(ways->model, way, way_at(ways, *link)))
            *link = ways->next[*link];
        else
            link = &ways->next[*link];
    }
    if (++ways->count >= ways->capacity) {
        ways->capacity = 2 * ways->count;
        ways->bytes = reallocarray(ways->bytes, (size_t)ways->capacity, ways->way_bytes);
        ways->next = reallocarray(ways->next, (size_t)ways->capacity, sizeof *ways->next);
        if (!ways->bytes || !ways->next)
            abort();
    }
    memcpy(way_at(ways, ways->count), way, ways->way_bytes);
    ways->next[ways->count] = *head;
    *head = ways->count;
}

static inline void ways_release(struct ways *ways)
{
    free(ways->bytes);
    free(ways->next);
}

#endif
