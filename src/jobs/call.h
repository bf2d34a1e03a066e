/* The life of a call, from a function of jobs.h to its last answer. */
#ifndef JOBS_CALL_H
#define JOBS_CALL_H

#include "jobs/state.h"

/* A call that needs more members begins with this struct. */
struct jobs_call {
    struct jobs *jobs;
    LIST_ENTRY(jobs_call) link;
    jobs_answer_fn *answer;
    void *context;
    const char *owner;
    struct origin origin;
    char id[JOB_ID_SIZE];
    struct async_request async;
    size_t busy; /* Messages and tasks, other than the store request, that point to it. */
    bool over;   /* Answered for the last time, or abandoned. */
    bool spent;
    struct jobs_call *next_spent;
    enum jobs_status refusal;
    void (*later)(struct jobs_call *call);
    /* Each may be NULL. */
    void (*on_abandon)(struct jobs_call *call);
    void (*on_drain)(struct jobs_call *call);
    void (*on_free)(struct jobs_call *call);

    struct watch {
        LIST_ENTRY(jobs_call) link;
        uv_timer_t *timer;
        bool active;
        bool streams;
        bool acknowledged; /* A write has succeeded, so the answer must not be a failure. */
        bool replayed;
        bool seen;       /* The job exists and is the owner's. */
        bool expired;    /* The next sight of the job is the last answer. */
        struct job last; /* Without its result, and with its own copy of `about`. */
        uint64_t plan_hash;
    } watch;

    struct {
        LIST_ENTRY(jobs_call) link;     /* Among the leaders. */
        struct jobs_call *next;         /* Another call that the same read serves. */
        struct jobs_call *next_readers; /* A leader's: those who wait for the next read. */
        bool pending;
        bool again; /* The job changed meanwhile. */
    } read;
};

/* Zeroed, `size` bytes long. */
void *call_new(struct jobs *jobs, const struct jobs_caller *caller, size_t size);
/* Does nothing if the call is over. The call stays readable until the loop's turn ends. */
void call_answer(struct jobs_call *call, struct jobs_answer answer);
void call_fail(struct jobs_call *call, enum jobs_status status);
/* On a later turn, for an answer that is known at once. The store request must not be in flight. */
void call_later(struct jobs_call *call, void (*step)(struct jobs_call *call));
/* Fails the call on a later turn, and returns it. */
struct jobs_call *call_refuse(struct jobs_call *call, enum jobs_status status);
/* Call when a store request or task has let go of it. */
void call_settle(struct jobs_call *call);
void calls_free_spent(struct jobs *jobs);
enum jobs_status status_of(enum store_outcome outcome);

#endif
