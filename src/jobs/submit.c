/* A submission takes one of three ways, to cost as few commits as it can:
 *
 *   an instant job is solved first and stored ended       one commit
 *   a job that finds a free slot is stored claimed        two
 *   any other is stored queued, and decoded again later   three */
#include "jobs/attempt.h"
#include "jobs/estimate.h"
#include "jobs/reads.h"
#include "jobs/show.h"
#include "jobs/watch.h"
#include "log/log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

_Static_assert((int)CODEC_MOST_LABELS == STORE_MOST_LABELS, "the store must hold every label");

struct submission {
    struct jobs_call call;
    struct task task;
    struct attempt *attempt; /* If the job is being stored claimed. */
    struct codec_text body;
    size_t warnings_at;
    char *key;
    struct codec_text about;
    struct codec_labels labels;
    struct shared_text *result; /* If the job is being stored ended. */
    void (*stored)(void *context);
    uint64_t received_ns;
    uint64_t wait_until_ns;
};

static void release_work(struct submission *submission)
{
    task_release_work(&submission->task);
    codec_text_release(&submission->body);
}

static void free_submission(struct jobs_call *call)
{
    struct submission *submission = OUTER(call, struct submission, call);
    release_work(submission);
    shared_text_drop(submission->result);
    free(submission->key);
    codec_text_release(&submission->about);
    codec_labels_release(&submission->labels);
}

static bool draw_id(char id[JOB_ID_SIZE])
{
    unsigned char bytes[JOB_ID_SIZE / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return false;
    for (size_t i = 0; i < 2 * sizeof bytes; i++)
        id[i] = "0123456789abcdef"[(bytes[i / 2] >> (i % 2 * 4)) & 15];
    return true;
}

static void accept_job(struct submission *submission, const struct job *job)
{
    struct jobs *jobs = submission->call.jobs;
    struct task *task = &submission->task;
    /* Handed over, because the answer must not fail for want of a copy. */
    submission->call.watch.last.about = submission->about.data;
    submission->about = (struct codec_text){0};
    jobs->counters.submitted++;
    if (job_has_ended(job)) {
        note_ended(jobs, job);
        return;
    }
    LOG_EVENT(LOG_LEVEL_INFO, "job_accepted", log_text("job", job->id), LOG_ORIGIN(&job->origin));
    if (submission->attempt) {
        attempt_start(submission->attempt, job);
        submission->attempt = NULL;
    } else {
        jobs->counters.queued++;
        scheduler_note_backlog(jobs, task->lane);
        scheduler_note_deadline(jobs, task->deadline_ns);
    }
}

static void on_stored(struct async_request *async)
{
    struct submission *submission = OUTER(async, struct submission, call.async);
    struct jobs_call *call = &submission->call;
    struct store_reply reply = async->request.reply;
    async->request.reply = (struct store_reply){0};
    if (reply.outcome == STORE_DONE)
        accept_job(submission, &reply.rows[0].job);
    if (submission->attempt) {
        attempt_discard(submission->attempt);
        scheduler_unreserve(call->jobs, submission->task.lane);
    }
    release_work(submission);
    if (submission->stored && !call->over)
        submission->stored(call->context);

    if (status_of(reply.outcome) == JOBS_OK) {
        const struct job *job = &reply.rows[0].job;
        int64_t wait_ms = job_has_ended(job) ? 0 : milliseconds_until(submission->wait_until_ns);
        memcpy(call->id, job->id, sizeof call->id);
        call->watch.acknowledged = reply.outcome == STORE_DONE;
        call->watch.replayed = reply.outcome == STORE_REPLAYED;
        watch_begin(call, wait_ms > 0 ? wait_ms + 1 : 0);
        if (call->watch.replayed)
            watch_read(call);
        else
            watch_show(call, job, submission->result);
    } else {
        call_fail(call, status_of(reply.outcome));
    }
    store_reply_release(&reply);
    call_settle(call);
}

static void store(struct submission *submission, enum job_state state)
{
    struct jobs_call *call = &submission->call;
    const struct task *task = &submission->task;
    struct codec_text result = shared_text_view(submission->result);
    call->async.request =
        (struct store_request){.action = STORE_INSERT,
                               .id = call->id,
                               .owner = call->owner,
                               .key = submission->key,
                               .about = submission->about.data,
                               .labels = submission->labels.pairs,
                               .label_count = submission->labels.count,
                               .origin = &call->origin,
                               .state = state,
                               .error = task->error,
                               .lane = task->lane,
                               .priority = task->priority,
                               .body = submission->body.data,
                               .body_length = submission->body.length,
                               .warnings_at = submission->warnings_at,
                               .result = result.data,
                               .result_length = result.length,
                               .age_ms = milliseconds_since(submission->received_ns),
                               .spent_ms = (int64_t)(task->solve_ns / NS_PER_MS),
                               .deadline_ms = milliseconds_until(task->deadline_ns)};
    store_thread_send(call->jobs->store_thread, &call->async, on_stored);
}

static void on_solved(struct task *task)
{
    struct submission *submission = OUTER(task, struct submission, task);
    submission->call.busy--;
    submission->result = shared_text_new(&task->result);
    if (task->error == JOB_OUT_OF_MEMORY || (!task->error && !submission->result))
        call_fail(&submission->call, JOBS_NO_MEMORY);
    else
        store(submission, task->error ? JOB_FAILED : JOB_SUCCEEDED);
}

static bool claim_at_once(struct submission *submission)
{
    struct jobs *jobs = submission->call.jobs;
    struct task *task = &submission->task;
    if (!scheduler_reserve(jobs, task->lane))
        return false;
    submission->attempt = attempt_new(jobs);
    if (!submission->attempt) {
        scheduler_unreserve(jobs, task->lane);
        return false;
    }
    struct task *claimed = &submission->attempt->task;
    task_take_request(claimed, &task->request, submission->received_ns);
    claimed->lane = task->lane;
    claimed->holds_slot = true;
    return true;
}

struct jobs_call *jobs_submit(struct jobs *jobs, const struct jobs_caller *caller,
                              struct codec_request *request, const char *key, int64_t wait_ms)
{
    struct submission *submission = call_new(jobs, caller, sizeof *submission);
    if (!submission) {
        codec_request_release(request);
        return NULL;
    }
    struct jobs_call *call = &submission->call;
    struct task *task = &submission->task;
    call->on_free = free_submission;
    submission->received_ns = caller->received_ns ? caller->received_ns : uv_hrtime();
    submission->wait_until_ns = deadline_in(wait_ms);
    submission->stored = caller->stored;
    submission->key = key ? strdup(key) : NULL;
    submission->body = request->json;
    submission->warnings_at = request->warnings_at;
    request->json = (struct codec_text){0};
    submission->about = codec_encode_about(request);
    submission->labels = request->labels;
    request->labels = (struct codec_labels){0};
    task->lane = lane_for(jobs, caller, request, 0);
    task_take_request(task, request, submission->received_ns);

    if (jobs->draining)
        return call_refuse(call, JOBS_DRAINING);
    if (store_thread_report(jobs->store_thread).stuck)
        return call_refuse(call, JOBS_UNAVAILABLE);
    if ((key && !submission->key) || !submission->about.data)
        return call_refuse(call, JOBS_NO_MEMORY);
    if (!draw_id(call->id))
        return call_refuse(call, JOBS_INTERNAL);

    if (task->lane == LANE_INSTANT && jobs->config.role != JOBS_ROLE_API) {
        task->job_id = call->id;
        task->origin = &call->origin;
        task->on_end = on_solved;
        call->busy++;
        scheduler_add(jobs, task);
    } else {
        store(submission, claim_at_once(submission) ? JOB_RUNNING : JOB_QUEUED);
    }
    return call;
}
