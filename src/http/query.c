#include "http/query.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { DETAIL_BYTES = 200 };

const char *query_text(const struct request *request, const char *name)
{
    const char *value =
        MHD_lookup_connection_value(request->connection->mhd, MHD_GET_ARGUMENT_KIND, name);
    return value && value[0] ? value : NULL;
}

bool query_number(struct request *request, const char *name, uint64_t least, uint64_t most,
                  uint64_t *value)
{
    const char *text = query_text(request, name);
    if (!text)
        return true;
    if (!field_whole_number(text, value) || *value < least) {
        char detail[DETAIL_BYTES];
        snprintf(detail, sizeof detail, "%s must be a whole number, at least %" PRIu64 ".", name,
                 least);
        request_refuse(request, PROBLEM_INVALID_PARAMETER, detail);
        return false;
    }
    if (*value > most)
        *value = most;
    return true;
}

static enum MHD_Result find_wait(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
    (void)kind;
    uint64_t seconds;
    if (strcasecmp(name, "Prefer") != 0 || !field_prefer_wait(value, &seconds))
        return MHD_YES;
    *(uint64_t *)context = seconds;
    return MHD_NO;
}

bool query_wait_ms(struct request *request, uint64_t *wait_ms)
{
    uint64_t most = request->server->config.max_wait_ms, seconds = 0;
    MHD_get_connection_values(request->connection->mhd, MHD_HEADER_KIND, find_wait, &seconds);
    *wait_ms = seconds > most / 1000 ? most : seconds * 1000;
    return query_number(request, "wait_ms", 0, most, wait_ms);
}

struct repeats {
    const char *name;
    const char **values;
    size_t most, count;
};

static enum MHD_Result collect_repeat(void *context, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    (void)kind;
    struct repeats *repeats = context;
    if (strcmp(name, repeats->name) == 0 && repeats->count++ < repeats->most)
        repeats->values[repeats->count - 1] = value ? value : "";
    return MHD_YES;
}

size_t query_all(const struct request *request, const char *name, const char **values, size_t most)
{
    struct repeats repeats = {.name = name, .values = values, .most = most};
    MHD_get_connection_values(request->connection->mhd, MHD_GET_ARGUMENT_KIND, collect_repeat,
                              &repeats);
    return repeats.count;
}

struct collection {
    const char *const *own;
    struct codec_parameter *others;
    size_t count; /* May pass QUERY_MAX_PARAMETERS. */
};

static enum MHD_Result collect(void *context, enum MHD_ValueKind kind, const char *name,
                               const char *value)
{
    (void)kind;
    struct collection *collection = context;
    bool passed_over = !name[0];
    for (const char *const *own = collection->own; *own; own++)
        passed_over = passed_over || strcmp(*own, name) == 0;
    if (!passed_over && collection->count++ < QUERY_MAX_PARAMETERS)
        collection->others[collection->count - 1] =
            (struct codec_parameter){name, value ? value : ""};
    return MHD_YES;
}

bool query_others(struct request *request, const char *const *own,
                  struct codec_parameter others[QUERY_MAX_PARAMETERS], size_t *count)
{
    struct collection collection = {.own = own, .others = others};
    MHD_get_connection_values(request->connection->mhd, MHD_GET_ARGUMENT_KIND, collect,
                              &collection);
    *count = collection.count;
    if (*count > QUERY_MAX_PARAMETERS)
        request_refuse(request, PROBLEM_INVALID_PARAMETER, "There are too many query parameters.");
    return *count <= QUERY_MAX_PARAMETERS;
}

bool query_has_only(struct request *request, const char *const *own)
{
    struct codec_parameter others[QUERY_MAX_PARAMETERS];
    size_t count;
    if (!query_others(request, own, others, &count))
        return false;
    if (count > 0) {
        char detail[DETAIL_BYTES];
        snprintf(detail, sizeof detail, "This route has no query parameter \"%.60s\".",
                 others[0].name);
        request_refuse(request, PROBLEM_INVALID_PARAMETER, detail);
    }
    return count == 0;
}
