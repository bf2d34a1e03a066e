/* A call is freed only after the loop's turn, so a callback may end any call while its caller is
 * still walking a list of them. */
#include "jobs/call.h"

#include <stdlib.h>
#include <string.h>

void *call_new(struct jobs *jobs, const struct jobs_caller *caller, size_t size)
{
    size_t owner_size = strlen(caller->owner) + 1;
    struct jobs_call *call = calloc(1, size + owner_size);
    if (!call)
        return NULL;
    call->jobs = jobs;
    call->answer = caller->answer;
    call->context = caller->context;
    call->owner = memcpy((char *)call + size, caller->owner, owner_size);
    call->origin = caller->origin;
    LIST_INSERT_HEAD(&jobs->calls, call, link);
    return call;
}

void call_settle(struct jobs_call *call)
{
    if (!call->over || call->busy > 0 || call->async.in_flight || call->spent)
        return;
    call->spent = true;
    call->next_spent = call->jobs->spent_calls;
    call->jobs->spent_calls = call;
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void leave_watches(struct jobs_call *call)
{
    if (!call->watch.active)
        return;
    LIST_REMOVE(call, watch.link);
    call->jobs->counters.waiters--;
    if (call->watch.timer)
        uv_close((uv_handle_t *)call->watch.timer, free_handle);
}

void calls_free_spent(struct jobs *jobs)
{
    while (jobs->spent_calls) {
        struct jobs_call *call = jobs->spent_calls;
        jobs->spent_calls = call->next_spent;
        leave_watches(call);
        if (call->on_free)
            call->on_free(call);
        LIST_REMOVE(call, link);
        free(call->watch.last.about);
        free(call);
    }
}

void call_answer(struct jobs_call *call, struct jobs_answer answer)
{
    if (!call->over) {
        call->over = answer.last;
        call->answer(call->context, &answer);
    }
    call_settle(call);
}

void call_fail(struct jobs_call *call, enum jobs_status status)
{
    call->jobs->counters.refused += status >= JOBS_QUEUE_FULL && status <= JOBS_QUOTA_BYTES_FULL;
    call_answer(call, (struct jobs_answer){.status = status, .last = true});
}

static void on_later(struct loop_message *message)
{
    struct jobs_call *call = OUTER(message, struct jobs_call, async.message);
    call->busy--;
    call->jobs->deferred_calls--;
    call->later(call);
}

void call_later(struct jobs_call *call, void (*step)(struct jobs_call *call))
{
    call->later = step;
    call->busy++;
    call->jobs->deferred_calls++;
    call->async.message.handle = on_later;
    message_queue_post(&call->jobs->messages, &call->async.message, &call->async.message);
}

static void answer_refusal(struct jobs_call *call)
{
    call_fail(call, call->refusal);
}

struct jobs_call *call_refuse(struct jobs_call *call, enum jobs_status status)
{
    call->refusal = status;
    call_later(call, answer_refusal);
    return call;
}

void jobs_abandon(struct jobs_call *call)
{
    if (!call || call->over)
        return;
    call->over = true;
    if (call->on_abandon)
        call->on_abandon(call);
    call_settle(call);
}

enum jobs_status status_of(enum store_outcome outcome)
{
    static const enum jobs_status statuses[] = {
        [STORE_DONE] = JOBS_OK,
        [STORE_MISSING] = JOBS_NOT_FOUND,
        [STORE_REPLAYED] = JOBS_OK,
        [STORE_KEY_REUSED] = JOBS_KEY_REUSED,
        [STORE_QUEUE_FULL] = JOBS_QUEUE_FULL,
        [STORE_QUOTA_FULL] = JOBS_QUOTA_FULL,
        [STORE_QUEUE_BYTES_FULL] = JOBS_QUEUE_BYTES_FULL,
        [STORE_QUOTA_BYTES_FULL] = JOBS_QUOTA_BYTES_FULL,
        [STORE_FAILED] = JOBS_UNAVAILABLE,
    };
    return statuses[outcome];
}
