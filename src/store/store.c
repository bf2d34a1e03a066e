#include "store/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    HEADROOM_BYTES = 256 << 10, /* Kept from new jobs, so that stored ones can run and end. */
    /* A full store is ready again once the write that failed would fit, taken within these. */
    LEAST_PROBE_BYTES = 64 << 10,
    MOST_PROBE_BYTES = 1 << 20
};

static void update_status(struct store *store)
{
    store->status.healthy = store->status.writable && store->lacking_bytes == 0;
    store->status.pooled = store->driver->pooled;
    store->status.statements = store->driver->statements;
}

static void note_outage(struct store *store)
{
    store->status.writable = store->status.healthy = false;
    memcpy(store->status.failure, store->driver->error, sizeof store->status.failure);
}

struct store *store_open(const struct store_config *config, char error[STORE_ERROR_SIZE])
{
    struct store *store = calloc(1, sizeof *store);
    if (!store) {
        snprintf(error, STORE_ERROR_SIZE, "out of memory");
        return NULL;
    }
    store->config = *config;
    store->config.directory = store->config.url = NULL;
    store->status.shared = config->url && config->url[0];
    store->status.writable = true;
    store->driver = store->status.shared
                        ? postgres_open(config->url, error)
                        : sqlite_open(config->directory, !config->must_exist, error);
    if (!store->driver) {
        free(store);
        return NULL;
    }
    store->status.was_blank = store->driver->was_blank;
    if (store->driver->disconnected)
        note_outage(store);
    update_status(store);
    return store;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    store->driver->methods->close(store->driver);
    free(store);
}

void store_reply_release(struct store_reply *reply)
{
    for (size_t i = 0; i < reply->count; i++) {
        free(reply->rows[i].job.result);
        free(reply->rows[i].job.about);
        free(reply->rows[i].body);
    }
    free(reply->rows);
    *reply = (struct store_reply){0};
}

static bool writes(const struct store_request *request)
{
    return request->action != STORE_READ && request->action != STORE_READ_BODY &&
           request->action != STORE_LIST && request->action != STORE_COUNT;
}

static bool is_new_work(const struct store_request *request)
{
    return request->action == STORE_INSERT || request->action == STORE_PROBE;
}

static void note_write(struct store *store, const struct store_request *request)
{
    if (is_new_work(request))
        store->lacking_bytes = 0;
    /* A lease fits where a result does not, so it is no sign that more jobs could be run. */
    if (request->action != STORE_RENEW || store->lacking_bytes == 0)
        store->status.writable = true;
}

static void note_failure(struct store *store, const struct store_request *request)
{
    enum store_fault fault = request->reply.fault;
    store->status.failures++;
    if (fault == STORE_TOO_LARGE)
        return;
    if (fault == STORE_NO_ROOM) {
        int64_t bytes = store_request_charge(request) + (int64_t)request->result_length;
        store->lacking_bytes =
            MAX(store->lacking_bytes, MIN(LEAST_PROBE_BYTES + bytes, MOST_PROBE_BYTES));
    }
    if (fault != STORE_NO_ROOM || !is_new_work(request))
        store->status.writable = false;
}

static void keep_headroom(const struct store *store, const struct store_request *requests)
{
    int64_t bytes = 0;
    for (const struct store_request *request = requests; request; request = request->next) {
        if (request->action == STORE_PROBE)
            bytes = HEADROOM_BYTES + MAX(store->lacking_bytes, LEAST_PROBE_BYTES);
        else if (request->action == STORE_INSERT && request->reply.changed > 0)
            bytes = MAX(bytes, HEADROOM_BYTES);
    }
    if (bytes > 0 && store->driver->methods->keep_free)
        store->driver->methods->keep_free(store->driver, bytes);
}

static bool transact(struct store *store, struct store_request *requests)
{
    struct driver *driver = store->driver;
    bool writing = false;
    for (struct store_request *request = requests; request; request = request->next) {
        store_reply_release(&request->reply);
        writing |= writes(request);
    }
    driver->methods->begin(driver, writing);
    admission_decide(store, requests);
    for (struct store_request *request = requests; request; request = request->next)
        store_request_send(store, request);
    keep_headroom(store, requests);
    driver->methods->commit(driver);
    store->status.transactions++;

    for (struct store_request *request = requests; request; request = request->next) {
        if (driver->failed) {
            store_reply_release(&request->reply);
            request->reply.outcome = STORE_FAILED;
        } else {
            store_request_conclude(store, request);
            if (request->reply.changed > 0)
                note_write(store, request);
        }
    }
    if (driver->failed)
        store->bounds.taken = false;
    return !driver->failed;
}

static void evict_frozen_nodes(struct driver *driver)
{
    driver->methods->begin(driver, true);
    SQL_RUN(driver, SQL_EVICT_FROZEN, (struct sql_sink){0}, sql_integer(FROZEN_MS));
    driver->methods->commit(driver);
}

static bool transact_alone(struct store *store, struct store_request *request)
{
    struct store_request *next = request->next;
    request->next = NULL;
    /* Running out of room empties SQLite's log, which the requests before may have filled. */
    bool done = transact(store, request) ||
                (store->driver->fault == STORE_NO_ROOM && transact(store, request));
    if (!done)
        request->reply.fault = store->driver->fault;
    request->next = next;
    return done;
}

/* Alone, reads and deletes work on a full disk, and the parties to a deadlock get through. */
static void repeat_singly(struct store *store, struct store_request *requests)
{
    struct driver *driver = store->driver;
    bool may_repeat = !driver->in_doubt;
    store->short_of_room = driver->fault == STORE_NO_ROOM;
    if (driver->lock_timed_out)
        evict_frozen_nodes(driver);
    for (struct store_request *request = requests; request; request = request->next)
        if (!may_repeat || driver->disconnected || !transact_alone(store, request))
            memcpy(store->status.failure, driver->error, sizeof store->status.failure);
    store->short_of_room = false;
    /* Last, so that a failure counts for more than a success beside it. */
    for (const struct store_request *request = requests; request; request = request->next)
        if (request->reply.outcome == STORE_FAILED)
            note_failure(store, request);
}

void store_apply(struct store *store, struct store_request *requests)
{
    if (!transact(store, requests))
        repeat_singly(store, requests);
    update_status(store);
}

const struct store_status *store_status(const struct store *store)
{
    return &store->status;
}

int store_notification_fd(const struct store *store)
{
    const struct driver *driver = store->driver;
    return driver->methods->notification_fd ? driver->methods->notification_fd(driver) : -1;
}

bool store_take_notification(struct store *store, enum store_notification *kind,
                             char id[JOB_ID_SIZE])
{
    struct driver *driver = store->driver;
    if (driver->methods->take_notification && driver->methods->take_notification(driver, kind, id))
        return true;
    if (driver->disconnected)
        note_outage(store);
    return false;
}
