/* The calls about jobs that are already stored. */
#include "jobs/internal.h"
#include "log/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CANCEL_WAIT_MS = 2000 };

static struct jobs_call *call_of(struct errand *errand)
{
    return OUTER(errand, struct jobs_call, errand);
}

/* Leaves in `*out` what to return. True if the call should go ahead. */
static bool open_call(struct jobs *jobs, const struct jobs_caller *caller, const char *id,
                      struct jobs_call **out)
{
    struct jobs_call *call = *out = call_new(jobs, caller, sizeof *call);
    if (!call)
        return false;
    if (strspn(id, "0123456789abcdef") != JOB_ID_SIZE - 1 || id[JOB_ID_SIZE - 1] != '\0') {
        call_refuse(call, JOBS_NOT_FOUND);
        return false;
    }
    if (clerk_report(jobs->clerk).stuck) {
        call_refuse(call, JOBS_UNAVAILABLE);
        return false;
    }
    memcpy(call->id, id, JOB_ID_SIZE);
    return true;
}

static struct jobs_call *ask(struct jobs *jobs, const struct jobs_caller *caller, const char *id,
                             enum store_action action, void (*done)(struct errand *errand))
{
    struct jobs_call *call;
    if (open_call(jobs, caller, id, &call)) {
        call->errand.request =
            (struct store_request){.action = action, .id = call->id, .owner = call->owner};
        clerk_send(jobs->clerk, &call->errand, done);
    }
    return call;
}

struct jobs_call *jobs_get(struct jobs *jobs, const struct jobs_caller *caller, const char *id,
                           int64_t wait_ms)
{
    struct jobs_call *call;
    if (open_call(jobs, caller, id, &call)) {
        watch_begin(call, wait_ms > 0 ? wait_ms : 0);
        watch_read(call);
    }
    return call;
}

struct jobs_call *jobs_subscribe(struct jobs *jobs, const struct jobs_caller *caller,
                                 const char *id)
{
    struct jobs_call *call;
    if (open_call(jobs, caller, id, &call)) {
        call->watch.streams = true;
        watch_begin(call, -1);
        watch_read(call);
    }
    return call;
}

static void on_body_read(struct errand *errand)
{
    struct store_reply *reply = &errand->request.reply;
    if (reply->outcome == STORE_DONE)
        call_answer(call_of(errand), (struct jobs_answer){.last = true,
                                                          .text = reply->rows[0].body,
                                                          .length = reply->rows[0].body_length});
    else
        call_fail(call_of(errand), status_of(reply->outcome));
    store_reply_release(reply);
}

struct jobs_call *jobs_instance(struct jobs *jobs, const struct jobs_caller *caller, const char *id)
{
    return ask(jobs, caller, id, STORE_READ_BODY, on_body_read);
}

static void on_cancelled(struct errand *errand)
{
    struct jobs_call *call = call_of(errand);
    struct store_reply reply = errand->request.reply;
    errand->request.reply = (struct store_reply){0};
    if (reply.outcome == STORE_DONE) {
        const struct job *job = &reply.rows[0].job;
        if (job_has_ended(job)) {
            note_ended(call->jobs, job, NULL);
            watches_show(call->jobs, job);
        }
        attempts_stop(call->jobs, job->id);
        call->watch.acknowledged = true;
        watch_begin(call, job_has_ended(job) ? 0 : CANCEL_WAIT_MS);
        watch_show(call, job);
    } else if (reply.outcome == STORE_MISSING) {
        watch_begin(call, 0); /* It may have ended already. */
        watch_read(call);
    } else {
        call_fail(call, status_of(reply.outcome));
    }
    store_reply_release(&reply);
    call_settle(call);
}

struct jobs_call *jobs_cancel(struct jobs *jobs, const struct jobs_caller *caller, const char *id)
{
    return ask(jobs, caller, id, STORE_CANCEL, on_cancelled);
}

static void on_deleted(struct errand *errand)
{
    struct jobs_call *call = call_of(errand);
    struct store_reply *reply = &errand->request.reply;
    if (reply->outcome == STORE_DONE) {
        LOG_EVENT(LOG_LEVEL_INFO, "job_deleted", log_text("job", call->id));
        attempts_stop(call->jobs, call->id);
        watches_read(call->jobs, call->id, false);
    }
    call_answer(call, (struct jobs_answer){.status = status_of(reply->outcome), .last = true});
    store_reply_release(reply);
}

struct jobs_call *jobs_delete(struct jobs *jobs, const struct jobs_caller *caller, const char *id)
{
    return ask(jobs, caller, id, STORE_DELETE, on_deleted);
}

/* Replaces the head of the row's result with a summary. False if memory ran out. */
static bool summarize(const struct jobs *jobs, struct job *job)
{
    struct job live = *job;
    attempts_overlay(jobs, &live);
    if (!live.result)
        return true;
    struct codec_text summary = codec_summarize_result(live.result, live.result_length);
    if (!summary.data)
        return false;
    if (summary.length >= STORE_RESULT_HEAD)
        codec_text_release(&summary); /* Names so long that the head ends inside one. */
    free(job->result);
    job->result = summary.data;
    job->result_length = summary.length;
    return true;
}

/* The store was asked for one job more than a page, to learn whether another page follows. */
static void answer_page(struct jobs_call *call, struct store_reply *reply, size_t limit)
{
    size_t count = reply->count < limit ? reply->count : limit;
    struct job *page = calloc(count + 1, sizeof *page);
    bool complete = page != NULL;
    for (size_t i = 0; i < count && complete; i++) {
        complete = summarize(call->jobs, &reply->rows[i].job);
        page[i] = reply->rows[i].job;
    }
    if (complete) {
        char cursor[24];
        snprintf(cursor, sizeof cursor, "%" PRId64, count ? page[count - 1].position : 0);
        call_answer(call,
                    (struct jobs_answer){.last = true,
                                         .list = page,
                                         .count = count,
                                         .next_cursor = reply->count > count ? cursor : NULL});
    } else {
        call_fail(call, JOBS_NO_MEMORY);
    }
    free(page);
}

static void on_listed(struct errand *errand)
{
    struct store_reply *reply = &errand->request.reply;
    if (reply->outcome == STORE_DONE)
        answer_page(call_of(errand), reply, (size_t)errand->request.limit - 1);
    else
        call_fail(call_of(errand), status_of(reply->outcome));
    store_reply_release(reply);
}

struct jobs_call *jobs_list(struct jobs *jobs, const struct jobs_caller *caller,
                            enum job_state state, size_t limit, const char *cursor)
{
    struct jobs_call *call = call_new(jobs, caller, sizeof *call);
    if (!call)
        return NULL;
    size_t digits = cursor ? strspn(cursor, "0123456789") : 0;
    if (cursor && (digits == 0 || digits > 18 || cursor[digits] != '\0'))
        return call_refuse(call, JOBS_BAD_CURSOR);
    if (clerk_report(jobs->clerk).stuck)
        return call_refuse(call, JOBS_UNAVAILABLE);
    call->errand.request =
        (struct store_request){.action = STORE_LIST,
                               .owner = call->owner,
                               .state = state,
                               .before = cursor ? strtoll(cursor, NULL, 10) : INT64_MAX,
                               .limit = (int64_t)limit + 1};
    clerk_send(jobs->clerk, &call->errand, on_listed);
    return call;
}
