/* Scratch memory that grows on demand and is charged to the search's budget. */
#ifndef PLACER_SOLVE_LATENCY_BUFFER_H
#define PLACER_SOLVE_LATENCY_BUFFER_H

#include "solve/search.h"

/* Starts zeroed. */
struct buffer {
    void *data;
    size_t bytes;
};

/* Room for `count` items, with the old contents kept and the rest not zeroed. NULL if refused. */
static inline void *buffer_reserve(struct search *search, struct buffer *buffer, size_t count,
                                   size_t size)
{
    size_t bytes = count * size;
    if (buffer->data && bytes <= buffer->bytes)
        return buffer->data;
    if (buffer->data)
        bytes += bytes / 4;
    void *grown = search_resize(search, buffer->data, bytes, 1);
    if (grown)
        *buffer = (struct buffer){grown, bytes};
    return grown;
}

/* Room for `count` doubles from the start of a cache line. The old contents are lost. */
static inline double *buffer_reserve_aligned(struct search *search, struct buffer *buffer,
                                             size_t count)
{
    enum { LINE = 64 };
    size_t needed = count * sizeof(double) + LINE;
    if (needed > buffer->bytes) {
        search_free(search, buffer->data);
        buffer->data = search_alloc(search, needed + needed / 8, 1);
        buffer->bytes = buffer->data ? needed + needed / 8 : 0;
    }
    char *bytes = buffer->data;
    return bytes ? (double *)(bytes + (LINE - (uintptr_t)bytes % LINE)) : NULL;
}

static inline void buffer_release(struct search *search, struct buffer *buffer)
{
    search_free(search, buffer->data);
    *buffer = (struct buffer){0};
}

static inline int int_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
    return a > b ? a : b;
}

#endif
