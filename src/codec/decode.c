/* From a body to a request, for one instance or a batch. */
#include "codec/codec.h"

#include "codec/document.h"
#include "codec/parameters.h"
#include "codec/request.h"
#include "codec/table/sample.h"
#include "codec/table/table.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

const struct codec_limits codec_default_limits = {
    .max_body_bytes = (size_t)32 << 20,
    .max_json_tokens = 4000000,
    .max_json_depth = 32,
    .max_services = 200000,
    .max_processors = 1000,
    .max_batch = 1000,
    .max_time_limit_ms = 300000,
    .max_threads = 1024,
};

const struct codec_limits codec_no_limits = {
    .max_body_bytes = SIZE_MAX,
    .max_json_tokens = SIZE_MAX,
    .max_json_depth = SIZE_MAX,
    .max_services = SIZE_MAX,
    .max_processors = SIZE_MAX,
    .max_batch = SIZE_MAX,
    .max_time_limit_ms = INFINITY,
    .max_threads = SIZE_MAX,
};

void codec_request_release(struct codec_request *request)
{
    placer_instance_free(request->instance);
    placer_options_free(request->options);
    free(request->name);
    codec_labels_release(&request->labels);
    codec_text_release(&request->json);
    codec_text_release(&request->warnings);
    *request = (struct codec_request){0};
}

static struct reader begin(const struct codec_limits *limits, struct codec_request *request,
                           struct codec_error *error)
{
    *request = (struct codec_request){0};
    *error = (struct codec_error){0};
    return (struct reader){request, error, .limits = limits};
}

static bool finish(struct reader *reader)
{
    if (!reader->error->failure)
        return true;
    error_finish(reader->error);
    codec_request_release(reader->request);
    return false;
}

static void keep_json(struct reader *reader, json_t *document)
{
    codec_text_release(&reader->request->json);
    reader->request->json = document_print(document);
    if (!reader->request->json.data)
        error_no_memory(reader->error);
}

static void decode_json(struct reader *reader, const struct codec_input *input)
{
    json_t *document = document_read(input, reader->limits, &reader->request->json, reader->error);
    if ((input->parameter_count || input->sample) && json_is_object(document)) {
        parameters_apply(input, reader->limits, document, reader->error);
        if (input->sample && !reader->error->failure)
            sample_apply(input, document, reader->error);
        keep_json(reader, document);
    }
    if (!reader->error->failure)
        request_read(reader, document);
    json_decref(document);
}

static void keep_table_json(struct reader *reader, json_t *document, const char *time_unit)
{
    json_t *warnings = json_incref(json_object_get(document, "warnings"));
    json_object_del(document, "warnings");
    keep_json(reader, document);
    bool adds_unit = time_unit && !json_object_get(document, "time_unit");
    if (!warnings && !adds_unit)
        return;
    reader->request->warnings_at = reader->request->json.length - 1;
    if (adds_unit)
        document_set(document, "time_unit", json_string(time_unit), reader->error);
    if (warnings)
        document_set(document, "warnings", warnings, reader->error);
    keep_json(reader, document);
}

static void decode_table(struct reader *reader, const struct codec_input *input)
{
    struct codec_error *error = reader->error;
    json_t *document = json_object();
    struct table *table = NULL;
    if (!document)
        error_no_memory(error);
    else if (document_check_bytes(input->length, reader->limits, error))
        parameters_apply(input, reader->limits, document, error);
    if (!error->failure)
        table = table_read(input, reader->limits, document, error);
    /* Without its sample, every service would seem to lack a selectivity. */
    if (table && (!input->sample || (!error->failure && sample_apply(input, document, error)))) {
        keep_table_json(reader, document, table_time_unit(table));
        request_read(reader, document);
    }
    if (table)
        table_locate_faults(table, error);
    if (error->failure == CODEC_INVALID_INSTANCE) {
        error->instance = reader->request->json;
        reader->request->json = (struct codec_text){0};
    }
    table_free(table);
    json_decref(document);
}

/* A short line still gives every service a cell, so the body's length is no limit by itself. */
static bool check_sample_cells(struct reader *reader, const struct codec_input *input,
                               json_t *document)
{
    size_t feeds = 0, returns = 0;
    for (size_t k = 0; k < input->length; k++) {
        feeds += input->body[k] == '\n';
        returns += input->body[k] == '\r';
    }
    size_t services = json_array_size(json_object_get(document, "services"));
    size_t most = reader->limits->max_body_bytes;
    return services == 0 || feeds + returns <= most / services ||
           error_limit(reader->error, "max_body_bytes", most,
                       "line ends times services in a sample");
}

static void decode_sample(struct reader *reader, const struct codec_input *input)
{
    struct codec_error *error = reader->error;
    struct codec_input as_sample = {.format = CODEC_JSON,
                                    .parameters = input->parameters,
                                    .parameter_count = input->parameter_count,
                                    .charset = input->charset,
                                    .sample = input->body,
                                    .sample_length = input->length};
    json_t *document = json_object();
    if (!document)
        error_no_memory(error);
    else if (document_check_bytes(input->length, reader->limits, error))
        parameters_apply(&as_sample, reader->limits, document, error);
    if (!error->failure && check_sample_cells(reader, input, document) &&
        sample_apply(&as_sample, document, error)) {
        keep_json(reader, document);
        request_read(reader, document);
    }
    json_decref(document);
}

bool codec_decode(const struct codec_input *input, const struct codec_limits *limits,
                  struct codec_request *request, struct codec_error *error)
{
    struct reader reader = begin(limits, request, error);
    reader.is_stored = input->is_stored;
    if (input->format == CODEC_TABLE && parameters_name_a_sample(input))
        decode_sample(&reader, input);
    else if (input->format == CODEC_TABLE)
        decode_table(&reader, input);
    else
        decode_json(&reader, input);
    return finish(&reader);
}

struct codec_batch {
    json_t *instances;
    struct codec_limits limits;
};

struct codec_batch *codec_batch_new(const char *body, size_t length, const char *charset,
                                    const struct codec_limits *limits, struct codec_error *error)
{
    static const struct member members[] = {{.name = "instances"}, {0}};
    struct codec_request unused;
    struct reader reader = begin(limits, &unused, error);
    struct codec_text converted = {0};
    struct codec_input input = {.body = body, .length = length, .charset = charset};
    json_t *document = document_read(&input, limits, &converted, error);
    codec_text_release(&converted);

    json_t *instances = json_object_get(document, "instances");
    if (json_array_size(instances) > limits->max_batch)
        error_limit(error, "max_batch", limits->max_batch, "instances");
    else if (document && shape_read(&reader, NULL, document, members, NULL))
        shape_expect(&reader, PATH_KEY(NULL, "instances"), instances, json_is_array(instances),
                     "an array");

    struct codec_batch *batch = finish(&reader) ? malloc(sizeof *batch) : NULL;
    if (batch)
        *batch = (struct codec_batch){json_incref(instances), *limits};
    else if (!error->failure)
        error_no_memory(error);
    json_decref(document);
    return batch;
}

size_t codec_batch_count(const struct codec_batch *batch)
{
    return json_array_size(batch->instances);
}

bool codec_batch_decode(const struct codec_batch *batch, size_t index,
                        struct codec_request *request, struct codec_error *error)
{
    struct reader reader = begin(&batch->limits, request, error);
    request_read(&reader, json_array_get(batch->instances, index));
    return finish(&reader);
}

void codec_batch_free(struct codec_batch *batch)
{
    if (batch)
        json_decref(batch->instances);
    free(batch);
}

/* Fills in `order` and `counts`; false unless it names as many services as there are. */
static bool read_placement(const placer_instance *instance, json_t *placement, size_t *order,
                           size_t *counts)
{
    size_t services = placer_service_count(instance);
    size_t placed = 0;
    if (json_array_size(placement) != placer_processor_count(instance))
        return false;
    for (size_t u = 0; u < json_array_size(placement); u++) {
        json_t *names = json_object_get(json_array_get(placement, u), "services");
        counts[u] = json_array_size(names);
        for (size_t k = 0; k < counts[u]; k++) {
            const char *name = json_string_value(json_array_get(names, k));
            size_t service = name ? placer_service_find(instance, name) : PLACER_NOT_FOUND;
            if (service == PLACER_NOT_FOUND || placed == services)
                return false;
            order[placed++] = service;
        }
    }
    return placed == services;
}

bool codec_warm_start(const placer_instance *instance, const char *result, size_t length,
                      placer_options *options)
{
    size_t services = placer_service_count(instance);
    size_t processors = placer_processor_count(instance);
    json_t *document = json_loadb(result, length, 0, NULL);
    size_t *order = calloc(services + processors, sizeof *order);
    bool started =
        order &&
        read_placement(instance, json_object_get(document, "placement"), order, order + services) &&
        placer_options_start_from(options, order, services, order + services, processors) ==
            PLACER_OK;
    free(order);
    json_decref(document);
    return started;
}
