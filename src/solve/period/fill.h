/* The exact search: fills the processors one after another with every set that could do. */
#ifndef PLACER_SOLVE_PERIOD_FILL_H
#define PLACER_SOLVE_PERIOD_FILL_H

#include "solve/period/lp.h"
#include "solve/rank/ordering.h"
#include "solve/search/meter.h"

enum {
    FILL_MOST_SERVICES = 1024,
    FILL_MOST_PROCESSORS = 1024,
    FILL_SLOPES = 4,
    FILL_MARK_BITS = 14
};

/* A service that one processor may take or leave, and the reduced cost of either. */
struct option {
    int i;
    bool has_rules; /* Memory or `after`. */
    double take, leave;
    double weight; /* In the processor's rows, weighted by their multipliers. */
    double cost, sigma, drop;
    double rest[FILL_SLOPES]; /* See can_afford(). */
};

/* Where the chain stands on entering a processor. */
struct entry {
    double volume, drop;
    double budget; /* Reduced cost still to spend. */
    double size;   /* Of a row. */
    double sum;    /* The limited sum so far, if there is one. */
};

/* One processor's part in the search. */
struct bin {
    struct room room; /* For volumes. */
    double least_drop, most_drop;
    double limit, slope, size_slope; /* Of its rows, weighted by their multipliers, added up. */
    double memory;                   /* Still free. */
    struct option *options;          /* By rank, */
    int count;
    struct option *open; /* and those of them that are not yet placed, which end at entry n. */
    const struct option *first_open;
    struct entry entry;
};

struct mark {
    uint64_t label;
    double budget;
};

struct fill {
    const struct problem *problem;
    unsigned rules;
    double period, sum_room;
    const struct vendors *vendors; /* NULL without remote services. */
    struct ordering ordering;
    const struct lp *lp;       /* With the basis that it was prepared from; */
    const struct basis *basis; /* NULL in a plain search. */
    double sum_rate;           /* The reduced cost of the limited sum's whole room. */
    size_t words;
    struct bin *bin;
    struct option *options;
    double *later; /* Each service's least reduced cost from the next processor on. */
    double budget; /* The reduced cost that a whole plan can have. */
    bool only_full;
    double reserve; /* Of that budget, what must be left. */
    uint64_t *placed;
    int *host;  /* After FOUND, the plan, */
    int *order; /* and with remote services its order. */

    uint64_t *seen; /* A cache of (processor, services placed) that lead nowhere. */
    size_t seen_mask, seen_uses;
    struct scope *scope;
    uint64_t stamp;

    /* If set, each way to fill a processor is passed here instead of being followed up. */
    void (*collect)(void *context, struct entry next);
    void *context;
    /* Collecting need not be exact: of the loads that take much the same time at one option, it
     * follows up only those with less reduced cost than any before. */
    struct mark *marks;
    double marks_per_time;

    struct meter meter;
};

/* The search recurses once for each service and processor. */
static inline bool fill_suits(const struct model *model)
{
    return model->n <= FILL_MOST_SERVICES && model->m <= FILL_MOST_PROCESSORS;
}

/* `collects` says whether it is for fill_one(). False if out of memory. */
bool fill_init(struct fill *fill, struct scope *scope, const struct problem *problem,
               const struct vendors *vendors, bool collects);

/* Prepares a search of all plans with this period; least_volume[u] is the least volume on processor
 * u. */
void fill_prepare_plain(struct fill *fill, double period, const double *least_volume);
/* Prepares a search of the plans in the basis's windows, straight after simplex_certify() returned
 * `excess` for it. It borrows the basis. */
void fill_prepare_dual(struct fill *fill, const struct lp *lp, const struct basis *basis,
                       double excess);

static inline struct entry first_entry(const struct fill *fill)
{
    return (struct entry){fill->problem->model->input_size, .budget = fill->budget, .size = 1};
}

/* Searches as prepared, for at most `work` steps. */
enum verdict fill_search(struct fill *fill, uint64_t work);

/* Offers the plan that it found. False if that is not the best so far. */
bool fill_offer(struct fill *fill);

/* Passes to `collect` each way to fill processor u after the services in `placed`, until the
 * fill's work reaches `work_end`. False if it was cut short. */
bool fill_one(struct fill *fill, int u, struct entry entry, uint64_t work_end);

#endif
