/* Sorting by whole-number keys, and ranks as such keys. */
#ifndef PLACER_SOLVE_KEYS_H
#define PLACER_SOLVE_KEYS_H

#include <stdint.h>

struct keyed {
    uint64_t key;
    int item;
};

/* By rising key, equal keys in the order given, in O(count). `spare` has room for `count` too. */
void sort_keyed(struct keyed *items, struct keyed *spare, int count);

/* Rises with the rank (selectivity - 1) / cost, to 50 bits, even where a double would overflow. */
uint64_t rank_key(long double selectivity, long double cost);

#endif
