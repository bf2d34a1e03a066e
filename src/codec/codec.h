/* JSON and CSV to and from libplacer.
 *
 * Nothing here does IO or keeps state, so any thread may call it. Every *_release leaves its
 * argument zeroed and accepts one that is zeroed already. */
#ifndef CODEC_CODEC_H
#define CODEC_CODEC_H

#include <placer/placer.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* UTF-8 from malloc(), with a NUL after `length` bytes. `data` is NULL if memory ran out. */
struct codec_text {
    char *data;
    size_t length;
};

void codec_text_release(struct codec_text *text);

/* ---- Errors ---- */

enum codec_failure {
    CODEC_INVALID_JSON = 1, /* "invalid_json", 400: see `line` and `column`. */
    CODEC_LIMIT_EXCEEDED,   /* "limit_exceeded", 413: see `limit` and `maximum`. */
    CODEC_INVALID_INSTANCE, /* "invalid_instance", 422: see `faults`. Tables fail this way too. */
    CODEC_NO_MEMORY         /* "out_of_memory", 503. */
};

struct codec_fault {
    char *pointer; /* A JSON Pointer into the instance; "" is the whole of it. */
    char *detail;  /* For a table it begins with the row and column. */
    size_t row;    /* Of a table, from 1 as a spreadsheet counts; else 0. */
    size_t column;
};

struct codec_error {
    enum codec_failure failure;
    char detail[512]; /* One sentence in valid UTF-8, always set. */
    size_t line;      /* From 1. */
    size_t column;
    const char *limit; /* The name of a member of codec_limits. */
    size_t maximum;
    struct codec_fault *faults; /* At most 1,000. */
    size_t fault_count;
    struct codec_text instance; /* A readable table's JSON form; else its `data` is NULL. */
    bool is_in_sample;          /* The faults are those of the input's sample, not of its body. */
};

void codec_error_release(struct codec_error *error);
const char *codec_error_code(const struct codec_error *error);
int codec_error_status(const struct codec_error *error); /* For HTTP. */

/* ---- Decoding ---- */

/* Bytes, tokens and depth are checked before anything is parsed. A token is a JSON value (two
 * for an array, an object or a table's cell) or a member's name. Each costs up to 120 bytes.
 */
struct codec_limits {
    size_t max_body_bytes;
    size_t max_json_tokens;
    size_t max_json_depth;
    size_t max_services;
    size_t max_processors;
    size_t max_batch;
    double max_time_limit_ms; /* A larger option is a fault; a larger default is lowered. */
    size_t max_threads;       /* options.threads is lowered to this. */
};

/* 32 MiB, 4,000,000 tokens, depth 32, 200,000 services, 1,000 processors, batches of 1,000,
 * 300 s and 1,024 threads. */
extern const struct codec_limits codec_default_limits;
/* For local files, and for stored instances, which passed the limits of their day. */
extern const struct codec_limits codec_no_limits;

enum codec_format { CODEC_JSON, CODEC_TABLE /* CSV or TSV. */ };

/* A flag or query parameter, which completes or overrides the body:
 *
 *   processors    "edge:1,cloud:8" (name, then speed if not 1), or a JSON array
 *   links         "0,10,1", or a JSON array
 *   quotas        "tokens:30,calls:2" (name, then allowance), or a JSON object
 *   current_plan  a JSON array
 *   name          any text
 *   label         "key=value", once for each label
 *   base          a JSON object with any of an instance's fields; all else overrides it
 *   table         "sample" if the table is one, for the services of `base`; else "services"
 *   decimal       "point" or "comma", for a table whose numbers could be read either way
 *
 * The instance's other single values (objective, max_period, ...) and the members of `options` are
 * as in JSON, without quotes. Any other name is a fault. */
struct codec_parameter {
    const char *name;
    const char *value;
};

/* A body in UTF-16, or with a byte-order mark, is read as that. Otherwise a table is in `charset`,
 * or without one in UTF-8 or else Windows-1252. JSON is UTF-8 by its standard, and is often
 * mislabelled, so there `charset` counts only if the body is not UTF-8.
 *
 * The body needs no final NUL, and nothing points into it after the call. */
struct codec_input {
    const char *body;
    size_t length;
    enum codec_format format;
    const struct codec_parameter *parameters;
    size_t parameter_count;
    const char *charset; /* A name that iconv knows, or NULL. */
    bool is_stored;      /* Some release accepted it, so what that one let pass must pass again. */
    /* The bytes of a table with a column for each service and a row for each record, or NULL. It
     * gives those services their `passes`. No limit applies to it, so it must be a local file. */
    const char *sample;
    size_t sample_length;
};

enum { CODEC_MOST_LABELS = 16 };

struct codec_labels {
    char *pairs[CODEC_MOST_LABELS]; /* Each is "key=value". No key has a "=" of its own. */
    size_t count;
};

void codec_labels_release(struct codec_labels *labels);
/* Whether the text is "key=value" with a key that is not empty. */
bool codec_is_label(const char *text);

/* It may be moved by assignment. To keep a member past the release, take it and leave NULL. */
struct codec_request {
    placer_instance *instance; /* Finished and valid. */
    placer_options *options;   /* PLACER_DEADLINE_MS is `deadline_ms`: take off the time queued. */
    double deadline_ms;        /* From receipt; INFINITY if there is none. */
    int priority;
    bool has_current_plan;
    const char *time_unit; /* Static text; NULL if the instance names none. */
    char *name;            /* NULL if it has none. */
    struct codec_labels labels;
    /* What the instance will take, beyond what the library tells of it. */
    bool has_prices, has_ranges;
    size_t remote_services;
    size_t sample_cells; /* The sample's rows times its services. */
    /* If `json.data` is NULL, the body is plain UTF-8 JSON and says everything. Otherwise (a
     * table, another encoding, parameters) this is the same request as such JSON. Store whichever
     * applies: it decodes again as CODEC_JSON with no parameters. */
    struct codec_text json;
    /* Where a table's `json` begins its last members, the `time_unit` of its headings and its
     * `warnings`; 0 if it has neither. Release 1.0 stored the same text without them. */
    size_t warnings_at;
    struct codec_text warnings; /* What reading it had to say, as a JSON array; if anything. */
};

/* True: release `request`. False: release `error`. The other one is left zeroed. */
bool codec_decode(const struct codec_input *input, const struct codec_limits *limits,
                  struct codec_request *request, struct codec_error *error);
void codec_request_release(struct codec_request *request);

/* A parsed {"instances": [...]}. Its instances may be decoded from several threads at once; their
 * `json.data` is NULL and their faults point into the one instance. */
struct codec_batch;

/* NULL, with `error` to release, if the body as a whole is refused. `charset` is as in
 * codec_input. Copies `limits`. */
struct codec_batch *codec_batch_new(const char *body, size_t length, const char *charset,
                                    const struct codec_limits *limits, struct codec_error *error);
size_t codec_batch_count(const struct codec_batch *batch);
bool codec_batch_decode(const struct codec_batch *batch, size_t index,
                        struct codec_request *request, struct codec_error *error);
void codec_batch_free(struct codec_batch *batch);

/* Sets the plan in an encoded result as the options' starting point. False, with nothing changed,
 * if it holds no plan of this instance. */
bool codec_warm_start(const placer_instance *instance, const char *result, size_t length,
                      placer_options *options);

/* ---- Encoding: compact JSON on one line, with the shortest numbers that read back exactly ---- */

/* {time_unit?, problem, complexity, algorithm, status, stop_reason, reason?, value, lower_bound,
 * gap, period, latency, cost, throughput, bottleneck, bottleneck_kind, solve_ms, work, gain?,
 * kept_current?, placement, calls?, current?, explanation?, frontier?, warnings}
 *
 * Without a plan, value, gap, placement and those from period to bottleneck_kind are null;
 * lower_bound is null, and reason is present, if infeasible. stop_reason is null while the search
 * goes on. gain (null unless both plans are valid), kept_current and current come with a current
 * plan.
 *
 * api/openapi.yaml describes each member. The points of a frontier have no current, explanation,
 * frontier or warnings of their own.
 *
 * warnings:    [{code, pointer, detail}]: a discarded proof, the request's, then the library's.
 *
 * A text of more than `most_bytes` is not made: `data` is NULL, and `length` is above `most_bytes`.
 * If memory ran out, `length` is 0. */
struct codec_text codec_encode_answer(const struct codec_request *request,
                                      const placer_result *result, size_t most_bytes);

/* An encoded result cut down to the members before `placement`, without parsing it. */
struct codec_text codec_summarize_result(const char *result, size_t length);

/* Measures the request's current plan: {time_unit?, period, latency, cost, throughput, bottleneck,
 * bottleneck_kind, placement, calls?, violations: [{code, pointer, detail}]}. False, with `error`
 * to release, if the instance has none. */
bool codec_evaluate(const struct codec_request *request, struct codec_text *evaluation,
                    struct codec_error *error);

/* {time_unit?, problem, complexity, warnings, instance?}; instance is the request's `json`, if it
 * has one. */
struct codec_text codec_encode_validation(const struct codec_request *request);

/* What tells a job from others: {name, labels, problem, size: {services, processors}} */
struct codec_text codec_encode_about(const struct codec_request *request);

/* {lower_bound, gap, solve_ms} */
struct codec_text codec_encode_bound(const placer_result *result);

/* RFC 9457: {type: "about:blank", title, status, code, detail} and, as they apply, {line, column},
 * {limit, maximum} or {errors: [{pointer, detail, row?, column?}], table_instance?}.
 * table_instance is the error's `instance`: the RFC keeps that name for a URI. */
struct codec_text codec_encode_error(const struct codec_error *error);

#endif
