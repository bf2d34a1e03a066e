/* Prices that bring a model's limits into one sum, whose least value then bounds the objective. */
#ifndef PLACER_SOLVE_GENERAL_TARIFF_H
#define PLACER_SOLVE_GENERAL_TARIFF_H

#include "solve/general/graph.h"

/* No price is negative, and an array that is NULL stands for zeros. */
struct tariff {
    double latency;
    double *busy;   /* Of each processor's busy time, before division by its replicas. */
    double *memory; /* Of a unit of each processor's memory. */
};

/* Prices a processor's time only, and above 0: a mean of cycle times with these weights is at most
 * the period. */
void balance_weights(struct search *search, const struct graph *graph, double *weights);

/* Improves the prices of the limits in a tariff with both arrays. For the latency objective they
 * start as {1, zeros, zeros}, and for the period as {0, weights, zeros}. */
void price_limits(struct search *search, const struct graph *graph, struct tariff *tariff);

/* What service i pays on processor u, per row. Memory does not depend on the rows, so it is spread
 * over the most rows there can be. */
static inline double tariff_cost(const struct tariff *tariff, const struct graph *graph, int i,
                                 int u)
{
    double cost = graph_cost(graph, i, u);
    if (cost == INFINITY)
        return cost;
    cost *= tariff->latency + (tariff->busy ? tariff->busy[u] : 0);
    if (tariff->memory)
        cost += tariff->memory[u] * graph->model->services[i].memory / graph->most_rows;
    return cost;
}

/* How much the time of link u counts. With overlap, busy time is taken as computing alone. */
static inline double tariff_link(const struct tariff *tariff, const struct model *model, int u)
{
    if (!tariff->busy || model->overlap)
        return tariff->latency;
    return tariff->latency + (u > 0 ? tariff->busy[u - 1] : 0) +
           (u < model->m ? tariff->busy[u] : 0);
}

/* The most that a valid plan can pay for what is limited, and not the objective, on processor u.
 * The latency's part goes with the last processor. */
double tariff_credit(const struct tariff *tariff, const struct model *model, int u);

#endif
