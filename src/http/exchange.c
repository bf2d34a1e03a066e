#include "http/exchange.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "http/admission.h"
#include "http/budget.h"
#include "http/turn.h"
#include "log/log.h"

/* A refused body of up to this size is read and dropped, which keeps its connection usable. */
enum { DRAINED_BODY_BYTES = 64 * 1024 };

static enum MHD_Result queue_reply(struct request *request)
{
    struct connection *connection = request->connection;
    admit_reply(request, request->reply.text.length);
    buffer_end_reservation(request);
    request_release_body(request);
    buffer_charge(request, request->reply.text.length);
    if (request->server->draining || !connection->admitted)
        reply_add_header(&request->reply, "Connection", "close");
    bool is_endless = request->reply.stream && request->call;
    connection_enter(connection, is_endless ? CONNECTION_WORKING : CONNECTION_SENDING);
    return reply_queue(&request->reply, connection->mhd);
}

/* ---- Receiving ---- */

static void cut_off(struct request *request)
{
    request_release_body(request);
    connection_cut_off(request->connection, &request->reply);
}

void exchange_time_out(struct connection *connection)
{
    struct problem problem = {.kind = PROBLEM_REQUEST_TIMEOUT,
                              .limit = "request_timeout_ms",
                              .maximum = connection->server->config.request_timeout_ms};
    struct request *request = connection->request;
    if (request) {
        if (!request->reply.status)
            reply_set_problem(&request->reply, problem);
        cut_off(request);
        return;
    }
    struct reply reply = {0};
    reply_set_problem(&reply, problem);
    connection_cut_off(connection, &reply);
    codec_text_release(&reply.text);
}

/* The buffer grows as bytes come, so a length that is only declared costs nothing. */
static bool make_room(struct request *request, size_t length)
{
    if (length < request->body_capacity)
        return true;
    size_t capacity = (length == request->declared_bytes ? length : 2 * length) + 1;
    if (request->declared_bytes >= length && capacity > request->declared_bytes)
        capacity = request->declared_bytes + 1;
    char *data = realloc(request->body.data, capacity);
    if (data) {
        request->body.data = data;
        request->body_capacity = capacity;
    }
    return data != NULL;
}

static void receive(struct request *request, const char *data, size_t size)
{
    struct codec_text *body = &request->body;
    if (!admit_body(request, body->length + size, size)) {
        cut_off(request);
    } else if (!make_room(request, body->length + size)) {
        request_refuse(request, PROBLEM_NO_MEMORY, NULL);
        cut_off(request);
    } else {
        memcpy(body->data + body->length, data, size);
        body->length += size;
        body->data[body->length] = '\0';
        buffer_charge(request, size);
    }
}

static void note_origin(struct request *request)
{
    struct origin *origin = &request->origin;
    _Static_assert(sizeof origin->request_id > FIELD_MAX_REQUEST_ID_BYTES &&
                       sizeof origin->traceparent > FIELD_TRACEPARENT_BYTES,
                   "an origin must hold both headers");
    const char *id = request->headers.request_id, *trace = request->headers.traceparent;
    if (id && field_is_request_id(id))
        snprintf(origin->request_id, sizeof origin->request_id, "%s", id);
    else
        snprintf(origin->request_id, sizeof origin->request_id, "%016" PRIx64,
                 request->server->next_request_id++);
    if (trace && field_is_traceparent(trace))
        memcpy(origin->traceparent, trace, FIELD_TRACEPARENT_BYTES);
}

static struct request *request_new(struct connection *connection, const char *method,
                                   const char *path)
{
    struct request *request = calloc(1, sizeof *request);
    if (!request)
        return NULL;
    request->server = connection->server;
    request->connection = connection;
    request->method = method;
    request->path = path;
    request->started_ns = uv_hrtime();
    TAILQ_INIT(&request->send_queue);
    connection->request = request;
    request->server->request_count++;

    admission_read_headers(connection->mhd, &request->headers);
    note_origin(request);
    reply_add_header(&request->reply, "X-Request-Id", request->origin.request_id);
    return request;
}

/* A reply queued now would end keep-alive, and would not reach a client that is still sending.
 * So only a client that waits for our word gets a refusal that way. */
static enum MHD_Result on_headers(struct request *request)
{
    if (!admit_framing(request)) {
        cut_off(request);
    } else if (!admit_request(request)) {
        if (request->headers.expect)
            return queue_reply(request);
        if (request->headers.transfer_encoding || request->declared_bytes > DRAINED_BODY_BYTES)
            cut_off(request);
    }
    return MHD_YES;
}

static enum MHD_Result on_complete_body(struct request *request)
{
    if (!request->reply.status && !request->handled) {
        request->handled = true;
        request->received_ns = uv_hrtime();
        connection_enter(request->connection, CONNECTION_WORKING);
        request->route->handle(request);
    }
    if (request->reply.status)
        return request->gone ? MHD_NO : queue_reply(request);
    request_suspend(request);
    return MHD_YES;
}

enum MHD_Result exchange_on_data(void *unused, struct MHD_Connection *mhd, const char *path,
                                 const char *method, const char *version, const char *data,
                                 size_t *size, void **context)
{
    (void)unused;
    (void)version;
    struct request *request = *context;
    if (!request) {
        struct connection *connection = connection_of(mhd);
        if (!connection || connection->phase == CONNECTION_CUT_OFF)
            return MHD_NO;
        request = *context = request_new(connection, method, path);
        return request ? on_headers(request) : MHD_NO;
    }
    if (*size == 0)
        return request->connection->phase == CONNECTION_CUT_OFF ? MHD_NO
                                                                : on_complete_body(request);
    if (!request->reply.status)
        receive(request, data, *size);
    *size = 0;
    return MHD_YES;
}

/* ---- The end ---- */

static void record(const struct request *request, unsigned status)
{
    const struct route *route = request->route;
    uint64_t elapsed_us = (uv_hrtime() - request->started_ns) / 1000;
    metrics_count_request(&request->server->metrics, route, status, elapsed_us);

    /* Polls and probes would drown out everything else. */
    bool routine = status < 400 && strcmp(route->method, "GET") == 0;
    enum log_level level = status >= 500 ? LOG_LEVEL_WARNING
                           : routine     ? LOG_LEVEL_DEBUG
                                         : LOG_LEVEL_INFO;
    LOG_EVENT(level, "request", log_text("request", request->origin.request_id),
              log_if_any("traceparent", request->origin.traceparent),
              log_text("method", request->method), log_text("path", request->path),
              log_number("status", status), log_text("code", request->reply.problem_code),
              log_if_any("job", request->job_id), log_if_any("owner", request->owner),
              log_number("ms", (double)elapsed_us / 1000));
}

static void record_unseen(const struct connection *connection, unsigned status)
{
    if (connection->phase == CONNECTION_CUT_OFF)
        return;
    metrics_count_request(&connection->server->metrics, NULL, status, 0);
    LOG_EVENT(LOG_LEVEL_INFO, "request", log_number("status", status));
}

void exchange_on_completed(void *unused, struct MHD_Connection *mhd, void **context,
                           enum MHD_RequestTerminationCode how)
{
    (void)unused;
    (void)how;
    struct request *request = *context;
    /* libmicrohttpd answers malformed HTTP by itself, before or after it has shown us the headers.
     */
    const union MHD_ConnectionInfo *queued =
        MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_HTTP_STATUS);
    if (!request) {
        if (queued && connection_of(mhd))
            record_unseen(connection_of(mhd), queued->http_status);
        return;
    }
    unsigned status = request->reply.status ? request->reply.status : STATUS_CLIENT_LEFT;
    bool was_cut_off = request->connection->phase == CONNECTION_CUT_OFF;
    record(request, queued && !was_cut_off ? queued->http_status : status);
    request_drop_call(request);
    if (request->release)
        request->release(request);
    free(request->state);
    send_queue_clear(request);
    buffer_end_reservation(request);
    admission_release_headers(&request->headers);
    request_release_body(request);
    codec_text_release(&request->reply.text);
    request->connection->request = NULL;
    connection_enter(request->connection, CONNECTION_IDLE);
    request->server->request_count--;
    free(request);
    *context = NULL;
}
