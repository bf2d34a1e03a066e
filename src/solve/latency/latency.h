/* The least latency in a free order with arbitrary costs: NP-hard, solved by an anytime search.
 * docs/methods-latency.md describes the method and says why its bounds hold. */
#ifndef PLACER_SOLVE_LATENCY_LATENCY_H
#define PLACER_SOLVE_LATENCY_LATENCY_H

#include "solve/search/search.h"

#define LATENCY_ALGORITHM "lattice branch and bound"

/* Every service must have somewhere to run. Starts from the search's best plan, if it has one. */
void solve_latency(struct search *search);

/* ---- The same method in turns, with rules. These are as in period.h. ---- */

enum {
    LATENCY_RULES =
        TRAIT_AFTER | TRAIT_SIZE_FACTOR | TRAIT_MEMORY | TRAIT_MIN_SERVICES | TRAIT_MAX_PERIOD
};

struct latency_solver;

bool latency_takes_rules(const struct search *search);
struct latency_solver *latency_open(struct scope *scope);
bool latency_advance(struct latency_solver *solver, uint64_t work);
void latency_close(struct latency_solver *solver);

#endif
