/* What a trial period leaves each processor. */
#ifndef PLACER_SOLVE_PERIOD_ROOM_H
#define PLACER_SOLVE_PERIOD_ROOM_H

#include "solve/period/vendors.h"
#include "solve/search/limits.h"

/* The rules that the method keeps, where period_takes_rules() or period_takes_calls() says so. */
enum {
    PERIOD_RULES = TRAIT_AFTER | TRAIT_SIZE_FACTOR | TRAIT_MEMORY | TRAIT_MIN_SERVICES |
                   TRAIT_MAX_LATENCY | TRAIT_REMOTE
};

static inline unsigned rules_of(const struct problem *problem)
{
    return problem->search->traits & PERIOD_RULES;
}

/* in * data in + compute + out * data out <= time. With overlap the links take none of that time,
 * and cap the data instead. */
struct room {
    double time;
    double in, out;
    double most_in, most_out;
};

/* It allows a little more time than asked, so that proofs stay clear of rounding. */
static inline struct room room_at(const struct model *model, int u, double period)
{
    struct link in = link_seen_from(model, u, u);
    struct link out = link_seen_from(model, u + 1, u);
    double time = period * (1 + RELAXATION_ERROR) * model->processors[u].replicas;
    if (!model->overlap)
        return (struct room){time - in.delay - out.delay, in.per_unit, out.per_unit, INFINITY,
                             INFINITY};
    return (struct room){time, 0, 0, in.per_unit > 0 ? time / in.per_unit : INFINITY,
                         out.per_unit > 0 ? time / out.per_unit : INFINITY};
}

/* The same for volumes in place of data, with the rows as small as they can be. */
static inline struct room room_for_volumes(const struct problem *problem, int u, double period)
{
    struct room room = room_at(problem->model, u, period);
    const double *size = &problem->least_size[u];
    return (struct room){room.time, room.in * size[0], room.out * size[1], room.most_in / size[0],
                         room.most_out / size[1]};
}

/* What the limited sum leaves the processors; 0 if there is none. */
static inline double sum_room_at(const struct problem *problem, const struct vendors *vendors,
                                 double period)
{
    if (vendors)
        return vendors->has_quota ? quota_room(vendors, period) : 0;
    return rules_of(problem) & TRAIT_MAX_LATENCY ? latency_room(problem) : 0;
}

/* A processor's part of the latency is its computing and these, for each unit of data. Each inner
 * link counts once, for a processor that it occupies. */
struct latency_links {
    double in, out;
};

static inline struct latency_links latency_links_of(const struct model *model, int u)
{
    const struct link *link = &model->links[u];
    bool receives = u > 0 && link[0].occupies != PLACER_OCCUPIES_SENDER;
    bool sends = u + 1 < model->m && link[1].occupies == PLACER_OCCUPIES_SENDER;
    return (struct latency_links){receives ? link[0].per_unit : 0, sends ? link[1].per_unit : 0};
}

#endif
