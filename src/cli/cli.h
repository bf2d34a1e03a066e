/* The placer command: its arguments, its subcommands and how they end. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "codec/codec.h"

#include <jansson.h>

/* Scripts rely on these: see placer(1). */
enum outcome {
    OUTCOME_OK = 0,
    OUTCOME_FAILURE = 1,
    OUTCOME_USAGE = 2,
    OUTCOME_INVALID = 3,
    OUTCOME_INFEASIBLE = 4,
    OUTCOME_NO_PLAN = 5,
    OUTCOME_DAEMON = 6,
    OUTCOME_TIMEOUT = 7,
    OUTCOME_INTERRUPTED = 130
};

/* The flags that the command acts on itself. The others are parameters for the codec. */
enum setting {
    SETTING_JSON,
    SETTING_SVG,
    SETTING_BASE,
    SETTING_CURRENT,
    SETTING_SAMPLE,
    SETTING_ENCODING,
    SETTING_WAIT,
    SETTING_KEY,
    SETTING_URL,
    SETTING_TOKEN,
    SETTING_CA_FILE,
    SETTING_TIMEOUT,
    SETTING_STATE,
    SETTING_LIMIT,
    SETTING_HELP,
    SETTING_COUNT
};

enum { MOST_PARAMETERS = 40 + CODEC_MOST_LABELS };

struct arguments {
    enum outcome (*run)(const struct arguments *arguments); /* NULL if there is nothing to do. */
    const char *operand;                                    /* A file or a job's id. */
    const char *settings[SETTING_COUNT];                    /* NULL unless given. */
    struct codec_parameter parameters[MOST_PARAMETERS];
    size_t parameter_count;
    size_t label_count; /* Of those. */
};

/* Prints the help, the version or what is wrong with the command line. */
enum outcome arguments_parse(int argc, char **argv, struct arguments *arguments);

enum outcome run_solve(const struct arguments *arguments);
enum outcome run_frontier(const struct arguments *arguments);
enum outcome run_evaluate(const struct arguments *arguments);
enum outcome run_validate(const struct arguments *arguments);
enum outcome run_submit(const struct arguments *arguments);
enum outcome run_status(const struct arguments *arguments);
enum outcome run_wait(const struct arguments *arguments);
enum outcome run_cancel(const struct arguments *arguments);
enum outcome run_delete(const struct arguments *arguments);
enum outcome run_list(const struct arguments *arguments);

/* Reads and decodes the operand, or reports why not. `file`, unless NULL, gets its bytes. */
enum outcome input_load(const struct arguments *arguments, struct codec_request *request,
                        struct codec_text *file);

/* ---- Reporting: --json prints the text as it is, and anything else is drawn from its tree ---- */

/* A problem object, on standard error. `source` is what it is about. */
void report_problem(const struct arguments *arguments, const char *source, struct codec_text text);
/* Releases the error. */
enum outcome report_error(const struct arguments *arguments, struct codec_error *error);
/* The instance's warnings, on standard error, for a command whose answer has none. */
void report_warnings(const struct codec_request *request);
/* A result or an evaluation. */
enum outcome report_plan(const struct arguments *arguments, const struct codec_request *request,
                         struct codec_text text);
enum outcome report_job(const struct arguments *arguments, struct codec_text text, json_t *job);

#endif
