/* The exact search: fills the processors one after another with every set that could do. */
#ifndef PLACER_SOLVE_PERIOD_FILL_H
#define PLACER_SOLVE_PERIOD_FILL_H

#include "solve/period/lp.h"

enum verdict { NO_PLAN, PLAN_FOUND, UNDECIDED };

enum {
    FILL_MOST_SERVICES = 1024,
    FILL_MOST_PROCESSORS = 1024,
    FILL_LANES = 4,
    FILL_MARK_BITS = 14
};

/* A service that one processor may take or leave, and what either costs in regret. */
struct option {
    int i;
    double take, leave;
    double weight; /* In the processor's priced rows. */
    double cost, sigma, depth;
    double rest[FILL_LANES]; /* See can_afford(). */
};

/* One processor's part in the search. */
struct shelf {
    struct room room;
    double shallowest, deepest;
    double limit, slope;    /* Of its priced rows, added up. */
    struct option *options; /* By rank, */
    int count;
    struct option *open; /* and those of them that are not yet placed. */
    int open_count;
};

/* Where the chain stands on entering a processor. */
struct entry {
    double volume, depth;
    double budget; /* Regret still to spend. */
};

struct mark {
    uint64_t label;
    double budget;
};

struct fill {
    const struct roster *roster;
    int words;
    struct shelf *shelf;
    struct option *options;
    double *later; /* Each service's least regret from the next processor on. */
    double budget; /* The regret that a whole plan can have. */
    bool only_full;
    double reserve; /* Of that budget, what must be left. */
    uint64_t *placed;
    int *host; /* After PLAN_FOUND, the plan. */

    uint64_t *seen; /* A cache of (processor, services placed) that lead nowhere. */
    size_t seen_mask;
    uint64_t stamp;

    /* If set, each way to fill a processor is passed here instead of being followed up. */
    void (*collect)(void *context, struct entry next);
    void *context;
    /* Collecting need not be exact: of the loads that take much the same time at one option, it
     * follows up only those with less regret than any before. */
    struct mark *marks;
    double marks_per_time;

    uint64_t work, work_reported, work_end;
    bool stopped;
};

/* The search recurses once for each service and processor. */
static inline bool fill_suits(const struct model *model)
{
    return model->n <= FILL_MOST_SERVICES && model->m <= FILL_MOST_PROCESSORS;
}

/* False if out of memory. Release it either way. */
bool fill_init(struct fill *fill, const struct roster *roster);
void fill_release(struct fill *fill);

/* Prepares a search of all plans with this period; valley[u] is the least volume on processor u. */
void fill_prepare_plain(struct fill *fill, double period, const double *valley);
/* Prepares a search of the plans in the basis's windows, straight after simplex_certify() returned
 * `excess` for it. */
void fill_prepare_priced(struct fill *fill, const struct lp *lp, const struct basis *basis,
                         double excess);

/* Searches as prepared, for at most `work` steps. */
enum verdict fill_search(struct fill *fill, uint64_t work);

/* Passes to `collect` each way to fill processor u after the services in `placed`, until the
 * fill's work reaches `work_end`. False if it was cut short. */
bool fill_one(struct fill *fill, int u, struct entry entry, uint64_t work_end);

#endif
