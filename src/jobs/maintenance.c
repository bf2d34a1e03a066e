#include "jobs/maintenance.h"

#include "jobs/attempt.h"
#include "jobs/watch.h"
#include "log/log.h"

enum {
    TICK_MS = 200,
    ROUND_MS = 1000,
    /* After an outage every lease may have lapsed. Their holders get this long to renew them. */
    GRACE_MS = 1500,
    ROUNDS_PER_POLL = 2, /* Watchers are read again this often, in case a notification was lost. */
    LONG_QUEUE = 10000,
    ROUNDS_PER_LONG_COUNT = 5
};

static void send_if_idle(struct jobs *jobs, struct async_request *async, enum store_action action,
                         void (*done)(struct async_request *async))
{
    if (async->in_flight || jobs->draining)
        return;
    async->request = (struct store_request){.action = action};
    store_thread_send(jobs->store_thread, async, done);
}

static void look_for_work(struct jobs *jobs)
{
    scheduler_note_backlog(jobs, LANES);
    scheduler_note_deadline(jobs, 0);
}

static void note_recovered(struct jobs *jobs, const struct store_reply *reply)
{
    jobs->counters.recovered += reply->count;
    for (size_t i = 0; i < reply->count; i++) {
        const struct job *job = &reply->rows[i].job;
        LOG_EVENT(LOG_LEVEL_WARNING, "job_recovered", log_text("job", job->id),
                  LOG_ORIGIN(&job->origin), log_number("attempts", job->attempts));
        if (job_has_ended(job))
            note_ended(jobs, job);
        watches_read(jobs, job->id, false);
    }
}

static void on_recovered(struct async_request *async)
{
    struct jobs *jobs = OUTER(async, struct jobs, maintenance.recover);
    note_recovered(jobs, &async->request.reply);
    if (async->request.reply.count > 0)
        look_for_work(jobs);
    store_reply_release(&async->request.reply);
}

void maintenance_recover_at_start(struct jobs *jobs)
{
    /* The store is this node's alone, so whoever held a lease is gone, however long it has left. */
    struct store_request recover = {.action = STORE_RECOVER, .deadline_ms = INT64_MAX / 2};
    store_apply(jobs->store, &recover);
    jobs->may_have_orphans = recover.reply.outcome != STORE_DONE;
    note_recovered(jobs, &recover.reply);
    store_reply_release(&recover.reply);
    /* So that a node on a full disk is not ready, from the first. */
    store_apply(jobs->store, &(struct store_request){.action = STORE_PROBE});
}

static void on_expired(struct async_request *async)
{
    struct jobs *jobs = OUTER(async, struct jobs, maintenance.expire);
    const struct store_reply *reply = &async->request.reply;
    if (reply->outcome != STORE_DONE)
        return;
    jobs->counters.expired += (uint64_t)reply->changed;
    jobs->counters.result_bytes = reply->total;
    if (reply->more)
        send_if_idle(jobs, async, STORE_EXPIRE, on_expired);
}

static void on_counted(struct async_request *async)
{
    struct jobs *jobs = OUTER(async, struct jobs, maintenance.count);
    if (async->request.reply.outcome != STORE_DONE)
        return;
    jobs->counters.queued = (size_t)async->request.reply.total;
    if (jobs->counters.queued > 0)
        look_for_work(jobs);
}

static void on_probed(struct async_request *async)
{
    (void)async; /* The store has noted how it went. */
}

static void run_round(struct jobs *jobs)
{
    struct maintenance *maintenance = &jobs->maintenance;
    maintenance->round_ns = uv_hrtime();
    maintenance->rounds++;
    /* Alone with its store, a node must not take a step of the clock for a crash of its own. */
    if ((jobs->shared || jobs->may_have_orphans) &&
        milliseconds_since(maintenance->unhealthy_ns) >= GRACE_MS)
        send_if_idle(jobs, &maintenance->recover, STORE_RECOVER, on_recovered);
    send_if_idle(jobs, &maintenance->expire, STORE_EXPIRE, on_expired);
    if (jobs->counters.queued < LONG_QUEUE || maintenance->rounds % ROUNDS_PER_LONG_COUNT == 0)
        send_if_idle(jobs, &maintenance->count, STORE_COUNT, on_counted);
    /* Alone with its store, a node misses a change only if a read failed. */
    bool may_have_missed =
        jobs->shared || milliseconds_since(maintenance->unhealthy_ns) < 4L * ROUND_MS;
    if (may_have_missed && maintenance->rounds % ROUNDS_PER_POLL == 0 && !jobs->draining)
        watches_read_all(jobs);
}

static void on_tick(uv_timer_t *timer)
{
    struct jobs *jobs = OUTER(timer, struct jobs, maintenance.timer);
    struct maintenance *maintenance = &jobs->maintenance;
    struct store_thread_report report = store_thread_report(jobs->store_thread);
    if (!report.healthy || report.failures != maintenance->failures)
        maintenance->unhealthy_ns = uv_hrtime();
    maintenance->failures = report.failures;
    if (!report.healthy)
        send_if_idle(jobs, &maintenance->probe, STORE_PROBE, on_probed);
    attempts_tick(jobs);
    if (milliseconds_since(maintenance->round_ns) >= ROUND_MS - TICK_MS / 2)
        run_round(jobs);
}

void maintenance_start(struct jobs *jobs)
{
    jobs->maintenance.unhealthy_ns = uv_hrtime();
    uv_timer_start(&jobs->maintenance.timer, on_tick, TICK_MS, TICK_MS);
    run_round(jobs);
}

void maintenance_on_notification(void *context, enum store_notification kind, const char *id)
{
    struct jobs *jobs = context;
    if (jobs->closing)
        return;
    switch (kind) {
    case STORE_NOTIFY_WORK:
        scheduler_note_backlog(jobs, id[0] >= '0' && id[0] < '0' + LANES ? id[0] - '0' : LANES);
        break;
    case STORE_NOTIFY_DEADLINE:
        scheduler_note_deadline(jobs, 0);
        break;
    case STORE_NOTIFY_STOP:
        attempts_check(jobs, id);
        watches_read(jobs, id, false);
        break;
    case STORE_NOTIFY_STATE:
    case STORE_NOTIFY_PLAN:
        watches_read(jobs, id, kind == STORE_NOTIFY_PLAN);
        break;
    }
}
