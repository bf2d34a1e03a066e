/* A bound from the limits' multipliers, with the weighted sum minimised by the latency method. That
 * is far dearer than the quick relaxation, but it knows that data only moves forwards along the
 * chain. */
#ifndef PLACER_SOLVE_GENERAL_LAGRANGIAN_H
#define PLACER_SOLVE_GENERAL_LAGRANGIAN_H

#include "solve/general/multipliers.h"

/* Starts zeroed. */
struct lagrangian {
    struct limit_ascent ascent;
    struct remote_lines *lines;
    struct relaxation weighted;
    double *costs;
    struct plan plan; /* The last one of the weighted model. */
    struct readings readings;
    int *order;
    double step;
    int rounds, stalls;
    bool is_out; /* It has converged, or failed. */
};

/* Whether the model has limits that it can weigh. */
bool lagrangian_suits(const struct search *search);

/* Climbs for about `effort` more steps, raising the bound and offering the orders that it meets.
 * `weights` are those of find_weights(). Needs the volumes and the ranges. */
void lagrangian_climb(struct lagrangian *lagrangian, struct scope *scope,
                      const struct problem *problem, const double *weights, uint64_t effort);

/* In place of a climb: a bound on the least sum of the processors' busy times under these weights.
 * `busy` receives the times of the best plan found. NAN if it fails. */
double least_weighted_busy(struct lagrangian *lagrangian, struct scope *scope,
                           const struct problem *problem, const double *weights, double *busy);

#endif
