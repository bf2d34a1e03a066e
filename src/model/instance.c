/* The life of an instance: described, finished, read, freed. */
#include "model/instance.h"

#include "model/precedence.h"
#include "model/sample.h"
#include "util/bitset.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps every count, and the sum of any few, within an int. */
enum { LONGEST_LIST = 1 << 26 };

static const char unknown_field[] = "a field is unknown to this release of the library";

placer_instance *placer_instance_new(placer_objective objective, placer_ordering ordering)
{
    placer_instance *instance = calloc(1, sizeof *instance);
    if (instance) {
        instance->model.objective = objective;
        instance->model.ordering = ordering;
    }
    return instance;
}

static void release_draft(struct draft *draft)
{
    free(draft->services);
    free(draft->processors);
    free(draft->links);
    free(draft->current);
    free(draft->quotas);
    *draft = (struct draft){0};
}

void placer_instance_free(placer_instance *instance)
{
    if (!instance)
        return;
    release_draft(&instance->draft);
    plan_release(&instance->current);
    faults_release(&instance->faults);
    faults_release(&instance->warnings);
    faults_release(&instance->left_out);
    arena_release(&instance->arena);
    free(instance);
}

static bool is_open(const placer_instance *instance)
{
    return instance && !instance->finished && !instance->arena.out_of_memory;
}

static bool misuse(placer_instance *instance, const char *what)
{
    return faults_add(&instance->faults, "misuse", pointer_to(NULL, -1, NULL), "%s", what);
}

static bool is_short_enough(placer_instance *instance, size_t count)
{
    return count <= LONGEST_LIST || misuse(instance, "a list has more than 2^26 entries");
}

/* Returns the array with room for one more, or NULL. Its capacity is implied by its count. */
static void *with_room(placer_instance *instance, void *items, int count, size_t size)
{
    enum { FIRST_CAPACITY = 8 };
    if (count > 0 && (count < FIRST_CAPACITY || (count & (count - 1))))
        return items;
    if (!is_short_enough(instance, (size_t)count + 1))
        return NULL;
    void *grown = realloc(items, (count ? 2 * (size_t)count : FIRST_CAPACITY) * size);
    instance->arena.out_of_memory |= !grown;
    return grown;
}

static const char *copy_name(placer_instance *instance, const char *name)
{
    if (!name)
        misuse(instance, "a name is NULL");
    return arena_text(&instance->arena, name ? name : "");
}

static struct name_list copy_names(placer_instance *instance, const char *const *names,
                                   size_t count)
{
    struct name_list list = {0};
    if (is_short_enough(instance, count))
        list.names = arena_alloc(&instance->arena, count, sizeof *list.names);
    for (; list.names && (size_t)list.count < count; list.count++)
        list.names[list.count] = copy_name(instance, names[list.count]);
    return list;
}

static void set_number(placer_instance *instance, double *numbers, unsigned *given,
                       const struct field_table *table, unsigned field, double value)
{
    if (field >= (unsigned)table->count) {
        misuse(instance, unknown_field);
        return;
    }
    numbers[field] = value + 0.0; /* Turns -0 into 0. */
    *given |= 1U << field;
}

void placer_instance_set(placer_instance *instance, placer_instance_field field, double value)
{
    if (is_open(instance))
        set_number(instance, instance->draft.numbers, &instance->draft.given, &instance_fields,
                   field, value);
}

size_t placer_add_service(placer_instance *instance, const char *name)
{
    if (!is_open(instance))
        return PLACER_NOT_FOUND;
    struct draft *draft = &instance->draft;
    void *room =
        with_room(instance, draft->services, draft->service_count, sizeof *draft->services);
    if (!room)
        return PLACER_NOT_FOUND;
    draft->services = room;
    draft->services[draft->service_count] =
        (struct service_draft){.name = copy_name(instance, name)};
    return (size_t)draft->service_count++;
}

static struct service_draft *service_at(placer_instance *instance, size_t service)
{
    if (!is_open(instance))
        return NULL;
    if (service < (size_t)instance->draft.service_count)
        return &instance->draft.services[service];
    misuse(instance, "a service was described before it was added");
    return NULL;
}

void placer_service_set(placer_instance *instance, size_t service, placer_service_field field,
                        double value)
{
    struct service_draft *draft = service_at(instance, service);
    if (draft)
        set_number(instance, draft->numbers, &draft->given, &service_fields, field, value);
}

void placer_service_set_costs(placer_instance *instance, size_t service, const double *costs,
                              size_t count)
{
    struct service_draft *draft = service_at(instance, service);
    if (!draft || !is_short_enough(instance, count))
        return;
    double *copy = arena_alloc(&instance->arena, count, sizeof *copy);
    for (size_t u = 0; copy && u < count; u++)
        copy[u] = costs[u] + 0.0;
    draft->costs = copy;
    draft->cost_count = (int)count;
}

void placer_service_set_after(placer_instance *instance, size_t service,
                              const char *const *services, size_t count)
{
    struct service_draft *draft = service_at(instance, service);
    if (draft)
        draft->after = copy_names(instance, services, count);
}

void placer_service_set_only_on(placer_instance *instance, size_t service,
                                const char *const *processors, size_t count)
{
    struct service_draft *draft = service_at(instance, service);
    if (draft)
        draft->only_on = copy_names(instance, processors, count);
}

void placer_service_set_measured_on(placer_instance *instance, size_t service,
                                    const char *processor)
{
    struct service_draft *draft = service_at(instance, service);
    if (draft)
        draft->measured_on = copy_name(instance, processor);
}

void placer_service_set_passes(placer_instance *instance, size_t service, const char *passes,
                               size_t rows)
{
    struct service_draft *draft = service_at(instance, service);
    size_t kept = rows <= MOST_SAMPLE_ROWS ? rows : 0;
    size_t bytes = sizeof(struct passes_draft) + bitset_words((int)kept) * sizeof(uint64_t);
    struct passes_draft *column = draft ? arena_alloc(&instance->arena, 1, bytes) : NULL;
    if (!column)
        return;
    memset(column, 0, bytes);
    column->rows = column->stray = rows;
    for (size_t row = kept; row-- > 0;) {
        column->bits[row / WORD_BITS] |= (uint64_t)(passes[row] == '1') << row % WORD_BITS;
        column->stray = (passes[row] | 1) == '1' ? column->stray : row;
    }
    draft->passes = column;
}

void placer_service_use_quota(placer_instance *instance, size_t service, const char *quota,
                              double units)
{
    struct service_draft *draft = service_at(instance, service);
    struct use_draft *use = draft ? arena_alloc(&instance->arena, 1, sizeof *use) : NULL;
    if (!use)
        return;
    *use = (struct use_draft){copy_name(instance, quota), units + 0.0, draft->uses};
    draft->uses = use;
}

void placer_add_quota(placer_instance *instance, const char *name, double allowance)
{
    if (!is_open(instance))
        return;
    struct draft *draft = &instance->draft;
    void *room = with_room(instance, draft->quotas, draft->quota_count, sizeof *draft->quotas);
    if (!room)
        return;
    draft->quotas = room;
    draft->quotas[draft->quota_count++] =
        (struct quota_draft){copy_name(instance, name), allowance};
}

size_t placer_add_processor(placer_instance *instance, const char *name)
{
    if (!is_open(instance))
        return PLACER_NOT_FOUND;
    struct draft *draft = &instance->draft;
    void *room =
        with_room(instance, draft->processors, draft->processor_count, sizeof *draft->processors);
    if (!room)
        return PLACER_NOT_FOUND;
    draft->processors = room;
    draft->processors[draft->processor_count] =
        (struct processor_draft){.name = copy_name(instance, name)};
    return (size_t)draft->processor_count++;
}

void placer_processor_set(placer_instance *instance, size_t processor, placer_processor_field field,
                          double value)
{
    if (!is_open(instance))
        return;
    if (processor >= (size_t)instance->draft.processor_count) {
        misuse(instance, "a processor was described before it was added");
        return;
    }
    struct processor_draft *draft = &instance->draft.processors[processor];
    set_number(instance, draft->numbers, &draft->given, &processor_fields, field, value);
}

static void add_link(placer_instance *instance, struct link_draft link)
{
    if (!is_open(instance))
        return;
    struct draft *draft = &instance->draft;
    void *room = with_room(instance, draft->links, draft->link_count, sizeof *draft->links);
    if (!room)
        return;
    draft->links = room;
    draft->links[draft->link_count++] = link;
}

void placer_add_link(placer_instance *instance, double time_per_unit)
{
    add_link(instance, (struct link_draft){.rate = time_per_unit + 0.0});
}

void placer_add_bandwidth_link(placer_instance *instance, double bandwidth, double delay)
{
    add_link(instance, (struct link_draft){true, bandwidth, .delay = delay + 0.0});
}

void placer_link_set(placer_instance *instance, size_t link, placer_link_field field, double value)
{
    if (!is_open(instance))
        return;
    if (link >= (size_t)instance->draft.link_count)
        misuse(instance, "a link was described before it was added");
    else if (field == PLACER_LINK_PRICE)
        instance->draft.links[link].price = value + 0.0;
    else if (field == PLACER_LINK_OCCUPIES)
        instance->draft.links[link].occupies = value;
    else
        misuse(instance, unknown_field);
}

void placer_add_current(placer_instance *instance, const char *processor,
                        const char *const *services, size_t count)
{
    if (!is_open(instance))
        return;
    struct draft *draft = &instance->draft;
    void *room = with_room(instance, draft->current, draft->current_count, sizeof *draft->current);
    if (!room)
        return;
    draft->current = room;
    draft->current[draft->current_count++] = (struct stage_draft){
        copy_name(instance, processor), .services = copy_names(instance, services, count)};
}

void placer_set_current_replicas(placer_instance *instance, double replicas)
{
    if (!is_open(instance))
        return;
    if (!instance->draft.current_count) {
        misuse(instance, "a part of the current plan was described before it was added");
        return;
    }
    struct stage_draft *stage = &instance->draft.current[instance->draft.current_count - 1];
    stage->has_replicas = true;
    stage->replicas = replicas;
}

static void name_problem(placer_instance *instance)
{
    static const char *const endings[] = {"LAT", "PER", "COST"};
    const struct model *model = &instance->model;
    snprintf(instance->problem, sizeof instance->problem, "%c%c%c-%s",
             model->ordering == PLACER_FIXED ? 'O' : 'F',
             model_traits(model) & TRAIT_COSTS ? 'A' : 'P', instance->draft.link_count ? 'C' : 'N',
             endings[model->objective]);
}

static placer_error verdict_so_far(const placer_instance *instance)
{
    if (instance->arena.out_of_memory || instance->faults.out_of_memory ||
        instance->warnings.out_of_memory)
        return PLACER_NO_MEMORY;
    return instance->faults.count ? PLACER_INVALID : PLACER_OK;
}

placer_error placer_instance_finish(placer_instance *instance)
{
    if (!instance)
        return PLACER_NO_MEMORY;
    if (instance->finished)
        return instance->verdict;
    if (!instance->draft.processor_count)
        placer_add_processor(instance, "local");
    if (verdict_so_far(instance) != PLACER_NO_MEMORY)
        build_model(instance);
    if (verdict_so_far(instance) != PLACER_NO_MEMORY)
        check_cycles(instance);
    if (verdict_so_far(instance) == PLACER_OK) {
        precedence_build(&instance->model, &instance->arena);
        check_magnitudes(instance);
        name_problem(instance);
    }
    if (verdict_so_far(instance) == PLACER_OK)
        find_warnings(instance);
    release_draft(&instance->draft);
    instance->finished = true;
    instance->verdict = verdict_so_far(instance);
    return instance->verdict;
}

const placer_fault *placer_instance_fault(const placer_instance *instance, size_t index)
{
    return instance ? faults_at(&instance->faults, index) : NULL;
}

placer_objective placer_instance_objective(const placer_instance *instance)
{
    return instance->model.objective;
}

const char *placer_instance_problem(const placer_instance *instance)
{
    return instance->problem;
}

size_t placer_service_count(const placer_instance *instance)
{
    return (size_t)instance->model.n;
}

size_t placer_processor_count(const placer_instance *instance)
{
    return (size_t)instance->model.m;
}

const char *placer_service_name(const placer_instance *instance, size_t service)
{
    return service < (size_t)instance->model.n ? instance->model.service_names[service] : NULL;
}

const char *placer_processor_name(const placer_instance *instance, size_t processor)
{
    const struct model *model = &instance->model;
    return processor < (size_t)model->m ? model->processor_names[processor] : NULL;
}

size_t placer_quota_count(const placer_instance *instance)
{
    return (size_t)instance->model.quota_count;
}

const char *placer_quota_name(const placer_instance *instance, size_t quota)
{
    return quota < placer_quota_count(instance) ? instance->model.quota_names[quota] : NULL;
}

size_t placer_sample_rows(const placer_instance *instance)
{
    return instance->model.sample ? (size_t)instance->model.sample->rows : 0;
}

size_t placer_service_find(const placer_instance *instance, const char *name)
{
    int found = instance_is_ready(instance) ? names_find(&instance->service_names, name) : -1;
    return found < 0 ? PLACER_NOT_FOUND : (size_t)found;
}
