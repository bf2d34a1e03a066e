#include "model/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_BYTES = 4096, LARGEST_BLOCK_BYTES = 1 << 20 };

struct arena_block {
    struct arena_block *older;
    double bytes[];
};

static bool add_block(struct arena *arena, size_t bytes)
{
    size_t capacity = arena->blocks ? arena->capacity * 2 : FIRST_BLOCK_BYTES;
    if (capacity > LARGEST_BLOCK_BYTES)
        capacity = LARGEST_BLOCK_BYTES;
    if (capacity < bytes)
        capacity = bytes;
    struct arena_block *block = malloc(sizeof *block + capacity);
    if (!block)
        return false;
    block->older = arena->blocks;
    arena->blocks = block;
    arena->used = 0;
    arena->capacity = capacity;
    return true;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = (count * size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    bool fits = arena->blocks && bytes <= arena->capacity - arena->used;
    if (count > SIZE_MAX / 2 / size || (!fits && !add_block(arena, bytes))) {
        arena->out_of_memory = true;
        return NULL;
    }
    void *memory = (char *)arena->blocks->bytes + arena->used;
    arena->used += bytes;
    return memory;
}

char *arena_text(struct arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = arena_alloc(arena, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void arena_release(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *older = arena->blocks->older;
        free(arena->blocks);
        arena->blocks = older;
    }
    *arena = (struct arena){0};
}
