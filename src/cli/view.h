/* Shows results, evaluations and jobs to people. */
#ifndef CLI_VIEW_H
#define CLI_VIEW_H

#include "cli/terminal.h"

#include <jansson.h>

/* A result or an evaluation, on standard output: a drawing on a terminal, tables in a pipe. */
void view_answer(json_t *answer, bool frontier_only);
void view_job(json_t *job);
void view_jobs(json_t *jobs);

/* The chain of processors, with each one's load and services. */
void view_chain(json_t *answer, const struct look *look);

/* The same as an SVG picture. */
void view_svg(FILE *out, json_t *answer);

#endif
