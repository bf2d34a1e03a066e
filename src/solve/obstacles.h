/* The reasons for having no plan that take no search to find. */
#ifndef PLACER_SOLVE_OBSTACLES_H
#define PLACER_SOLVE_OBSTACLES_H

#include "solve/search.h"

/* Refutes the search, and returns true, if a service has nowhere to run, `after` contradicts a
 * fixed order, or the memory or the services do not go round. On one processor, nothing else but
 * max_period and max_latency can stand in the way. */
bool refute_plain_obstacles(struct search *search);

#endif
