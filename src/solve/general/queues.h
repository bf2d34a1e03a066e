/* Completion bounds for any number of services, from a relaxation to one processor.
 *
 * With `after` dropped and each service at its least cost on the processors left, the rest of a
 * plan is one processor's queue, which is cheapest in rank order. */
#ifndef PLACER_SOLVE_GENERAL_QUEUES_H
#define PLACER_SOLVE_GENERAL_QUEUES_H

#include "solve/general/dear_rows.h"
#include "solve/problem/weighted.h"

/* A service, or a group of links. */
struct job {
    double cost, factor;
    int service; /* n for links. */
};

/* Bounds the rest of one weighted sum. */
struct queue {
    struct job *jobs; /* For each processor, n + m places, by rank. */
    int *lengths;
    double *per_data;   /* For each processor: the later inner links, per unit of the least data. */
    double *constant;   /* For each processor: the later delays, and the last link. */
    double *intercepts; /* For each service; NULL if they are all 0. */
    bool has_links;
    struct dear_rows dear;   /* None without a sample, or with the links. */
    double *per_row, *fixed; /* Set by survey_queue(). */
};

/* What is known of the services outside a set. In each array, index n speaks of them all, and index
 * i of them all but service i, once that has run. */
struct survey {
    const struct problem *problem;
    const uint64_t *set;
    int *left, count;  /* The services themselves. */
    double *kept;      /* The share of its rows that the sample lets service i keep next. */
    double *shrink;    /* The least data to come, per unit then. */
    double least_rows; /* The same for the rows, now. */
    double memory_needed;
    const uint64_t *sample_left; /* Its rows that pass the set. */
    double row_share; /* Of the volume now: what the services without a sample leave of one. */

    uint64_t *alive; /* Scratch space, as are the rest. */
    struct job *remaining;
    struct keyed *ranks;
    double *suffix;
};

/* Each init is false if out of memory, or if the search is to stop. */
bool survey_init(struct survey *survey, struct scope *scope, const struct problem *problem);
/* With `speeds`, the links join the queue as services, as in rank/rank.c; otherwise they all see
 * the least data. */
bool queue_init(struct queue *queue, struct scope *scope, struct survey *survey,
                const struct multipliers *by, const struct remote_lines *lines,
                const double *speeds);

/* The set must have a bit for n, left clear. O(n), and a pass over the sample. */
void survey_set(struct survey *survey, const uint64_t *set);
/* After that, for the processors from u on. O(n + m). */
void survey_queue(struct survey *survey, struct queue *queue, int u);

/* At least this much is to come, given the volumes once service i has run. */
static inline double queue_rest(const struct survey *survey, const struct queue *queue, int u,
                                int i, double rows, double data)
{
    return rows * queue->per_row[i] + queue->fixed[i] +
           data * survey->shrink[i] * queue->per_data[u] + queue->constant[u];
}

#endif
