#include "jobs/show.h"

#include "jobs/attempt_list.h"

/* The figures at the head of a result tell one plan from another. */
static uint64_t plan_hash(const char *result, size_t length)
{
    enum { FIGURES_BYTES = 512 };
    return hash_of(result, length < FIGURES_BYTES ? length : FIGURES_BYTES);
}

static bool is_last_answer(const struct watch *watch, const struct job *job)
{
    return job_has_ended(job) || watch->expired;
}

static bool has_changed(const struct watch *watch, const struct job *job)
{
    return !watch->seen || job->state != watch->last.state || job->attempts != watch->last.attempts;
}

bool watch_needs_result(const struct jobs_call *call, const struct job *job)
{
    const struct watch *watch = &call->watch;
    if (call->over || attempt_best(attempt_of(call->jobs, job)))
        return false;
    return is_last_answer(watch, job) ||
           (watch->streams && (has_changed(watch, job) ||
                               plan_hash(job->result, job->result_length) != watch->plan_hash));
}

void watch_show(struct jobs_call *call, const struct job *job, struct shared_text *result)
{
    struct watch *watch = &call->watch;
    const struct attempt *attempt = attempt_of(call->jobs, job);
    if (attempt_best(attempt))
        result = attempt_best(attempt);
    bool first = !watch->seen;
    bool changed = has_changed(watch, job);
    bool last = is_last_answer(watch, job);
    char *about = watch->last.about; /* It never changes, so one copy will do. */
    if (!about && job->about && !(about = strdup(job->about))) {
        call_fail(call, JOBS_NO_MEMORY);
        return;
    }
    watch->seen = true;
    watch->last = *job;
    watch->last.about = about;
    watch->last.result = NULL;
    watch->last.result_length = 0;

    if (last || (watch->streams && changed))
        call_answer(call, (struct jobs_answer){.last = last,
                                               .job = &watch->last,
                                               .text = result,
                                               .replayed = watch->replayed});
    /* A search on this node reports its own plans. One elsewhere shows in what it saves. */
    if (!watch->streams || last || !result || (attempt && !first))
        return;
    uint64_t hash = plan_hash(result->text.data, result->text.length);
    if (hash != watch->plan_hash)
        call_answer(call, (struct jobs_answer){.event = JOBS_EVENT_PLAN, .text = result});
    watch->plan_hash = hash;
}

/* A watch outlasts an outage of the store, which is read again afterwards. */
void watch_show_failure(struct jobs_call *call, enum jobs_status status)
{
    struct watch *watch = &call->watch;
    if (status != JOBS_NOT_FOUND && watch->acknowledged)
        watch_show(call, &watch->last, NULL);
    else if (status != JOBS_UNAVAILABLE || !watch->seen || watch->expired)
        call_fail(call, status);
}
