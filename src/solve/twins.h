/* Services that differ only in name, and so can swap places in any plan at no cost. */
#ifndef PLACER_SOLVE_TWINS_H
#define PLACER_SOLVE_TWINS_H

#include "model/plan.h"

/* Sets earlier[i] to the twin listed last before service i, or to -1. False if out of memory. */
bool find_earlier_twins(const struct model *model, int *earlier);

/* Makes twins run in the caller's order. Linear in the size of the model. False if out of memory.
 */
bool order_twins(const struct model *model, struct plan *plan);

#endif
