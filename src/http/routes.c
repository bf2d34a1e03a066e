#include "http/routes.h"

#include <stdio.h>
#include <string.h>

#include "http/handlers.h"

const struct route routes[] = {
    {"POST", "/v1/solve", handle_solve, ROUTE_TOKEN, false},
    {"POST", "/v1/jobs", handle_submit, ROUTE_TOKEN, false},
    {"GET", "/v1/jobs", handle_list, ROUTE_TOKEN, false},
    {"GET", "/v1/jobs/{id}", handle_job, ROUTE_TOKEN, false},
    {"DELETE", "/v1/jobs/{id}", handle_delete, ROUTE_TOKEN, false},
    {"GET", "/v1/jobs/{id}/instance", handle_instance, ROUTE_TOKEN, false},
    {"GET", "/v1/jobs/{id}/events", handle_events, ROUTE_TOKEN, false},
    {"POST", "/v1/jobs/{id}/cancel", handle_cancel, ROUTE_TOKEN, false},
    {"POST", "/v1/solve/batch", handle_batch, ROUTE_TOKEN, false},
    {"POST", "/v1/evaluate", handle_evaluate, ROUTE_TOKEN, false},
    {"POST", "/v1/validate", handle_validate, ROUTE_TOKEN, false},
    {"GET", "/healthz", handle_health, ROUTE_PROBE, true},
    {"GET", "/readyz", handle_readiness, ROUTE_PROBE, true},
    {"GET", "/metrics", handle_metrics, ROUTE_TOKEN, true},
    {"GET", "/v1/openapi.json", handle_description, ROUTE_PUBLIC, false},
    {"GET", "/", handle_asset, ROUTE_PUBLIC, false},
    {"GET", "/assets/{file}", handle_asset, ROUTE_PUBLIC, false},
};

static bool path_matches(const char *pattern, const char *path, char id[ROUTE_MAX_ID_BYTES + 1])
{
    size_t prefix = strcspn(pattern, "{");
    if (strncmp(pattern, path, prefix) != 0)
        return false;
    pattern += prefix;
    path += prefix;
    if (!pattern[0])
        return !path[0];
    if (strcmp(pattern, "{file}") == 0)
        return true;
    size_t length =
        strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    if (length == 0 || length > ROUTE_MAX_ID_BYTES ||
        strcmp(pattern + strlen("{id}"), path + length) != 0)
        return false;
    memcpy(id, path, length);
    id[length] = '\0';
    return true;
}

const struct route *route_find(const char *method, const char *path,
                               char id[ROUTE_MAX_ID_BYTES + 1])
{
    if (strcmp(method, "HEAD") == 0)
        method = "GET";
    for (const struct route *route = routes; route < routes + ROUTE_COUNT; route++) {
        if (strcmp(route->method, method) == 0 && path_matches(route->path, path, id))
            return route;
    }
    return NULL;
}

void route_list_methods(const char *path, char *methods, size_t size)
{
    char id[ROUTE_MAX_ID_BYTES + 1];
    methods[0] = '\0';
    for (const struct route *route = routes; route < routes + ROUTE_COUNT; route++) {
        size_t length = strlen(methods);
        if (path_matches(route->path, path, id))
            snprintf(methods + length, size - length, "%s%s%s", length ? ", " : "", route->method,
                     strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
    }
}
