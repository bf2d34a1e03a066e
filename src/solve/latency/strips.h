/* Shares the rows of a large lattice among threads. */
#ifndef PLACER_SOLVE_LATENCY_STRIPS_H
#define PLACER_SOLVE_LATENCY_STRIPS_H

#include "solve/latency/lattice.h"

/* How many threads the lattice, which has been laid out, can keep busy. */
int strips_worth_cutting(const struct lattice *lattice);

/* Works out rows `end` - 1 down to `first` from the stored row `end`, to the same bits as one
 * thread would. Stores those that start a block, or all with `keep`. False if cut short. */
bool strips_solve(struct lattice *lattice, int first, int end, bool keep);

#endif
