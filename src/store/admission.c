/* The queue's limits and the owners' quotas. They are exact across nodes, because every transaction
 * that queues new jobs holds one lock. Jobs that come back from a worker are never refused. */
#include "store/internal.h"

#include <sys/param.h>

/* After more new jobs than this, queued or not, the queue is counted afresh. */
enum { MOST_NEWCOMERS = 2000 };

static bool joins_queue(const struct store_request *request)
{
    return request->action == STORE_INSERT && request->state == JOB_QUEUED;
}

static struct load sum(struct load a, struct load b)
{
    return (struct load){a.jobs + b.jobs, a.bytes + b.bytes};
}

static struct load load_of(const struct store_request *request)
{
    return (struct load){1, store_request_charge(request)};
}

static bool read_load(void *context, const struct sql_value *columns)
{
    *(struct load *)context = (struct load){columns[0].integer, columns[1].integer};
    return true;
}

/* Adds to what each of the owner's requests finds queued ahead of it. */
static void charge_owner(struct store_request *requests, struct sql_value owner, struct load load)
{
    for (struct store_request *request = requests; request; request = request->next) {
        if (joins_queue(request) && strlen(request->owner) == owner.length &&
            memcmp(request->owner, owner.data, owner.length) == 0) {
            request->owner_jobs += load.jobs;
            request->owner_bytes += load.bytes;
        }
    }
}

struct count {
    struct queue_bounds *bounds;
    struct store_request *requests;
};

static bool count_owner(void *context, const struct sql_value *columns)
{
    const struct count *count = context;
    struct load share, *largest = &count->bounds->largest_share;
    struct sql_value owner = columns[2];
    read_load(&share, columns);
    count->bounds->queued = sum(count->bounds->queued, share);
    if (owner.length > 0)
        *largest = (struct load){MAX(largest->jobs, share.jobs), MAX(largest->bytes, share.bytes)};
    charge_owner(count->requests, owner, share);
    return true;
}

static void count_queue(struct store *store, struct store_request *requests)
{
    struct driver *driver = store->driver;
    store->bounds = (struct queue_bounds){.position = store->bounds.position};
    for (struct store_request *request = requests; request; request = request->next)
        request->owner_jobs = request->owner_bytes = 0;
    struct count count = {&store->bounds, requests};
    driver->methods->run(driver, SQL_COUNT_BY_OWNER, NULL, 0,
                         (struct sql_sink){.row = count_owner, .context = &count});
    driver->methods->flush(driver);
    store->bounds.taken = !driver->failed;
}

/* Takes the lock, and adds the jobs that any node has queued since the last look. */
static void update_bounds(struct store *store)
{
    struct driver *driver = store->driver;
    struct queue_bounds *bounds = &store->bounds;
    int64_t position = 0;
    struct load newcomers = {0};
    struct sql_sink counted = {.row = read_load, .context = &newcomers};
    driver->methods->run(driver, SQL_LOCK_QUEUE, NULL, 0, (struct sql_sink){0});
    driver->methods->run(driver, SQL_LAST_POSITION, NULL, 0, integer_sink(&position));
    SQL_RUN(driver, SQL_COUNT_NEWCOMERS, counted, sql_integer(bounds->position),
            sql_integer(MOST_NEWCOMERS));
    driver->methods->flush(driver);
    bounds->taken &= position - bounds->position <= MOST_NEWCOMERS;
    bounds->position = position;
    bounds->queued = sum(bounds->queued, newcomers);
    bounds->largest_share = sum(bounds->largest_share, newcomers);
}

/* For the queue and one owner's share of it, as they would be. */
static enum store_outcome judge(const struct store_config *config, struct load queue,
                                struct load share)
{
    if (queue.jobs > config->queue_limit)
        return STORE_QUEUE_FULL;
    if (share.jobs > config->owner_queue_limit)
        return STORE_QUOTA_FULL;
    if (config->queue_bytes && queue.jobs > 1 && queue.bytes > config->queue_bytes)
        return STORE_QUEUE_BYTES_FULL;
    if (config->queue_bytes && share.jobs > 1 && share.bytes > config->queue_bytes / 2)
        return STORE_QUOTA_BYTES_FULL;
    return STORE_DONE;
}

static void refuse_excess(const struct store *store, struct store_request *requests)
{
    struct load queued = store->bounds.queued;
    for (struct store_request *request = requests; request; request = request->next) {
        if (!joins_queue(request))
            continue;
        struct load job = load_of(request), share = {0};
        if (request->owner[0])
            share = sum((struct load){request->owner_jobs, request->owner_bytes}, job);
        request->reply.outcome = judge(&store->config, sum(queued, job), share);
        if (request->reply.outcome == STORE_DONE) {
            queued = sum(queued, job);
            charge_owner(request->next, sql_text(request->owner), job);
        }
    }
}

static void announce(struct driver *driver, enum store_notification kind, char detail)
{
    const char payload[] = {(char)kind, detail, '\0'};
    SQL_RUN(driver, SQL_ANNOUNCE, (struct sql_sink){0}, sql_text(payload));
}

void admission_decide(struct store *store, struct store_request *requests)
{
    struct load joining = {0};
    bool has_quota = false;
    bool has_deadline = false;
    bool joined[LANES] = {false};
    for (const struct store_request *request = requests; request; request = request->next) {
        if (joins_queue(request)) {
            joining = sum(joining, load_of(request));
            joined[request->lane] = true;
            has_quota |= request->owner[0] != '\0';
            has_deadline |= request->deadline_ms != STORE_NO_DEADLINE;
        }
    }
    if (joining.jobs == 0)
        return;

    struct driver *driver = store->driver;
    const struct queue_bounds *bounds = &store->bounds;
    update_bounds(store);
    struct load share = has_quota ? sum(bounds->largest_share, joining) : (struct load){0};
    if (!bounds->taken ||
        judge(&store->config, sum(bounds->queued, joining), share) != STORE_DONE) {
        count_queue(store, requests);
        refuse_excess(store, requests);
    }
    for (int lane = 0; lane < LANES; lane++)
        if (joined[lane])
            announce(driver, STORE_NOTIFY_WORK, (char)('0' + lane));
    if (has_deadline)
        announce(driver, STORE_NOTIFY_DEADLINE, '\0');
}
