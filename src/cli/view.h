/* Shows results, evaluations and jobs to people. */
#ifndef CLI_VIEW_H
#define CLI_VIEW_H

#include "cli/terminal.h"

#include <jansson.h>

/* A result or an evaluation, on standard output: a drawing on a terminal, tables in a pipe. */
void view_answer(json_t *answer, bool frontier_only);
void view_job(json_t *job);
void view_jobs(json_t *jobs);

/* A member's value, to fewer digits on a terminal. */
struct figure view_figure(json_t *object, const char *key, const struct look *look);

/* Likewise a time of the answer, which `object` is a part of. */
struct figure view_time(json_t *answer, json_t *object, const char *key, const struct look *look);

/* The result's explanation, if it has one. */
void view_explanation(json_t *result, const struct look *look);

/* The chain of processors, with each one's load and services, and then the remote calls. */
void view_chain(json_t *answer, const struct look *look);

/* The same as an SVG picture. */
void view_svg(FILE *out, json_t *answer);

#endif
