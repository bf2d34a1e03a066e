/* The job store: one interface to SQLite and PostgreSQL.
 *
 * The caller fills in requests and hands over a batch, which is one transaction and one sync.
 * Calls block, and a store belongs to one thread at a time.
 *
 * A running job is held by one attempt, named by the job's id and its count of attempts. Only that
 * attempt can renew, release or finish it, and an ended job never changes. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "store/job.h"

enum {
    STORE_ERROR_SIZE = 512,
    STORE_SMALL_BODY = 128 << 10,
    /* Of one request's body and result. Both databases stop at about 1 GB, and PostgreSQL does so
     * by closing the connection, which would look like an outage. */
    STORE_MOST_BYTES = 900 << 20,
    STORE_RESULT_HEAD = 8192, /* A list holds only this much of each result. */
    STORE_CURSOR_SIZE = 33,
    STORE_MOST_LABELS = 16
};

#define STORE_NO_DEADLINE INT64_MAX

/* Each lane is a queue of its own. The numbers are part of the store's format. */
enum lane {
    LANE_INSTANT, /* Solved in about a millisecond at most. */
    LANE_QUICK,
    LANE_LONG,
    LANE_SUSPECT, /* Was running in several crashes. */
    LANES
};

struct store_config {
    const char *directory; /* For SQLite. */
    bool must_exist;       /* For SQLite: do not create it. */
    const char *url;       /* For PostgreSQL, unless NULL or empty. */
    int64_t queue_limit;
    int64_t owner_queue_limit; /* Not applied to the owner "". */
    /* The bodies, names and labels of the queued jobs, or 0 for no limit. An owner other than ""
     * may fill half. So that no job is refused for ever, an empty queue or share takes one of any
     * size. */
    int64_t queue_bytes;
    int64_t result_ttl_ms;
    int64_t result_bytes;
    int64_t lease_ms;
    int max_crashes;
};

/* In brackets: the members of store_request that each reads. */
enum store_action {
    /* [id, owner, key, state, error, lane, priority, body, warnings_at, result, age_ms, spent_ms,
     * deadline_ms, about, labels, origin]
     * A job may be stored queued, already claimed, or already ended. Gives the job without its
     * result and `about`, or if the key is taken that key's job without its result. */
    STORE_INSERT,
    STORE_READ,      /* [id, owner, limit] Only `limit` bytes of the result, unless that is 0. */
    STORE_READ_BODY, /* [id, owner] */
    /* [owner, state, labels, id_prefix, cursor, limit] Newest first; JOB_STATES for any state. */
    STORE_LIST,
    STORE_CLAIM, /* [lane, priority, limit] The first jobs of at least that priority. */
    /* [deadline_ms, limit, large_limit] Jobs with no more than that left: up to `limit` whose
       bodies are at most STORE_SMALL_BODY, and `large_limit` others. Sets `next_deadline_ms`. */
    STORE_CLAIM_DUE,
    /* For these three a NULL result keeps the stored one. Each gives the job without its result,
     * or STORE_MISSING if the attempt no longer holds it. */
    STORE_RENEW,   /* [id, attempt, result, spent_ms] */
    STORE_RELEASE, /* [id, attempt, result, spent_ms] Back to the queue, unless cancelled. */
    STORE_FINISH,  /* [id, attempt, result, state, error] */
    /* [id, owner] Ends a queued job and marks a running one. STORE_MISSING if it is neither. */
    STORE_CANCEL,
    STORE_DELETE, /* [id, owner] */
    /* [deadline_ms] Takes back the jobs whose leases have less than that left; sets `changed`. */
    STORE_RECOVER,
    STORE_EXPIRE, /* Expires jobs; sets `changed`, `more`, and `total` to ended jobs' bytes. */
    STORE_COUNT,  /* Sets `total` to the number of queued jobs. */
    STORE_PROBE   /* Writes something, to learn whether writing works. */
};

enum store_outcome {
    STORE_DONE,
    STORE_MISSING,
    STORE_REPLAYED,
    STORE_KEY_REUSED,
    STORE_BAD_CURSOR,
    STORE_QUEUE_FULL,
    STORE_QUOTA_FULL,
    STORE_QUEUE_BYTES_FULL,
    STORE_QUOTA_BYTES_FULL,
    STORE_FAILED /* On PostgreSQL the write may have happened all the same. */
};

/* Why a request failed. */
enum store_fault {
    STORE_UNAVAILABLE, /* Nothing to do with the request: try it again. */
    STORE_NO_ROOM,     /* It may fit once space is freed, and a smaller write may fit now. */
    STORE_TOO_LARGE    /* The database can never hold it. */
};

struct store_row {
    struct job job;
    bool cancel_requested;
    int64_t spent_ms;    /* Solving time of earlier attempts. */
    int64_t deadline_ms; /* Time left, or STORE_NO_DEADLINE. */
    char *body;          /* Claims and STORE_READ_BODY only. */
    size_t body_length;
};

/* The request owns `rows`. To keep a row's text, take it and leave NULL. */
struct store_reply {
    enum store_outcome outcome;
    enum store_fault fault; /* With STORE_FAILED. */
    struct store_row *rows;
    size_t count;
    int64_t changed;
    int64_t total;
    int64_t next_deadline_ms;
    bool more; /* Another page, or more jobs to expire. */
    char next_cursor[STORE_CURSOR_SIZE];
};

/* Pointers are borrowed until store_apply() returns. */
struct store_request {
    struct store_request *next;
    enum store_action action;
    const char *id, *owner, *key;
    const char *body, *result;
    size_t body_length, result_length;
    /* If not 0, the key's job also counts as a replay if its body is this much of `body` and then
     * only a closing brace. */
    size_t warnings_at;
    const char *about;
    char *const *labels; /* No two alike, and at most STORE_MOST_LABELS. */
    size_t label_count;
    const char *id_prefix;       /* Hexadecimal digits, or NULL. */
    const struct origin *origin; /* May be NULL. */
    enum job_state state;
    enum job_error error;
    enum lane lane;
    int attempt;
    int64_t priority;
    int64_t age_ms; /* Since the job was received. */
    int64_t spent_ms;
    int64_t deadline_ms; /* Time left, or STORE_NO_DEADLINE. */
    const char *cursor;  /* NULL for the first page. */
    int64_t limit, large_limit;
    int64_t owner_jobs, owner_bytes; /* For the store's own use. */
    struct store_reply reply;
};

struct store;

/* Creates or migrates the schema. An SQLite store is locked against other processes. A store that
 * is full or unavailable opens all the same, and works once that has passed. NULL, with a message
 * free of passwords, on any other failure. */
struct store *store_open(const struct store_config *config, char error[STORE_ERROR_SIZE]);
void store_close(struct store *store);

/* Carries out a list of requests in order and replaces their replies. One that cannot be carried
 * out does not fail the others. A lost connection is made again. */
void store_apply(struct store *store, struct store_request *requests);
void store_reply_release(struct store_reply *reply);

struct store_status {
    bool shared;    /* Other nodes may use it. */
    bool pooled;    /* It is reached through a pooler. */
    bool was_blank; /* Its file was there, with a length of zero. */
    /* False from a failure until a write succeeds. New jobs that find no room do not count: some
     * is kept back from them, for the jobs that are stored already. */
    bool writable;
    bool healthy; /* It is writable, and has room for new jobs. */
    char failure[STORE_ERROR_SIZE];
    uint64_t transactions, statements, failures;
};

const struct store_status *store_status(const struct store *store);

/* A hint that another node changed something. Hints may be lost, so poll as well. */
enum store_notification {
    STORE_NOTIFY_WORK = 'w',     /* Jobs were queued: in the lane whose digit is `id`, if any. */
    STORE_NOTIFY_DEADLINE = 'd', /* Jobs with deadlines were queued. */
    STORE_NOTIFY_STATE = 's',    /* This job was claimed, ended, released or deleted. */
    STORE_NOTIFY_STOP = 'c',     /* This job was cancelled or deleted. */
    STORE_NOTIFY_PLAN = 'p'      /* This job has a better result. */
};

/* A descriptor that is readable when there may be notifications, or -1. It changes with the
 * connection. */
int store_notification_fd(const struct store *store);
/* False if there are no more for now. */
bool store_take_notification(struct store *store, enum store_notification *kind,
                             char id[JOB_ID_SIZE]);

/* Copies every job that `to` lacks, in order. Running jobs arrive queued. */
bool store_copy(struct store *from, struct store *to, size_t *copied, size_t *skipped,
                char error[STORE_ERROR_SIZE]);

#endif
