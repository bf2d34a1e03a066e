/* Plans, and the one evaluator that says what a plan costs and whether it keeps the rules. */
#ifndef PLACER_MODEL_PLAN_H
#define PLACER_MODEL_PLAN_H

#include "model/faults.h"
#include "model/model.h"

/* Processor u runs order[start[u]] to order[start[u + 1] - 1]. */
struct plan {
    int *order; /* n entries, except in a caller's current plan, which may have any number. */
    int *start; /* m + 1 entries, from 0. */
};

/* False if out of memory. plan_release() accepts a zeroed plan. */
bool plan_init(struct plan *plan, int n, int m);
void plan_release(struct plan *plan);
void plan_copy(struct plan *to, const struct plan *from, int m);

struct stage {
    double receive_time, compute_time, send_time, cycle_time;
    double rows_out, data_in, data_out;
};

struct price {
    double period;
    double latency;
    int bottleneck;
    /* Seen on the way, to spare the check its own passes over the services. */
    bool all_allowed; /* None is in a forbidden place. */
    bool none_follow; /* None has an `after`. */
};

static inline double price_value(struct price price, placer_objective objective)
{
    return objective == PLACER_PERIOD ? price.period : price.latency;
}

/* O(n + m). `stages` is NULL or has room for m. A service in a forbidden place costs nothing. */
struct price plan_price(const struct model *model, const struct plan *plan, struct stage *stages);

/* Whether the plan keeps every rule. `position` is scratch space for n. `violations` is NULL, or
 * receives every rule broken. */
bool plan_check(const struct model *model, const struct plan *plan, struct price price,
                int *position, struct faults *violations);

/* A plan as callers see it. */
struct placer_plan {
    int m;
    struct plan plan;
    struct price price;
    struct stage *stages;
    struct faults violations;
};

/* Copies, prices and checks a plan; NULL if out of memory. */
placer_plan *priced_plan_new(const struct model *model, const struct plan *plan);

#endif
