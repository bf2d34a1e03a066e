/* Shared by the files of the store. */
#ifndef STORE_INTERNAL_H
#define STORE_INTERNAL_H

#include "store/driver.h"

/* A session that is silent this long while others wait for its locks is taken to be frozen. It is
 * less than the lock_timeout of SQL_CLOCK. */
enum { FROZEN_MS = 3000 };

struct load {
    int64_t jobs, bytes;
};

/* Upper bounds on what is queued: the last count, and every job that has joined since. They spare
 * most inserts a count of the whole queue. */
struct queue_bounds {
    bool taken;
    int64_t position; /* Of the last job that is included. */
    struct load queued;
    struct load largest_share; /* Of any owner with a quota. */
};

struct store {
    struct store_config config;
    struct driver *driver;
    struct store_status status;
    struct queue_bounds bounds;
    int64_t lacking_bytes; /* The room that a probe must find; 0 unless the disk is full. */
    bool short_of_room;    /* The requests at hand have failed once for lack of room. */
};

/* Within a transaction, before its requests: refuses the inserts that the queue has no room for,
 * and tells the other nodes about the rest. */
void admission_decide(struct store *store, struct store_request *requests);

/* What an insert counts against the caps on bytes, besides its result. */
int64_t store_request_charge(const struct store_request *request);

/* Runs a request's statements. */
void store_request_send(struct store *store, struct store_request *request);
/* After the commit: completes its reply. */
void store_request_conclude(const struct store *store, struct store_request *request);

/* The same two steps for STORE_LIST. */
void listing_send(struct driver *driver, struct store_request *request, struct sql_sink jobs);
void listing_conclude(const struct driver *driver, struct store_request *request);

#endif
