/* Reads the JSON of results, evaluations and jobs, whether made here or by a daemon. Whatever is
 * missing reads as "" or NAN. */
#ifndef CLI_ANSWER_H
#define CLI_ANSWER_H

#include "cli/terminal.h"

#include <jansson.h>
#include <stdbool.h>

const char *answer_text(json_t *object, const char *key);
double answer_number(json_t *object, const char *key);
bool answer_is(json_t *object, const char *key, const char *word);
const char *answer_name(json_t *names, size_t index);

/* A time of the answer. If that has a time_unit, it is shown in a unit that suits it: "2.7 s". */
struct figure answer_time(json_t *answer, double time, int digits);
/* Likewise for a value of "latency", "period", "cost" or "throughput". */
struct figure answer_measure(json_t *answer, const char *measure, double value, int digits);

/* "period", "latency" or "cost". */
const char *answer_objective(json_t *result);
bool answer_is_evaluation(json_t *answer);
bool answer_is_bottleneck(json_t *answer, json_t *stage);
/* Whether the instance has prices, or remote services. */
bool answer_has_money(json_t *answer);
bool answer_has_waits(json_t *answer);
/* Whether the throughput is worth showing beside the period. */
bool answer_has_throughput(json_t *answer);
/* Whether replicas are worth showing: one of its plans has several somewhere, or it was noted that
 * they were chosen from ranges, which an answer does not say. */
bool answer_has_replicas(json_t *answer);
void answer_note_ranges(json_t *answer);
/* Stage u of the plan that a result is compared with, or NULL. */
json_t *answer_current_stage(json_t *answer, size_t u);
/* How long the link into stage u keeps a processor busy. The last link follows the last stage. */
double answer_link_time(json_t *placement, size_t u);
/* The stage's cycle time as a fraction of the period, from 0 to 1. */
double answer_load(json_t *answer, json_t *stage);

/* What may set the period besides a processor: a remote service, or a quota. */
struct remote_load {
    const char *name;
    json_t *call;       /* NULL for a quota. */
    double time, share; /* The least period that it allows, and that as a fraction of the period. */
    bool is_bottleneck;
};

enum { MOST_CALLS_DRAWN = 12 };

/* The first few remote services, and the bottleneck unless it is a processor. */
struct remote_loads {
    struct remote_load list[MOST_CALLS_DRAWN + 1];
    size_t count, left_out;
};

struct remote_loads answer_remote_loads(json_t *answer);

/* Phrases to free, with `dot` between their parts: the measures other than the objective; a stage's
 * wait and cost, or "" if it has neither; and the calls and wait of a load. */
char *answer_other_measures(json_t *answer, const char *dot);
char *answer_wait_and_cost(json_t *answer, json_t *stage, const char *dot);
char *answer_calls(json_t *answer, const struct remote_load *load, const char *dot);
/* To free: "3 replicas (currently 2)", of stage u. */
char *answer_replicas(json_t *answer, size_t u);

/* Sentences to free. The verdict is "optimal", or what is known in its place. The comparison is
 * with the current plan, and is NULL if there is none. */
char *answer_verdict(json_t *answer);
char *answer_comparison(json_t *result);

#endif
