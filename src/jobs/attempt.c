/* An attempt lasts from a job's claim until the store has its outcome. */
#include "jobs/attempt.h"

#include "jobs/reads.h"
#include "jobs/watch.h"
#include "log/log.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAVE_BOUND_MS = 1000, /* A better plan is saved at the next tick, a better bound less often. */
    DRAIN_TIMEOUT_MS = 3000, /* For a failing store; after that, the lease is left to lapse. */
    RENEWALS_PER_LEASE = 4,
    /* A result is held through any outage. But once the store has answered this many renewals and
     * still refuses it, the fault lies with the result or with a disk that stays full. */
    RENEWALS_FOR_A_RESULT = 3 * RENEWALS_PER_LEASE
};

struct attempt *attempt_new(struct jobs *jobs)
{
    struct attempt *attempt = calloc(1, sizeof *attempt);
    if (attempt)
        attempt->jobs = jobs;
    return attempt;
}

void attempt_discard(struct attempt *attempt)
{
    if (!attempt)
        return;
    task_release_work(&attempt->task);
    shared_text_drop(attempt->best);
    free(attempt);
}

void note_ended(struct jobs *jobs, const struct job *job)
{
    jobs->counters.ended[job->state]++;
    LOG_EVENT(job->state == JOB_FAILED ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, "job_ended",
              log_text("job", job->id), LOG_ORIGIN(&job->origin),
              log_text("state", job_state_name(job->state)),
              log_text("error", job_error_code(job->error)), log_number("attempts", job->attempts),
              log_number("ms", (double)(job->finished_at - job->created_at)));
}

static struct store_request request_of(const struct attempt *attempt, enum store_action action,
                                       const struct shared_text *shared)
{
    struct codec_text result = shared_text_view(shared);
    return (struct store_request){.action = action,
                                  .id = attempt->id,
                                  .attempt = attempt->number,
                                  .spent_ms = attempt->task.spent_ms +
                                              milliseconds_since(attempt->started_ns),
                                  .result = result.data,
                                  .result_length = result.length};
}

static bool never_fits(const struct attempt *attempt, enum store_fault fault)
{
    return fault == STORE_TOO_LARGE || attempt->renewals_since_solved >= RENEWALS_FOR_A_RESULT;
}

/* The job ends, or goes back to the queue, with whatever result the store has already. */
static void give_up_result(struct attempt *attempt)
{
    struct store_request *request = &attempt->ending.request;
    LOG_EVENT(LOG_LEVEL_ERROR, "result_not_stored", log_text("job", attempt->id),
              LOG_ORIGIN(&attempt->origin), log_number("bytes", (double)request->result_length));
    request->result = NULL;
    request->result_length = 0;
    request->state = JOB_FAILED;
    request->error = request->error ? request->error : JOB_RESULT_NOT_STORED;
}

static void show_ending(struct attempt *attempt, const struct job *job)
{
    if (!attempt->ending.request.result) {
        watches_read(attempt->jobs, job->id, false);
        return;
    }
    keep_if_final(attempt->jobs, job, attempt->best);
    watches_show(attempt->jobs, job, attempt->best);
}

static void on_ending_stored(struct async_request *async)
{
    struct attempt *attempt = OUTER(async, struct attempt, ending);
    struct jobs *jobs = attempt->jobs;
    struct store_reply *reply = &async->request.reply;
    bool gives_up = jobs->closing ||
                    (jobs->draining && milliseconds_since(jobs->drain_began_ns) > DRAIN_TIMEOUT_MS);
    if (reply->outcome == STORE_FAILED && async->request.result &&
        never_fits(attempt, reply->fault))
        give_up_result(attempt);
    if (reply->outcome == STORE_FAILED && !gives_up)
        return; /* Held until the next tick. */
    LIST_REMOVE(attempt, link);
    if (reply->outcome == STORE_DONE) {
        const struct job *job = &reply->rows[0].job;
        if (job_has_ended(job))
            note_ended(jobs, job);
        else
            LOG_EVENT(LOG_LEVEL_INFO, "job_requeued", log_text("job", job->id),
                      LOG_ORIGIN(&job->origin));
        show_ending(attempt, job);
    } else {
        /* Deleted, taken over, or stored by a try whose reply was lost. */
        LOG_EVENT(LOG_LEVEL_INFO, "attempt_dropped", log_text("job", attempt->id),
                  LOG_ORIGIN(&attempt->origin), log_number("attempt", attempt->number));
        watches_read(jobs, attempt->id, false);
    }
    store_reply_release(reply);
    attempt_discard(attempt);
}

/* A job that goes back to the queue was not cancelled, whatever stopped its solver. */
static void clear_stop_reason(struct codec_text *result)
{
    static const char stopped[] = "\"stop_reason\":\"cancelled\"";
    static const char going_on[] = "\"stop_reason\":null";
    char *at = strstr(result->data, stopped);
    if (!at)
        return;
    char *rest = at + sizeof stopped - 1;
    memmove(at + sizeof going_on - 1, rest, strlen(rest) + 1);
    memcpy(at, going_on, sizeof going_on - 1);
    result->length -= sizeof stopped - sizeof going_on;
}

/* Takes `result`. False, with the earlier one kept, if memory ran out. */
static bool replace_best(struct attempt *attempt, struct codec_text *result)
{
    struct shared_text *shared = shared_text_new(result);
    if (!shared)
        return false;
    shared_text_drop(attempt->best);
    attempt->best = shared;
    return true;
}

/* The store decides between the outcomes: it ends the job as cancelled if that was asked for, and
 * refuses an attempt that no longer holds it. So a solver is stopped the same way for any cause. */
static void on_solved(struct task *task)
{
    struct attempt *attempt = OUTER(task, struct attempt, task);
    bool goes_back = task->interrupted && attempt->jobs->draining && task->result.data;
    if (goes_back)
        clear_stop_reason(&task->result);
    if (task->result.data && !replace_best(attempt, &task->result))
        task->error = JOB_OUT_OF_MEMORY;
    attempt->solved = true;
    struct store_request *request = &attempt->ending.request;
    *request = request_of(attempt, goes_back ? STORE_RELEASE : STORE_FINISH, attempt->best);
    request->state = task->error ? JOB_FAILED : JOB_SUCCEEDED;
    request->error = task->error;
    store_thread_send(attempt->jobs->store_thread, &attempt->ending, on_ending_stored);
}

static void on_progress(struct task *task, struct progress *progress)
{
    struct attempt *attempt = OUTER(task, struct attempt, task);
    if (!replace_best(attempt, &progress->result))
        return;
    attempt->unsaved_plan |= progress->better_plan;
    attempt->unsaved_bound = true;
    if (atomic_load(&task->stop))
        return;
    if (progress->better_plan)
        watches_tell(attempt->jobs, attempt->id, JOBS_EVENT_PLAN, attempt->best);
    struct shared_text *bound = shared_text_new(&progress->bound);
    if (bound)
        watches_tell(attempt->jobs, attempt->id, JOBS_EVENT_BOUND, bound);
    shared_text_drop(bound);
}

void attempt_start(struct attempt *attempt, const struct job *job)
{
    struct jobs *jobs = attempt->jobs;
    memcpy(attempt->id, job->id, sizeof attempt->id);
    attempt->number = job->attempts;
    attempt->started_ns = attempt->renewed_ns = uv_hrtime();
    attempt->origin = job->origin;
    attempt->task.job_id = attempt->id;
    attempt->task.origin = &attempt->origin;
    attempt->task.on_progress = on_progress;
    attempt->task.on_end = on_solved;
    atomic_store(&attempt->task.stop, jobs->draining);
    attempts_stop(jobs, job->id); /* One whose lease lapsed while this node was paused. */
    LIST_INSERT_HEAD(&jobs->attempts, attempt, link);
    LOG_EVENT(LOG_LEVEL_DEBUG, "job_started", log_text("job", job->id), LOG_ORIGIN(&job->origin),
              log_number("attempt", job->attempts));
    scheduler_add(jobs, &attempt->task);
}

bool attempt_resume(struct jobs *jobs, struct store_row *row, enum lane lane, bool holds_slot)
{
    if (row->job.result)
        watches_read(jobs, row->job.id, false);
    else
        watches_show(jobs, &row->job, NULL);
    struct attempt *attempt = attempt_new(jobs);
    jobs->may_have_orphans |= !attempt;
    if (!attempt)
        return false;
    struct task *task = &attempt->task;
    task->body = (struct codec_text){row->body, row->body_length};
    task->earlier_result = (struct codec_text){row->job.result, row->job.result_length};
    row->body = row->job.result = NULL;
    task->spent_ms = row->spent_ms;
    task->deadline_ns = deadline_in(row->deadline_ms);
    task->lane = lane;
    task->holds_slot = holds_slot;
    attempt_start(attempt, &row->job);
    return true;
}

static void renew(struct attempt *attempt);

static void on_renewed(struct async_request *async)
{
    struct attempt *attempt = OUTER(async, struct attempt, renewal);
    struct store_reply *reply = &async->request.reply;
    bool store_is_unavailable = reply->outcome == STORE_FAILED && reply->fault == STORE_UNAVAILABLE;
    attempt->renewals_since_solved += attempt->solved && !store_is_unavailable;
    if (reply->outcome == STORE_FAILED)
        attempt->unsaved_bound |= attempt->saving && reply->fault != STORE_TOO_LARGE;
    else if (reply->outcome == STORE_MISSING || reply->rows[0].cancel_requested)
        scheduler_stop(attempt->jobs, &attempt->task);
    store_reply_release(reply);
    shared_text_drop(attempt->saving);
    attempt->saving = NULL;
    if (attempt->check_again && !attempt->solved)
        renew(attempt);
}

/* Never while `ending` is in flight: store requests return in order, and its return frees the
 * attempt. */
static void renew(struct attempt *attempt)
{
    attempt->check_again = attempt->renewal.in_flight;
    if (attempt->renewal.in_flight)
        return;
    /* After a failed save the lease comes first: it may fit where the result does not. */
    if (attempt->unsaved_bound && !attempt->solved &&
        store_thread_report(attempt->jobs->store_thread).healthy) {
        attempt->saving = shared_text_hold(attempt->best);
        attempt->unsaved_plan = attempt->unsaved_bound = false;
    }
    attempt->renewed_ns = uv_hrtime();
    attempt->renewal.request = request_of(attempt, STORE_RENEW, attempt->saving);
    store_thread_send(attempt->jobs->store_thread, &attempt->renewal, on_renewed);
}

void attempts_stop(struct jobs *jobs, const char *id)
{
    for (struct attempt *attempt = attempt_find(jobs, id, NULL); attempt;
         attempt = attempt_find(jobs, id, attempt))
        scheduler_stop(jobs, &attempt->task);
}

void attempts_check(struct jobs *jobs, const char *id)
{
    struct attempt *attempt = attempt_find(jobs, id, NULL);
    if (attempt && !attempt->solved)
        renew(attempt);
}

void attempts_tick(struct jobs *jobs)
{
    for (struct attempt *attempt = LIST_FIRST(&jobs->attempts); attempt;
         attempt = LIST_NEXT(attempt, link)) {
        if (attempt->ending.in_flight)
            continue;
        int64_t quiet_ms = milliseconds_since(attempt->renewed_ns);
        bool wanted = attempt->unsaved_plan ||
                      quiet_ms >= jobs->config.lease_ms / RENEWALS_PER_LEASE ||
                      (attempt->unsaved_bound && quiet_ms >= SAVE_BOUND_MS);
        if (wanted && !attempt->renewal.in_flight)
            renew(attempt);
        if (attempt->solved)
            store_thread_send(jobs->store_thread, &attempt->ending, on_ending_stored);
    }
}

void attempts_drain(struct jobs *jobs)
{
    for (struct attempt *attempt = LIST_FIRST(&jobs->attempts); attempt;
         attempt = LIST_NEXT(attempt, link))
        scheduler_stop(jobs, &attempt->task);
}
