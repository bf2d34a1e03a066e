/* For uniform machines: the exact search, which fills one machine after the other. */
#ifndef PLACER_SOLVE_MAKESPAN_PACKING_H
#define PLACER_SOLVE_MAKESPAN_PACKING_H

#include "solve/makespan/shop.h"

/* Tries to place the jobs whose host is -1 within `period`, on the machines that host none. Writes
 * their hosts if it answers FITS. */
enum verdict pack_exactly(const struct shop *shop, double period, int *hosts,
                          struct allowance *allowance);

#endif
