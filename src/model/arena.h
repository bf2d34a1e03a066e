/* Many small allocations that are all released together. */
#ifndef PLACER_MODEL_ARENA_H
#define PLACER_MODEL_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct arena {
    struct arena_block *blocks;
    size_t used, capacity; /* Of the newest block. */
    bool out_of_memory;    /* Stays set after any failure. */
};

/* Not zeroed; aligned for a double or a pointer. NULL if out of memory. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
char *arena_text(struct arena *arena, const char *text);
void arena_release(struct arena *arena);

#endif
