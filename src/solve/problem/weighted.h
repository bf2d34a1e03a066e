/* Weighted sums of what a plan uses: latency, money, processors' time, memory and quotas.
 *
 * Every step of a plan adds to such a sum in proportion to the volume, so minimising one is a
 * latency problem with other costs. Only remote calls are not in proportion, as they go in batches.
 * A line that lies below them stands in for them. */
#ifndef PLACER_SOLVE_PROBLEM_WEIGHTED_H
#define PLACER_SOLVE_PROBLEM_WEIGHTED_H

#include "solve/problem/problem.h"

/* None is negative, and an array that is NULL stands for zeros. */
struct multipliers {
    double latency, money;
    double *busy;   /* Of each processor's busy time, before division by its replicas. */
    double *memory; /* Of a unit of each processor's memory. */
    double *quota;  /* Of each quota's load. */
    double replica; /* Of each replica in use, against max_replicas. */
};

/* The sum that is the latency, or the cost. */
static inline struct multipliers sum_of(placer_objective measure)
{
    assert(measure != PLACER_PERIOD);
    return (struct multipliers){.latency = measure == PLACER_LATENCY,
                                .money = measure == PLACER_COST};
}

/* How much processor u's busy time counts, apart from the latency. */
static inline double busy_weight(const struct multipliers *by, const struct model *model, int u)
{
    return (by->busy ? by->busy[u] : 0) + by->money * processor_fee(model, u);
}

/* How much its computing counts. The latency is least with all the replicas that it may have. */
static inline double compute_weight(const struct multipliers *by, const struct model *model, int u)
{
    return compute_latency(model, u, model->processors[u].replicas, by->latency) +
           busy_weight(by, model, u);
}

/* How much the time of link u counts. With overlap, busy time is taken as computing alone. */
static inline double link_weight(const struct multipliers *by, const struct model *model, int u)
{
    if (model->overlap)
        return by->latency;
    placer_occupies whom = model->links[u].occupies;
    return by->latency +
           (u > 0 && whom != PLACER_OCCUPIES_RECEIVER ? busy_weight(by, model, u - 1) : 0) +
           (u < model->m && whom != PLACER_OCCUPIES_SENDER ? busy_weight(by, model, u) : 0);
}

static inline struct link weighted_link(const struct multipliers *by, const struct model *model,
                                        int u)
{
    const struct link *link = &model->links[u];
    double weight = link_weight(by, model, u);
    return (struct link){weight * link->per_unit + by->money * link->price,
                         .delay = weight * link->delay};
}

/* How much one call of the service counts, for the quotas that it uses. */
static inline double call_weight(const struct multipliers *by, const struct web_service *service)
{
    double weight = 0;
    for (int k = 0; by->quota && k < service->use_count; k++)
        weight += by->quota[service->uses[k].quota] * service->uses[k].interval;
    return weight;
}

/* The rent of the replicas that every plan has. */
double total_rent(const struct model *model);

/* No plan has a period below what each vendor needs for the fewest rows that it can see. Needs the
 * ranges. */
double least_vendor_load(const struct problem *problem);

/* With more rows, this service's calls alone would take longer than the period. */
double most_rows_within(const struct web_service *service, double period);

/* ---- Lines below the calls ---- */

/* A wait has the shape of the calls: it is `height` * batches(rows, `rows_at_once`). */
struct wait_shape {
    double height, rows_at_once;
};

static inline struct wait_shape wait_shape_of(const struct web_service *service)
{
    double interval = service->longest_interval;
    double height = larger(service->call_time, interval);
    return (struct wait_shape){height,
                               interval > 0 ? service->batch_size * (height / interval) : INFINITY};
}

/* A function of the rows. Neither part is negative. */
struct line {
    double slope, intercept;
};

/* A line that is nowhere in the range above batches(rows, batch_size), and is as high as it can be
 * at `usual` rows. */
struct line line_below_batches(double batch_size, struct range rows, double usual);

/* Whether that line is the function itself. */
static inline bool batches_are_linear(double batch_size, struct range rows)
{
    return batch_size == 1 || rows.most <= 1 || rows.least >= batch_size ||
           (rows.least >= 1 && rows.most <= batch_size) || rows.least == rows.most;
}

struct remote_lines {
    struct line calls, wait;
};

/* Lines for each service that fit the search's best plan. They lie below the calls and waits of
 * every optimal plan, though not of every plan. Needs the ranges. *lines is NULL if the remote
 * calls do not matter. False if out of memory. */
bool fit_remote_lines(struct remote_lines **lines, struct scope *scope,
                      const struct problem *problem);

/* What service i adds wherever it runs: by its price, its wait and its quotas. */
static inline struct line weighted_service(const struct multipliers *by, const struct model *model,
                                           const struct remote_lines *lines, int i)
{
    struct line sum = {by->money * service_price(model, i), 0};
    if (!lines)
        return sum;
    double calls = call_weight(by, &model->web[i]);
    sum.slope += by->latency * lines[i].wait.slope + calls * lines[i].calls.slope;
    sum.intercept = by->latency * lines[i].wait.intercept + calls * lines[i].calls.intercept;
    return sum;
}

/* What service i adds on processor u besides, for each row. Memory does not depend on the rows, so
 * it is spread over the most rows that there can be. */
static inline double weighted_cost(const struct multipliers *by, const struct problem *problem,
                                   int i, int u)
{
    double cost = problem_cost(problem, i, u);
    if (cost == INFINITY)
        return cost;
    cost *= compute_weight(by, problem->model, u);
    double memory = problem->model->services[i].memory;
    return by->memory ? cost + by->memory[u] * memory / problem->most_rows : cost;
}

/* The least of that on any processor, and in *host where that is. Needs the windows. */
double least_weighted_cost(const struct multipliers *by, const struct problem *problem, int i,
                           int *host);

#endif
