/* Local search: move services to other processors while that lowers the latency. */
#ifndef PLACER_SOLVE_LATENCY_DESCENT_H
#define PLACER_SOLVE_LATENCY_DESCENT_H

#include "solve/latency/slots.h"
#include "solve/rank/ordering.h"
#include "util/sort.h"

struct descent {
    const struct slots *slots;
    int *chosen; /* The plan being improved: a slot for each service. The caller sets it. */

    bool *taken;    /* For each slot. */
    double *volume; /* Before each slot. */
    double *rest;   /* The time spent from each slot on. */
    int *target;    /* For each service, the slot it would rather have. */
    struct keyed *moves;
    int *order; /* With rules, room for 3n. */
    /* With `after`, the last plan of the relaxation, which may break it; and that plan's latency if
     * the beam found it, or else INFINITY. */
    int *relaxed;
    double relaxed_latency;
    struct ordering ordering;
    double *later_links; /* With size factors, the time of the inner links after each processor. */
    double *link_size; /* With size factors, that of a row on each link, in the plan that the moves
                          start from. */
};

/* False if out of memory. */
bool descent_init(struct descent *descent, struct scope *scope, const struct slots *slots);

/* Sets `chosen` to the search's best plan. */
void descent_load_best(struct descent *descent);
/* Keeps `chosen` as the relaxation's plan. */
void descent_keep_relaxed(struct descent *descent, double latency);
/* Offers `chosen` to the search. */
void descent_offer(struct descent *descent);

/* Improves `chosen` until no single move helps, and offers the outcome to the search. */
void descend(struct descent *descent);

/* Disturbs the search's best plan at random, and descends from there. */
void descend_after_kick(struct descent *descent, uint64_t *random);

/* Sets `chosen` to the search's best plan, and estimates from it a multiplier for each service at
 * which it would keep its place and want no other, and how large a change of that multiplier begins
 * to matter. Either array may be NULL. */
void estimate_multipliers(struct descent *descent, double *multiplier, double *scale);

/* After estimate_multipliers(): the time that link u takes in that plan. */
double link_time(const struct descent *descent, int u);

/* Sets `chosen` to the relaxation's plan, for cost_of_moving(). */
void descent_load_relaxed(struct descent *descent);
/* What it would add to the latency if service i ran on processor u, just before slot s. */
double cost_of_moving(const struct descent *descent, int i, int u, int s);

#endif
