/* One request, from its headers to the last byte of its reply.
 *
 * A route's handler gets the request once its body is in. It replies at once, or starts work whose
 * callback replies later. Meanwhile the connection is suspended, and so cannot end: the request
 * lives at least until it has a reply, even if the client has left. */
#ifndef PLACER_HTTP_REQUEST_H
#define PLACER_HTTP_REQUEST_H

#include "http/connection.h"
#include "http/fields.h"
#include "http/problems.h"
#include "http/routes.h"
#include "http/send_queue.h"

typedef void request_fn(struct request *request);

enum { REQUEST_HEADERS = 12, STATUS_CLIENT_LEFT = 499 };

/* NULL where a header is missing. */
struct request_headers {
    const char *authorization;
    const char *content_encoding;
    const char *content_length;
    const char *content_type;
    const char *expect;
    const char *host;
    const char *idempotency_key;
    const char *if_none_match;
    const char *origin;
    const char *request_id;
    const char *traceparent;
    const char *transfer_encoding;
    const char *repeated;           /* The name of one of these that came twice. */
    char *trimmed[REQUEST_HEADERS]; /* Copies of those that ended in blanks. */
};

struct request {
    struct http_server *server;
    struct connection *connection;
    const char *method;
    const char *path;
    struct request_headers headers;
    const struct route *route; /* NULL if none matches. */
    struct origin origin;
    char owner[TOKEN_MAX_NAME_BYTES + 1]; /* "" without tokens. */
    char job_id[ROUTE_MAX_ID_BYTES + 1];
    uint64_t started_ns;
    uint64_t received_ns; /* When the body was complete. */

    struct codec_text body;
    size_t body_capacity;
    size_t declared_bytes;
    size_t charged_bytes;  /* Its share of the server's buffered_bytes. */
    size_t reserved_bytes; /* A further share, for a result that is yet to come. */

    struct reply reply;
    struct send_queue send_queue;
    char header_text[ROUTE_MAX_ID_BYTES + 16]; /* Room for a Location or an Allow header. */
    struct jobs_call *call;                    /* The answer it waits for, if any. */
    void *state;                               /* The handler's own. */
    request_fn *release;                       /* Frees what `state` holds. */
    request_fn *tick;                          /* If set, called at each sweep. */
    bool handled;
    bool storing; /* Its body is on its way to the store, and counts until it is there. */
    bool suspended;
    bool resuming;
    TAILQ_ENTRY(request) link; /* While it is resuming. */
    bool gone;                 /* The client has hung up. */
};

/* Each of these answers the request. The first takes over `text`, which may have failed. */
void request_reply(struct request *request, unsigned status, const char *type,
                   struct codec_text text);
void request_refuse(struct request *request, enum problem_kind kind, const char *detail);
void request_refuse_with(struct request *request, struct problem problem);
void request_refuse_input(struct request *request, const struct codec_error *error);
/* With JSON that holds a shared result. Takes over its text. */
void request_reply_shared(struct request *request, unsigned status, struct message message);
/* When the client has gone: ends the connection. */
void request_abandon(struct request *request);
/* For a reply that the handler has put together in request->reply. */
void request_send(struct request *request, unsigned status);

/* Zeroed memory as request->state, freed with the request. If NULL, the request is answered. */
void *request_new_state(struct request *request, size_t size, request_fn *release);

/* Counts the decoded instances with the body, and sets aside room for their results. If
 * max_result_bytes or max_buffered_bytes forbid that, answers the request and returns false. */
bool request_reserve(struct request *request, size_t instance_bytes, size_t result_bytes);

void request_release_body(struct request *request);
/* Stops waiting for `call`, and stops its solves. */
void request_drop_call(struct request *request);

/* The client has gone while the request was suspended. */
void request_hang_up(struct request *request);

#endif
