/* Local search: move services to other processors while that lowers the latency. */
#ifndef PLACER_SOLVE_LATENCY_DESCENT_H
#define PLACER_SOLVE_LATENCY_DESCENT_H

#include "solve/latency/slots.h"

struct descent {
    const struct slots *slots;
    int *chosen;      /* The plan being improved: a slot for each service. The caller sets it. */
    struct plan plan; /* Scratch space, which callers may borrow. */

    bool *taken;    /* For each slot. */
    double *volume; /* Before each slot. */
    double *rest;   /* The time spent from each slot on. */
    int *target;    /* For each service, the slot it would rather have. */
    struct keyed *moves;
};

/* False if out of memory. descent_release() accepts a zeroed descent, and one whose init failed. */
bool descent_init(struct descent *descent, const struct slots *slots);
void descent_release(struct descent *descent);

/* Improves `chosen` until no single move helps, and offers the outcome to the search. */
void descend(struct descent *descent);

/* Disturbs the search's best plan at random, and descends from there. */
void descend_after_kick(struct descent *descent, uint64_t *random);

/* Sets `chosen` to the search's best plan, and estimates from it what each service is worth: a
 * price at which it would keep its place and want no other, and how large a change of that price
 * begins to matter. Either array may be NULL. */
void descent_appraise(struct descent *descent, double *price, double *scale);

#endif
