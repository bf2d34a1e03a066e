/* Turns a draft into a model, checking every value and resolving every name on the way. */
#include "model/builder.h"

#include <string.h>

/* Steps that one instance may spend on looking for the names that were meant. */
enum { SUGGESTION_EFFORT = 20 * 1000 * 1000 };

static void add_name(struct builder *builder, struct names *names, const char *list,
                     const char *name)
{
    int index = names->count;
    int first = names_add(names, name);
    if (first != index)
        faults_add(builder->faults, "duplicate_name", pointer_to(list, index, "name"),
                   "\"%s\" is also the name of /%s/%d", name, list, first);
}

static void build_range(struct builder *builder, int u, const double *numbers,
                        struct processor *processor)
{
    const struct processor_draft *draft = &builder->draft->processors[u];
    double least = numbers[PLACER_PROCESSOR_MIN_REPLICAS];
    double most = numbers[PLACER_PROCESSOR_MAX_REPLICAS];
    struct pointer where = pointer_to("processors", u, "replicas/max");
    if (draft->given >> PLACER_PROCESSOR_REPLICAS & 1)
        faults_add(builder->faults, "conflict", pointer_to("processors", u, "replicas"),
                   "give a number or a range, not both");
    else if (!(draft->given >> PLACER_PROCESSOR_MAX_REPLICAS & 1))
        faults_add(builder->faults, "missing", where, "is required: the most replicas to choose");
    else if (most < least && most == draft->numbers[PLACER_PROCESSOR_MAX_REPLICAS])
        faults_add(builder->faults, "out_of_range", where,
                   "must be at least min, which is %.0f, not %.0f", least, most);
    processor->replicas = larger(most, least);
    processor->optional_replicas = processor->replicas - least;
    builder->instance->model.has_ranges |= processor->optional_replicas > 0;
}

static struct processor build_processor(struct builder *builder, int u)
{
    const struct processor_draft *draft = &builder->draft->processors[u];
    double numbers[MOST_FIELDS];
    struct processor processor = {0};
    builder_read(builder, "processors", u, &processor_fields, draft->given, draft->numbers, numbers,
                 &processor);
    if (draft->given & (1U << PLACER_PROCESSOR_MIN_REPLICAS | 1U << PLACER_PROCESSOR_MAX_REPLICAS))
        build_range(builder, u, numbers, &processor);
    return processor;
}

static void build_links(struct builder *builder, struct link *links, int m)
{
    int count = builder->draft->link_count;
    memset(links, 0, ((size_t)m + 1) * sizeof *links);
    if (count && count != m + 1)
        faults_add(builder->faults, "wrong_length", pointer_to("links", -1, NULL),
                   "needs %d entries (into the first processor, between each pair and out of the "
                   "last), not %d",
                   m + 1, count);
    for (int u = 0; u < count; u++) {
        const struct link_draft *draft = &builder->draft->links[u];
        const char *field = draft->by_bandwidth ? "bandwidth" : NULL;
        bool usable = (field && draft->rate == INFINITY) ||
                      builder_check(builder, pointer_to("links", u, field),
                                    field ? POSITIVE : NOT_NEGATIVE, draft->rate);
        usable &=
            builder_check(builder, pointer_to("links", u, "delay"), NOT_NEGATIVE, draft->delay);
        usable &=
            builder_check(builder, pointer_to("links", u, "price"), NOT_NEGATIVE, draft->price);
        if (draft->occupies != PLACER_OCCUPIES_BOTH && draft->occupies != PLACER_OCCUPIES_SENDER &&
            draft->occupies != PLACER_OCCUPIES_RECEIVER)
            usable = faults_add(builder->faults, "out_of_range", pointer_to("links", u, "occupies"),
                                "must be both, sender or receiver");
        double row_size = builder->instance->model.row_size;
        if (usable && u <= m)
            links[u] =
                (struct link){(field ? 1 / draft->rate : draft->rate) * row_size, draft->delay,
                              draft->price * row_size, (placer_occupies)draft->occupies};
    }
}

static bool has(const struct service_draft *draft, placer_service_field field)
{
    return draft->given >> field & 1;
}

static void refuse_beside_counters(struct builder *builder, int i, bool given, const char *field)
{
    if (given)
        faults_add(builder->faults, "conflict", pointer_to("services", i, field),
                   "follows from measured: give one or the other");
}

static void derive_from_counters(struct builder *builder, int i, const double *numbers,
                                 struct service *service)
{
    const struct service_draft *draft = &builder->draft->services[i];
    const placer_instance *instance = builder->instance;
    bool sized = has(draft, PLACER_SERVICE_BYTES_IN) || has(draft, PLACER_SERVICE_BYTES_OUT);
    builder_require(builder, i, PLACER_SERVICE_ROWS_IN, "");
    builder_require(builder, i, PLACER_SERVICE_ROWS_OUT, "");
    builder_require(builder, i, PLACER_SERVICE_TIME, "");
    if (sized) {
        builder_require(builder, i, PLACER_SERVICE_BYTES_IN, " with bytes_out");
        builder_require(builder, i, PLACER_SERVICE_BYTES_OUT, " with bytes_in");
    }
    refuse_beside_counters(builder, i, has(draft, PLACER_SERVICE_SELECTIVITY), "selectivity");
    refuse_beside_counters(builder, i, has(draft, PLACER_SERVICE_WORK), "work");
    refuse_beside_counters(builder, i, draft->costs, "costs");
    refuse_beside_counters(builder, i, draft->passes, "passes");
    refuse_beside_counters(builder, i, sized && has(draft, PLACER_SERVICE_SIZE_FACTOR),
                           "size_factor");

    int on = -1;
    if (draft->measured_on)
        on = builder_resolve(builder, &instance->processor_names, draft->measured_on,
                             pointer_to("services", i, "measured/on"));
    double rows_in = numbers[PLACER_SERVICE_ROWS_IN];
    service->selectivity = numbers[PLACER_SERVICE_ROWS_OUT] / rows_in;
    service->work = numbers[PLACER_SERVICE_TIME] / rows_in *
                    (on < 0 ? 1 : instance->model.processors[on].speed);
    service->data_factor =
        sized && service->selectivity > 0
            ? numbers[PLACER_SERVICE_BYTES_OUT] / numbers[PLACER_SERVICE_BYTES_IN]
            : service->selectivity * numbers[PLACER_SERVICE_SIZE_FACTOR];
}

static void check_costs(struct builder *builder, int i)
{
    const struct service_draft *draft = &builder->draft->services[i];
    int m = builder->draft->processor_count;
    struct pointer where = pointer_to("services", i, "costs");
    if (has(draft, PLACER_SERVICE_WORK))
        faults_add(builder->faults, "conflict", where, "give work or costs, not both");
    if (draft->cost_count != m)
        faults_add(builder->faults, "wrong_length", where,
                   "needs one entry for each processor: %d, not %d", m, draft->cost_count);
    for (where.item = 0; where.item < draft->cost_count; where.item++) {
        if (!(draft->costs[where.item] >= 0))
            builder_check(builder, where, NOT_NEGATIVE, draft->costs[where.item]);
    }
}

static void build_after(struct builder *builder, int i, struct service *service)
{
    struct name_list list = builder->draft->services[i].after;
    int *after = list.count ? arena_alloc(builder->arena, (size_t)list.count, sizeof *after) : NULL;
    for (int k = 0; after && k < list.count; k++) {
        int earlier = builder_resolve(builder, &builder->instance->service_names, list.names[k],
                                      (struct pointer){"services", i, "after", k});
        if (earlier >= 0 && builder->last_follower[earlier] != i) {
            builder->last_follower[earlier] = i;
            after[service->after_count++] = earlier;
        }
    }
    service->after = after;
}

static void build_only_on(struct builder *builder, int i, struct service *service)
{
    struct name_list list = builder->draft->services[i].only_on;
    size_t words = (size_t)builder->draft->processor_count / 64 + 1;
    uint64_t *bits = list.names ? arena_alloc(builder->arena, words, sizeof *bits) : NULL;
    if (!bits)
        return;
    service->only_on = memset(bits, 0, words * sizeof *bits);
    int allowed = 0;
    for (int k = 0; k < list.count; k++) {
        int u = builder_resolve(builder, &builder->instance->processor_names, list.names[k],
                                (struct pointer){"services", i, "only_on", k});
        if (u >= 0 && !service_is_allowed(service, u)) {
            bits[u / 64] |= (uint64_t)1 << (u % 64);
            allowed++;
        }
    }
    if (allowed == builder->draft->processor_count)
        service->only_on = NULL;
}

static struct service build_service(struct builder *builder, int i)
{
    const struct service_draft *draft = &builder->draft->services[i];
    double numbers[MOST_FIELDS] = {0};
    struct service service = {0};
    builder_read(builder, "services", i, &plain_service_fields, draft->given, draft->numbers,
                 numbers, &service);
    if (has_counters(draft) || draft->measured_on) {
        derive_from_counters(builder, i, numbers, &service);
    } else {
        if (!draft->passes)
            builder_require(builder, i, PLACER_SERVICE_SELECTIVITY,
                            ", unless passes or measured is given");
        else if (has(draft, PLACER_SERVICE_SELECTIVITY))
            faults_add(builder->faults, "conflict", pointer_to("services", i, "passes"),
                       "give selectivity or passes, not both");
        if (draft->costs)
            check_costs(builder, i);
        else if (!has_remote(draft))
            builder_require(builder, i, PLACER_SERVICE_WORK,
                            ", unless costs, measured or remote is given");
        service.data_factor *= service.selectivity;
        service.costs = draft->costs;
    }
    build_after(builder, i, &service);
    build_only_on(builder, i, &service);
    return service;
}

/* For each processor, its entry in the draft's current plan, or -1. NULL if out of memory. */
static int *index_current(struct builder *builder)
{
    const struct draft *draft = builder->draft;
    int *entry = arena_alloc(builder->arena, (size_t)draft->processor_count, sizeof *entry);
    if (!entry)
        return NULL;
    memset(entry, -1, (size_t)draft->processor_count * sizeof *entry);
    for (int k = 0; k < draft->current_count; k++) {
        const char *name = draft->current[k].processor;
        struct pointer where = pointer_to("current_plan", k, "processor");
        int u = builder_resolve(builder, &builder->instance->processor_names, name, where);
        if (u >= 0 && entry[u] >= 0)
            faults_add(builder->faults, "duplicate_name", where,
                       "\"%s\" is also listed at /current_plan/%d", name, entry[u]);
        else if (u >= 0)
            entry[u] = k;
    }
    return entry;
}

static void build_current(struct builder *builder)
{
    const struct draft *draft = builder->draft;
    const struct names *names = &builder->instance->service_names;
    struct plan *plan = &builder->instance->current;
    /* A plan may outlive a service. That makes the plan not valid, but not the instance. */
    struct faults *left_out = &builder->instance->left_out;
    int *entry = index_current(builder);
    size_t placed = 0;
    for (int k = 0; k < draft->current_count; k++) {
        struct name_list list = draft->current[k].services;
        for (int j = 0; j < list.count; j++)
            builder_look_up(builder, names, list.names[j],
                            (struct pointer){"current_plan", k, "services", j}, left_out);
        placed += (size_t)list.count;
        if (draft->current[k].has_replicas)
            builder_check(builder, pointer_to("current_plan", k, "replicas"), WHOLE_POSITIVE,
                          draft->current[k].replicas);
    }
    if (!entry || builder->faults->count || builder->faults->out_of_memory)
        return;
    if (placed > MOST_WHOLE || left_out->out_of_memory ||
        !plan_init_sized(plan, (int)placed, draft->processor_count)) {
        builder->arena->out_of_memory = true;
        return;
    }
    int next = 0;
    for (int u = 0; u < draft->processor_count; u++) {
        for (int j = 0; entry[u] >= 0 && j < draft->current[entry[u]].services.count; j++) {
            int i = names_find(names, draft->current[entry[u]].services.names[j]);
            if (i >= 0)
                plan->order[next++] = i;
        }
        plan->start[u + 1] = next;
        bool is_given = entry[u] >= 0 && draft->current[entry[u]].has_replicas;
        plan->replicas[u] = (int)(is_given ? draft->current[entry[u]].replicas
                                           : least_replicas(&builder->instance->model, u));
    }
}

static void build_settings(struct builder *builder, struct model *model)
{
    if ((unsigned)model->objective >= MEASURE_COUNT)
        faults_add(builder->faults, "out_of_range", pointer_to("objective", -1, NULL),
                   "must be latency, period or cost");
    if (model->ordering != PLACER_FREE && model->ordering != PLACER_FIXED)
        faults_add(builder->faults, "out_of_range", pointer_to("ordering", -1, NULL),
                   "must be free or fixed");
    double numbers[MOST_FIELDS];
    builder_read(builder, NULL, -1, &instance_fields, builder->draft->given,
                 builder->draft->numbers, numbers, model);
    model->stated_max_period = model->max_period;
    model->max_period = smaller(model->max_period, arrival_interval(model));
}

void build_model(placer_instance *instance)
{
    const struct draft *draft = &instance->draft;
    struct arena *arena = &instance->arena;
    struct model *model = &instance->model;
    int n = draft->service_count;
    int m = draft->processor_count;
    struct builder builder = {instance,
                              draft,
                              arena,
                              &instance->faults,
                              SUGGESTION_EFFORT,
                              arena_alloc(arena, (size_t)n, sizeof(int))};
    struct service *services = arena_alloc(arena, (size_t)n, sizeof *services);
    struct processor *processors = arena_alloc(arena, (size_t)m, sizeof *processors);
    struct link *links = arena_alloc(arena, (size_t)m + 1, sizeof *links);
    names_init(&instance->service_names, arena, n);
    names_init(&instance->processor_names, arena, m);
    if (arena->out_of_memory)
        return;
    memset(builder.last_follower, -1, (size_t)n * sizeof(int));
    model->n = n;
    model->m = m;
    model->services = services;
    model->processors = processors;
    model->links = links;
    model->service_names = instance->service_names.list;
    model->processor_names = instance->processor_names.list;

    build_settings(&builder, model);
    for (int u = 0; u < m; u++) {
        add_name(&builder, &instance->processor_names, "processors", draft->processors[u].name);
        processors[u] = build_processor(&builder, u);
    }
    for (int i = 0; i < n; i++)
        add_name(&builder, &instance->service_names, "services", draft->services[i].name);
    for (int i = 0; i < n; i++)
        services[i] = build_service(&builder, i);
    build_web_services(&builder);
    build_links(&builder, links, m);
    if (draft->current_count)
        build_current(&builder);
}
