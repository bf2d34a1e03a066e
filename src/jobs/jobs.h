/* Jobs: admission, the queue, the solver threads and the store behind them.
 *
 * Call everything from the thread of the loop given to jobs_open(). Only jobs_open(), jobs_close()
 * and jobs_copy() block. Strings passed in are copied.
 *
 * A call that returns a `struct jobs_call *` answers through its callback, on the loop and never
 * from inside the call itself. It returns NULL, and never calls back, if memory ran out. The
 * handle is valid until the last answer begins, or until jobs_abandon().
 *
 * `owner` names the caller's token, "" without tokens. Another owner's job is JOBS_NOT_FOUND. */
#ifndef JOBS_JOBS_H
#define JOBS_JOBS_H

#include "codec/codec.h"
#include "jobs/shared_text.h"
#include "store/store.h"

#include <uv.h>

struct jobs;
struct jobs_call;

enum jobs_role {
    JOBS_ROLE_ALL,
    JOBS_ROLE_API,   /* Runs no stored job; jobs_solve() still works. Needs PostgreSQL. */
    JOBS_ROLE_WORKER /* Runs stored jobs; its HTTP layer offers no API. Needs PostgreSQL. */
};

struct jobs_config {
    const char *state_dir; /* Created if missing. Unused with `store_url`. */
    const char *store_url; /* postgresql://...; NULL or "" for SQLite in `state_dir`. */
    enum jobs_role role;
    size_t workers;            /* Long solves at once. Two more threads are kept for quick work. */
    size_t queue_limit;        /* Queued jobs in the store; also solves waiting on this node. */
    size_t owner_queue_limit;  /* The same for one token; not applied to the owner "". */
    int64_t queue_bytes;       /* Of the queued jobs' bodies. One token may fill half. */
    size_t max_result_bytes;   /* A solve whose encoded result is larger fails. */
    size_t solve_memory_bytes; /* The budget of one solve. */
    int64_t quick_ms;          /* Time limits up to this count as quick work. */
    int64_t result_ttl_ms;     /* How long an ended job is kept. */
    int64_t result_bytes;      /* Past this total, the oldest ended jobs expire early. */
    int64_t lease_ms;          /* A silent node loses its jobs after this long. At least 500. */
    int max_crashes;           /* A job fails once this many attempts were lost with their node. */
};

/* One worker, and otherwise the daemon's defaults. */
extern const struct jobs_config jobs_default_config;

enum { JOBS_ERROR_SIZE = 512 };

/* Opens the store, requeues what a crash left running and starts the threads. On failure returns
 * NULL with a message for the operator, free of passwords, in `error`. A store that is full or
 * unavailable opens all the same, and is not ready. */
struct jobs *jobs_open(uv_loop_t *loop, const struct jobs_config *config,
                       char error[JOBS_ERROR_SIZE]);

/* Refuses new work with JOBS_DRAINING, stops the running solves and puts their jobs back in the
 * queue with their best plans. Waits and subscriptions end with the job as it stands, and calls to
 * jobs_solve() with their best plans. Calls `done` once nothing is in flight. Call it once. */
void jobs_drain(struct jobs *jobs, void (*done)(void *context), void *context);

/* Call after the drain is done (inside `done` is fine) and once no more calls will be made. Calls
 * still open are dropped unanswered. Memory is freed when the loop next runs. Accepts NULL. */
void jobs_close(struct jobs *jobs);

enum jobs_status {
    JOBS_OK,
    JOBS_NOT_FOUND,        /* 404 */
    JOBS_KEY_REUSED,       /* 422: the idempotency key came with another body before. */
    JOBS_BAD_CURSOR,       /* 400 */
    JOBS_QUEUE_FULL,       /* 429 */
    JOBS_QUOTA_FULL,       /* 429: this owner's share of the queue. */
    JOBS_QUEUE_BYTES_FULL, /* 429 */
    JOBS_QUOTA_BYTES_FULL, /* 429 */
    JOBS_RESULT_TOO_LARGE, /* 413 */
    JOBS_DRAINING,         /* 503 */
    JOBS_UNAVAILABLE,      /* 503: the store is full, failing or unreachable. */
    JOBS_NO_MEMORY,        /* 503 */
    JOBS_INTERNAL          /* 500: a solver's answer failed the final check. */
};

/* JOBS_OK, JOBS_DRAINING or JOBS_UNAVAILABLE. */
enum jobs_status jobs_readiness(const struct jobs *jobs);

struct jobs_estimate {
    enum lane lane;
    size_t instance_bytes; /* Of the decoded request, but for what is in proportion to its body. */
    size_t result_bytes;   /* The most that it can take, but for warnings and violations. */
};

/* Takes time in proportion to the instance. Unlike the rest, any thread may call it. */
struct jobs_estimate jobs_estimate(const struct jobs *jobs, const struct codec_request *request);

enum jobs_event { JOBS_EVENT_STATE, JOBS_EVENT_PLAN, JOBS_EVENT_BOUND };

/* What jobs_solve() made of one request. */
struct jobs_outcome {
    enum jobs_status status;  /* JOBS_OK, or why there is no result. */
    struct codec_text result; /* To keep it, take it and leave it zeroed. */
};

/* Lent for the callback. Unless `status` is JOBS_OK, only `last` is set. */
struct jobs_answer {
    enum jobs_status status;
    bool last;             /* False only while a subscription goes on. */
    const struct job *job; /* Submit, get, cancel, and JOBS_EVENT_STATE. Its result is `text`. */
    bool replayed;         /* Submit: the idempotency key had made this job before. */
    enum jobs_event event; /* Subscribe. */
    /* JSON: the result of `job`, or the data of a plan or bound event. Hold it to keep it. */
    struct shared_text *text;
    struct codec_text *instance;   /* To keep it, take it and leave it zeroed. */
    const struct job *list;        /* List: `count` jobs. */
    const char *next_cursor;       /* List: NULL on the last page. */
    struct jobs_outcome *outcomes; /* Solve: `count` of them, in the order of the requests. */
    size_t count;
};

/* May call any function here, jobs_abandon() on an unfinished subscription included. */
typedef void jobs_answer_fn(void *context, const struct jobs_answer *answer);

struct jobs_caller {
    const char *owner;
    struct origin origin;
    uint64_t received_ns; /* uv_hrtime() at receipt, from which deadlines run; 0 for now. */
    jobs_answer_fn *answer;
    /* For jobs_submit() and jobs_solve(), one for each request. If NULL they are made here. */
    const struct jobs_estimate *estimates;
    /* If set, jobs_submit() calls it once the store is done with the body, ahead of any wait. */
    void (*stored)(void *context);
    void *context;
};

/* Answers once the job is on disk and has ended or `wait_ms` has passed. It may have ended even
 * with no wait. Always takes `request` and leaves it zeroed. Stores `request->json`, which must be
 * set. `key` is the idempotency key or NULL; a submission whose key is still being stored waits for
 * that job, so there is no conflict to report. */
struct jobs_call *jobs_submit(struct jobs *jobs, const struct jobs_caller *caller,
                              struct codec_request *request, const char *key, int64_t wait_ms);

/* The job, once it has ended or `wait_ms` has passed. `id` may be any text. */
struct jobs_call *jobs_get(struct jobs *jobs, const struct jobs_caller *caller, const char *id,
                           int64_t wait_ms);

/* A state event, the best plan so far if there is one, then events as they happen. The last answer
 * is a state event (the job ended, or this node drains) or a failure (JOBS_NOT_FOUND: deleted). */
struct jobs_call *jobs_subscribe(struct jobs *jobs, const struct jobs_caller *caller,
                                 const char *id);

/* The stored instance, in `instance`. */
struct jobs_call *jobs_instance(struct jobs *jobs, const struct jobs_caller *caller,
                                const char *id);

/* Answers with the ended job. If its node stays silent for two seconds, answers with the job still
 * running: the request is on disk, and the job will end as cancelled. */
struct jobs_call *jobs_cancel(struct jobs *jobs, const struct jobs_caller *caller, const char *id);

struct jobs_call *jobs_delete(struct jobs *jobs, const struct jobs_caller *caller, const char *id);

/* A job must pass all of these. */
struct jobs_filter {
    enum job_state state;                  /* JOB_STATES for any. */
    const char *labels[CODEC_MOST_LABELS]; /* Each is "key=value". */
    size_t label_count;
    const char *id_prefix; /* Hexadecimal digits, no more than an id has; or NULL. */
};

/* Newest first; `cursor` is NULL for the first page. Each `result` is a summary
 * (codec_summarize_result). */
struct jobs_call *jobs_list(struct jobs *jobs, const struct jobs_caller *caller,
                            const struct jobs_filter *filter, size_t limit, const char *cursor);

/* Solves `count` requests (0 is fine) and stores nothing. Always takes them and leaves them zeroed;
 * the array stays the caller's. A zeroed request is passed over, and its outcome is zeroed. */
struct jobs_call *jobs_solve(struct jobs *jobs, const struct jobs_caller *caller,
                             struct codec_request *requests, size_t count);

/* No more answers. A jobs_solve() stops and frees its workers; a job lives on. Accepts NULL. */
void jobs_abandon(struct jobs_call *call);

/* Since this node started, except for the gauges. */
struct jobs_counters {
    uint64_t submitted;         /* Jobs stored; replays are not counted. */
    uint64_t ended[JOB_STATES]; /* By end state. */
    uint64_t refused;           /* For a full queue or quota. */
    uint64_t recovered;         /* Taken back after a crash or a lapsed lease. */
    uint64_t expired;
    uint64_t solves; /* Stored or not. */
    double solve_seconds;
    uint64_t defects; /* Solves in which a proof was found false and discarded. */
    uint64_t store_transactions;
    uint64_t store_statements;
    uint64_t store_failures;
    /* Gauges. The last two cover every node and may be a few seconds old. */
    size_t workers;
    size_t running;        /* Solves on this node's threads. */
    size_t waiting_solves; /* Waiting on this node for a thread. */
    size_t waiters;        /* Long polls and subscriptions. */
    size_t queued;
    int64_t result_bytes;
};

void jobs_read_counters(const struct jobs *jobs, struct jobs_counters *counters);

/* Copies every job of the SQLite store in `state_dir`, which no daemon may be using, into the
 * PostgreSQL store at `store_url`. Jobs already there are passed over, so it can be run again. */
bool jobs_copy(const char *state_dir, const char *store_url, size_t *copied, size_t *skipped,
               char error[JOBS_ERROR_SIZE]);

#endif
