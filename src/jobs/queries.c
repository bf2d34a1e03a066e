/* The calls about jobs that are already stored. */
#include "jobs/attempt.h"
#include "jobs/reads.h"
#include "jobs/watch.h"
#include "log/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CANCEL_WAIT_MS = 2000 };

static struct jobs_call *call_of(struct async_request *async)
{
    return OUTER(async, struct jobs_call, async);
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
    if (store_thread_report(jobs->store_thread).stuck) {
        call_refuse(call, JOBS_UNAVAILABLE);
        return false;
    }
    memcpy(call->id, id, JOB_ID_SIZE);
    return true;
}

static struct jobs_call *ask(struct jobs *jobs, const struct jobs_caller *caller, const char *id,
                             enum store_action action, void (*done)(struct async_request *async))
{
    struct jobs_call *call;
    if (open_call(jobs, caller, id, &call)) {
        call->async.request =
            (struct store_request){.action = action, .id = call->id, .owner = call->owner};
        store_thread_send(jobs->store_thread, &call->async, done);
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

/* Or a client that asks and hangs up, over and over, could queue reads without end. */
static void withdraw_read(struct jobs_call *call)
{
    store_thread_withdraw(call->jobs->store_thread, &call->async);
}

static void on_body_read(struct async_request *async)
{
    struct store_reply *reply = &async->request.reply;
    if (reply->outcome == STORE_DONE) {
        struct codec_text body = {reply->rows[0].body, reply->rows[0].body_length};
        call_answer(call_of(async), (struct jobs_answer){.last = true, .instance = &body});
        reply->rows[0].body = body.data;
    } else {
        call_fail(call_of(async), status_of(reply->outcome));
    }
    store_reply_release(reply);
}

struct jobs_call *jobs_instance(struct jobs *jobs, const struct jobs_caller *caller, const char *id)
{
    struct jobs_call *call = ask(jobs, caller, id, STORE_READ_BODY, on_body_read);
    if (call)
        call->on_abandon = withdraw_read;
    return call;
}

static void on_cancelled(struct async_request *async)
{
    struct jobs_call *call = call_of(async);
    struct store_reply reply = async->request.reply;
    async->request.reply = (struct store_reply){0};
    bool is_running = reply.outcome == STORE_DONE && !job_has_ended(&reply.rows[0].job);
    if (is_running) {
        attempts_stop(call->jobs, call->id);
    } else if (reply.outcome == STORE_DONE) {
        note_ended(call->jobs, &reply.rows[0].job);
        watches_read(call->jobs, call->id, false);
    }
    if (reply.outcome == STORE_FAILED) {
        call_fail(call, JOBS_UNAVAILABLE);
    } else { /* STORE_MISSING may mean that it has ended already. */
        watch_begin(call, is_running ? CANCEL_WAIT_MS : 0);
        watch_read(call);
    }
    store_reply_release(&reply);
    call_settle(call);
}

struct jobs_call *jobs_cancel(struct jobs *jobs, const struct jobs_caller *caller, const char *id)
{
    return ask(jobs, caller, id, STORE_CANCEL, on_cancelled);
}

static void on_deleted(struct async_request *async)
{
    struct jobs_call *call = call_of(async);
    struct store_reply *reply = &async->request.reply;
    if (reply->outcome == STORE_DONE) {
        LOG_EVENT(LOG_LEVEL_INFO, "job_deleted", log_text("job", call->id),
                  LOG_ORIGIN(&reply->rows[0].job.origin));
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

static void answer_page(struct jobs_call *call, struct store_reply *reply)
{
    size_t count = reply->count;
    struct job *page = calloc(count + 1, sizeof *page);
    bool complete = page != NULL;
    for (size_t i = 0; i < count && complete; i++) {
        complete = summarize(call->jobs, &reply->rows[i].job);
        page[i] = reply->rows[i].job;
    }
    if (complete) {
        call_answer(call,
                    (struct jobs_answer){.last = true,
                                         .list = page,
                                         .count = count,
                                         .next_cursor = reply->more ? reply->next_cursor : NULL});
    } else {
        call_fail(call, JOBS_NO_MEMORY);
    }
    free(page);
}

static void on_listed(struct async_request *async)
{
    struct store_reply *reply = &async->request.reply;
    if (reply->outcome == STORE_DONE)
        answer_page(call_of(async), reply);
    else if (reply->outcome == STORE_BAD_CURSOR)
        call_fail(call_of(async), JOBS_BAD_CURSOR);
    else
        call_fail(call_of(async), status_of(reply->outcome));
    store_reply_release(reply);
}

struct listing {
    struct jobs_call call;
    char cursor[STORE_CURSOR_SIZE];
    char id_prefix[JOB_ID_SIZE];
    struct codec_labels labels;
};

static void free_listing(struct jobs_call *call)
{
    codec_labels_release(&OUTER(call, struct listing, call)->labels);
}

/* Each label once. False if memory ran out. */
static bool copy_labels(const struct jobs_filter *filter, struct codec_labels *copy)
{
    for (size_t k = 0; k < filter->label_count; k++) {
        size_t first = 0;
        while (strcmp(filter->labels[first], filter->labels[k]) != 0)
            first++;
        if (first == k && !(copy->pairs[copy->count++] = strdup(filter->labels[k])))
            return false;
    }
    return true;
}

struct jobs_call *jobs_list(struct jobs *jobs, const struct jobs_caller *caller,
                            const struct jobs_filter *filter, size_t limit, const char *cursor)
{
    struct listing *listing = call_new(jobs, caller, sizeof *listing);
    if (!listing)
        return NULL;
    struct jobs_call *call = &listing->call;
    call->on_free = free_listing;
    if (!copy_labels(filter, &listing->labels))
        return call_refuse(call, JOBS_NO_MEMORY);
    if (filter->id_prefix)
        snprintf(listing->id_prefix, sizeof listing->id_prefix, "%s", filter->id_prefix);
    if (cursor && snprintf(listing->cursor, STORE_CURSOR_SIZE, "%s", cursor) >= STORE_CURSOR_SIZE)
        return call_refuse(call, JOBS_BAD_CURSOR);
    if (store_thread_report(jobs->store_thread).stuck)
        return call_refuse(call, JOBS_UNAVAILABLE);
    call->async.request =
        (struct store_request){.action = STORE_LIST,
                               .owner = call->owner,
                               .state = filter->state,
                               .labels = listing->labels.pairs,
                               .label_count = listing->labels.count,
                               .id_prefix = filter->id_prefix ? listing->id_prefix : NULL,
                               .cursor = cursor ? listing->cursor : NULL,
                               .limit = (int64_t)limit};
    call->on_abandon = withdraw_read;
    store_thread_send(jobs->store_thread, &call->async, on_listed);
    return call;
}
