/* libplacer: in which order filtering services run, and on which processor of a chain.
 *
 * Describe an instance, finish it, solve it, read the result. The library does no IO, keeps no
 * global state and never exits. Every struct is opaque; later releases add functions and
 * enumerators but change none. Strings are UTF-8 and are copied. Every *_free accepts NULL.
 * Times are in whatever unit the costs are given in, except where a name ends in _MS. */
#ifndef PLACER_PLACER_H
#define PLACER_PLACER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define PLACER_API __attribute__((visibility("default")))
#else
#define PLACER_API
#endif

/* The release of the library in use, such as "1.0.0". */
PLACER_API const char *placer_version(void);

/* Reaching a limit or proving infeasibility is not an error: see placer_status. */
typedef enum {
    PLACER_OK,
    PLACER_INVALID,   /* Bad input. */
    PLACER_NO_MEMORY, /* An allocation failed before there was anything to return. */
    PLACER_INTERNAL   /* A method's answer failed the final check. Please report it. */
} placer_error;

PLACER_API const char *placer_error_text(placer_error error);

/* ---- Describing an instance ----
 *
 * These calls report nothing: placer_instance_finish() reports every fault at once, a failed
 * allocation included. Services, processors and links are numbered from 0 in the order added. */

typedef struct placer_instance placer_instance;

typedef enum { PLACER_LATENCY, PLACER_PERIOD, PLACER_COST } placer_objective;
typedef enum { PLACER_FREE, PLACER_FIXED } placer_ordering;

typedef enum {
    PLACER_INPUT_SIZE, /* Default 1. */
    PLACER_OVERLAP,    /* 0 (default) or 1. */
    PLACER_MAX_PERIOD,
    PLACER_MAX_LATENCY,
    PLACER_MAX_COST,     /* Money for each data set. */
    PLACER_ARRIVAL_RATE, /* Rows per unit of time, which a plan must keep up with. */
    PLACER_ROW_SIZE,     /* Units of data in a row at the input. Default 1. */
    PLACER_MAX_REPLICAS  /* Over all processors. Default unlimited. */
} placer_instance_field;

/* A service has a selectivity or a sample, with either work or costs; or else the measured
 * counters. One with a call time is remote, and needs neither work nor costs. */
typedef enum {
    PLACER_SERVICE_SELECTIVITY,
    PLACER_SERVICE_WORK,
    PLACER_SERVICE_SIZE_FACTOR, /* Default 1. */
    PLACER_SERVICE_MEMORY,      /* Default 0. */
    PLACER_SERVICE_ROWS_IN,
    PLACER_SERVICE_ROWS_OUT,
    PLACER_SERVICE_TIME,
    PLACER_SERVICE_BYTES_IN,
    PLACER_SERVICE_BYTES_OUT,
    PLACER_SERVICE_PRICE,       /* Money for each row. Default 0. */
    PLACER_SERVICE_CALL_TIME,   /* How long one call takes. */
    PLACER_SERVICE_BATCH_SIZE,  /* The most rows in a call. Default 1. */
    PLACER_SERVICE_CONCURRENCY, /* The most calls in flight. Default 1. */
    PLACER_SERVICE_MAX_RATE,    /* The most calls per unit of time. Default unlimited. */
    PLACER_SERVICE_MAX_REPLICAS /* Of the processor that hosts it. Default unlimited. */
} placer_service_field;

typedef enum {
    PLACER_PROCESSOR_SPEED,        /* Default 1. */
    PLACER_PROCESSOR_MEMORY,       /* Default unlimited. */
    PLACER_PROCESSOR_REPLICAS,     /* Default 1. */
    PLACER_PROCESSOR_MIN_SERVICES, /* Default 0. */
    PLACER_PROCESSOR_PRICE,        /* Money for each replica and unit of time. Default 0. */
    /* In place of the replicas: a range to choose them from. The least is 1 by default. */
    PLACER_PROCESSOR_MIN_REPLICAS,
    PLACER_PROCESSOR_MAX_REPLICAS,
    PLACER_PROCESSOR_SPLIT /* 1 if its replicas share the rows of each data set; default 0. */
} placer_processor_field;

typedef enum {
    PLACER_LINK_PRICE,   /* Money for each unit of data. Default 0. */
    PLACER_LINK_OCCUPIES /* A placer_occupies. */
} placer_link_field;

/* Whose cycle a link's transfer counts in. */
typedef enum {
    PLACER_OCCUPIES_BOTH,
    PLACER_OCCUPIES_SENDER,
    PLACER_OCCUPIES_RECEIVER
} placer_occupies;

/* NULL if out of memory; the describing calls and placer_instance_finish() accept that NULL. */
PLACER_API placer_instance *placer_instance_new(placer_objective objective,
                                                placer_ordering ordering);
PLACER_API void placer_instance_free(placer_instance *instance);
PLACER_API void placer_instance_set(placer_instance *instance, placer_instance_field field,
                                    double value);

PLACER_API size_t placer_add_service(placer_instance *instance, const char *name);
PLACER_API void placer_service_set(placer_instance *instance, size_t service,
                                   placer_service_field field, double value);
/* One time per row for each processor; INFINITY where the service may not run. */
PLACER_API void placer_service_set_costs(placer_instance *instance, size_t service,
                                         const double *costs, size_t count);
/* Names may refer to services and processors that are added later. */
PLACER_API void placer_service_set_after(placer_instance *instance, size_t service,
                                         const char *const *services, size_t count);
PLACER_API void placer_service_set_only_on(placer_instance *instance, size_t service,
                                           const char *const *processors, size_t count);
PLACER_API void placer_service_set_measured_on(placer_instance *instance, size_t service,
                                               const char *processor);
/* In place of a selectivity: a '0' or a '1' for each row of the one sample that all such services
 * share. Up to a million rows. */
PLACER_API void placer_service_set_passes(placer_instance *instance, size_t service,
                                          const char *passes, size_t rows);
/* Each call of a remote service takes so many units of a quota, which may be added later. */
PLACER_API void placer_service_use_quota(placer_instance *instance, size_t service,
                                         const char *quota, double units);
/* The units per unit of time that all services together may take. Up to 64 quotas. */
PLACER_API void placer_add_quota(placer_instance *instance, const char *name, double allowance);

/* An instance to which none is added has one processor, named "local". */
PLACER_API size_t placer_add_processor(placer_instance *instance, const char *name);
PLACER_API void placer_processor_set(placer_instance *instance, size_t processor,
                                     placer_processor_field field, double value);

/* Add no links, or one more than there are processors. A bandwidth may be INFINITY. */
PLACER_API void placer_add_link(placer_instance *instance, double time_per_unit);
PLACER_API void placer_add_bandwidth_link(placer_instance *instance, double bandwidth,
                                          double delay);
PLACER_API void placer_link_set(placer_instance *instance, size_t link, placer_link_field field,
                                double value);

/* One processor's services in the plan now in use. A processor left out hosts nothing. */
PLACER_API void placer_add_current(placer_instance *instance, const char *processor,
                                   const char *const *services, size_t count);
/* The replicas of the processor last given to placer_add_current(). By default the least allowed.
 */
PLACER_API void placer_set_current_replicas(placer_instance *instance, double replicas);

/* Validates and freezes the instance. After PLACER_OK it can be read and solved, from any number
 * of threads at once. After PLACER_INVALID only its faults can be read. */
PLACER_API placer_error placer_instance_finish(placer_instance *instance);

/* Something wrong with an instance or a plan. Its strings live as long as its owner. */
typedef struct placer_fault placer_fault;

/* NULL past the last one. At most 1,000 are kept. */
PLACER_API const placer_fault *placer_instance_fault(const placer_instance *instance, size_t index);
/* What is valid in a finished instance but probably not meant; NULL past the last one. A warning
 * never changes an answer. At most 10 are kept for each code. */
PLACER_API const placer_fault *placer_instance_warning(const placer_instance *instance,
                                                       size_t index);
/* A stable snake_case word, such as "unknown_name" or "memory". */
PLACER_API const char *placer_fault_code(const placer_fault *fault);
/* Where, as a JSON Pointer into the instance's JSON form: "/services/3/selectivity". */
PLACER_API const char *placer_fault_pointer(const placer_fault *fault);
PLACER_API const char *placer_fault_detail(const placer_fault *fault);

/* ---- Reading a finished instance ---- */

#define PLACER_NOT_FOUND ((size_t)-1)

PLACER_API placer_objective placer_instance_objective(const placer_instance *instance);
/* Its name among the 16 problems, such as "FAC-LAT"; or, for the cost, such as "FAC-COST". */
PLACER_API const char *placer_instance_problem(const placer_instance *instance);
/* Judged from every field. If false, a solve may take its whole time limit. */
PLACER_API bool placer_instance_is_polynomial(const placer_instance *instance);
PLACER_API size_t placer_service_count(const placer_instance *instance);
PLACER_API size_t placer_processor_count(const placer_instance *instance);
PLACER_API const char *placer_service_name(const placer_instance *instance, size_t service);
PLACER_API const char *placer_processor_name(const placer_instance *instance, size_t processor);
PLACER_API size_t placer_quota_count(const placer_instance *instance);
PLACER_API const char *placer_quota_name(const placer_instance *instance, size_t quota);
/* 0 if no service has a sample. */
PLACER_API size_t placer_sample_rows(const placer_instance *instance);
PLACER_API size_t placer_service_find(const placer_instance *instance, const char *name);

/* ---- Plans ---- */

/* A measured plan. Figures that do not apply, and indices out of range, give NAN. */
typedef struct placer_plan placer_plan;

typedef enum {
    PLACER_STAGE_RECEIVE_TIME,
    PLACER_STAGE_COMPUTE_TIME,
    PLACER_STAGE_SEND_TIME,
    PLACER_STAGE_CYCLE_TIME,
    PLACER_STAGE_ROWS_OUT,
    PLACER_STAGE_DATA_IN,
    PLACER_STAGE_DATA_OUT,
    PLACER_STAGE_WAIT_TIME, /* For its remote services, if the instance has any. */
    PLACER_STAGE_COST,      /* Its services, its machines and the link out, and for the first stage
                              the link in; if anything has a price. */
    PLACER_STAGE_REPLICAS
} placer_stage_figure;

typedef enum {
    PLACER_CALL_COUNT, /* For each data set. */
    PLACER_CALL_LOAD,  /* The least period that the service's concurrency and rate allow. */
    PLACER_CALL_WAIT   /* What it adds to the latency. */
} placer_call_figure;

typedef enum {
    PLACER_BOTTLENECK_PROCESSOR,
    PLACER_BOTTLENECK_SERVICE,
    PLACER_BOTTLENECK_QUOTA
} placer_bottleneck_kind;

/* Measures the instance's current plan; PLACER_INVALID if it has none. */
PLACER_API placer_error placer_evaluate(const placer_instance *instance, placer_plan **out);
/* Only for plans from placer_evaluate(): a result owns its plans. */
PLACER_API void placer_plan_free(placer_plan *plan);

PLACER_API double placer_plan_period(const placer_plan *plan);
PLACER_API double placer_plan_latency(const placer_plan *plan);
/* Money for each data set. */
PLACER_API double placer_plan_cost(const placer_plan *plan);
/* Rows per unit of time; NAN if the period is 0. */
PLACER_API double placer_plan_throughput(const placer_plan *plan);
/* What sets the period: the first such processor, or else a remote service or a quota. */
PLACER_API placer_bottleneck_kind placer_plan_bottleneck_kind(const placer_plan *plan);
PLACER_API size_t placer_plan_bottleneck(const placer_plan *plan);
/* NAN unless the service is remote, and placed. */
PLACER_API double placer_plan_call(const placer_plan *plan, size_t service,
                                   placer_call_figure figure);
/* The least period that a quota allows. */
PLACER_API double placer_plan_quota_load(const placer_plan *plan, size_t quota);
PLACER_API double placer_plan_stage(const placer_plan *plan, size_t processor,
                                    placer_stage_figure figure);
/* How many services a processor hosts, and which of them it runs at `position`. */
PLACER_API size_t placer_plan_count(const placer_plan *plan, size_t processor);
PLACER_API size_t placer_plan_service(const placer_plan *plan, size_t processor, size_t position);
/* The rules that a current plan breaks; NULL past the last one. */
PLACER_API const placer_fault *placer_plan_violation(const placer_plan *plan, size_t index);

/* ---- Solving ---- */

typedef struct placer_options placer_options;
typedef struct placer_result placer_result;

typedef enum {
    PLACER_OPTIMAL,    /* Proved: the gap is at most 1e-6. */
    PLACER_FEASIBLE,   /* A valid plan and a true lower bound. */
    PLACER_INFEASIBLE, /* Proved: no plan keeps the rules. */
    PLACER_UNKNOWN     /* Stopped with neither plan nor proof. */
} placer_status;

typedef enum {
    PLACER_STOP_NONE, /* Still searching. */
    PLACER_STOP_COMPLETED,
    PLACER_STOP_GAP,
    PLACER_STOP_TIME_LIMIT,
    PLACER_STOP_DEADLINE,
    PLACER_STOP_WORK_LIMIT,
    PLACER_STOP_MEMORY_LIMIT,
    PLACER_STOP_CANCELLED
} placer_stop_reason;

/* The words of the JSON API: "optimal", "time_limit". */
PLACER_API const char *placer_status_name(placer_status status);
PLACER_API const char *placer_stop_reason_name(placer_stop_reason reason);

typedef enum {
    PLACER_TIME_LIMIT_MS,      /* At least 0. Default 1000. */
    PLACER_DEADLINE_MS,        /* Time left to the caller's deadline: at least 0. Default none. */
    PLACER_GAP,                /* Stop at this certified gap: 0 to 1. Default 1e-6. */
    PLACER_WORK_LIMIT,         /* Machine-independent steps: a whole number. Default none. */
    PLACER_SEED,               /* A whole number up to 2^53. Default 0. */
    PLACER_THREADS,            /* 1 to 1024. Default 1. */
    PLACER_MEMORY_LIMIT_BYTES, /* For the search's tables. Default 512 MiB. */
    PLACER_EXPLAIN,            /* 0 (default) or 1. */
    PLACER_FRONTIER_POINTS,    /* 0 (default) to 1000. */
    PLACER_MIN_GAIN,           /* 0 (default) to 1. */
    PLACER_FRONTIER_AGAINST    /* A placer_objective other than the instance's. Default none, which
                                  is the period, or for the period the latency. */
} placer_option;

/* Polled several times a millisecond, from any of the solve's threads. True cancels. */
typedef bool placer_cancel_fn(void *context);

typedef enum { PLACER_BETTER_PLAN, PLACER_BETTER_BOUND } placer_event;

/* `so_far` is lent for the call. Calls never overlap, and the search waits for them. Improvements
 * are gathered into one call every few milliseconds, so a quick solve may make none. */
typedef void placer_progress_fn(void *context, placer_event event, const placer_result *so_far);

PLACER_API placer_options *placer_options_new(void);
PLACER_API void placer_options_free(placer_options *options);
/* PLACER_INVALID, with nothing changed, if the value is out of range. */
PLACER_API placer_error placer_options_set(placer_options *options, placer_option option,
                                           double value);
/* INFINITY stands for "none". */
PLACER_API double placer_options_get(const placer_options *options, placer_option option);
PLACER_API void placer_options_on_cancel(placer_options *options, placer_cancel_fn *cancel,
                                         void *context);
PLACER_API void placer_options_on_progress(placer_options *options, placer_progress_fn *progress,
                                           void *context);
/* A plan to start from, such as an interrupted solve's best: every service in running order, and
 * how many of them each processor hosts. Copied. Its replicas are chosen anew. A plan that is not
 * valid is passed over. */
PLACER_API placer_error placer_options_start_from(placer_options *options, const size_t *order,
                                                  size_t services, const size_t *counts,
                                                  size_t processors);

/* Borrows `instance` and `options` (NULL for the defaults) for the call. On PLACER_OK, release
 * *out with placer_result_free(), whatever its status. Otherwise *out is NULL. */
PLACER_API placer_error placer_solve(const placer_instance *instance, const placer_options *options,
                                     placer_result **out);
PLACER_API void placer_result_free(placer_result *result);

/* ---- Reading a result. Whatever it returns lives as long as the result. ---- */

typedef enum {
    PLACER_RESULT_VALUE,       /* NAN without a plan. */
    PLACER_RESULT_LOWER_BOUND, /* No valid plan is better. NAN if infeasible. */
    PLACER_RESULT_GAP,         /* 1 - lower bound / value. NAN without a plan. */
    PLACER_RESULT_GAIN,        /* Over the current plan. NAN unless both are valid. */
    PLACER_RESULT_SOLVE_MS,
    PLACER_RESULT_WORK, /* Steps spent, in the unit of PLACER_WORK_LIMIT. */
    /* With PLACER_EXPLAIN and a sample: standard errors, over other samples of its size. */
    PLACER_RESULT_VALUE_ERROR,
    PLACER_RESULT_GAIN_ERROR
} placer_result_figure;

/* With PLACER_EXPLAIN. A *_GAIN is the fraction by which this plan's value would fall if that one
 * part were 10% faster, or that one limit 10% higher. For the cost, a limit's gain is that of a
 * short new search. */
typedef enum {
    PLACER_EXPLAIN_SERVICE_ROWS_IN,
    PLACER_EXPLAIN_SERVICE_TIME,  /* Computing and waiting. */
    PLACER_EXPLAIN_SERVICE_SHARE, /* Of the latency. */
    PLACER_EXPLAIN_SERVICE_GAIN,
    PLACER_EXPLAIN_PROCESSOR_GAIN,
    PLACER_EXPLAIN_LINK_GAIN,
    PLACER_EXPLAIN_SERVICE_SELECTIVITY, /* Where it stands in this plan. */
    PLACER_EXPLAIN_SERVICE_COST,        /* Its price, and the billed time that it computes for. */
    PLACER_EXPLAIN_SERVICE_COST_SHARE,
    /* 1 if the sample loses the same rows without it, and without all others so marked; else 0,
     * as for any that another must follow. NAN if it has no sample. */
    PLACER_EXPLAIN_SERVICE_REDUNDANT,
    PLACER_EXPLAIN_SERVICE_CONCURRENCY_GAIN, /* Rounded up to a whole call. NAN unless remote. */
    PLACER_EXPLAIN_SERVICE_RATE_GAIN,        /* NAN unless it has a max_rate. */
    PLACER_EXPLAIN_QUOTA_GAIN,
    PLACER_EXPLAIN_REPLICA_GAIN, /* Of a processor: with one more replica. Its rent is a loss. */
    PLACER_EXPLAIN_LINK_TIME /* That it occupies an end for, whether or not that is a processor. */
} placer_explain_figure;

PLACER_API placer_status placer_result_status(const placer_result *result);
PLACER_API placer_stop_reason placer_result_stop_reason(const placer_result *result);
PLACER_API const char *placer_result_algorithm(const placer_result *result);
/* Why no plan exists; NULL unless infeasible. */
PLACER_API const char *placer_result_reason(const placer_result *result);
/* NULL, unless a valid plan contradicted a method's proof. That is a bug in placer: please report
 * this text. The plan is still valid, and the result uses none of that method's proofs. */
PLACER_API const char *placer_result_defect(const placer_result *result);
/* What is doubtful about this plan, beside the instance's own warnings; NULL past the last one.
 * Only a final result has any. */
PLACER_API const placer_fault *placer_result_warning(const placer_result *result, size_t index);
PLACER_API double placer_result_get(const placer_result *result, placer_result_figure figure);
/* NULL if infeasible or unknown. */
PLACER_API const placer_plan *placer_result_plan(const placer_result *result);
/* NULL if the instance has no current plan. */
PLACER_API const placer_plan *placer_result_current(const placer_result *result);
PLACER_API bool placer_result_kept_current(const placer_result *result);
/* Plans that trade the objective against another measure, by rising period or else by rising cost;
 * NULL past the last one. */
PLACER_API const placer_result *placer_result_frontier(const placer_result *result, size_t index);
PLACER_API bool placer_result_is_explained(const placer_result *result);
/* `index` numbers a service, a processor, a link or a quota, as the figure says. */
PLACER_API double placer_result_explain(const placer_result *result, placer_explain_figure figure,
                                        size_t index);

#ifdef __cplusplus
}
#endif

#endif
