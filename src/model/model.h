/* The numbers of a valid instance: all that a solver sees.
 *
 * A model borrows its arrays, so a solver may copy the struct and change the copy: another
 * objective, another limit, a constraint dropped. Call model_traits() on the copy as needed. */
#ifndef PLACER_MODEL_MODEL_H
#define PLACER_MODEL_MODEL_H

#include <placer/placer.h>

#include <float.h>
#include <math.h>
#include <stdint.h>

/* Rounding allowed against memory and the limits, in plans and proofs alike. */
#define LIMIT_SLACK (1 + 1e-9)

/* No plan of a valid instance has a volume, or a service or link time, above this. */
#define LARGEST_FIGURE 1e150

struct service {
    double selectivity;      /* 1 if it has a sample, which then says what it keeps. */
    double data_factor;      /* selectivity * size_factor */
    double work;             /* Unused where there are costs. */
    double memory;           /* 0 if none was given. */
    const double *costs;     /* For each processor, INFINITY where forbidden; or NULL. */
    const uint64_t *only_on; /* A bit for each processor; NULL for all of them. */
    const int *after;        /* Distinct services that must run earlier. */
    int after_count;
};

enum { MOST_QUOTAS = 64 };

struct quota_use {
    int quota;
    double interval; /* The time in which the quota allows one call's units. */
};

/* What a paid, remote, sampled or stateful service adds. It stands apart from struct service, so
 * that long lists of plain services stay compact. */
struct web_service {
    double price;
    double max_replicas; /* Of its host. */
    double call_time, batch_size, concurrency, max_rate;
    /* The least time from one call to the next: by concurrency and rate, and with the quotas too.
     * Both are 0 unless it is remote. */
    double interval, longest_interval;
    const struct quota_use *uses; /* By rising quota. */
    int use_count;
    bool is_remote;
    const uint64_t *passes; /* Its column of the sample, or NULL. */
    double pass_rate;       /* Over the whole sample; 1 without a column. */
};

struct processor {
    double speed;
    double memory;            /* INFINITY if unlimited. */
    double replicas;          /* The most that it may have, */
    double optional_replicas; /* and how many of those a plan may do without. */
    int min_services;
    bool split;
    double price;
};

/* The model's unit of data is one row of the input, so `row_size` is part of these figures. */
struct link {
    double per_unit;
    double delay;
    double price;
    placer_occupies occupies;
};

/* Which services must run before which, as precedence.h works it out. Zeroed if none must. */
struct precedence {
    /* The services that name i in their `after` are next[first[i]] to next[first[i + 1] - 1]. */
    const int *first, *next;
    const int *sorted; /* An order that keeps `after`, or the fixed one. */
    bool allows_one_order;
    const struct composition *compositions; /* NULL unless it is series-parallel. */
};

struct model {
    int n; /* Services: may be 0. */
    int m; /* Processors: at least 1. */
    placer_objective objective;
    placer_ordering ordering;
    bool overlap;
    double input_size;
    double row_size;
    double max_period, max_latency, max_cost; /* Each INFINITY if none. */
    double arrival_rate;                      /* 0 if none. It lowers max_period, */
    double stated_max_period;                 /* from this. */
    double max_replicas;                      /* INFINITY if none. */
    bool has_ranges;                          /* Some replicas are optional. */
    const struct service *services;
    const struct web_service *web; /* For each service; NULL if none has such a field. */
    const struct sample *sample;   /* NULL if no service has a column. */
    int quota_count;
    const struct processor *processors;
    const struct link *links; /* m + 1; all zero if none were given. */
    struct precedence precedence;
    const char *const *service_names;
    const char *const *processor_names;
    const char *const *quota_names;
};

/* What a method must know of to solve a model. A field left at a value that changes
 * nothing, such as a size_factor of 1 or a memory that everything fits in, sets no trait. */
enum trait {
    TRAIT_COSTS = 1 << 0,
    TRAIT_ONLY_ON = 1 << 1,
    TRAIT_AFTER = 1 << 2,
    TRAIT_SIZE_FACTOR = 1 << 3,
    TRAIT_MEMORY = 1 << 4,
    TRAIT_MIN_SERVICES = 1 << 5,
    TRAIT_REPLICAS = 1 << 6,
    TRAIT_DELAY = 1 << 7,
    TRAIT_OVERLAP = 1 << 8,
    TRAIT_MAX_PERIOD = 1 << 9,
    TRAIT_MAX_LATENCY = 1 << 10,
    TRAIT_SELECTIVITY = 1 << 11, /* Some service filters or expands. */
    /* These follow from several fields. */
    TRAIT_MANY_PROCESSORS = 1 << 12,
    TRAIT_MANY_ORDERS = 1 << 13,
    TRAIT_GENERAL_AFTER = 1 << 14, /* `after` is not series-parallel. */
    TRAIT_SAMPLE = 1 << 15,
    TRAIT_REMOTE = 1 << 16,      /* Only if the period or the latency matters. */
    TRAIT_PRICE = 1 << 17,       /* Of a service; like the next, only if the cost matters. */
    TRAIT_PLACE_PRICE = 1 << 18, /* Of a link, or of a processor that is billed by use. */
    TRAIT_MAX_COST = 1 << 19,
    TRAIT_OCCUPIES = 1 << 20,
    TRAIT_SPLIT = 1 << 21,       /* Only if the latency matters. */
    TRAIT_REPLICA_CAP = 1 << 22, /* Of a service. */
    /* The most replicas everywhere would break a rule or cost rent, and fewer would be slower. */
    TRAIT_SIZING = 1 << 23,
    TRAIT_REPLICA_BUDGET = 1 << 24, /* That rule is the model's max_replicas. */

    LIMIT_TRAITS = TRAIT_MAX_PERIOD | TRAIT_MAX_LATENCY | TRAIT_MAX_COST,
    WEB_TRAITS = TRAIT_SAMPLE | TRAIT_REMOTE | TRAIT_PRICE | TRAIT_PLACE_PRICE | TRAIT_MAX_COST,
    SIZING_TRAITS = TRAIT_SPLIT | TRAIT_REPLICA_CAP | TRAIT_SIZING | TRAIT_REPLICA_BUDGET
};

/* The latency, the period and the cost: each can be the objective, and each can have a limit. */
enum { MEASURE_COUNT = PLACER_COST + 1 };

/* "latency", "period" or "cost". */
const char *measure_name(placer_objective measure);

static inline unsigned limit_trait(placer_objective measure)
{
    return measure == PLACER_PERIOD    ? TRAIT_MAX_PERIOD
           : measure == PLACER_LATENCY ? TRAIT_MAX_LATENCY
                                       : TRAIT_MAX_COST;
}

static inline double model_limit(const struct model *model, placer_objective measure)
{
    return measure == PLACER_PERIOD    ? model->max_period
           : measure == PLACER_LATENCY ? model->max_latency
                                       : model->max_cost;
}

static inline void model_set_limit(struct model *model, placer_objective measure, double limit)
{
    *(measure == PLACER_PERIOD    ? &model->max_period
      : measure == PLACER_LATENCY ? &model->max_latency
                                  : &model->max_cost) = limit;
}

/* Whether it is the objective, or has a limit. */
static inline bool measure_matters(const struct model *model, placer_objective measure)
{
    return model->objective == measure || model_limit(model, measure) < INFINITY;
}

/* The least replicas of all the processors together. */
double model_least_replicas(const struct model *model);

/* Whether anything has a price above 0. O(n + m). */
bool model_has_prices(const struct model *model);

/* O(n + m). */
unsigned model_traits(const struct model *model);

/* The entries of all its services' lists: costs, `after`, and the words of `only_on`. O(n). */
uint64_t model_entries(const struct model *model);

/* What the service multiplies the size of a row by. */
static inline double size_factor(const struct service *service)
{
    return service->selectivity > 0 ? service->data_factor / service->selectivity : 1;
}

static inline bool service_is_allowed(const struct service *service, int u)
{
    return !service->only_on || (service->only_on[u / 64] >> (u % 64) & 1);
}

/* The first processor from u on that `only_on` allows; m if there is none. */
static inline int next_allowed(const struct service *service, int u, int m)
{
    for (; service->only_on && u < m; u = (u | 63) + 1) {
        uint64_t rest = service->only_on[u / 64] >> (u % 64);
        if (rest)
            return u + __builtin_ctzll(rest);
    }
    return u < m ? u : m;
}

/* The last processor up to u that `only_on` allows; -1 if there is none. */
static inline int previous_allowed(const struct service *service, int u)
{
    for (; service->only_on && u >= 0; u = (u & ~63) - 1) {
        uint64_t rest = service->only_on[u / 64] << (63 - u % 64);
        if (rest)
            return u - __builtin_clzll(rest);
    }
    return u;
}

/* Time per row of service i on processor u; INFINITY where it may not run. Beware that a volume
 * of 0 times INFINITY is NaN: test for a forbidden place first. */
static inline double model_cost(const struct model *model, int i, int u)
{
    const struct service *service = &model->services[i];
    if (!service_is_allowed(service, u))
        return INFINITY;
    return service->costs ? service->costs[u] : service->work / model->processors[u].speed;
}

/* A volume too small for a normal double counts as 0, which also keeps slow denormals away. */
static inline double volume_after(double volume, double factor)
{
    double product = volume * factor;
    return product < DBL_MIN ? 0 : product;
}

/* What link u adds to the latency. */
static inline double link_latency(const struct model *model, int u, double data)
{
    return data * model->links[u].per_unit + model->links[u].delay;
}

/* Link u or link u + 1, as far as it occupies processor u. */
static inline struct link link_seen_from(const struct model *model, int link, int u)
{
    const struct link *whole = &model->links[link];
    if (whole->occupies == (link == u ? PLACER_OCCUPIES_SENDER : PLACER_OCCUPIES_RECEIVER))
        return (struct link){0};
    return (struct link){whole->per_unit, .delay = model->overlap ? 0 : whole->delay};
}

/* How long it occupies processor u. */
static inline double link_busy(const struct model *model, int link, int u, double data)
{
    struct link seen = link_seen_from(model, link, u);
    return data * seen.per_unit + seen.delay;
}

static inline double receive_time(const struct model *model, int u, double data)
{
    return link_busy(model, u, u, data);
}

static inline double send_time(const struct model *model, int u, double data)
{
    return link_busy(model, u + 1, u, data);
}

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

static inline double smaller(double a, double b)
{
    return a < b ? a : b;
}

static inline double clamp(double value, double least, double most)
{
    return smaller(larger(value, least), most);
}

static inline int int_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
    return a > b ? a : b;
}

static inline double busy_time(const struct model *model, double receive, double compute,
                               double send)
{
    return model->overlap ? larger(receive, larger(compute, send)) : receive + compute + send;
}

/* With the most replicas that processor u may have. */
static inline double cycle_time(const struct model *model, int u, double receive, double compute,
                                double send)
{
    return busy_time(model, receive, compute, send) / model->processors[u].replicas;
}

/* ---- Sizing ---- */

static inline double least_replicas(const struct model *model, int u)
{
    return model->processors[u].replicas - model->processors[u].optional_replicas;
}

/* The most replicas that service i lets its host have. */
static inline double replica_cap(const struct model *model, int i)
{
    return model->web ? model->web[i].max_replicas : INFINITY;
}

/* What processor u's computing adds to the latency. */
static inline double compute_latency(const struct model *model, int u, double replicas,
                                     double compute)
{
    return model->processors[u].split ? compute / replicas : compute;
}

/* ---- Web services ---- */

static inline bool service_is_sampled(const struct model *model, int i)
{
    return model->sample && model->web[i].passes;
}

/* The share of the sample that service i passes; 1 if it has no column. */
static inline double pass_rate(const struct model *model, int i)
{
    return model->sample ? model->web[i].pass_rate : 1;
}

/* The share of the rows that service i keeps if it runs first. A guide for heuristics: behind
 * other sampled services it may keep any share. */
static inline double first_selectivity(const struct model *model, int i)
{
    return model->services[i].selectivity * pass_rate(model, i);
}

static inline double service_price(const struct model *model, int i)
{
    return model->web ? model->web[i].price : 0;
}

/* A part of a row is a chance of one row, which makes one call. */
static inline double batches(double rows, double batch_size)
{
    return larger(smaller(rows, 1), rows / batch_size);
}

/* Works them out from its other fields. */
static inline void set_intervals(struct web_service *service)
{
    service->interval = larger(service->call_time / service->concurrency, 1 / service->max_rate);
    service->longest_interval = service->interval;
    for (int k = 0; k < service->use_count; k++)
        service->longest_interval = larger(service->longest_interval, service->uses[k].interval);
}

static inline double remote_calls(const struct web_service *service, double rows)
{
    return batches(rows, service->batch_size);
}

static inline double remote_wait(const struct web_service *service, double rows)
{
    return larger(smaller(rows, 1) * service->call_time,
                  remote_calls(service, rows) * service->longest_interval);
}

/* The time from one data set to the next; INFINITY without an arrival rate. */
static inline double arrival_interval(const struct model *model)
{
    return model->arrival_rate > 0 ? model->input_size / model->arrival_rate : INFINITY;
}

/* With an arrival rate machines are rented, busy or not: this is one replica's for a data set. */
static inline double processor_rent(const struct model *model, int u)
{
    return model->arrival_rate > 0 ? model->processors[u].price * arrival_interval(model) : 0;
}

/* Without one their use is billed: this is the money for a unit of busy time. */
static inline double processor_fee(const struct model *model, int u)
{
    return model->arrival_rate > 0 ? 0 : model->processors[u].price;
}

/* What processor u's machines cost for a data set that keeps them busy for so long in all. */
static inline double machine_cost(const struct model *model, int u, double replicas, double busy)
{
    return replicas * processor_rent(model, u) + processor_fee(model, u) * busy;
}

#endif
