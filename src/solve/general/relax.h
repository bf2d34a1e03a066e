/* The nearest model that one of the fast methods can take, as a source of bounds and orders. */
#ifndef PLACER_SOLVE_GENERAL_RELAX_H
#define PLACER_SOLVE_GENERAL_RELAX_H

#include "solve/general/graph.h"

/* Not to be moved once it is in use. */
struct relaxation {
    struct model model;
    struct service *services;
    struct processor *processors;
    struct link *links;
    uint64_t *only_on;
    struct search search; /* Holds its best plan and bound from one run to the next. */
};

/* Every valid plan of the graph's model is valid, and no worse, in the relaxed one. False if out of
 * memory. relaxation_release() must follow either way, and also accepts a zeroed struct. */
bool relaxation_init(struct relaxation *relaxation, struct search *search,
                     const struct graph *graph);
void relaxation_release(struct relaxation *relaxation, struct search *search);

/* Works on it for about `effort` more steps, and passes its bound and order on to `search`. */
void relaxation_run(struct relaxation *relaxation, struct search *search, const struct graph *graph,
                    uint64_t effort);

#endif
