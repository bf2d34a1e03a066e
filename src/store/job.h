/* A job as the store keeps it. */
#ifndef STORE_JOB_H
#define STORE_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { JOB_ID_SIZE = 33 }; /* 128 random bits in hexadecimal, and a NUL. */

/* The numbers are part of the store's format. */
enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_SUCCEEDED, JOB_FAILED, JOB_CANCELLED, JOB_STATES };

/* Why a job failed. The numbers are part of the store's format. */
enum job_error {
    JOB_NO_ERROR,
    JOB_CRASHED,
    JOB_OUT_OF_MEMORY,
    JOB_INTERNAL_ERROR,
    JOB_UNREADABLE,
    JOB_RESULT_TOO_LARGE,
    JOB_RESULT_NOT_STORED,
    JOB_ERRORS
};

/* The request that began some work, for the log. Either text may be "". */
struct origin {
    char request_id[65];
    char traceparent[56];
};

struct job {
    char id[JOB_ID_SIZE];
    enum job_state state;
    enum job_error error;
    int attempts;
    /* Milliseconds since 1970 on the store's clock; 0 stands for "not yet". */
    int64_t created_at, started_at, finished_at, expires_at;
    char *result; /* Encoded JSON with a NUL after it, or NULL. */
    size_t result_length;
    char *about; /* Its name and the like, as a JSON object. NULL if format 1 or 2 stored it. */
    struct origin origin;
    int64_t position; /* Rises with each job stored. */
};

static inline bool job_has_ended(const struct job *job)
{
    return job->state >= JOB_SUCCEEDED;
}

/* The words of the API. */
const char *job_state_name(enum job_state state);
const char *job_error_code(enum job_error error);
const char *job_error_detail(enum job_error error);

#endif
