#include "jobs/task.h"

#include "log/log.h"

#include <math.h>

enum {
    SMALL_CELLS = 16384, /* Services times processors. */
    /* A resumed search has its best plan but not its bound, and needs some time for that. */
    LEAST_RESUMED_MS = 1000
};

void task_take_request(struct task *task, struct codec_request *request, uint64_t received_ns)
{
    const double century_ms = 3.2e12;
    task->priority = request->priority;
    task->deadline_ns = request->deadline_ms < century_ms
                            ? received_ns + (uint64_t)(request->deadline_ms * NS_PER_MS)
                            : NEVER;
    task->request = *request;
    *request = (struct codec_request){0};
}

bool task_is_small(const struct task *task)
{
    const placer_instance *instance = task->request.instance;
    if (!instance)
        return task->body.length <= STORE_SMALL_BODY;
    return placer_service_count(instance) * placer_processor_count(instance) <= SMALL_CELLS;
}

static bool decode_stored(struct task *task)
{
    struct codec_input input = {
        .body = task->body.data, .length = task->body.length, .is_stored = true};
    struct codec_error error;
    if (!codec_decode(&input, &codec_no_limits, &task->request, &error)) {
        task->error = error.failure == CODEC_NO_MEMORY ? JOB_OUT_OF_MEMORY : JOB_UNREADABLE;
        codec_error_release(&error);
        return false;
    }
    codec_text_release(&task->body);
    placer_options *options = task->request.options;
    if (task->earlier_result.data)
        codec_warm_start(task->request.instance, task->earlier_result.data,
                         task->earlier_result.length, options);
    double limit_ms = placer_options_get(options, PLACER_TIME_LIMIT_MS);
    placer_options_set(options, PLACER_TIME_LIMIT_MS,
                       fmax(limit_ms - (double)task->spent_ms, fmin(limit_ms, LEAST_RESUMED_MS)));
    return true;
}

size_t task_prepare(struct task *task)
{
    if (!task->request.instance && !decode_stored(task))
        return 0;
    return (size_t)placer_options_get(task->request.options, PLACER_THREADS);
}

static bool should_stop(void *context)
{
    struct task *task = context;
    return atomic_load_explicit(&task->stop, memory_order_relaxed);
}

static void on_progress_message(struct loop_message *message)
{
    struct task *task = OUTER(message, struct task, progressed);
    pthread_mutex_lock(&task->lock);
    struct progress progress = task->progress;
    task->progress = (struct progress){0};
    pthread_mutex_unlock(&task->lock);
    task->on_progress(task, &progress);
    codec_text_release(&progress.result);
    codec_text_release(&progress.bound);
}

/* Replaces what the loop has not collected yet, so a slow loop holds up no search. */
static void report_progress(void *context, placer_event event, const placer_result *so_far)
{
    struct task *task = context;
    struct progress latest = {
        .result = codec_encode_answer(&task->request, so_far, task->max_result_bytes),
        .better_plan = event == PLACER_BETTER_PLAN};
    if (!latest.result.data)
        return;
    if (event == PLACER_BETTER_BOUND)
        latest.bound = codec_encode_bound(so_far);
    pthread_mutex_lock(&task->lock);
    struct progress uncollected = task->progress;
    latest.better_plan |= uncollected.better_plan;
    task->progress = latest;
    pthread_mutex_unlock(&task->lock);
    if (!uncollected.result.data)
        message_queue_post(task->messages, &task->progressed, &task->progressed);
    codec_text_release(&uncollected.result);
    codec_text_release(&uncollected.bound);
}

static void take_result(struct task *task, const placer_result *result)
{
    const char *defect = placer_result_defect(result);
    if (defect)
        LOG_EVENT(LOG_LEVEL_ERROR, "proof_discarded", log_text("job", task->job_id),
                  LOG_ORIGIN(task->origin), log_text("detail", defect));
    task->has_defect = defect != NULL;
    task->interrupted = placer_result_stop_reason(result) == PLACER_STOP_CANCELLED;
    struct codec_text text = codec_encode_answer(&task->request, result, task->max_result_bytes);
    if (text.data)
        task->result = text;
    else
        task->error = text.length > 0 ? JOB_RESULT_TOO_LARGE : JOB_OUT_OF_MEMORY;
}

void task_solve(struct task *task, size_t threads)
{
    placer_options *options = task->request.options;
    uint64_t start_ns = uv_hrtime();
    placer_options_set(options, PLACER_THREADS, (double)threads);
    placer_options_set(options, PLACER_MEMORY_LIMIT_BYTES, (double)task->memory_bytes);
    if (task->deadline_ns != NEVER) {
        uint64_t left_ns = task->deadline_ns > start_ns ? task->deadline_ns - start_ns : 0;
        placer_options_set(options, PLACER_DEADLINE_MS, (double)left_ns / NS_PER_MS);
    }
    placer_options_on_cancel(options, should_stop, task);
    if (task->on_progress) {
        task->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        task->progressed.handle = on_progress_message;
        placer_options_on_progress(options, report_progress, task);
    }

    placer_result *result;
    placer_error error = placer_solve(task->request.instance, options, &result);
    if (error == PLACER_OK)
        take_result(task, result);
    else
        task->error = error == PLACER_NO_MEMORY ? JOB_OUT_OF_MEMORY : JOB_INTERNAL_ERROR;
    placer_result_free(result);
    task->solve_ns = uv_hrtime() - start_ns;
}

void task_release_work(struct task *task)
{
    codec_request_release(&task->request);
    codec_text_release(&task->body);
    codec_text_release(&task->earlier_result);
}
