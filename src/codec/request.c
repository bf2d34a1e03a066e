/* A value of the wrong type is reported and then passed on as a placeholder, which keeps every
 * index in step so that the library can report the remaining faults. Its complaint about the
 * placeholder itself is dropped, since that field has a fault already. */
#include "codec/request.h"

#include "codec/about.h"
#include "codec/document.h"
#include "codec/quantities.h"
#include "codec/warnings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Lists this short, as nearly all are, are gathered on the stack. */
enum { SHORT_LIST = 64 };

static void *room_for(struct reader *reader, size_t count, size_t size, void *on_stack)
{
    void *room = count <= SHORT_LIST ? on_stack : calloc(count, size);
    if (!room)
        error_no_memory(reader->error);
    return room;
}

static void release_room(void *room, const void *on_stack)
{
    if (room != on_stack)
        free(room);
}

static void read_metadata(struct reader *reader, const struct path *path, json_t *value, int unused)
{
    (void)unused;
    shape_expect(reader, path, value, json_is_object(value), "an object");
}

static const char *required_string(struct reader *reader, const struct path *path, json_t *object,
                                   const char *key)
{
    if (!json_is_object(object))
        return "";
    return shape_string(reader, PATH_KEY(path, key), json_object_get(object, key));
}

static bool is_word(json_t *value, const char *word)
{
    return json_is_string(value) && strcmp(json_string_value(value), word) == 0;
}

static double read_value(struct reader *reader, const struct path *path, json_t *value,
                         const struct field *field, enum dimension dimension)
{
    return field->type == FLAG ? shape_flag(reader, path, value)
                               : quantity_read(reader, path, value, dimension);
}

enum name_list { AFTER, ONLY_ON, CURRENT_SERVICES };

static void read_names(struct reader *reader, const struct path *path, json_t *value,
                       enum name_list list, const char *processor)
{
    shape_expect(reader, path, value, json_is_array(value), "an array of names");
    size_t count = json_array_size(value);
    const char *on_stack[SHORT_LIST] = {0};
    const char **names = room_for(reader, count, sizeof *names, on_stack);
    if (!names)
        return;
    for (size_t k = 0; k < count; k++)
        names[k] = shape_string(reader, PATH_INDEX(path, k), json_array_get(value, k));
    placer_instance *instance = reader->request->instance;
    if (list == AFTER)
        placer_service_set_after(instance, reader->item, names, count);
    else if (list == ONLY_ON)
        placer_service_set_only_on(instance, reader->item, names, count);
    else
        placer_add_current(instance, processor, names, count);
    release_room(names, on_stack);
}

/* ---- Services ---- */

static void read_service_number(struct reader *reader, const struct path *path, json_t *value,
                                int field)
{
    static const enum dimension dimensions[MOST_FIELDS] = {
        [PLACER_SERVICE_WORK] = TIME_PER_ROW, [PLACER_SERVICE_MEMORY] = A_SIZE,
        [PLACER_SERVICE_TIME] = A_TIME,       [PLACER_SERVICE_BYTES_IN] = A_SIZE,
        [PLACER_SERVICE_BYTES_OUT] = A_SIZE,  [PLACER_SERVICE_CALL_TIME] = A_TIME,
        [PLACER_SERVICE_MAX_RATE] = CALL_RATE};
    reader->request->has_prices |= field == PLACER_SERVICE_PRICE;
    placer_service_set(reader->request->instance, reader->item, field,
                       quantity_read(reader, path, value, dimensions[field]));
}

static void read_service_names(struct reader *reader, const struct path *path, json_t *value,
                               int list)
{
    read_names(reader, path, value, list, NULL);
}

static void read_costs(struct reader *reader, const struct path *path, json_t *value, int unused)
{
    (void)unused;
    shape_expect(reader, path, value, json_is_array(value), "an array with one cost per processor");
    size_t count = json_array_size(value);
    double on_stack[SHORT_LIST] = {0};
    double *costs = room_for(reader, count, sizeof *costs, on_stack);
    if (!costs)
        return;
    for (size_t u = 0; u < count; u++) {
        json_t *cost = json_array_get(value, u);
        costs[u] = json_is_null(cost)
                       ? INFINITY
                       : quantity_read(reader, PATH_INDEX(path, u), cost, TIME_PER_ROW);
    }
    placer_service_set_costs(reader->request->instance, reader->item, costs, count);
    release_room(costs, on_stack);
}

static void read_measured_on(struct reader *reader, const struct path *path, json_t *value,
                             int unused)
{
    (void)unused;
    placer_service_set_measured_on(reader->request->instance, reader->item,
                                   shape_string(reader, path, value));
}

static void read_measured(struct reader *reader, const struct path *path, json_t *value, int unused)
{
    static const struct member members[] = {{"on", read_measured_on, 0}, {0}};
    static const struct field_members fields = {&service_fields, "measured/", read_service_number};
    (void)unused;
    shape_read(reader, path, value, members, &fields);
    /* Set even if absent, or the library could not tell an empty `measured` from none. */
    if (!json_object_get(value, "rows_in"))
        read_service_number(reader, PATH_KEY(path, "rows_in"), NULL, PLACER_SERVICE_ROWS_IN);
}

static void read_passes(struct reader *reader, const struct path *path, json_t *value, int unused)
{
    (void)unused;
    shape_expect(reader, path, value, json_is_string(value),
                 "a string with a 0 or a 1 for each row");
    placer_service_set_passes(reader->request->instance, reader->item, json_string_value(value),
                              json_string_length(value));
    reader->request->sample_cells += json_string_length(value);
}

enum quota_list { ALLOWANCES, USES };

static void read_quotas(struct reader *reader, const struct path *path, json_t *value, int list)
{
    shape_expect(reader, path, value, json_is_object(value),
                 "an object with a number for each quota");
    const char *name;
    json_t *entry;
    json_object_foreach (value, name, entry) {
        double number = quantity_read(reader, PATH_KEY(path, name), entry,
                                      list == USES ? QUOTA_USE : QUOTA_RATE);
        if (list == USES)
            placer_service_use_quota(reader->request->instance, reader->item, name, number);
        else
            placer_add_quota(reader->request->instance, name, number);
    }
}

static void read_remote(struct reader *reader, const struct path *path, json_t *value, int unused)
{
    static const struct member members[] = {{"uses", read_quotas, USES}, {0}};
    static const struct field_members fields = {&service_fields, "remote/", read_service_number};
    (void)unused;
    reader->request->remote_services++;
    /* Set even if absent, or the library could not tell an empty `remote` from none. */
    if (!shape_read(reader, path, value, members, &fields))
        placer_service_set(reader->request->instance, reader->item, PLACER_SERVICE_CALL_TIME, 0);
    else if (!json_object_get(value, "call_time"))
        read_service_number(reader, PATH_KEY(path, "call_time"), NULL, PLACER_SERVICE_CALL_TIME);
}

static void read_service(struct reader *reader, const struct path *path, json_t *service)
{
    static const struct member members[] = {
        {"name", NULL, 0},
        {"costs", read_costs, 0},
        {"after", read_service_names, AFTER},
        {"only_on", read_service_names, ONLY_ON},
        {"measured", read_measured, 0},
        {"passes", read_passes, 0},
        {"remote", read_remote, 0},
        {"metadata", read_metadata, 0},
        {0},
    };
    static const struct field_members fields = {&service_fields, "", read_service_number};
    const char *name = required_string(reader, path, service, "name");
    reader->item = placer_add_service(reader->request->instance, name);
    if (json_is_number(json_object_get(service, "cost")))
        error_fault(reader->error, PATH_KEY(path, "cost"),
                    "unknown field; say \"price\" for money, \"work\" for time, or \"costs\" for a "
                    "time on each processor");
    shape_read(reader, path, service, members, &fields);
}

/* ---- The chain, and the plan in use ---- */

static void read_processor_number(struct reader *reader, const struct path *path, json_t *value,
                                  int field)
{
    static const enum dimension dimensions[MOST_FIELDS] = {
        [PLACER_PROCESSOR_MEMORY] = A_SIZE, [PLACER_PROCESSOR_PRICE] = MONEY_PER_TIME};
    reader->request->has_prices |= field == PLACER_PROCESSOR_PRICE;
    reader->request->has_ranges |= field == PLACER_PROCESSOR_MAX_REPLICAS;
    placer_processor_set(
        reader->request->instance, reader->item, field,
        read_value(reader, path, value, &processor_fields.rows[field], dimensions[field]));
}

static void read_replicas(struct reader *reader, const struct path *path, json_t *value, int field)
{
    static const struct member members[] = {{0}};
    static const struct field_members fields = {&processor_fields, "replicas/",
                                                read_processor_number};
    if (!json_is_object(value)) {
        shape_expect(reader, path, value, json_is_number(value), "a number or {min, max}");
        placer_processor_set(reader->request->instance, reader->item, field,
                             json_number_value(value));
        return;
    }
    shape_read(reader, path, value, members, &fields);
    /* Set even if absent, or the library could not tell an empty range from none. */
    if (!json_object_get(value, "max"))
        read_processor_number(reader, PATH_KEY(path, "max"), NULL, PLACER_PROCESSOR_MAX_REPLICAS);
}

static void read_processor(struct reader *reader, const struct path *path, json_t *processor)
{
    static const struct member members[] = {
        {"name", NULL, 0},
        {"replicas", read_replicas, PLACER_PROCESSOR_REPLICAS},
        {"metadata", read_metadata, 0},
        {0},
    };
    static const struct field_members fields = {&processor_fields, "", read_processor_number};
    const char *name = required_string(reader, path, processor, "name");
    reader->item = placer_add_processor(reader->request->instance, name);
    shape_read(reader, path, processor, members, &fields);
}

/* `absent` if the link has no such member. */
static double link_number(struct reader *reader, const struct path *path, json_t *link,
                          const char *key, enum dimension dimension, double absent)
{
    json_t *value = json_object_get(link, key);
    return value ? quantity_read(reader, PATH_KEY(path, key), value, dimension) : absent;
}

static placer_occupies read_occupies(struct reader *reader, const struct path *path, json_t *value)
{
    placer_occupies whom = is_word(value, "sender")     ? PLACER_OCCUPIES_SENDER
                           : is_word(value, "receiver") ? PLACER_OCCUPIES_RECEIVER
                                                        : PLACER_OCCUPIES_BOTH;
    if (value && whom == PLACER_OCCUPIES_BOTH)
        shape_expect(reader, path, value, is_word(value, "both"),
                     "\"both\", \"sender\" or \"receiver\"");
    return whom;
}

static void read_link(struct reader *reader, const struct path *path, json_t *link)
{
    static const struct member members[] = {
        {.name = "bandwidth"}, {.name = "delay"}, {.name = "price"}, {.name = "occupies"}, {0}};
    placer_instance *instance = reader->request->instance;
    if (quantity_is_bandwidth(link)) {
        placer_add_bandwidth_link(instance, quantity_read(reader, path, link, BANDWIDTH), 0);
        return;
    }
    if (!json_is_object(link)) {
        placer_add_link(instance, quantity_read(reader, path, link, TIME_PER_DATA));
        return;
    }
    shape_read(reader, path, link, members, NULL);
    reader->request->has_prices |= json_object_get(link, "price") != NULL;
    double bandwidth = link_number(reader, path, link, "bandwidth", BANDWIDTH, INFINITY);
    placer_add_bandwidth_link(instance, bandwidth,
                              link_number(reader, path, link, "delay", A_TIME, 0));
    placer_link_set(instance, reader->item, PLACER_LINK_PRICE,
                    link_number(reader, path, link, "price", MONEY_PER_DATA, 0));
    placer_link_set(
        instance, reader->item, PLACER_LINK_OCCUPIES,
        read_occupies(reader, PATH_KEY(path, "occupies"), json_object_get(link, "occupies")));
}

static void read_stage(struct reader *reader, const struct path *path, json_t *stage)
{
    /* A result's placement can be handed back as it is; its figures are worked out again. */
    static const struct member members[] = {
        {.name = "processor"},
        {.name = "services"},
        {.name = "receive_time"},
        {.name = "compute_time"},
        {.name = "send_time"},
        {.name = "cycle_time"},
        {.name = "rows_out"},
        {.name = "data_in"},
        {.name = "data_out"},
        {.name = "wait_time"},
        {.name = "cost"},
        {.name = "replicas"},
        {0},
    };
    shape_read(reader, path, stage, members, NULL);
    read_names(reader, PATH_KEY(path, "services"), json_object_get(stage, "services"),
               CURRENT_SERVICES, required_string(reader, path, stage, "processor"));
    json_t *replicas = json_object_get(stage, "replicas");
    if (replicas)
        placer_set_current_replicas(reader->request->instance,
                                    shape_number(reader, PATH_KEY(path, "replicas"), replicas));
}

/* ---- The instance ---- */

enum list { SERVICES, PROCESSORS, LINKS, CURRENT_PLAN };

static void read_list(struct reader *reader, const struct path *path, json_t *value, int list)
{
    static void (*const read_item[])(struct reader *, const struct path *, json_t *) = {
        read_service, read_processor, read_link, read_stage};
    if (!shape_expect(reader, path, value, json_is_array(value), "an array"))
        return;
    size_t count = json_array_size(value);
    if (!count && list == PROCESSORS)
        error_fault(reader->error, path,
                    "needs at least one processor; leave it out for one machine");
    if (!count && list == LINKS)
        error_fault(reader->error, path, "needs one entry more than there are processors");
    if (!count && list == CURRENT_PLAN)
        error_fault(reader->error, path, "needs at least one {processor, services}");
    for (size_t k = 0; k < count && reader->error->fault_count < ERROR_MOST_FAULTS; k++) {
        reader->item = k;
        read_item[list](reader, PATH_INDEX(path, k), json_array_get(value, k));
    }
}

static void read_setting(struct reader *reader, const struct path *path, json_t *value, int field)
{
    static const enum dimension dimensions[MOST_FIELDS] = {[PLACER_MAX_PERIOD] = A_TIME,
                                                           [PLACER_MAX_LATENCY] = A_TIME,
                                                           [PLACER_ARRIVAL_RATE] = ROW_RATE,
                                                           [PLACER_ROW_SIZE] = A_SIZE};
    placer_instance_set(
        reader->request->instance, field,
        read_value(reader, path, value, &instance_fields.rows[field], dimensions[field]));
}

const struct field_members instance_members = {&instance_fields, "", read_setting};

placer_objective request_read_measure(struct reader *reader, const struct path *path, json_t *value)
{
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        if (is_word(value, measure_name(measure)))
            return measure;
    }
    shape_expect(reader, path, value, false, "\"latency\", \"period\" or \"cost\"");
    return PLACER_LATENCY;
}

static placer_instance *begin_instance(struct reader *reader, json_t *document)
{
    json_t *objective = json_object_get(document, "objective");
    json_t *ordering = json_object_get(document, "ordering");
    bool fixed = is_word(ordering, "fixed");
    if (is_word(objective, "throughput"))
        error_fault_at(reader->error, "/objective", "for the highest throughput, say \"period\"");
    placer_objective measure = request_read_measure(reader, PATH_KEY(NULL, "objective"), objective);
    if (ordering)
        shape_expect(reader, PATH_KEY(NULL, "ordering"), ordering,
                     fixed || is_word(ordering, "free"), "\"free\" or \"fixed\"");
    return placer_instance_new(measure, fixed ? PLACER_FIXED : PLACER_FREE);
}

static void finish_instance(struct reader *reader)
{
    if (reader->error->fault_count == ERROR_MOST_FAULTS)
        return;
    placer_instance *instance = reader->request->instance;
    if (placer_instance_finish(instance) == PLACER_NO_MEMORY)
        error_no_memory(reader->error);
    const placer_fault *fault;
    for (size_t k = 0; (fault = placer_instance_fault(instance, k)); k++)
        error_fault_at(reader->error, placer_fault_pointer(fault), placer_fault_detail(fault));
}

static void refuse_stray_options(struct reader *reader, json_t *document)
{
    for (const struct member *option = option_members; option->name; option++) {
        if (json_object_get(document, option->name))
            error_fault(reader->error, PATH_KEY(NULL, option->name), "belongs inside \"options\"");
    }
}

void request_read(struct reader *reader, json_t *document)
{
    static const struct member members[] = {
        {"objective", NULL, 0},
        {"ordering", NULL, 0},
        {"services", NULL, 0},
        {"processors", NULL, 0},
        {"links", read_list, LINKS},
        {"quotas", read_quotas, ALLOWANCES},
        {"options", NULL, 0},
        {"current_plan", read_list, CURRENT_PLAN},
        {"name", about_read_name, 0},
        {"labels", about_read_labels, 0},
        {"metadata", read_metadata, 0},
        {"warnings", warnings_read, 0},
        {"$schema", NULL, 0},
        {"time_unit", NULL, 0},
        {0},
    };
    json_t *services = json_object_get(document, "services");
    json_t *processors = json_object_get(document, "processors");
    if (!shape_expect(reader, NULL, document, json_is_object(document), "an object") ||
        !document_check_counts(json_array_size(services), json_array_size(processors),
                               reader->limits, reader->error))
        return;
    reader->notes = json_object();
    if (!reader->notes) {
        error_no_memory(reader->error);
        return;
    }
    reader->request->instance = begin_instance(reader, document);
    quantities_begin(reader, document);
    reader->request->has_current_plan = json_object_get(document, "current_plan");
    refuse_stray_options(reader, document);
    request_read_options(reader, json_object_get(document, "options"));
    shape_read(reader, NULL, document, members, &instance_members);
    if (processors)
        read_list(reader, PATH_KEY(NULL, "processors"), processors, PROCESSORS);
    read_list(reader, PATH_KEY(NULL, "services"), services, SERVICES);
    finish_instance(reader);
    quantities_check_memory(reader, document);
    warnings_keep(reader);
    json_decref(reader->notes);
}
