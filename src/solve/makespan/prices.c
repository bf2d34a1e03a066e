/* At any prices, the capacities must be worth at least what the jobs cost where each is cheapest.
 * Prices rise on the machines that this overloads, in steps that shrink when the bound stalls. */
#include "solve/makespan/prices.h"

#include <string.h>

enum { MOST_ROUNDS = 400, MOST_WORK = 200000000, STALLED = 6 };

struct market {
    const struct shop *shop;
    double *prices, *loads, *direction;
    int *hosts;
};

/* Returns the bound that the prices give. */
static double buy_cheaply(struct market *market, struct allowance *allowance)
{
    const struct shop *shop = market->shop;
    memset(market->loads, 0, (size_t)shop->m * sizeof *market->loads);
    for (int i = 0; i < shop->n; i++) {
        const double *sizes = shop->sizes + (size_t)i * (size_t)shop->m;
        double least = INFINITY;
        int host = 0;
        for (int u = 0; u < shop->m; u++) {
            double cost = market->prices[u] * sizes[u];
            host = cost < least ? u : host;
            least = smaller(cost, least);
        }
        market->loads[host] += sizes[host];
        if (!allowance_spend(allowance, 4 + 3 * shop->m))
            return 0;
    }
    double sum = 0;
    double weight = 0;
    for (int u = 0; u < shop->m; u++) {
        sum += market->prices[u] / shop->scale[u] * shop_cycle(shop, u, market->loads[u]);
        weight += market->prices[u] / shop->scale[u];
    }
    return sum / weight;
}

static void adjust(struct market *market, double bound, double step)
{
    const struct shop *shop = market->shop;
    double largest = DBL_MIN;
    for (int u = 0; u < shop->m; u++) {
        double overload = smaller(shop_cycle(shop, u, market->loads[u]) / bound - 1, shop->m);
        market->direction[u] = overload + market->direction[u] / 2;
        largest = larger(largest, fabs(market->direction[u]));
    }
    for (int u = 0; u < shop->m; u++)
        market->prices[u] *= exp(step * market->direction[u] / largest);
}

/* Each job, the largest first, goes where its cost, plus a charge for any overload, is least. */
static void offer_greedy_plan(struct market *market, const double *prices)
{
    const struct shop *shop = market->shop;
    double *rooms = market->loads;
    for (int u = 0; u < shop->m; u++)
        rooms[u] = shop_capacity(shop, u, search_bound(shop->search));
    for (int k = 0; k < shop->n; k++) {
        int i = shop->by_size[k];
        double least = INFINITY;
        for (int u = 0; u < shop->m; u++) {
            double size = shop_size(shop, i, u);
            double cost = prices[u] * (size + 4 * larger(size - rooms[u], 0));
            market->hosts[i] = cost < least ? u : market->hosts[i];
            least = smaller(cost, least);
        }
        rooms[market->hosts[i]] -= shop_size(shop, i, market->hosts[i]);
        if (k % 64 == 63 && !search_spend(shop->search, 64 * 3 * (uint64_t)shop->m))
            return;
    }
    shop_offer(shop, market->hosts);
}

/* Starts where every machine is about as cheap as any other, and bounds by the longest job. */
static void set_first_prices(struct market *market)
{
    const struct shop *shop = market->shop;
    double *sums = market->prices;
    double *shares = market->loads;
    double longest = 0;
    for (int i = 0; i < shop->n; i++) {
        double least = INFINITY;
        for (int u = 0; u < shop->m; u++) {
            double size = shop_size(shop, i, u);
            least = smaller(least, shop_cycle(shop, u, size));
            sums[u] += size < INFINITY ? size : 0;
            shares[u] += size < INFINITY;
        }
        longest = larger(longest, least);
    }
    for (int u = 0; u < shop->m; u++) {
        bool telling = !shop->related && sums[u] > 1e-100;
        market->prices[u] = telling ? larger(shares[u] / sums[u], 1e-100) : 1;
    }
    if (longest > 0)
        shop_rule_out(shop, longest * (1 - 2 * CAPACITY_SLACK));
}

static void find_best(struct market *market, double *prices)
{
    const struct shop *shop = market->shop;
    struct allowance allowance = {shop->search, .left = MOST_WORK};
    double best = 0;
    double step = 0.3;
    for (int round = 0, stalls = 0; round < MOST_ROUNDS && step > 0.01 / shop->n; round++) {
        double bound = buy_cheaply(market, &allowance);
        if (!(bound > 0 && bound < INFINITY))
            break;
        if (bound > best) {
            memcpy(prices, market->prices, (size_t)shop->m * sizeof *prices);
            best = bound;
            stalls = 0;
        } else if (++stalls % STALLED == 0) {
            step /= 2;
        }
        if ((round & (round + 1)) == 0 && (int64_t)shop->n * shop->m > 10000) {
            shop_rule_out(shop, best * (1 - 10 * CAPACITY_SLACK));
            offer_greedy_plan(market, prices);
            buy_cheaply(market, &allowance);
        }
        adjust(market, bound, step);
    }
    if (best > 0)
        shop_rule_out(shop, best * (1 - 10 * CAPACITY_SLACK));
}

bool find_prices(const struct shop *shop, double *prices)
{
    size_t m = (size_t)shop->m;
    struct market market = {.shop = shop,
                            .prices = search_alloc(shop->search, 3 * m, sizeof(double)),
                            .hosts = search_alloc(shop->search, (size_t)shop->n, sizeof(int))};
    bool ready = market.prices && market.hosts;
    if (ready) {
        market.loads = market.prices + m;
        market.direction = market.loads + m;
        set_first_prices(&market);
        memcpy(prices, market.prices, m * sizeof *prices);
        find_best(&market, prices);
        offer_greedy_plan(&market, prices);
    }
    search_free(shop->search, market.hosts);
    search_free(shop->search, market.prices);
    return ready;
}
