/* Every place where a service could run, in the order the data would reach it.
 *
 * A processor does best to run its services by rising rank, so a plan is a choice of one slot for
 * each service. The links are slots too, which every plan takes. */
#ifndef PLACER_SOLVE_LATENCY_SLOTS_H
#define PLACER_SOLVE_LATENCY_SLOTS_H

#include "solve/problem/problem.h"

enum { NO_SERVICE = -1, NO_SLOT = -1 };

struct slot {
    int service; /* NO_SERVICE for a link. */
    int processor;
    double cost;
    double selectivity;
};

enum { MOST_RULED_SERVICES = 1024, MOST_RULED_PROCESSORS = 64 };

/* After the services' multipliers come m for each of these, if there are rules. Each is in units of
 * the latency. */
enum rule_multiplier {
    ON_SIZE,   /* For the logarithm of a row's size on the link into the processor. */
    ON_MEMORY, /* For all of its memory, */
    ON_COUNT,  /* for all of its min_services, */
    ON_TIME,   /* and for all of the time that max_period gives it. These three are at least 0. */
    RULE_MULTIPLIERS
};

struct slots {
    struct search *search;
    struct problem problem;
    int n, m;
    unsigned rules;
    int multipliers;
    double *log_size; /* With rules, of each service's size factor. */
    int count;
    struct slot *items;
    int *index;   /* [i * m + u]: the slot of service i on processor u, or NO_SLOT. */
    int *links;   /* The slot of each of the m + 1 links. */
    double delay; /* Of all the links: a constant part of every latency. */
};

static inline int rule_multiplier(const struct slots *slots, enum rule_multiplier kind, int u)
{
    return slots->n + (int)kind * slots->m + u;
}

/* False if out of memory or out of time. */
bool slots_init(struct slots *slots, struct scope *scope);

#endif
