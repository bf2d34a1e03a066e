/* At any prices, the capacities must be worth at least what the jobs cost where each is cheapest.
 * Prices rise on the machines that this overloads, in steps that shrink when the bound stalls. */
#include "solve/makespan/prices.h"

#include <string.h>

enum { MOST_ROUNDS = 400, MOST_WORK = 200000000, STALLED = 6, SAMPLE = 2000 };

struct market {
    const struct shop *shop;
    double *prices, *loads, *direction;
    int *hosts;
};

/* Returns the bound that the prices give; with a stride above 1, an estimate of it. */
static double buy_cheaply(struct market *market, int stride, struct allowance *allowance)
{
    const struct shop *shop = market->shop;
    memset(market->loads, 0, (size_t)shop->m * sizeof *market->loads);
    for (int i = 0; i < shop->n; i += stride) {
        const double *sizes = shop->sizes + (size_t)i * (size_t)shop->m;
        double least = INFINITY;
        int host = 0;
        for (int u = 0; u < shop->m; u++) {
            double cost = market->prices[u] * sizes[u];
            host = cost < least ? u : host;
            least = smaller(cost, least);
        }
        market->loads[host] += sizes[host] * stride;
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
        if (!shop_poll(shop, k))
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
    for (int i = 0; i < shop->n && shop_poll(shop, i); i++) {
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

/* Starts from `prices`, and leaves the best there. */
static void find_best(struct market *market, int stride, double step, double *prices)
{
    const struct shop *shop = market->shop;
    size_t bytes = (size_t)shop->m * sizeof *prices;
    struct allowance allowance = {shop->search, .left = MOST_WORK / (stride > 1 ? 8 : 1)};
    memcpy(market->prices, prices, bytes);
    double best = 0;
    for (int round = 0, stalls = 0; round < MOST_ROUNDS && step > 0.01 * stride / shop->n;
         round++) {
        double bound = buy_cheaply(market, stride, &allowance);
        if (!(bound > 0 && bound < INFINITY))
            break;
        if (bound > best) {
            memcpy(prices, market->prices, bytes);
            best = bound;
            stalls = 0;
            if (stride == 1)
                shop_rule_out(shop, bound * (1 - 10 * CAPACITY_SLACK));
        } else if (++stalls % STALLED == 0) {
            step /= 2;
        }
        adjust(market, bound, step);
    }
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
        int stride = shop->n / (SAMPLE + 20 * shop->m);
        if ((int64_t)shop->n * shop->m > 10000)
            offer_greedy_plan(&market, prices);
        if (stride > 1)
            find_best(&market, stride, 0.3, prices);
        find_best(&market, 1, stride > 1 ? 0.02 : 0.3, prices);
        offer_greedy_plan(&market, prices);
    }
    search_free(shop->search, market.hosts);
    search_free(shop->search, market.prices);
    return ready;
}
