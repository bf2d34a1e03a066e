/* Each service goes where it pays least, in rank order; whatever that overuses grows dearer, and
 * the best prices seen are kept. Any prices are valid, so only a bound's strength depends on this.
 */
#include "solve/general/tariff.h"

#include "solve/keys.h"

#include <string.h>

enum { WEIGHT_ROUNDS = 60, LIMIT_ROUNDS = 200, WEIGHT_WORK = 1500000, LIMIT_WORK = 10000000 };

struct market {
    const struct graph *graph;
    bool by_period;   /* Whether the bound is on the period. */
    bool with_limits; /* Whether they and the links are priced too. */
    struct tariff tariff;
    double latency, *busy, *memory; /* What is used at these prices. */
    struct keyed *ranks;
    int *hosts;
};

static double credit_for(double price, double limit)
{
    return price > 0 ? price * limit_ceiling(limit) * (1 + ROUNDING) : 0;
}

double tariff_credit(const struct tariff *tariff, const struct model *model, int u)
{
    const struct processor *processor = &model->processors[u];
    double credit = tariff->memory ? credit_for(tariff->memory[u], processor->memory) : 0;
    if (model->objective == PLACER_LATENCY)
        return credit + credit_for(tariff->busy[u] * processor->replicas, model->max_period);
    return credit + (u + 1 == model->m ? credit_for(tariff->latency, model->max_latency) : 0);
}

static void place_cheaply(struct market *market)
{
    const struct graph *graph = market->graph;
    const struct model *model = graph->model;
    for (int i = 0; i < graph->n; i++) {
        double least = INFINITY;
        market->hosts[i] = graph->first[i];
        for (int u = graph->first[i]; u <= graph->last[i]; u++) {
            double cost = tariff_cost(&market->tariff, graph, i, u);
            market->hosts[i] = cost < least ? u : market->hosts[i];
            least = smaller(cost, least);
        }
        market->ranks[i] = (struct keyed){rank_key(model->services[i].selectivity, least), i};
    }
    sort_keyed(market->ranks, market->ranks + graph->n, graph->n);
    memset(market->busy, 0, 2 * (size_t)graph->m * sizeof(double));
    market->latency = 0;
    double rows = model->input_size;
    for (int k = 0; k < graph->n; k++) {
        int i = market->ranks[k].item;
        int u = market->hosts[i];
        market->latency += rows * graph_cost(graph, i, u);
        market->busy[u] += rows * graph_cost(graph, i, u);
        market->memory[u] += rows / graph->most_rows * model->services[i].memory;
        rows = volume_after(rows, model->services[i].selectivity);
    }
}

static void add_links(struct market *market)
{
    const struct graph *graph = market->graph;
    for (int u = 0; u <= graph->m; u++) {
        double time = link_latency(graph->model, u, least_data_on(graph, u));
        market->latency += time;
        for (int v = u - 1; v <= u && !graph->model->overlap; v++) {
            if (v >= 0 && v < graph->m)
                market->busy[v] += time;
        }
    }
}

static double bound_of(const struct market *market)
{
    const struct model *model = market->graph->model;
    const struct tariff *tariff = &market->tariff;
    double sum = tariff->latency * market->latency;
    double power = 0;
    for (int u = 0; u < model->m; u++) {
        sum += tariff->busy[u] * market->busy[u] + tariff->memory[u] * market->memory[u];
        sum -= market->with_limits ? tariff_credit(tariff, model, u) : 0;
        power += tariff->busy[u] * model->processors[u].replicas;
    }
    return market->by_period ? sum / power : sum;
}

/* Moves the price of the whole limit by up to `step`. */
static void adjust(double *price, double used, double limit, double step)
{
    if (limit > 1e-100 && limit < 1e150)
        *price = larger(*price + step * smaller(used / limit - 1, 1) / limit, 0);
}

static void reprice(struct market *market, double bound, double best, double step)
{
    const struct model *model = market->graph->model;
    struct tariff *tariff = &market->tariff;
    double power = 0;
    for (int u = 0; u < model->m; u++)
        power += tariff->busy[u] * model->processors[u].replicas;
    double stake = step * best * (market->by_period ? power : 1);
    for (int u = 0; u < model->m; u++) {
        const struct processor *processor = &model->processors[u];
        double cycle = market->busy[u] / processor->replicas;
        if (market->by_period)
            tariff->busy[u] *= 1 + step * smaller(cycle / larger(bound, best / 2) - 1, 2);
        else
            adjust(&tariff->busy[u], market->busy[u], model->max_period * processor->replicas,
                   stake / model->m);
        if (market->with_limits && market->graph->traits & TRAIT_MEMORY)
            adjust(&tariff->memory[u], market->memory[u], processor->memory, stake / model->m);
    }
    if (market->with_limits && market->by_period)
        adjust(&tariff->latency, market->latency, model->max_latency, stake * 4);
}

static void copy_tariff(struct tariff *to, const struct tariff *from, int m)
{
    to->latency = from->latency;
    memcpy(to->busy, from->busy, (size_t)m * sizeof(double));
    if (to->memory && from->memory)
        memcpy(to->memory, from->memory, (size_t)m * sizeof(double));
}

static void trade(struct search *search, struct market *market, struct tariff *best_tariff)
{
    const struct graph *graph = market->graph;
    uint64_t round_work = (uint64_t)(graph->n + 1) * (3 * (uint64_t)graph->m + 40);
    uint64_t most_work = market->with_limits ? LIMIT_WORK : WEIGHT_WORK;
    uint64_t rounds = market->with_limits ? LIMIT_ROUNDS : WEIGHT_ROUNDS;
    double best = 0;
    copy_tariff(&market->tariff, best_tariff, graph->m);
    for (uint64_t round = 0; round < rounds && (round + 2) * round_work < most_work; round++) {
        place_cheaply(market);
        if (market->with_limits)
            add_links(market);
        double bound = bound_of(market);
        if (!isfinite(bound) || !(larger(best, bound) > 0) || !search_spend(search, round_work))
            break;
        if (bound > best)
            copy_tariff(best_tariff, &market->tariff, graph->m);
        best = larger(best, bound);
        double step =
            market->with_limits ? 0.4 * pow(0.975, (double)round) : 1.5 / ((double)round + 5);
        reprice(market, bound, best, step);
    }
}

static void open_market(struct search *search, struct market market, struct tariff *tariff)
{
    size_t n = (size_t)market.graph->n;
    size_t m = (size_t)market.graph->m;
    market.busy = search_alloc(search, 4 * m, sizeof(double));
    market.ranks = search_alloc(search, 2 * n, sizeof(struct keyed));
    market.hosts = search_alloc(search, n, sizeof(int));
    if (market.busy && market.ranks && market.hosts) {
        market.memory = market.busy + m;
        market.tariff = (struct tariff){0, market.busy + 2 * m, market.busy + 3 * m};
        trade(search, &market, tariff);
    }
    search_free(search, market.hosts);
    search_free(search, market.ranks);
    search_free(search, market.busy);
}

void balance_weights(struct search *search, const struct graph *graph, double *weights)
{
    memcpy(weights, graph->speed, (size_t)graph->m * sizeof *weights);
    if (graph->m > 1 && graph->traits & (TRAIT_COSTS | TRAIT_ONLY_ON))
        open_market(search, (struct market){graph, .by_period = true},
                    &(struct tariff){.busy = weights});
}

void price_limits(struct search *search, const struct graph *graph, struct tariff *tariff)
{
    bool by_period = graph->model->objective == PLACER_PERIOD;
    open_market(search, (struct market){graph, by_period, .with_limits = true}, tariff);
}
