/* From requests to statements, and from rows to replies. */
#include "store/internal.h"
#include "store/labels.h"

#include <stdio.h>
#include <stdlib.h>

/* The size cap spares results this new, so that whoever submitted them can still fetch them. */
enum { FRESH_RESULT_MS = 2000 };

/* The jobs that one STORE_EXPIRE may expire, by age or by size: as a rule, and on a full disk. */
enum { EXPIRY_BATCH = 1000, SMALL_EXPIRY_BATCH = 8 };

static bool copy_value(const struct sql_value *value, char **copy, size_t *length)
{
    if (value->null)
        return true;
    *copy = malloc(value->length + 1);
    if (!*copy)
        return false;
    memcpy(*copy, value->data, value->length);
    (*copy)[value->length] = '\0';
    *length = value->length;
    return true;
}

static void copy_short(const struct sql_value *value, char *copy, size_t size)
{
    snprintf(copy, size, "%.*s", (int)value->length, value->null ? "" : value->data);
}

static struct store_row *add_row(struct store_reply *reply)
{
    /* The array doubles each time its count reaches a power of two. */
    if ((reply->count & (reply->count - 1)) == 0) {
        size_t capacity = reply->count ? 2 * reply->count : 1;
        struct store_row *rows = realloc(reply->rows, capacity * sizeof *rows);
        if (!rows)
            return NULL;
        reply->rows = rows;
    }
    struct store_row *row = &reply->rows[reply->count++];
    *row = (struct store_row){0};
    return row;
}

static bool read_job(void *context, const struct sql_value *columns)
{
    struct store_row *row = add_row(context);
    if (!row)
        return false;
    struct job *job = &row->job;
    struct origin *origin = &job->origin;
    copy_short(&columns[COLUMN_ID], job->id, sizeof job->id);
    copy_short(&columns[COLUMN_REQUEST_ID], origin->request_id, sizeof origin->request_id);
    copy_short(&columns[COLUMN_TRACEPARENT], origin->traceparent, sizeof origin->traceparent);
    /* These index tables, so a damaged row must not carry them out of range. */
    uint64_t state = (uint64_t)columns[COLUMN_STATE].integer;
    uint64_t error = (uint64_t)columns[COLUMN_ERROR].integer;
    job->state = state < JOB_STATES ? (enum job_state)state : JOB_FAILED;
    job->error = state < JOB_STATES && error < JOB_ERRORS ? (enum job_error)error : JOB_UNREADABLE;
    job->attempts = (int)columns[COLUMN_ATTEMPTS].integer;
    job->created_at = columns[COLUMN_CREATED_AT].integer;
    job->started_at = columns[COLUMN_STARTED_AT].integer;
    job->finished_at = columns[COLUMN_FINISHED_AT].integer;
    job->expires_at = columns[COLUMN_EXPIRES_AT].integer;
    job->position = columns[COLUMN_POSITION].integer;
    row->cancel_requested = columns[COLUMN_CANCEL_REQUESTED].integer != 0;
    row->spent_ms = columns[COLUMN_SPENT_MS].integer;
    const struct sql_value *deadline = &columns[COLUMN_DEADLINE_MS];
    row->deadline_ms = deadline->null ? STORE_NO_DEADLINE : deadline->integer;
    size_t about_length;
    return copy_value(&columns[COLUMN_ABOUT], &job->about, &about_length) &&
           copy_value(&columns[COLUMN_RESULT], &job->result, &job->result_length);
}

static bool read_job_and_body(void *context, const struct sql_value *columns)
{
    struct store_reply *reply = context;
    if (!read_job(reply, columns))
        return false;
    struct store_row *row = &reply->rows[reply->count - 1];
    return copy_value(&columns[COLUMN_EXTRA], &row->body, &row->body_length);
}

static bool read_job_of_key(void *context, const struct sql_value *columns)
{
    struct store_reply *reply = context;
    reply->outcome = columns[COLUMN_EXTRA].integer ? STORE_REPLAYED : STORE_KEY_REUSED;
    return read_job(reply, columns);
}

int64_t store_request_charge(const struct store_request *request)
{
    size_t about_length = request->about ? strlen(request->about) : 0;
    return (int64_t)(request->body_length + about_length +
                     request->label_count * LABEL_INDEX_BYTES);
}

static void send_insert(struct store *store, struct store_request *request)
{
    struct driver *driver = store->driver;
    struct store_reply *reply = &request->reply;
    struct sql_value key = sql_blob(request->key);
    struct sql_value body = sql_bytes(request->body, request->body_length);
    if (reply->outcome == STORE_DONE) {
        /* Room for the answer is taken now: nothing may fail once the job is committed. */
        if (!add_row(reply))
            driver_fail(driver, "out of memory");
        reply->count = 0;
        struct sql_value deadline = sql_integer(request->deadline_ms);
        deadline.null = request->deadline_ms == STORE_NO_DEADLINE;
        int64_t term =
            request->state == JOB_RUNNING ? store->config.lease_ms : store->config.result_ttl_ms;
        struct sql_value about = sql_blob(request->about);
        struct sql_value request_id =
            sql_text(request->origin ? request->origin->request_id : NULL);
        struct sql_value trace = sql_text(request->origin ? request->origin->traceparent : NULL);
        SQL_RUN(driver, SQL_INSERT, (struct sql_sink){.changed = &reply->changed},
                sql_text(request->id), sql_text(request->owner), key, sql_integer(request->state),
                sql_integer(request->error), sql_integer(request->lane),
                sql_integer(request->priority), sql_integer(request->age_ms),
                sql_integer(request->spent_ms), sql_integer(term), deadline,
                sql_integer(store_request_charge(request)),
                sql_bytes(request->result, request->result_length), body, about, request_id, trace);
        SQL_RUN(driver, SQL_INSERT_BODY, (struct sql_sink){0}, body);
        SQL_RUN(driver, SQL_INSERT_DETAILS, (struct sql_sink){0}, about, request_id, trace);
        struct label_hash hash;
        for (size_t k = 0; k < request->label_count; k++)
            SQL_RUN(driver, SQL_INSERT_LABEL, (struct sql_sink){0}, sql_text(request->id),
                    label_hashed(driver, request->labels[k], &hash));
    }
    /* A replay needs no room, so it is looked for even when the queue is full. */
    struct sql_sink earlier = {.row = read_job_of_key, .context = reply};
    if (request->key)
        SQL_RUN(driver, SQL_FIND_KEY, earlier, key, sql_text(request->owner), sql_text(request->id),
                body, sql_integer((int64_t)request->warnings_at));
}

static void conclude_insert(const struct store *store, struct store_request *request)
{
    struct store_reply *reply = &request->reply;
    if (reply->outcome != STORE_DONE)
        return;
    if (reply->changed == 0) {
        reply->outcome = STORE_FAILED; /* The key's job was deleted between the statements. */
        return;
    }
    int64_t now = store->driver->now;
    struct job *job = &reply->rows[reply->count++].job;
    snprintf(job->id, sizeof job->id, "%s", request->id);
    job->state = request->state;
    job->error = request->error;
    job->created_at = now - request->age_ms;
    if (request->origin)
        job->origin = *request->origin;
    if (job->state != JOB_QUEUED) {
        job->attempts = 1;
        job->started_at = now - request->spent_ms;
    }
    if (job_has_ended(job)) {
        job->finished_at = now;
        job->expires_at = now + store->config.result_ttl_ms;
    }
}

static int64_t expiry_batch(const struct store *store)
{
    return store->short_of_room ? SMALL_EXPIRY_BATCH : EXPIRY_BATCH;
}

static void send_expire(struct store *store, struct store_reply *reply)
{
    struct driver *driver = store->driver;
    struct sql_sink removed = {.changed = &reply->changed};
    struct sql_value batch = sql_integer(expiry_batch(store));
    SQL_RUN(driver, SQL_EXPIRE, removed, batch);
    driver->methods->run(driver, SQL_USAGE, NULL, 0, integer_sink(&reply->total));
    driver->methods->flush(driver);
    if (reply->total <= store->config.result_bytes)
        return;
    SQL_RUN(driver, SQL_TRIM, removed, batch,
            sql_integer(reply->total - store->config.result_bytes), sql_integer(FRESH_RESULT_MS));
    driver->methods->run(driver, SQL_USAGE, NULL, 0, integer_sink(&reply->total));
}

/* A job becomes a suspect two attempts before it would fail. Suspects run one at a time, so the
 * jobs that merely ran beside a guilty one get those attempts without it. */
static int crashes_of_a_suspect(const struct store_config *config)
{
    return config->max_crashes > 2 ? config->max_crashes - 2 : 1;
}

void store_request_send(struct store *store, struct store_request *request)
{
    struct driver *driver = store->driver;
    struct store_reply *reply = &request->reply;
    struct sql_sink jobs = {.row = read_job, .context = reply};
    struct sql_sink bodies = {.row = read_job_and_body, .context = reply};
    struct sql_sink written = {read_job, reply, &reply->changed};
    struct sql_sink claimed = {read_job_and_body, reply, &reply->changed};
    struct sql_value id = sql_text(request->id);
    struct sql_value owner = sql_text(request->owner);
    struct sql_value attempt = sql_integer(request->attempt);
    struct sql_value spent = sql_integer(request->spent_ms);
    struct sql_value result = sql_bytes(request->result, request->result_length);
    struct sql_value lease = sql_integer(store->config.lease_ms);
    struct sql_value ttl = sql_integer(store->config.result_ttl_ms);

    if (request->body_length + request->result_length > STORE_MOST_BYTES) {
        driver_fail_as(driver, STORE_TOO_LARGE, "a job is too large for the store");
        return;
    }
    switch (request->action) {
    case STORE_INSERT:
        send_insert(store, request);
        break;
    case STORE_READ:
        SQL_RUN(driver, SQL_READ, jobs, id, owner,
                sql_integer(request->limit > 0 ? request->limit : STORE_MOST_BYTES));
        break;
    case STORE_READ_BODY:
        SQL_RUN(driver, SQL_READ_BODY, bodies, id, owner);
        break;
    case STORE_LIST:
        listing_send(driver, request, jobs);
        break;
    case STORE_CLAIM:
        SQL_RUN(driver, SQL_CLAIM, claimed, lease, sql_integer(request->limit),
                sql_integer(request->lane), sql_integer(request->priority));
        break;
    case STORE_CLAIM_DUE:
        SQL_RUN(driver, SQL_CLAIM_DUE, claimed, lease, sql_integer(request->limit),
                sql_integer(request->deadline_ms), sql_integer(0), sql_integer(STORE_SMALL_BODY));
        SQL_RUN(driver, SQL_CLAIM_DUE, claimed, lease, sql_integer(request->large_limit),
                sql_integer(request->deadline_ms), sql_integer(STORE_SMALL_BODY + 1),
                sql_integer(INT64_MAX));
        reply->next_deadline_ms = STORE_NO_DEADLINE;
        driver->methods->run(driver, SQL_NEXT_DEADLINE, NULL, 0,
                             integer_sink(&reply->next_deadline_ms));
        break;
    case STORE_RENEW:
        SQL_RUN(driver, request->result ? SQL_CHECKPOINT : SQL_RENEW, written, id, attempt, spent,
                lease, result);
        break;
    case STORE_RELEASE:
        SQL_RUN(driver, SQL_RELEASE, written, id, attempt, spent, ttl, result);
        break;
    case STORE_FINISH:
        SQL_RUN(driver, SQL_FINISH, written, id, attempt, sql_integer(request->state),
                sql_integer(request->error), ttl, result);
        break;
    case STORE_CANCEL:
        SQL_RUN(driver, SQL_CANCEL, written, id, owner, ttl);
        break;
    case STORE_DELETE:
        SQL_RUN(driver, SQL_DELETE, written, id, owner);
        break;
    case STORE_RECOVER:
        SQL_RUN(driver, SQL_EVICT_FROZEN, (struct sql_sink){0},
                store->config.lease_ms > FROZEN_MS ? lease : sql_integer(FROZEN_MS));
        SQL_RUN(driver, SQL_RECOVER, written, sql_integer(store->config.max_crashes),
                sql_integer(crashes_of_a_suspect(&store->config)), ttl,
                sql_integer(request->deadline_ms));
        break;
    case STORE_EXPIRE:
        send_expire(store, reply);
        break;
    case STORE_COUNT:
        driver->methods->run(driver, SQL_COUNT_QUEUED, NULL, 0, integer_sink(&reply->total));
        break;
    case STORE_PROBE:
        driver->methods->run(driver, SQL_PROBE, NULL, 0,
                             (struct sql_sink){.changed = &reply->changed});
        break;
    }
}

void store_request_conclude(const struct store *store, struct store_request *request)
{
    if (request->action == STORE_INSERT)
        conclude_insert(store, request);
    else if (request->action == STORE_LIST)
        listing_conclude(store->driver, request);
    else if (request->action == STORE_EXPIRE)
        request->reply.more = request->reply.changed >= expiry_batch(store);
    else if (request->id && request->reply.count == 0)
        request->reply.outcome = STORE_MISSING;
}
