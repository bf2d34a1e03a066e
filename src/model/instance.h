/* An instance: first a draft of what the caller said, then the model made from it. */
#ifndef PLACER_MODEL_INSTANCE_H
#define PLACER_MODEL_INSTANCE_H

#include "model/fields.h"
#include "model/names.h"
#include "model/plan.h"

struct name_list {
    const char **names; /* NULL if the list was not given. */
    int count;
};

struct use_draft {
    const char *quota;
    double units;
    const struct use_draft *earlier;
};

struct passes_draft {
    size_t rows;
    size_t stray;    /* The place of the first character that is neither 0 nor 1, or `rows`. */
    uint64_t bits[]; /* For each row, unless there are too many. */
};

struct quota_draft {
    const char *name;
    double allowance;
};

/* In each draft, `given` has a bit for every number that was set. */
struct service_draft {
    const char *name;
    unsigned given;
    int cost_count;
    double numbers[MOST_FIELDS];
    const double *costs;
    const char *measured_on;
    struct name_list after, only_on;
    const struct passes_draft *passes;
    const struct use_draft *uses; /* The last one given. */
};

struct processor_draft {
    const char *name;
    unsigned given;
    double numbers[MOST_FIELDS];
};

struct link_draft {
    bool by_bandwidth;
    double rate; /* The bandwidth, or the time per unit. */
    double delay, price, occupies;
};

struct stage_draft {
    const char *processor;
    struct name_list services;
    bool has_replicas;
    double replicas;
};

struct draft {
    unsigned given;
    double numbers[MOST_FIELDS];
    struct service_draft *services;
    struct processor_draft *processors;
    struct link_draft *links;
    struct stage_draft *current;
    struct quota_draft *quotas;
    int service_count, processor_count, link_count, current_count, quota_count;
};

struct placer_instance {
    struct model model;
    struct plan current;    /* Zeroed if there is none. */
    struct faults left_out; /* Of that plan: the names that are no service's. */
    char problem[sizeof "FAC-COST"];
    struct names service_names, processor_names, quota_names;

    bool finished;
    placer_error verdict;
    struct faults faults, warnings;
    struct draft draft; /* Released on finishing. */
    struct arena arena; /* Holds every name, list and array of the model. */
};

/* Whether any of the numbers under `measured` was given. */
static inline bool has_counters(const struct service_draft *draft)
{
    unsigned counters = (2U << PLACER_SERVICE_BYTES_OUT) - (1U << PLACER_SERVICE_ROWS_IN);
    return draft->given & counters;
}

/* Whether anything under `remote` was given. */
static inline bool has_remote(const struct service_draft *draft)
{
    unsigned numbers = (2U << PLACER_SERVICE_MAX_RATE) - (1U << PLACER_SERVICE_CALL_TIME);
    return draft->given & numbers || draft->uses;
}

static inline bool instance_is_ready(const placer_instance *instance)
{
    return instance && instance->finished && instance->verdict == PLACER_OK;
}

/* The steps of placer_instance_finish(). Each adds what it finds to the instance's faults. */
void build_model(placer_instance *instance);
void check_cycles(placer_instance *instance);
void check_magnitudes(placer_instance *instance);
/* The last step, for an instance that has no faults. */
void find_warnings(placer_instance *instance);

#endif
