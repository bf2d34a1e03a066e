/* The routes under /v1/jobs, except the event stream. */
#include "http/handlers.h"

#include <stdio.h>
#include <string.h>

#include "http/calling.h"
#include "http/solving.h"

enum { DEFAULT_PAGE = 50, LARGEST_PAGE = 1000, SHORTEST_PREFIX = 4 };

static void reply_with_job(struct request *request, unsigned status,
                           const struct jobs_answer *answer)
{
    /* A small result is cheaper to copy than to send in blocks. */
    enum { COPIED_BYTES = 8 * 1024 };
    struct codec_text result = shared_text_view(answer->text);
    if (result.length > COPIED_BYTES) {
        request_reply_shared(request, status, job_message(answer->job, answer->text));
        return;
    }
    struct job job = *answer->job;
    job.result = result.data;
    job.result_length = result.length;
    struct writer out = {0};
    write_job(&out, &job);
    request_reply(request, status, JSON_TYPE, writer_finish(&out));
}

static void on_job(void *request, const struct jobs_answer *answer)
{
    if (calling_succeeded(request, answer))
        reply_with_job(request, MHD_HTTP_OK, answer);
}

struct submission {
    struct solving solving;
    uint64_t wait_ms;
    char key[FIELD_MAX_KEY_BYTES + 1];
};

static void on_submitted(void *context, const struct jobs_answer *answer)
{
    struct request *request = context;
    const struct submission *submission = request->state;
    if (!calling_succeeded(request, answer))
        return;
    snprintf(request->job_id, sizeof request->job_id, "%s", answer->job->id);
    snprintf(request->header_text, sizeof request->header_text, "/v1/jobs/%s", answer->job->id);
    reply_add_header(&request->reply, "Location", request->header_text);
    bool waited_out = submission->wait_ms > 0 && job_has_ended(answer->job);
    reply_with_job(request, waited_out ? MHD_HTTP_OK : MHD_HTTP_ACCEPTED, answer);
}

/* Until now the body counted as buffered, though it had been handed over. */
static void on_stored(void *context)
{
    struct request *request = context;
    request->storing = false;
    request_release_body(request);
}

static void submit(struct request *request)
{
    struct submission *submission = request->state;
    struct jobs_caller caller = caller_of(request, on_submitted);
    caller.estimates = &submission->solving.estimate;
    caller.stored = on_stored;
    request->storing = true;
    struct codec_request *decoded = &submission->solving.decoding.decoded;
    if (!decoded->json.data) {
        /* Handed over, because copying a large body would hold up the loop. */
        decoded->json = request->body;
        request->body = (struct codec_text){0};
    }
    calling_await(request, jobs_submit(request->server->jobs, &caller, decoded,
                                       submission->key[0] ? submission->key : NULL,
                                       (int64_t)submission->wait_ms));
}

void handle_submit(struct request *request)
{
    struct submission *submission =
        request_new_state(request, sizeof *submission, decoding_release);
    if (!submission || !query_wait_ms(request, &submission->wait_ms))
        return;
    const char *key = request->headers.idempotency_key;
    if (key && !field_idempotency_key(key, submission->key))
        request_refuse(request, PROBLEM_INVALID_REQUEST,
                       "Idempotency-Key must be 1 to 255 printable ASCII characters.");
    else
        solving_start(request, submit);
}

void handle_job(struct request *request)
{
    static const char *const parameters[] = {"wait_ms", NULL};
    struct jobs_caller caller = caller_of(request, on_job);
    uint64_t wait_ms;
    if (query_has_only(request, parameters) && query_wait_ms(request, &wait_ms))
        calling_await(request,
                      jobs_get(request->server->jobs, &caller, request->job_id, (int64_t)wait_ms));
}

void handle_cancel(struct request *request)
{
    struct jobs_caller caller = caller_of(request, on_job);
    calling_await(request, jobs_cancel(request->server->jobs, &caller, request->job_id));
}

static void on_deleted(void *context, const struct jobs_answer *answer)
{
    struct request *request = context;
    if (calling_succeeded(request, answer))
        request_send(request, MHD_HTTP_NO_CONTENT);
}

void handle_delete(struct request *request)
{
    struct jobs_caller caller = caller_of(request, on_deleted);
    calling_await(request, jobs_delete(request->server->jobs, &caller, request->job_id));
}

static void on_instance(void *request, const struct jobs_answer *answer)
{
    if (!calling_succeeded(request, answer))
        return;
    request_reply(request, MHD_HTTP_OK, JSON_TYPE, *answer->instance);
    *answer->instance = (struct codec_text){0};
}

void handle_instance(struct request *request)
{
    struct jobs_caller caller = caller_of(request, on_instance);
    calling_await(request, jobs_instance(request->server->jobs, &caller, request->job_id));
}

static void on_list(void *request, const struct jobs_answer *answer)
{
    if (!calling_succeeded(request, answer))
        return;
    struct writer out = {0};
    writer_begin_object(&out, NULL);
    writer_begin_array(&out, "jobs");
    for (size_t i = 0; i < answer->count; i++)
        write_job(&out, &answer->list[i]);
    writer_end_array(&out);
    writer_string(&out, "next_cursor", answer->next_cursor);
    writer_end_object(&out);
    request_reply(request, MHD_HTTP_OK, JSON_TYPE, writer_finish(&out));
}

static bool query_state(struct request *request, enum job_state *state)
{
    const char *name = query_text(request, "state");
    *state = name ? JOB_QUEUED : JOB_STATES;
    while (*state < JOB_STATES && strcmp(job_state_name(*state), name) != 0)
        ++*state;
    if (!name || *state < JOB_STATES)
        return true;
    request_refuse(request, PROBLEM_INVALID_PARAMETER,
                   "state must be queued, running, succeeded, failed or cancelled.");
    return false;
}

static bool query_labels(struct request *request, struct jobs_filter *filter)
{
    filter->label_count = query_all(request, "label", filter->labels, CODEC_MOST_LABELS);
    bool is_valid = filter->label_count <= CODEC_MOST_LABELS;
    for (size_t k = 0; is_valid && k < filter->label_count; k++)
        is_valid = codec_is_label(filter->labels[k]);
    if (!is_valid)
        request_refuse(request, PROBLEM_INVALID_PARAMETER,
                       "label must be KEY=VALUE, as in team=search, and may come up to 16 times.");
    return is_valid;
}

/* Only the list takes a prefix, so a prefix finds no job that the caller could not list. */
static bool query_id_prefix(struct request *request, struct jobs_filter *filter)
{
    /* To query_text an empty prefix is an absent one, which would match every job. */
    query_all(request, "id_prefix", &filter->id_prefix, 1);
    const char *prefix = filter->id_prefix;
    size_t digits = prefix ? strspn(prefix, "0123456789abcdef") : 0;
    if (!prefix || (!prefix[digits] && digits >= SHORTEST_PREFIX && digits < JOB_ID_SIZE))
        return true;
    request_refuse(
        request, PROBLEM_INVALID_PARAMETER,
        "id_prefix must be the first 4 to 32 characters of an id, which are 0-9 and a-f.");
    return false;
}

void handle_list(struct request *request)
{
    static const char *const parameters[] = {"state", "label",  "id_prefix",
                                             "limit", "cursor", NULL};
    struct jobs_caller caller = caller_of(request, on_list);
    struct jobs_filter filter = {0};
    uint64_t limit = DEFAULT_PAGE;
    if (query_has_only(request, parameters) && query_state(request, &filter.state) &&
        query_labels(request, &filter) && query_id_prefix(request, &filter) &&
        query_number(request, "limit", 1, LARGEST_PAGE, &limit))
        calling_await(request, jobs_list(request->server->jobs, &caller, &filter, (size_t)limit,
                                         query_text(request, "cursor")));
}
