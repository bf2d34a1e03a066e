/* The errors that this layer gives, as RFC 9457 problem details. The codec has its own. */
#ifndef PLACER_HTTP_PROBLEMS_H
#define PLACER_HTTP_PROBLEMS_H

#include "http/reply.h"

enum problem_kind {
    PROBLEM_INVALID_REQUEST,
    PROBLEM_INVALID_PARAMETER,
    PROBLEM_UNAUTHORIZED,
    PROBLEM_FORBIDDEN_HOST,
    PROBLEM_FORBIDDEN_ORIGIN,
    PROBLEM_NOT_FOUND,
    PROBLEM_METHOD_NOT_ALLOWED,
    PROBLEM_REQUEST_TIMEOUT,
    PROBLEM_LIMIT_EXCEEDED,
    PROBLEM_UNSUPPORTED_ENCODING,
    PROBLEM_KEY_REUSED,
    PROBLEM_QUEUE_FULL,
    PROBLEM_QUOTA_EXCEEDED,
    PROBLEM_INTERNAL,
    PROBLEM_OVERLOADED,
    PROBLEM_DRAINING,
    PROBLEM_STORE_UNAVAILABLE,
    PROBLEM_NO_MEMORY
};

struct problem {
    enum problem_kind kind;
    const char *detail; /* NULL for the usual words of its kind. */
    const char *limit;  /* The setting that was exceeded, if any, and its value. */
    size_t maximum;
};

struct codec_text problem_encode(struct problem problem);

/* These set the status, the body and its headers. */
void reply_set_problem(struct reply *reply, struct problem problem);
void reply_set_codec_error(struct reply *reply, const struct codec_error *error);

#endif
