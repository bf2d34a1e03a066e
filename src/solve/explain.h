/* Where a plan's time goes, and what it is sensitive to. */
#ifndef PLACER_SOLVE_EXPLAIN_H
#define PLACER_SOLVE_EXPLAIN_H

#include "solve/result.h"

/* O(n + m). False if out of memory. */
bool explain_plan(struct explanation *explanation, const struct model *model,
                  const placer_plan *plan);

#endif
