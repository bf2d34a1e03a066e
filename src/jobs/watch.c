/* Long polls and subscriptions. A watch is registered before its first read, and errands return in
 * order, so no change can fall between the two and no older state can follow a newer one. */
#include "jobs/internal.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_of(const char *text, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a. */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3;
    return hash;
}

static struct watch_list *bucket_of(struct jobs *jobs, const char *id)
{
    return &jobs->watches[hash_of(id, strlen(id)) % WATCH_BUCKETS];
}

/* The next call that still watches the job; the first if `after` is NULL. */
static struct jobs_call *next_watcher(struct jobs *jobs, const char *id, struct jobs_call *after)
{
    struct jobs_call *call = after ? LIST_NEXT(after, watch.link) : LIST_FIRST(bucket_of(jobs, id));
    while (call && (call->over || strcmp(call->id, id) != 0))
        call = LIST_NEXT(call, watch.link);
    return call;
}

static void expire(struct jobs_call *call)
{
    call->watch.expired = true;
    watch_read(call);
}

static void on_timeout(uv_timer_t *timer)
{
    expire(timer->data);
}

void watch_begin(struct jobs_call *call, int64_t wait_ms)
{
    struct jobs *jobs = call->jobs;
    struct watch *watch = &call->watch;
    watch->expired = wait_ms == 0 || jobs->draining;
    if (watch->expired || call->over)
        return;
    if (wait_ms > 0) {
        watch->timer = malloc(sizeof *watch->timer);
        watch->expired = !watch->timer; /* A wait may always end early. */
        if (!watch->timer)
            return;
        uv_timer_init(jobs->after_turn.loop, watch->timer);
        watch->timer->data = call;
        uv_update_time(jobs->after_turn.loop);
        uv_timer_start(watch->timer, on_timeout, (uint64_t)wait_ms, 0);
    }
    watch->active = true;
    call->on_drain = expire;
    LIST_INSERT_HEAD(bucket_of(jobs, call->id), call, watch.link);
    jobs->counters.waiters++;
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

void watch_end(struct jobs_call *call)
{
    if (!call->watch.active)
        return;
    LIST_REMOVE(call, watch.link);
    call->jobs->counters.waiters--;
    if (call->watch.timer)
        uv_close((uv_handle_t *)call->watch.timer, free_handle);
}

void watch_show(struct jobs_call *call, const struct job *job)
{
    struct watch *watch = &call->watch;
    struct job shown = *job;
    bool runs_here = attempts_overlay(call->jobs, &shown);
    bool first = !watch->seen;
    bool changed =
        first || job->state != watch->last.state || job->attempts != watch->last.attempts;
    bool last = job_has_ended(job) || watch->expired;
    watch->seen = true;
    watch->last = *job;
    watch->last.result = NULL;
    watch->last.result_length = 0;

    if (last || (watch->streams && changed))
        call_answer(call,
                    (struct jobs_answer){.last = last, .job = &shown, .replayed = watch->replayed});
    /* A search on this node reports its own plans. One elsewhere shows in what it saves. */
    if (!watch->streams || last || !shown.result || (runs_here && !first))
        return;
    uint64_t hash = hash_of(shown.result, shown.result_length);
    if (hash != watch->plan_hash)
        call_answer(call, (struct jobs_answer){.event = JOBS_EVENT_PLAN,
                                               .text = shown.result,
                                               .length = shown.result_length});
    watch->plan_hash = hash;
}

static void on_read(struct errand *errand)
{
    struct jobs_call *call = OUTER(errand, struct jobs_call, errand);
    struct watch *watch = &call->watch;
    struct store_reply *reply = &errand->request.reply;
    if (reply->outcome == STORE_DONE)
        watch_show(call, &reply->rows[0].job);
    else if (reply->outcome == STORE_FAILED && watch->acknowledged)
        watch_show(call, &watch->last);
    else if (reply->outcome == STORE_MISSING || !watch->seen || watch->expired)
        call_fail(call, status_of(reply->outcome));
    store_reply_release(reply);
    if (watch->read_again)
        watch_read(call);
    call_settle(call);
}

void watch_read(struct jobs_call *call)
{
    call->watch.read_again = call->errand.away;
    if (call->errand.away || call->over)
        return;
    call->errand.request =
        (struct store_request){.action = STORE_READ, .id = call->id, .owner = call->owner};
    clerk_send(call->jobs->clerk, &call->errand, on_read);
}

/* Those that have not seen the job may not be its owner, and have a read on its way. */
void watches_show(struct jobs *jobs, const struct job *job)
{
    for (struct jobs_call *call = NULL; (call = next_watcher(jobs, job->id, call));)
        if (call->watch.seen)
            watch_show(call, job);
}

void watches_tell(struct jobs *jobs, const char *id, enum jobs_event event, struct codec_text text)
{
    for (struct jobs_call *call = NULL; (call = next_watcher(jobs, id, call));)
        if (call->watch.seen && call->watch.streams)
            call_answer(call, (struct jobs_answer){
                                  .event = event, .text = text.data, .length = text.length});
}

void watches_read(struct jobs *jobs, const char *id, bool streams_only)
{
    for (struct jobs_call *call = NULL; (call = next_watcher(jobs, id, call));)
        if (call->watch.streams || !streams_only)
            watch_read(call);
}

void watches_read_all(struct jobs *jobs)
{
    for (struct jobs_call *call = LIST_FIRST(&jobs->calls); call; call = LIST_NEXT(call, link))
        if (call->watch.active && !call->errand.away)
            watch_read(call);
}
