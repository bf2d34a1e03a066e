#include "http/admission.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http/budget.h"

/* Blanks after a value are not part of it, but libmicrohttpd keeps them. */
static const char *trim(const char *value, char **copy)
{
    size_t length = strlen(value);
    while (length > 0 && (value[length - 1] == ' ' || value[length - 1] == '\t'))
        length--;
    if (value[length])
        *copy = strndup(value, length);
    return *copy ? *copy : value;
}

static enum MHD_Result read_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    struct request_headers *headers = context;
    const struct {
        const char *name;
        const char **slot;
    } known[REQUEST_HEADERS] = {
        {"Host", &headers->host},
        {"Content-Length", &headers->content_length},
        {"Content-Type", &headers->content_type},
        {"Authorization", &headers->authorization},
        {"Content-Encoding", &headers->content_encoding},
        {"Expect", &headers->expect},
        {"Idempotency-Key", &headers->idempotency_key},
        {"If-None-Match", &headers->if_none_match},
        {"Origin", &headers->origin},
        {"Transfer-Encoding", &headers->transfer_encoding},
        {"X-Request-Id", &headers->request_id},
        {"traceparent", &headers->traceparent},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcasecmp(name, known[i].name) != 0)
            continue;
        const char **slot = known[i].slot;
        /* The library has framed the body by these two as they stand, and we must agree with it. */
        bool frames = slot == &headers->content_length || slot == &headers->transfer_encoding;
        if (!*slot)
            *slot = frames ? value : trim(value, &headers->trimmed[i]);
        else if (slot == &headers->traceparent)
            *slot = ""; /* Two of them name no trace. */
        else if (slot != &headers->request_id && slot != &headers->if_none_match)
            headers->repeated = known[i].name;
        break;
    }
    return MHD_YES;
}

void admission_read_headers(struct MHD_Connection *mhd, struct request_headers *headers)
{
    MHD_get_connection_values(mhd, MHD_HEADER_KIND, read_header, headers);
}

void admission_release_headers(struct request_headers *headers)
{
    for (size_t i = 0; i < REQUEST_HEADERS; i++)
        free(headers->trimmed[i]);
}

static bool refuse(struct request *request, enum problem_kind kind, const char *detail)
{
    request_refuse(request, kind, detail);
    return false;
}

bool admit_framing(struct request *request)
{
    const struct request_headers *headers = &request->headers;
    if (headers->repeated) {
        char detail[100];
        snprintf(detail, sizeof detail, "The %s header came twice.", headers->repeated);
        return refuse(request, PROBLEM_INVALID_REQUEST, detail);
    }
    if (headers->transfer_encoding && headers->content_length)
        return refuse(request, PROBLEM_INVALID_REQUEST,
                      "Send Content-Length or Transfer-Encoding, not both.");
    if (headers->transfer_encoding && strcasecmp(headers->transfer_encoding, "chunked") != 0)
        return refuse(request, PROBLEM_INVALID_REQUEST,
                      "The only Transfer-Encoding that is understood is chunked.");
    uint64_t length = 0;
    if (headers->content_length && !field_whole_number(headers->content_length, &length))
        return refuse(request, PROBLEM_INVALID_REQUEST, "Content-Length is not a whole number.");
    request->declared_bytes = length < SIZE_MAX ? (size_t)length : SIZE_MAX;
    return true;
}

/* A page on another origin gives itself away by Origin, unless its own name has been pointed at
 * us; then by Host. Such a page has no token, so with tokens any Host will do. */
static bool admit_browser(struct request *request)
{
    const struct request_headers *headers = &request->headers;
    const char *names = request->server->config.allowed_hosts;
    bool any_host = request->server->credentials.tokens && !names[0];
    if (headers->host && !any_host && !field_host_is_trusted(headers->host, names))
        return refuse(request, PROBLEM_FORBIDDEN_HOST, NULL);
    if (headers->origin && !(headers->host && field_origin_matches(headers->origin, headers->host)))
        return refuse(request, PROBLEM_FORBIDDEN_ORIGIN, NULL);
    return true;
}

static bool admit_token(struct request *request)
{
    const struct tokens *tokens = request->server->credentials.tokens;
    if (!tokens)
        return true;
    const char *header = request->headers.authorization;
    const char *token = header ? field_bearer_token(header) : NULL;
    const char *owner = token ? tokens_find(tokens, token) : NULL;
    if (!owner)
        return refuse(request, PROBLEM_UNAUTHORIZED, NULL);
    snprintf(request->owner, sizeof request->owner, "%s", owner);
    return true;
}

static bool admit_route(struct request *request)
{
    if (!request->connection->plain_target)
        return refuse(request, PROBLEM_INVALID_REQUEST,
                      "A URL may not contain %00, nor %2F in its path.");
    request->route = route_find(request->method, request->path, request->job_id);
    if (request->route) {
        if (request->server->config.monitoring_only && !request->route->monitoring)
            return refuse(
                request, PROBLEM_NOT_FOUND,
                "This node only solves (role = worker). Call a node that serves the API.");
        return true;
    }
    route_list_methods(request->path, request->header_text, sizeof request->header_text);
    if (!request->header_text[0])
        return refuse(request, PROBLEM_NOT_FOUND,
                      "There is no such path. /v1/openapi.json lists them.");
    reply_add_header(&request->reply, "Allow", request->header_text);
    return refuse(request, PROBLEM_METHOD_NOT_ALLOWED, NULL);
}

bool admit_request(struct request *request)
{
    if (!admit_route(request))
        return false;
    enum route_access access = request->route->access;
    /* A busy daemon must not look dead to whatever would restart it. */
    if (!connection_admit(request->connection) && access != ROUTE_PROBE) {
        request_refuse_with(
            request, (struct problem){.kind = PROBLEM_OVERLOADED,
                                      .detail = "The server has max_connections open already. "
                                                "Try again shortly.",
                                      .limit = "max_connections",
                                      .maximum = request->server->config.max_connections});
        return false;
    }
    if ((access != ROUTE_PROBE && !admit_browser(request)) ||
        (access == ROUTE_TOKEN && !admit_token(request)))
        return false;
    const char *encoding = request->headers.content_encoding;
    if (encoding && strcasecmp(encoding, "identity") != 0)
        return refuse(request, PROBLEM_UNSUPPORTED_ENCODING, NULL);
    return admit_body(request, request->declared_bytes, request->declared_bytes);
}
