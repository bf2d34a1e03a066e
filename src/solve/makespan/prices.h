/* For unrelated machines: a price for each machine's time, from the linear relaxation. */
#ifndef PLACER_SOLVE_MAKESPAN_PRICES_H
#define PLACER_SOLVE_MAKESPAN_PRICES_H

#include "solve/makespan/shop.h"

/* Writes a positive price per unit of size for each machine, raises the bound that follows from
 * them, and offers a plan. False if out of memory. */
bool find_prices(const struct shop *shop, double *prices);

/* The least that job i costs at these prices. */
static inline double cheapest(const struct shop *shop, const double *prices, int i)
{
    const double *sizes = shop->sizes + (size_t)i * (size_t)shop->m;
    double least = INFINITY;
    for (int u = 0; u < shop->m; u++)
        least = smaller(prices[u] * sizes[u], least);
    return least;
}

#endif
