/* Reads the JSON of results, evaluations and jobs, whether made here or by a daemon. Whatever is
 * missing reads as "" or NAN. */
#ifndef CLI_ANSWER_H
#define CLI_ANSWER_H

#include <jansson.h>
#include <stdbool.h>

const char *answer_text(json_t *object, const char *key);
double answer_number(json_t *object, const char *key);
bool answer_is(json_t *object, const char *key, const char *word);
const char *answer_name(json_t *names, size_t index);

/* "period" or "latency". */
const char *answer_objective(json_t *result);
bool answer_is_evaluation(json_t *answer);
bool answer_is_bottleneck(json_t *answer, json_t *stage);
/* The stage's cycle time as a fraction of the period, from 0 to 1. */
double answer_load(json_t *answer, json_t *stage);

/* Sentences to free. The verdict is "optimal", or what is known in its place. The comparison is
 * with the current plan, and is NULL if there is none. */
char *answer_verdict(json_t *answer);
char *answer_comparison(json_t *result);

#endif
