/* The queue's limit and the owners' quotas. They are exact across nodes, because every transaction
 * that queues new jobs holds one lock. Jobs that come back from a worker are never refused. */
#include "store/internal.h"

static bool joins_queue(const struct store_request *request)
{
    return request->action == STORE_INSERT && request->state == JOB_QUEUED;
}

struct count {
    struct census *census;
    struct store_request *requests;
};

/* Leaves in each request's `total` how many jobs its owner has queued. */
static bool count_owner(void *context, const struct sql_value *columns)
{
    const struct count *count = context;
    const struct sql_value *owner = &columns[0];
    int64_t queued = columns[1].integer;
    count->census->queued += queued;
    if (owner->length > 0 && queued > count->census->largest_share)
        count->census->largest_share = queued;
    for (struct store_request *request = count->requests; request; request = request->next)
        if (joins_queue(request) && strlen(request->owner) == owner->length &&
            memcmp(request->owner, owner->data, owner->length) == 0)
            request->reply.total = queued;
    return true;
}

static void take_census(struct store *store, struct store_request *requests, int64_t position)
{
    struct driver *driver = store->driver;
    store->census = (struct census){.position = position};
    struct count count = {&store->census, requests};
    driver->methods->run(driver, SQL_COUNT_BY_OWNER, NULL, 0,
                         (struct sql_sink){.row = count_owner, .context = &count});
    driver->methods->flush(driver);
    store->census.taken = !driver->failed;
}

static void refuse_excess(const struct store *store, struct store_request *requests)
{
    int64_t queued = store->census.queued;
    for (struct store_request *request = requests; request; request = request->next) {
        if (!joins_queue(request))
            continue;
        if (queued >= store->config.queue_limit) {
            request->reply.outcome = STORE_QUEUE_FULL;
        } else if (request->owner[0] && request->reply.total >= store->config.owner_queue_limit) {
            request->reply.outcome = STORE_QUOTA_FULL;
        } else {
            queued++;
            for (struct store_request *later = request->next; later; later = later->next)
                if (joins_queue(later) && strcmp(later->owner, request->owner) == 0)
                    later->reply.total++;
        }
    }
}

static void announce(struct driver *driver, enum store_news news, char detail)
{
    const char payload[] = {(char)news, detail, '\0'};
    SQL_RUN(driver, SQL_ANNOUNCE, (struct sql_sink){0}, sql_text(payload));
}

void admission_decide(struct store *store, struct store_request *requests)
{
    int64_t joining = 0;
    bool has_quota = false;
    bool has_deadline = false;
    bool joined[LANES] = {false};
    for (const struct store_request *request = requests; request; request = request->next) {
        if (joins_queue(request)) {
            joining++;
            joined[request->lane] = true;
            has_quota |= request->owner[0] != '\0';
            has_deadline |= request->deadline_ms != STORE_NO_DEADLINE;
        }
    }
    if (joining == 0)
        return;

    struct driver *driver = store->driver;
    int64_t position = 0;
    driver->methods->run(driver, SQL_LOCK_QUEUE, NULL, 0, (struct sql_sink){0});
    driver->methods->run(driver, SQL_LAST_POSITION, NULL, 0, integer_sink(&position));
    driver->methods->flush(driver);

    const struct census *census = &store->census;
    int64_t growth = joining + (position > census->position ? position - census->position : 0);
    if (!census->taken || census->queued + growth > store->config.queue_limit ||
        (has_quota && census->largest_share + growth > store->config.owner_queue_limit)) {
        take_census(store, requests, position);
        refuse_excess(store, requests);
    }
    for (int lane = 0; lane < LANES; lane++)
        if (joined[lane])
            announce(driver, STORE_NEWS_WORK, (char)('0' + lane));
    if (has_deadline)
        announce(driver, STORE_NEWS_DEADLINE, '\0');
}
