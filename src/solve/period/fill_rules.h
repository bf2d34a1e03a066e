/* What the rules add to filling. Memory and `after` are checked as each service is taken or left,
 * and the rest when a processor is closed. */
#ifndef PLACER_SOLVE_PERIOD_FILL_RULES_H
#define PLACER_SOLVE_PERIOD_FILL_RULES_H

#include "solve/period/fill.h"

/* The slack of these rows is not a sum over the processor's own services. */
static inline bool counts_at_close(const struct row *row)
{
    return row->kind == ROW_SUM || row->kind == ROW_AFTER;
}

/* The most that rounding can change a row's slack, weighted by its multiplier. */
double row_allowance(const struct fill *fill, const struct row *row);

/* Corrects the time and the slack for the size of the rows that come in. False if they are too
 * large. */
bool enter_by_rules(struct fill *fill, int u, struct entry entry, double *time, double *slack);

/* Service i fits in the memory, and each of its leaders is placed or can still join it. */
bool may_take(const struct fill *fill, int u, int i);
/* None of its followers is placed. */
bool may_leave(const struct fill *fill, int i);

/* Whether the services taken keep every rule, and the period in their best order. Completes `next`.
 * Where it cannot tell, it cuts the search short. */
bool close_by_rules(struct fill *fill, int u, struct entry *next);

#endif
