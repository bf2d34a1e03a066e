/* A model without filters, as jobs on machines: cycle(u) = base[u] + scale[u] * (sum of sizes). */
#ifndef PLACER_SOLVE_MAKESPAN_SHOP_H
#define PLACER_SOLVE_MAKESPAN_SHOP_H

#include "solve/search.h"

/* Added to every capacity, so that sums made in any order stay on the safe side of a proof. */
#define CAPACITY_SLACK 1e-12

struct shop {
    struct search *search;
    int n, m;
    bool related;  /* A job has the same size wherever it may run. */
    bool uniform;  /* Related, and every job may run anywhere. */
    bool whole;    /* Every size is a whole number. */
    double *sizes; /* n if uniform; otherwise n by m, INFINITY where a job may not run. */
    double *scale, *base;
    double floor; /* The period that the links alone impose. */
    int *by_size; /* The jobs, by falling size on the machine where they take least time. */
};

/* False if stopped, out of memory, or if the units are too extreme. shop_release() must follow
 * either way.
 */
bool shop_init(struct shop *shop, struct search *search);
void shop_release(struct shop *shop);

static inline double shop_size(const struct shop *shop, int i, int u)
{
    return shop->uniform ? shop->sizes[i] : shop->sizes[(size_t)i * (size_t)shop->m + (size_t)u];
}

static inline double shop_cycle(const struct shop *shop, int u, double load)
{
    return shop->base[u] + shop->scale[u] * load;
}

/* The most load that machine u can take within `period`. */
static inline double shop_capacity(const struct shop *shop, int u, double period)
{
    double capacity = (period * (1 + CAPACITY_SLACK) - shop->base[u]) / shop->scale[u];
    capacity = smaller(larger(capacity, 0), 1e290);
    return shop->whole ? floor(capacity) : capacity;
}

/* For a loop over the jobs that looks at every machine: false once the search is to stop. */
static inline bool shop_poll(const struct shop *shop, int i)
{
    return i % 32 < 31 ||
           search_spend(shop->search, 32 * 3 * (uint64_t)(shop->uniform ? 1 : shop->m));
}

/* Ruling this period out settles the search. */
double shop_target(const struct shop *shop);
/* States that no plan has this period or less. */
void shop_rule_out(const struct shop *shop, double period);

/* `hosts` has the machine of each job. */
void shop_offer(const struct shop *shop, const int *hosts);
void shop_copy_best(const struct shop *shop, int *hosts);

/* What an attempt to fit the jobs into given capacities came to. */
enum verdict { UNDECIDED, FITS, CANNOT_FIT };

/* The share of the budget that one step of a method may use. */
struct allowance {
    struct search *search;
    int64_t left;
    int64_t unreported;
};

/* False once it is used up, or the search is to stop. */
static inline bool allowance_spend(struct allowance *allowance, int64_t work)
{
    allowance->left -= work;
    allowance->unreported += work;
    if (allowance->unreported > 10000 || allowance->left <= 0) {
        if (!search_spend(allowance->search, (uint64_t)allowance->unreported))
            allowance->left = 0;
        allowance->unreported = 0;
    }
    return allowance->left > 0;
}

#endif
