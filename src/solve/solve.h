/* The ways into the solver from inside the library, its tests and its benchmarks. */
#ifndef PLACER_SOLVE_SOLVE_H
#define PLACER_SOLVE_SOLVE_H

#include "solve/search.h"

/* Classifies the search's model and runs the method for it, from the search's best plan if it has
 * one. Right for every model. Leaves a plan where one is easy to construct, whatever the budget. */
void solve_model(struct search *search);

/* What only tests and benchmarks change or look at. Starts zeroed. */
struct solve_probe {
    double (*clock_ms)(void); /* NULL for the real clock. */
    bool no_shortcuts;
    size_t peak_memory_bytes; /* Set by the solve. */
};

/* placer_solve(), with a probe. */
placer_error solve_instance(const placer_instance *instance, const placer_options *options,
                            struct solve_probe *probe, placer_result **out);

#endif
