#include "solve/makespan/counting.h"

#include <stdlib.h>

struct counter {
    const struct shop *shop;
    long double *sums; /* Of the k largest jobs. */
    double *rooms;     /* The capacities, falling; then the sums of the r largest. */
};

static int falling(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a < b) - (a > b);
}

/* Whether the last `count` of the k largest jobs, the smallest, are too much for `room`. */
static bool overflow(const struct counter *counter, int k, int count, double room)
{
    return counter->sums[k] - counter->sums[k - count] > room + counter->sums[k] * 1e-14L;
}

/* Whether the machines together have places for the k largest jobs. */
static bool have_places(const struct counter *counter, int k)
{
    int places = 0;
    int count = k;
    for (int u = 0; u < counter->shop->m && places < k; u++) {
        for (int step = count; step > 0; step = (step + 1) / 2 - (step == 1)) {
            while (count >= step && overflow(counter, k, count - step + 1, counter->rooms[u]))
                count -= step;
        }
        places += count;
    }
    return places >= k;
}

static bool rules_out(const struct counter *counter, double period)
{
    const struct shop *shop = counter->shop;
    double *rooms = counter->rooms;
    double *total = rooms + shop->m;
    for (int u = 0; u < shop->m; u++)
        rooms[u] = shop_capacity(shop, u, period);
    qsort(rooms, (size_t)shop->m, sizeof *rooms, falling);
    for (int u = 0; u < shop->m; u++)
        total[u + 1] = total[u] + rooms[u];
    int usable = 0;
    for (int k = 1; k <= shop->n; k++) {
        /* The k largest jobs use at most k machines, each large enough for the least of them. */
        while (usable < shop->m && usable < k && rooms[usable] >= shop->sizes[shop->by_size[k - 1]])
            usable++;
        if (!usable || overflow(counter, k, k, total[usable]))
            return true;
        /* The machines that take the most of them take at least their share, rounded up. */
        int fullest = (k - 1) % usable + 1;
        if (overflow(counter, k, fullest * ((k - 1) / usable + 1), total[fullest]))
            return true;
        if (k <= 256 && shop->m <= 64 && !have_places(counter, k))
            return true;
    }
    return false;
}

void raise_counting_bound(const struct shop *shop, double most)
{
    struct search *search = shop->search;
    struct counter counter = {shop, search_alloc(search, (size_t)shop->n + 1, sizeof(long double)),
                              search_alloc(search, 2 * (size_t)shop->m + 1, sizeof(double))};
    if (counter.sums && counter.rooms) {
        for (int k = 0; k < shop->n; k++)
            counter.sums[k + 1] = counter.sums[k] + shop->sizes[shop->by_size[k]];
        uint64_t work = 10 * (uint64_t)shop->n + 100 * (uint64_t)shop->m +
                        (shop->m <= 64 ? 10 * (uint64_t)shop->m * smaller(shop->n, 256) : 0);
        double period = most;
        for (double high = most; search_spend(search, work);) {
            if (rules_out(&counter, period))
                shop_rule_out(shop, period);
            else
                high = period;
            double low = search_bound(search);
            if (high - low <= high * 1e-8)
                break;
            period = (low + high) / 2;
        }
    }
    search_free(search, counter.rooms);
    search_free(search, counter.sums);
}

struct machine {
    double room;
    int index;
};

static void sift_down(struct machine *heap, int count, int k)
{
    struct machine moved = heap[k];
    for (int child = 2 * k + 1; child < count; k = child, child = 2 * k + 1) {
        child += child + 1 < count && heap[child + 1].room > heap[child].room;
        if (heap[child].room <= moved.room)
            break;
        heap[k] = heap[child];
    }
    heap[k] = moved;
}

void offer_largest_first(const struct shop *shop)
{
    struct search *search = shop->search;
    struct machine *heap = search_alloc(search, (size_t)shop->m, sizeof *heap);
    int *hosts = search_alloc(search, (size_t)shop->n, sizeof *hosts);
    if (heap && hosts) {
        for (int u = shop->m - 1; u >= 0; u--) {
            heap[u] = (struct machine){shop_capacity(shop, u, search_bound(search)), u};
            sift_down(heap, shop->m, u);
        }
        for (int k = 0; k < shop->n; k++) {
            hosts[shop->by_size[k]] = heap[0].index;
            heap[0].room -= shop->sizes[shop->by_size[k]];
            sift_down(heap, shop->m, 0);
        }
        shop_offer(shop, hosts);
        search_spend(search, 40 * (uint64_t)shop->n);
    }
    search_free(search, hosts);
    search_free(search, heap);
}
