/* A free order under any combination of fields: an exact and anytime search. */
#ifndef PLACER_SOLVE_GENERAL_GENERAL_H
#define PLACER_SOLVE_GENERAL_GENERAL_H

#include "solve/search.h"

/* For any model with a free order. Starts from the search's best plan, if it has one. */
void solve_general(struct search *search);

#endif
