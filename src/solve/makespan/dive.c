#include "solve/makespan/dive.h"

#include "solve/makespan/packing.h"

#include <string.h>

enum { FEW_JOBS = 50, PACKING_WORK = 200000, MOST_SETBACKS = 6 };

bool raise_pattern_bound(const struct shop *shop, struct patterns *patterns, double *fits_from,
                         int *hosts, struct allowance *allowance)
{
    memset(hosts, -1, (size_t)shop->n * sizeof *hosts);
    for (;;) {
        double low = search_bound(shop->search);
        double target = shop_target(shop);
        if (smaller(*fits_from * (1 - 1e-5), target) < low)
            return true;
        /* Most often the best plan is optimal, or else the bound is. */
        double period = *fits_from > target ? target : (low + *fits_from) / 2;
        period = shop->whole && *fits_from <= target && *fits_from - low < low / 500 ? low : period;
        enum verdict verdict = patterns_relax(patterns, period, hosts, allowance);
        if (verdict == UNDECIDED || !allowance_spend(allowance, 1000))
            return false;
        if (verdict == CANNOT_FIT)
            shop_rule_out(shop, period);
        else
            *fits_from = period;
        if (search_is_settled(shop->search))
            return true;
    }
}

static enum verdict pack_rest(const struct shop *shop, double period, int *hosts,
                              struct allowance *allowance)
{
    struct allowance share = {shop->search, .left = PACKING_WORK};
    enum verdict verdict = pack_exactly(shop, period, hosts, &share);
    allowance->left -= PACKING_WORK - share.left;
    return verdict;
}

void dive_for_plan(const struct shop *shop, struct patterns *patterns, double period, int *hosts,
                   struct allowance *allowance, uint64_t *random)
{
    size_t bytes = (size_t)shop->n * sizeof *hosts;
    int *before = search_alloc(shop->search, 1, bytes);
    if (!before)
        return;
    memset(hosts, -1, bytes);
    memset(before, -1, bytes);
    for (int setbacks = 0;
         setbacks < MOST_SETBACKS && allowance_spend(allowance, 4 * (int64_t)shop->n);) {
        int left = 0;
        for (int i = 0; i < shop->n; i++)
            left += hosts[i] < 0;
        enum verdict verdict =
            left <= FEW_JOBS ? pack_rest(shop, period, hosts, allowance) : UNDECIDED;
        if (verdict == FITS) {
            shop_offer(shop, hosts);
            break;
        }
        if (verdict == UNDECIDED && patterns_relax(patterns, period, hosts, allowance) == FITS) {
            memcpy(before, hosts, bytes);
            if (!patterns_round(patterns, hosts, setbacks ? 0.8 : 0.1, random))
                break;
        } else {
            memcpy(hosts, before, bytes);
            setbacks++;
        }
    }
    search_free(shop->search, before);
}
