#include "http/problems.h"

#include "codec/writer.h"

static const struct {
    unsigned status;
    const char *code;
    const char *detail;
} kinds[] = {
    [PROBLEM_INVALID_REQUEST] = {400, "invalid_request", "The request is not valid HTTP."},
    [PROBLEM_INVALID_PARAMETER] = {400, "invalid_parameter", "A query parameter is not valid."},
    [PROBLEM_UNAUTHORIZED] = {401, "unauthorized",
                              "Send a known token as \"Authorization: Bearer TOKEN\"."},
    [PROBLEM_FORBIDDEN_HOST] = {403, "forbidden_host",
                                "This host name is not in the server's allowed_hosts setting. "
                                "Add it there, or use the server's IP address."},
    [PROBLEM_FORBIDDEN_ORIGIN] = {403, "forbidden_origin",
                                  "Pages from other origins may not call this server. A proxy in "
                                  "front of it must pass on the Host header unchanged."},
    [PROBLEM_NOT_FOUND] = {404, "not_found",
                           "There is no such job. It may have expired or been deleted."},
    [PROBLEM_METHOD_NOT_ALLOWED] = {405, "method_not_allowed",
                                    "The Allow header lists the methods of this path."},
    [PROBLEM_REQUEST_TIMEOUT] = {408, "request_timeout",
                                 "The request did not arrive within request_timeout_ms."},
    [PROBLEM_LIMIT_EXCEEDED] = {413, "limit_exceeded", "The body is larger than max_body_bytes."},
    [PROBLEM_UNSUPPORTED_ENCODING] = {415, "unsupported_encoding",
                                      "Send the body without a Content-Encoding."},
    [PROBLEM_KEY_REUSED] = {422, "idempotency_key_reused",
                            "This Idempotency-Key was used before with another body."},
    [PROBLEM_QUEUE_FULL] = {429, "queue_full",
                            "The queue holds max_queue jobs. Try again shortly."},
    [PROBLEM_QUOTA_EXCEEDED] = {429, "quota_exceeded",
                                "This token has max_queue_per_token jobs waiting. "
                                "Try again when some have ended."},
    [PROBLEM_INTERNAL] = {500, "internal_error",
                          "The solver's answer failed its final check. Please report this."},
    [PROBLEM_OVERLOADED] = {503, "overloaded", "The server is at a limit. Try again shortly."},
    [PROBLEM_DRAINING] = {503, "draining", "The server is shutting down. Try again shortly."},
    [PROBLEM_STORE_UNAVAILABLE] = {503, "store_unavailable",
                                   "The job store is full or out of reach; the server's log says "
                                   "why. /v1/solve does not need it."},
    [PROBLEM_NO_MEMORY] = {503, "out_of_memory", "The server ran out of memory."},
};

static const char no_memory_text[] =
    "{\"type\":\"about:blank\",\"title\":\"Service Unavailable\",\"status\":503,"
    "\"code\":\"out_of_memory\",\"detail\":\"The server ran out of memory.\"}";

struct codec_text problem_encode(struct problem problem)
{
    struct writer out = {0};
    writer_begin_object(&out, NULL);
    writer_string(&out, "type", "about:blank");
    writer_string(&out, "title", MHD_get_reason_phrase_for(kinds[problem.kind].status));
    writer_number(&out, "status", kinds[problem.kind].status);
    writer_string(&out, "code", kinds[problem.kind].code);
    writer_string(&out, "detail", problem.detail ? problem.detail : kinds[problem.kind].detail);
    if (problem.limit) {
        writer_string(&out, "limit", problem.limit);
        writer_number(&out, "maximum", (double)problem.maximum);
    }
    writer_end_object(&out);
    return writer_finish(&out);
}

static void set(struct reply *reply, unsigned status, const char *code, struct codec_text text)
{
    reply->text = text;
    reply->status = text.data ? status : kinds[PROBLEM_NO_MEMORY].status;
    reply->problem_code = text.data ? code : kinds[PROBLEM_NO_MEMORY].code;
    reply->constant = no_memory_text;
    reply->constant_size = sizeof no_memory_text - 1;
    reply_add_header(reply, "Content-Type", PROBLEM_TYPE);
    if (reply->status == 401)
        reply_add_header(reply, "WWW-Authenticate", "Bearer realm=\"placer\"");
    if (reply->status == 429 || reply->status == 503)
        reply_add_header(reply, "Retry-After", "1");
}

void reply_set_problem(struct reply *reply, struct problem problem)
{
    set(reply, kinds[problem.kind].status, kinds[problem.kind].code, problem_encode(problem));
}

void reply_set_codec_error(struct reply *reply, const struct codec_error *error)
{
    set(reply, (unsigned)codec_error_status(error), codec_error_code(error),
        codec_encode_error(error));
}
