/* The few rows of a sample that only dear services drop, and the least that it costs to drop them.
 *
 * A bound that lets a service drop rows evenly while it runs says little of such rows. They are few
 * enough for an exact table, over the subsets of them that can be left. */
#ifndef PLACER_SOLVE_GENERAL_DEAR_ROWS_H
#define PLACER_SOLVE_GENERAL_DEAR_ROWS_H

#include "solve/problem/problem.h"

enum { MOST_DEAR_ROWS = 12 };

/* A subset has a bit for each of the rows. */
struct dear_rows {
    int count;
    int row[MOST_DEAR_ROWS]; /* In the sample. */
    unsigned *dropped_by;    /* For each service. */
    double *weight;          /* Of each subset, in rows of the sample. */
    double *least_paid;      /* For each processor and subset, by those rows together. */
};

/* Chooses them by these costs of the services. False if out of memory, or if the search is to stop.
 */
bool dear_rows_init(struct dear_rows *dear, struct scope *scope, const double *costs);

/* Fills in the table for the processors from u on, given each service's least cost there. */
void dear_rows_fill(struct dear_rows *dear, struct search *search, int u, const double *costs);

/* Those that are among `rows`, which has a bit for each row of the sample. */
unsigned dear_rows_among(const struct dear_rows *dear, const uint64_t *rows);

static inline double dear_rows_pay(const struct dear_rows *dear, int u, unsigned subset)
{
    return dear->least_paid[((size_t)u << dear->count) + subset];
}

#endif
