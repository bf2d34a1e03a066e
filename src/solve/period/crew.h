/* One worker for each thread, each with a scout and a part of the tree. They work in rounds and
 * learn of one another's results only between them, so the outcome does not depend on timing. */
#ifndef PLACER_SOLVE_PERIOD_CREW_H
#define PLACER_SOLVE_PERIOD_CREW_H

#include "solve/period/scout.h"
#include "solve/period/tree.h"

struct worker {
    struct scout scout;
    struct fill fill;
    struct tree tree;
    uint64_t scout_work, tree_work; /* Its orders for this round. */
    enum verdict verdict;
};

struct crew {
    const struct roster *roster;
    struct worker *worker;
    int hired, most;
    bool has_fill, has_tree; /* As the instance and the memory allow. */
    bool is_short_of_memory;
    struct plan plan; /* Scratch space. */
};

/* Hires the first worker. False if out of memory. Release it either way. */
bool crew_init(struct crew *crew, const struct roster *roster);
void crew_release(struct crew *crew);
/* Hires one for each of the search's threads, as far as memory allows. */
void crew_hire_all(struct crew *crew);

/* Each worker takes `work` steps: if there is enough of the tree to go round, `tree_share` of them
 * there, and the rest scouting. Offers what they found. Returns the steps given to the tree. */
uint64_t crew_work(struct crew *crew, uint64_t work, double tree_share);

/* As the tree's functions of the same names, for the tree as a whole. */
void crew_start(struct crew *crew, double period, const double *valley);
void crew_shorten(struct crew *crew, double period);
void crew_restart(struct crew *crew, double period);
bool crew_tree_is_closed(const struct crew *crew);
double crew_fraction_closed(const struct crew *crew);

#endif
