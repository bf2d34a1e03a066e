#include "solve/search/search.h"

#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

bool search_lacks_memory(const struct search *search)
{
    search->budget->memory_was_refused = true;
    return false;
}

size_t search_memory_left(const struct search *search)
{
    size_t used = search->budget->memory_bytes;
    size_t limit = search->budget->memory_limit_bytes;
    return used < limit ? limit - used : 0;
}

/* The first touch of each small page of a large table costs more than filling it. This is only a
 * hint, so its failure is none. */
static void ask_for_huge_pages(void *memory, size_t bytes)
{
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    (void)madvise((char *)memory + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE,
                  MADV_HUGEPAGE);
}

static void *new_zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (memory && bytes >= 2 * HUGE_PAGE)
        ask_for_huge_pages(memory, bytes);
    return memory;
}

/* One huge page is quicker to get than half of its size in small ones. */
static void *new_long(size_t bytes)
{
    if (bytes < HUGE_PAGE / 2)
        return malloc(bytes);
    bytes += -bytes % HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, bytes);
    if (memory)
        ask_for_huge_pages(memory, bytes);
    return memory;
}

/* As realloc() on a block in no list, but new ones come from `make`. */
static struct allocation *obtain(struct search *search, struct allocation *old, size_t bytes,
                                 void *(*make)(size_t bytes))
{
    struct budget *budget = search->budget;
    size_t added = old ? bytes - old->bytes : bytes + sizeof *old;
    size_t total = atomic_fetch_add(&budget->memory_bytes, added) + added;
    struct allocation *block = NULL;
    if (total <= budget->memory_limit_bytes)
        block = old ? realloc(old, sizeof *old + bytes) : make(sizeof *old + bytes);
    if (!block) {
        budget->memory_bytes -= added;
        search_lacks_memory(search);
        return NULL;
    }
    if (total > budget->peak_memory_bytes)
        budget->peak_memory_bytes = total;
    *block = (struct allocation){.bytes = bytes};
    return block;
}

static void leave_scope(struct allocation *block)
{
    if (!block->link)
        return;
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    block->link = NULL;
}

static void *join_scope(struct scope *scope, void *memory)
{
    scope->failed |= !memory;
    if (!memory)
        return NULL;
    struct allocation *block = (struct allocation *)memory - 1;
    block->next = scope->first;
    block->link = &scope->first;
    if (block->next)
        block->next->link = &block->next;
    scope->first = block;
    return memory;
}

static void *allocate(struct search *search, size_t count, size_t size, void *(*make)(size_t bytes))
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4) {
        search_lacks_memory(search);
        return NULL;
    }
    struct allocation *block = obtain(search, NULL, bytes, make);
    return block ? block + 1 : NULL;
}

void *search_alloc(struct search *search, size_t count, size_t size)
{
    return allocate(search, count, size, new_zeroed);
}

void search_free(struct search *search, void *memory)
{
    if (!memory)
        return;
    struct allocation *block = (struct allocation *)memory - 1;
    leave_scope(block);
    search->budget->memory_bytes -= sizeof *block + block->bytes;
    free(block);
}

void *scope_alloc(struct scope *scope, size_t count, size_t size)
{
    return join_scope(scope, search_alloc(scope->search, count, size));
}

void *scope_alloc_long(struct scope *scope, size_t count, size_t size)
{
    return join_scope(scope, allocate(scope->search, count, size, new_long));
}

void *scope_grow(struct scope *scope, void *memory, size_t bytes, bool keeps_contents)
{
    bytes += memory ? bytes / 4 : 0;
    if (!memory || !keeps_contents) {
        search_free(scope->search, memory);
        return scope_alloc(scope, bytes, 1);
    }
    struct allocation *old = (struct allocation *)memory - 1;
    leave_scope(old);
    struct allocation *block = obtain(scope->search, old, bytes, NULL);
    if (!block)
        search_free(scope->search, memory);
    return join_scope(scope, block ? block + 1 : NULL);
}

void scope_release_since(struct scope *scope, const struct allocation *mark)
{
    for (struct allocation *block = scope->first, *next = NULL; block != mark; block = next) {
        next = block->next;
        search_free(scope->search, block + 1);
    }
}

void scope_release(struct scope *scope)
{
    scope_release_since(scope, NULL);
    scope->failed = false;
}
