/* One solve, as it passes from the loop to a solver thread and back. */
#ifndef JOBS_TASK_H
#define JOBS_TASK_H

#include "codec/codec.h"
#include "jobs/message_queue.h"
#include "store/store.h"

#include <stdatomic.h>
#include <sys/queue.h>

#define NEVER UINT64_MAX
#define NS_PER_MS 1000000

/* The fields of a log line that tie it to the request that began the work. */
#define LOG_ORIGIN(origin)                                                                         \
    log_if_any("request", (origin)->request_id), log_if_any("traceparent", (origin)->traceparent)

/* What a search has found since the loop last looked. */
struct progress {
    struct codec_text result;
    struct codec_text bound;
    bool better_plan;
};

struct task {
    /* The work: a request, or else a stored body and the best result of earlier attempts. The
     * solver thread releases all three. */
    struct codec_request request;
    struct codec_text body;
    struct codec_text earlier_result;
    int64_t spent_ms;
    uint64_t deadline_ns; /* On uv_hrtime()'s clock, or NEVER. */
    size_t memory_bytes;
    size_t max_result_bytes;
    atomic_bool stop;
    const char *job_id; /* For the log; may be NULL. */
    const struct origin *origin;

    /* Called on the loop; no progress comes after the end. `on_progress` may be NULL. */
    void (*on_progress)(struct task *task, struct progress *progress);
    void (*on_end)(struct task *task);

    /* The outcome. */
    struct codec_text result;
    enum job_error error;
    bool interrupted; /* By `stop`. */
    bool has_defect;
    uint64_t solve_ns;

    /* For the scheduler and the pool. */
    TAILQ_ENTRY(task) link;
    struct jobs *jobs;
    const char *owner;
    enum lane lane;
    int64_t priority;
    bool is_waiting;
    bool holds_slot;
    struct message_queue *messages;
    struct loop_message ended, progressed;
    pthread_mutex_t lock; /* Guards `progress`. */
    struct progress progress;
};

TAILQ_HEAD(task_list, task);

/* Takes `request` and leaves it zeroed. */
void task_take_request(struct task *task, struct codec_request *request, uint64_t received_ns);
/* Whether a first plan takes no more than a few milliseconds. */
bool task_is_small(const struct task *task);

/* On a solver thread. Decodes a stored body; 0 if that fails, else the threads it asks for. */
size_t task_prepare(struct task *task);
void task_solve(struct task *task, size_t threads);
void task_release_work(struct task *task);

#endif
