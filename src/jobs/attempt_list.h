/* The attempts under way on this node, for whoever asks how a job stands. */
#ifndef JOBS_ATTEMPT_LIST_H
#define JOBS_ATTEMPT_LIST_H

#include "jobs/state.h"

struct attempt {
    struct task task;
    struct jobs *jobs;
    LIST_ENTRY(attempt) link;
    char id[JOB_ID_SIZE];
    struct origin origin;
    int number;
    uint64_t started_ns, renewed_ns;
    struct shared_text *best;
    bool unsaved_plan, unsaved_bound;
    struct shared_text *saving; /* The result that `renewal` carries. */
    struct async_request renewal;
    bool check_again;
    struct async_request ending;
    bool solved;
    int renewals_since_solved; /* That the store was there for. */
};

/* The next attempt at this job; the first if `after` is NULL. */
struct attempt *attempt_find(const struct jobs *jobs, const char *id, struct attempt *after);
/* The attempt that runs this job here, or NULL; and its best result, or NULL. */
const struct attempt *attempt_of(const struct jobs *jobs, const struct job *job);
struct shared_text *attempt_best(const struct attempt *attempt);
/* A running job as this node knows it, which may be ahead of the store. */
void attempts_overlay(const struct jobs *jobs, struct job *job);

#endif
