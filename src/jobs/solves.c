/* Solves that are not stored. They never touch the store, so they work while it is unavailable. */
#include "jobs/call.h"
#include "jobs/estimate.h"

#include <stdlib.h>

/* A batch has only this many more instances under way than there are workers, so that other
 * callers get their turns in between. */
enum { WINDOW = 8 };

struct item {
    struct task task;
    struct batch *batch;
};

struct batch {
    struct jobs_call call;
    struct jobs_outcome *outcomes;
    size_t count;
    size_t begun;
    struct item items[];
};

static struct batch *batch_of(struct jobs_call *call)
{
    return OUTER(call, struct batch, call);
}

static void free_batch(struct jobs_call *call)
{
    struct batch *batch = batch_of(call);
    for (size_t i = 0; i < batch->count; i++) {
        task_release_work(&batch->items[i].task);
        if (batch->outcomes)
            codec_text_release(&batch->outcomes[i].result);
    }
    free(batch->outcomes);
}

static void abandon_batch(struct jobs_call *call)
{
    struct batch *batch = batch_of(call);
    for (size_t i = 0; i < batch->begun; i++) {
        atomic_store(&batch->items[i].task.stop, true);
        call->busy -= scheduler_withdraw(call->jobs, &batch->items[i].task);
    }
}

static void stop_batch(struct jobs_call *call)
{
    struct batch *batch = batch_of(call);
    for (size_t i = 0; i < batch->count; i++)
        scheduler_stop(call->jobs, &batch->items[i].task);
}

static void begin_more(struct batch *batch)
{
    struct jobs_call *call = &batch->call;
    while (!call->over && batch->begun < batch->count &&
           call->busy < call->jobs->config.workers + WINDOW) {
        struct item *item = &batch->items[batch->begun++];
        if (item->batch) {
            call->busy++;
            scheduler_add(call->jobs, &item->task);
        }
    }
}

static void answer_batch(struct jobs_call *call)
{
    struct batch *batch = batch_of(call);
    call_answer(call, (struct jobs_answer){
                          .last = true, .outcomes = batch->outcomes, .count = batch->count});
}

static void on_solved(struct task *task)
{
    struct item *item = OUTER(task, struct item, task);
    struct batch *batch = item->batch;
    struct jobs_outcome *outcome = &batch->outcomes[item - batch->items];
    outcome->result = task->result;
    if (task->error == JOB_RESULT_TOO_LARGE)
        outcome->status = JOBS_RESULT_TOO_LARGE;
    else if (task->error)
        outcome->status = task->error == JOB_OUT_OF_MEMORY ? JOBS_NO_MEMORY : JOBS_INTERNAL;
    batch->call.busy--;
    begin_more(batch);
    if (batch->call.busy == 0)
        answer_batch(&batch->call);
}

static enum jobs_status admit(struct jobs *jobs, const char *owner, bool must_wait)
{
    size_t waiting = jobs->counters.waiting_solves;
    size_t quota = jobs->config.owner_queue_limit;
    if (jobs->draining)
        return JOBS_DRAINING;
    if (must_wait && waiting >= jobs->config.queue_limit)
        return JOBS_QUEUE_FULL;
    if (must_wait && owner[0] && waiting >= quota && scheduler_count_waiting(jobs, owner) >= quota)
        return JOBS_QUOTA_FULL;
    return JOBS_OK;
}

struct jobs_call *jobs_solve(struct jobs *jobs, const struct jobs_caller *caller,
                             struct codec_request *requests, size_t count)
{
    struct batch *batch = call_new(jobs, caller, sizeof *batch + count * sizeof *batch->items);
    if (!batch) {
        for (size_t i = 0; i < count; i++)
            codec_request_release(&requests[i]);
        return NULL;
    }
    struct jobs_call *call = &batch->call;
    call->on_free = free_batch;
    batch->count = count;
    uint64_t received_ns = caller->received_ns ? caller->received_ns : uv_hrtime();
    bool must_wait = false;
    for (size_t i = 0; i < count; i++) {
        struct item *item = &batch->items[i];
        if (!requests[i].instance)
            continue;
        item->batch = batch;
        item->task.on_end = on_solved;
        item->task.owner = call->owner;
        item->task.origin = &call->origin;
        item->task.lane = lane_for(jobs, caller, requests, i);
        task_take_request(&item->task, &requests[i], received_ns);
        must_wait |= !scheduler_has_room(jobs, item->task.lane);
    }
    batch->outcomes = calloc(count + 1, sizeof *batch->outcomes);
    enum jobs_status status =
        batch->outcomes ? admit(jobs, call->owner, must_wait) : JOBS_NO_MEMORY;
    if (status != JOBS_OK)
        return call_refuse(call, status);
    call->on_abandon = abandon_batch;
    call->on_drain = stop_batch;
    begin_more(batch);
    if (call->busy == 0)
        call_later(call, answer_batch);
    return call;
}
