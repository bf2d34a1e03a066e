/* Completion bounds: lower bounds on what a partial plan still has to spend, for each weighted sum
 * that the search looks at. They come from queues, or from tables once those are worth their time.
 */
#ifndef PLACER_SOLVE_GENERAL_COMPLETION_H
#define PLACER_SOLVE_GENERAL_COMPLETION_H

#include "solve/general/multipliers.h"
#include "solve/general/queues.h"
#include "solve/general/tables.h"

struct sum {
    bool is_used;
    struct multipliers by;
    struct queue queue;
    double *table;
};

/* After these comes one for each quota that matters. */
enum { SUM_LATENCY, SUM_LATENCY_BY_SPEED, SUM_MONEY, SUM_RENT, SUM_CYCLES, SUM_LIMITS, SUM_QUOTAS };

struct completion {
    struct problem problem;
    struct scope *scope;
    double *weights; /* Of SUM_CYCLES. */
    struct remote_lines *lines;
    struct sum *sums;
    int quotas;
    bool has_weighed_limits;

    bool has_queues;
    struct survey survey;

    bool has_tables;
    struct states states;
    double *loads;                   /* NULL if the period does not matter. */
    double *needs;                   /* Of replicas, if there is a budget of them, */
    bool has_needs;                  /* and the horizon is one to divide by. */
    struct budgeted_loads *budgeted; /* NULL until completion_heed_budget(). */
    double horizon; /* The tables know nothing of plans with this period or more. */
};

/* So few that an exhaustive sweep with tables takes some milliseconds at most. */
static inline bool has_few_services(const struct search *search)
{
    return search->traits & TRAIT_MANY_ORDERS && search->model->n <= SETS_FEW_SERVICES &&
           !search->settings.no_shortcuts;
}

/* Chooses the sums. `weights` are those of find_weights(). This and the next three are false if out
 * of memory, or if the search is to stop. */
bool completion_init(struct completion *completion, struct scope *scope, double *weights);
bool completion_make_queues(struct completion *completion);
/* No later sweep may have a higher ceiling on the period than `horizon`. */
bool completion_make_tables(struct completion *completion, double horizon);
/* Makes the table of loads anew, for a sweep with this ceiling on the period. */
bool completion_set_horizon(struct completion *completion, double horizon);

/* These add tables that few services seldom need, and are false as above. The first is of the
 * weighted limits: no later sweep may have a ceiling above the present horizon. The second are the
 * budgeted loads, if they are cheap. */
bool completion_heed_limits(struct completion *completion);
bool completion_heed_budget(struct completion *completion);

/* The steps that the tables would take; UINT64_MAX if they are out of the question. */
uint64_t completion_table_work(const struct completion *completion);

/* For the queues: looks at the services outside `set`, from processor u on, and returns the steps
 * that took. */
uint64_t completion_survey(struct completion *completion, const uint64_t *set, int u);

#endif
