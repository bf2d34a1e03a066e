/* Each service goes where its weighted cost is least, in rank order; processors that come out
 * overloaded grow dearer, and the best weights seen are kept. */
#include "solve/general/weights.h"

#include "solve/keys.h"

#include <string.h>

enum { MOST_ROUNDS = 60, MOST_WORK = 1500000 };

struct balance {
    const struct graph *graph;
    double *weights, *loads;
    struct keyed *ranks;
    int *hosts;
};

/* Sets the loads, and returns the weighted mean of the cycle times. */
static double place_cheaply(struct balance *balance)
{
    const struct graph *graph = balance->graph;
    const struct model *model = graph->model;
    for (int i = 0; i < graph->n; i++) {
        double least = INFINITY;
        for (int u = graph->first[i]; u <= graph->last[i]; u++) {
            double cost = graph_cost(graph, i, u) * balance->weights[u];
            balance->hosts[i] = cost < least ? u : balance->hosts[i];
            least = smaller(cost, least);
        }
        balance->ranks[i] = (struct keyed){rank_key(model->services[i].selectivity, least), i};
    }
    sort_keyed(balance->ranks, balance->ranks + graph->n, graph->n);
    memset(balance->loads, 0, (size_t)graph->m * sizeof *balance->loads);
    double rows = model->input_size;
    for (int k = 0; k < graph->n; k++) {
        int i = balance->ranks[k].item;
        balance->loads[balance->hosts[i]] += rows * graph_cost(graph, i, balance->hosts[i]);
        rows = volume_after(rows, model->services[i].selectivity);
    }
    double sum = 0;
    double divisor = 0;
    for (int u = 0; u < graph->m; u++) {
        sum += balance->weights[u] * balance->loads[u];
        divisor += balance->weights[u] * model->processors[u].replicas;
    }
    return sum / divisor;
}

static void reweigh(struct balance *balance, double mean, double step)
{
    const struct model *model = balance->graph->model;
    double heaviest = 0;
    for (int u = 0; u < model->m; u++) {
        double overload = balance->loads[u] / model->processors[u].replicas / mean - 1;
        balance->weights[u] *= 1 + step * smaller(overload, 2);
        heaviest = larger(heaviest, balance->weights[u]);
    }
    for (int u = 0; u < model->m; u++)
        balance->weights[u] /= heaviest;
}

void balance_weights(struct search *search, const struct graph *graph, double *weights)
{
    size_t n = (size_t)graph->n;
    size_t m = (size_t)graph->m;
    memcpy(weights, graph->speed, m * sizeof *weights);
    uint64_t round_work = (n + 1) * (2 * m + 40);
    if (m == 1 || round_work > MOST_WORK / 2 || !(graph->traits & (TRAIT_COSTS | TRAIT_ONLY_ON)))
        return;
    struct balance balance = {.graph = graph,
                              .weights = search_alloc(search, 2 * m, sizeof(double)),
                              .ranks = search_alloc(search, 2 * n, sizeof(struct keyed)),
                              .hosts = search_alloc(search, n, sizeof(int))};
    if (balance.weights && balance.ranks && balance.hosts) {
        balance.loads = balance.weights + m;
        memcpy(balance.weights, weights, m * sizeof *weights);
        double best = 0;
        for (uint64_t round = 0; round < MOST_ROUNDS && round * round_work < MOST_WORK; round++) {
            double mean = place_cheaply(&balance);
            if (mean > best)
                memcpy(weights, balance.weights, m * sizeof *weights);
            best = larger(best, mean);
            if (!(mean > 0 && mean < INFINITY) || !search_spend(search, round_work))
                break;
            reweigh(&balance, mean, 1.5 / ((double)round + 5));
        }
    }
    search_free(search, balance.hosts);
    search_free(search, balance.ranks);
    search_free(search, balance.weights);
}

static double least_cycle(const struct graph *graph, int u, double least_data, double compute)
{
    const struct model *model = graph->model;
    double data_in = u == 0 ? model->input_size : least_data;
    double data_out = u + 1 == graph->m ? graph->data_out : least_data;
    return cycle_time(model, u, link_busy(model, u, data_in), compute,
                      link_busy(model, u + 1, data_out));
}

double largest_step_bound(struct search *search, const struct graph *graph)
{
    const struct model *model = graph->model;
    double least_rows = model->input_size;
    double least_data = model->input_size;
    for (int i = 0; i < graph->n; i++) {
        least_rows = volume_after(least_rows, smaller(model->services[i].selectivity, 1));
        least_data = volume_after(least_data, smaller(model->services[i].data_factor, 1));
    }
    double bound = 0;
    for (int u = 0; u < graph->m; u++)
        bound = larger(bound, least_cycle(graph, u, least_data, 0));
    double opening = graph->n ? INFINITY : 0; /* Some service sees the whole input. */
    for (int i = 0; i < graph->n; i++) {
        const struct service *service = &model->services[i];
        double rows = least_rows > 0 ? least_rows / smaller(service->selectivity, 1) : 0;
        double least = INFINITY;
        for (int u = graph->first[i]; u <= graph->last[i]; u++) {
            double cost = graph_cost(graph, i, u);
            if (cost == INFINITY)
                continue;
            least = smaller(least, least_cycle(graph, u, least_data, rows * cost));
            if (!service->after_count)
                opening =
                    smaller(opening, least_cycle(graph, u, least_data, model->input_size * cost));
        }
        bound = larger(bound, least);
        if (i % 16 == 15 && !search_spend(search, 16 * 8 * (uint64_t)graph->m))
            return bound * (1 - ROUNDING);
    }
    return larger(bound, opening) * (1 - ROUNDING);
}
