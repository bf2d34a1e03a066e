/* The graph of `after`, in both directions. */
#ifndef PLACER_SOLVE_PRECEDENCE_H
#define PLACER_SOLVE_PRECEDENCE_H

#include "model/model.h"

/* The services that name i in their `after` are next[first[i]] to next[first[i + 1] - 1], rising.
 */
struct precedence {
    int *first;
    int *next;
    int *waiting; /* Scratch space for n. */
};

/* False if out of memory. precedence_release() accepts that outcome too. */
bool precedence_init(struct precedence *graph, const struct model *model);
void precedence_release(struct precedence *graph);

/* Writes an order that keeps `after` and roughly follows `wish`, a list of all the services or NULL
 * for the caller's order. O(n + edges). */
void precedence_order(const struct precedence *graph, const struct model *model, const int *wish,
                      int *order);

/* The order, to be freed, if `after` allows just one; NULL if it allows more, or if out of memory.
 */
int *precedence_only_order(const struct model *model);

#endif
