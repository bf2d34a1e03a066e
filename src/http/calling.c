#include "http/calling.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

struct jobs_caller caller_of(struct request *request, jobs_answer_fn *answer)
{
    return (struct jobs_caller){.owner = request->owner,
                                .origin = request->origin,
                                .received_ns = request->received_ns,
                                .answer = answer,
                                .context = request};
}

void calling_await(struct request *request, struct jobs_call *call)
{
    request->call = call;
    if (!call)
        request_refuse(request, PROBLEM_NO_MEMORY, NULL);
}

struct problem problem_of_status(const struct http_server *server, enum jobs_status status)
{
    switch (status) {
    case JOBS_NOT_FOUND:
        return (struct problem){.kind = PROBLEM_NOT_FOUND};
    case JOBS_KEY_REUSED:
        return (struct problem){.kind = PROBLEM_KEY_REUSED};
    case JOBS_BAD_CURSOR:
        return (struct problem){.kind = PROBLEM_INVALID_PARAMETER,
                                .detail = "cursor must be the next_cursor of an earlier page."};
    case JOBS_QUEUE_FULL:
        return (struct problem){.kind = PROBLEM_QUEUE_FULL};
    case JOBS_QUOTA_FULL:
        return (struct problem){.kind = PROBLEM_QUOTA_EXCEEDED};
    case JOBS_QUEUE_BYTES_FULL:
        return (struct problem){.kind = PROBLEM_QUEUE_FULL,
                                .detail =
                                    "The queued jobs fill max_queue_bytes. Try again shortly."};
    case JOBS_QUOTA_BYTES_FULL:
        return (struct problem){.kind = PROBLEM_QUOTA_EXCEEDED,
                                .detail =
                                    "This token's queued jobs fill its half of max_queue_bytes. "
                                    "Try again when some have ended."};
    case JOBS_RESULT_TOO_LARGE:
        return (struct problem){.kind = PROBLEM_LIMIT_EXCEEDED,
                                .detail = "The result is larger than max_result_bytes.",
                                .limit = "max_result_bytes",
                                .maximum = server->config.max_result_bytes};
    case JOBS_DRAINING:
        return (struct problem){.kind = PROBLEM_DRAINING};
    case JOBS_UNAVAILABLE:
        return (struct problem){.kind = PROBLEM_STORE_UNAVAILABLE};
    case JOBS_NO_MEMORY:
        return (struct problem){.kind = PROBLEM_NO_MEMORY};
    case JOBS_OK:
    case JOBS_INTERNAL:
        break;
    }
    return (struct problem){.kind = PROBLEM_INTERNAL};
}

bool calling_succeeded(struct request *request, const struct jobs_answer *answer)
{
    if (answer->last)
        request->call = NULL;
    if (answer->status == JOBS_OK)
        return true;
    request_refuse_with(request, problem_of_status(request->server, answer->status));
    return false;
}

static void write_time(struct writer *out, const char *key, int64_t ms)
{
    char text[48];
    struct tm utc;
    time_t seconds = ms / 1000;
    bool known = ms > 0 && gmtime_r(&seconds, &utc);
    if (known) {
        size_t length = strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &utc);
        snprintf(text + length, sizeof text - length, ".%03dZ", (int)(ms % 1000));
    }
    writer_string(out, key, known ? text : NULL);
}

/* Its members become the job's own. */
static void write_about(struct writer *out, const char *about)
{
    if (!about || strlen(about) <= strlen("{}"))
        about = "{\"name\":null,\"labels\":{},\"problem\":null,\"size\":null}";
    writer_raw(out, NULL, about + 1, strlen(about) - strlen("{}"));
}

static void write_job_opening(struct writer *out, const struct job *job)
{
    writer_begin_object(out, NULL);
    writer_string(out, "id", job->id);
    writer_string(out, "state", job_state_name(job->state));
    write_time(out, "created_at", job->created_at);
    write_time(out, "started_at", job->started_at);
    write_time(out, "finished_at", job->finished_at);
    write_time(out, "expires_at", job->expires_at);
    writer_number(out, "attempts", job->attempts);
    write_about(out, job->about);
}

static void write_job_closing(struct writer *out, const struct job *job)
{
    if (job->error == JOB_NO_ERROR) {
        writer_string(out, "error", NULL);
    } else {
        writer_begin_object(out, "error");
        writer_string(out, "code", job_error_code(job->error));
        writer_string(out, "detail", job_error_detail(job->error));
        writer_end_object(out);
    }
    writer_end_object(out);
}

void write_job(struct writer *out, const struct job *job)
{
    write_job_opening(out, job);
    writer_raw(out, "result", job->result, job->result_length);
    write_job_closing(out, job);
}

struct message job_message(const struct job *job, struct shared_text *result)
{
    struct writer out = {0};
    write_job_opening(&out, job);
    writer_raw(&out, "result", result ? "" : NULL, 0);
    size_t split = out.length;
    write_job_closing(&out, job);
    return (struct message){.text = writer_finish(&out), .split = split, .shared = result};
}
