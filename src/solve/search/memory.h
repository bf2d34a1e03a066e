/* Memory for a search's tables, charged to the budget. A refusal, by the budget or the system, is
 * recorded for the stop reason; the method then goes on with less, or returns.
 *
 * Most tables belong to a scope, and are freed together when it ends:
 *
 *     SCOPED struct scope scope = {.search = search};
 *     ALLOCATE(&scope, table, n);
 *     ALLOCATE(&scope, other, m);
 *     if (scope.failed)
 *         return;
 */
#ifndef PLACER_SOLVE_SEARCH_MEMORY_H
#define PLACER_SOLVE_SEARCH_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* For one thread at a time. It must not be moved once it holds memory. */
struct scope {
    struct search *search;
    struct allocation *first;
    bool failed; /* Some allocation was refused. */
};

/* Precedes each block. */
struct allocation {
    _Alignas(16) size_t bytes;
    struct allocation *next, **link; /* In its scope's list, if it has one. */
};

/* Releases the scope when its variable's block ends. */
#define SCOPED __attribute__((cleanup(scope_release)))

/* Points `pointer` at `count` zeroed items, or sets it to NULL. */
#define ALLOCATE(scope, pointer, count)                                                            \
    ((pointer) = scope_alloc(scope, (size_t)(count), sizeof *(pointer)))

/* The same, but not zeroed. It is for a method's few longest tables: a large one lies on whole huge
 * pages, and the budget is not charged for the rest of the last. */
#define ALLOCATE_LONG(scope, pointer, count)                                                       \
    ((pointer) = scope_alloc_long(scope, (size_t)(count), sizeof *(pointer)))

void *scope_alloc(struct scope *scope, size_t count, size_t size);
void *scope_alloc_long(struct scope *scope, size_t count, size_t size);
void scope_release(struct scope *scope);
/* Frees what was allocated since `mark` was the scope's `first`, which must not have grown. */
void scope_release_since(struct scope *scope, const struct allocation *mark);

/* The slow paths of the next two. */
void *scope_grow(struct scope *scope, void *memory, size_t bytes, bool keeps_contents);

/* Makes `memory`, which is NULL or the scope's, hold `count` items. It keeps its contents, and the
 * rest is not zeroed. If that is refused, it is freed and NULL is returned. */
static inline void *scope_reserve(struct scope *scope, void *memory, size_t count, size_t size)
{
    bool fits = memory && count * size <= ((struct allocation *)memory - 1)->bytes;
    return fits ? memory : scope_grow(scope, memory, count * size, true);
}

/* The same for scratch space, whose contents may be lost. */
static inline void *scope_scratch(struct scope *scope, void *memory, size_t count, size_t size)
{
    bool fits = memory && count * size <= ((struct allocation *)memory - 1)->bytes;
    return fits ? memory : scope_grow(scope, memory, count * size, false);
}

/* For a block that belongs to no scope, such as a node that threads pass on. */
void *search_alloc(struct search *search, size_t count, size_t size);
/* Frees any block now. Accepts NULL. */
void search_free(struct search *search, void *memory);

size_t search_memory_left(const struct search *search);
/* Records that memory from elsewhere was refused. Returns false. */
bool search_lacks_memory(const struct search *search);

#endif
