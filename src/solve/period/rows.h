/* The rows of the relaxation: finds the one that a solution breaks most, and writes it. */
#ifndef PLACER_SOLVE_PERIOD_ROWS_H
#define PLACER_SOLVE_PERIOD_ROWS_H

#include "solve/period/lp.h"

/* A row that is not true, but is tried: that the peak drop lies at one end of its window. */
struct cut {
    int u; /* -1 for none. */
    double sign, edge;
};

struct breach {
    enum row_kind kind;
    int u;
    double excess;
    double sign; /* Which of the two rows of its kind. */
    double edge;
    int leader, follower;
    int service;
};

/* Measures the stages of the basis just solved. Its kind is ROW_START if no row is broken by more
 * than the tolerance. */
struct breach worst_breach(struct lp *lp, const struct basis *basis, struct cut cut,
                           double tolerance);
/* Writes its row after the basis's last. */
void write_row(const struct lp *lp, struct basis *basis, struct breach breach);

/* The rest are about the solution last measured. */

/* Whether it asks more of processor u than that has, without the chord's help. */
bool is_overloaded(const struct lp *lp, int u);
/* How much more time the window's chord allows processor u than there is, as a fraction. */
double chord_error(const struct lp *lp, const struct basis *basis, int u);
/* About how much of processor u's time a transfer from the leader to the follower would add. */
double transfer_gain(const struct lp *lp, int u, int leader, int follower);
/* Likewise, how much more the processor adds to the limited sum than its share of the room. */
double sum_error(const struct lp *lp, int u);

#endif
