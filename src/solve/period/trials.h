/* Which period to try to rule out next. The cost of a trial grows about exponentially towards the
 * optimum, and a trial cut short is lost, so each should cost about twice the last. */
#ifndef PLACER_SOLVE_PERIOD_TRIALS_H
#define PLACER_SOLVE_PERIOD_TRIALS_H

#include <stdbool.h>

/* Starts zeroed, apart from small_work. */
struct trials {
    double small_work; /* Costs below this are all alike. */

    double period; /* On trial; 0 before the first. */
    double stride; /* How far that was above the bound. */
    double work;   /* Spent on it: the caller adds to this. */

    double earlier_work;
    double proof_work;             /* Of the last trial that ruled its period out. */
    double hard_period, hard_work; /* Of the last that was given up. */
};

void trials_begin(struct trials *trials, double period, double bound);
/* The work so far served every trial, and is not held against this one. */
void trials_excuse(struct trials *trials);
/* `closed` is the fraction of the trial's search that is done. */
bool trials_is_hopeless(const struct trials *trials, double closed);

/* The next period: above `bound`, and at most `goal`. */
double trials_after_proof(struct trials *trials, double bound, double goal);
double trials_after_giving_up(struct trials *trials, double bound, double goal);

#endif
