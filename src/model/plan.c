#include "model/plan.h"

#include "model/sample.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

bool plan_init_sized(struct plan *plan, int n, int m)
{
    int *room = calloc(2 * (size_t)m + 1 + (size_t)n, sizeof *room);
    *plan = room ? (struct plan){room + 2 * m + 1, room, room + m + 1} : (struct plan){0};
    return room;
}

bool plan_init(struct plan *plan, int n, int m)
{
    plan_init_sized(plan, n, m);
    plan->replicas = NULL;
    return plan->start;
}

void plan_release(struct plan *plan)
{
    free(plan->start);
    *plan = (struct plan){0};
}

void plan_copy(struct plan *to, const struct plan *from, int m)
{
    memcpy(to->start, from->start, ((size_t)m + 1) * sizeof(int));
    memcpy(to->order, from->order, (size_t)from->start[m] * sizeof(int));
    if (to->replicas && from->replicas)
        memcpy(to->replicas, from->replicas, (size_t)m * sizeof(int));
}

void plan_from_hosts(struct plan *plan, const struct model *model, const int *sequence,
                     const int *host)
{
    memset(plan->start, 0, ((size_t)model->m + 1) * sizeof *plan->start);
    for (int i = 0; i < model->n; i++)
        plan->start[host[i]]++;
    for (int u = 0; u < model->m; u++)
        plan->start[u + 1] += plan->start[u];
    for (int k = model->n - 1; k >= 0; k--) {
        int i = sequence ? sequence[k] : k;
        plan->order[--plan->start[host[i]]] = i;
    }
}

void plan_to_hosts(const struct plan *plan, int m, int *host)
{
    for (int u = 0; u < m; u++) {
        for (int k = plan->start[u]; k < plan->start[u + 1]; k++)
            host[plan->order[k]] = u;
    }
}

/* A long plan's services, and their costs, lie too scattered for the hardware to see the next
 * coming. A function of nothing but hints would be optimised away, unless it is inlined. */
static inline __attribute__((always_inline)) void fetch_ahead(const struct model *model,
                                                              const struct plan *plan, int k, int u)
{
    enum { AHEAD = 40 };
    if (k + 2 * AHEAD >= plan->start[u + 1])
        return;
    const struct service *later = &model->services[plan->order[k + 2 * AHEAD]];
    __builtin_prefetch(later);
    __builtin_prefetch(&later->after_count);
    const double *costs = model->services[plan->order[k + AHEAD]].costs;
    if (costs)
        __builtin_prefetch(costs + u);
}

/* What the remote services of a plan ask of their vendors. */
struct vendors {
    double longest_load;
    int busiest; /* The first service that has it. */
    double quota_loads[MOST_QUOTAS];
};

static void call_service(const struct model *model, int i, double rows, struct stage *stage,
                         struct vendors *vendors)
{
    const struct web_service *service = &model->web[i];
    stage->cost += rows * service->price;
    if (!service->is_remote)
        return;
    double calls = remote_calls(service, rows);
    stage->wait_time += remote_wait(service, rows);
    if (calls * service->interval > vendors->longest_load) {
        vendors->longest_load = calls * service->interval;
        vendors->busiest = i;
    }
    for (int k = 0; k < service->use_count; k++)
        vendors->quota_loads[service->uses[k].quota] += calls * service->uses[k].interval;
}

static void bear_load(struct measures *measures, double load, placer_bottleneck_kind kind,
                      int index)
{
    if (load > measures->period) {
        measures->period = load;
        measures->bottleneck_kind = kind;
        measures->bottleneck = index;
    }
}

/* `vendors` is NULL for a model without web services. Inlining makes that a loop of its own. */
static inline __attribute__((always_inline)) struct measures follow_plan(const struct model *model,
                                                                         const struct plan *plan,
                                                                         struct readings readings,
                                                                         struct vendors *vendors)
{
    double rows = model->input_size;
    double data = model->input_size;
    struct measures measures = {
        .latency = link_latency(model, 0, data), .all_allowed = true, .none_follow = true};
    for (int u = 0; u < model->m; u++) {
        struct stage stage = {.data_in = data,
                              .receive_time = receive_time(model, u, data),
                              .cost = u ? 0 : data * model->links[0].price};
        for (int k = plan->start[u]; k < plan->start[u + 1]; k++) {
            int i = plan->order[k];
            fetch_ahead(model, plan, k, u);
            double cost = model_cost(model, i, u);
            if (cost < INFINITY)
                stage.compute_time += rows * cost;
            else
                measures.all_allowed = false;
            measures.none_follow &= model->services[i].after_count == 0;
            if (readings.rows_in)
                readings.rows_in[i] = rows;
            if (vendors)
                call_service(model, i, rows, &stage, vendors);
            double kept = vendors && model->sample ? readings.kept[k] : 1;
            rows = volume_after(rows, model->services[i].selectivity * kept);
            data = volume_after(data, model->services[i].data_factor * kept);
        }
        stage.rows_out = rows;
        stage.data_out = data;
        stage.send_time = send_time(model, u, data);
        double replicas = plan_replicas(model, plan, u);
        double busy = busy_time(model, stage.receive_time, stage.compute_time, stage.send_time);
        stage.cycle_time = busy / replicas;
        stage.cost += data * model->links[u + 1].price;
        if (model->processors[u].price > 0)
            stage.cost += machine_cost(model, u, replicas, busy);
        measures.latency += compute_latency(model, u, replicas, stage.compute_time) +
                            link_latency(model, u + 1, data) + stage.wait_time;
        measures.cost += stage.cost;
        bear_load(&measures, stage.cycle_time, PLACER_BOTTLENECK_PROCESSOR, u);
        if (readings.stages)
            readings.stages[u] = stage;
    }
    return measures;
}

struct measures plan_read(const struct model *model, const struct plan *plan,
                          struct readings readings)
{
    if (!model->web)
        return follow_plan(model, plan, readings, NULL);
    assert(readings.kept || !model->sample);
    if (model->sample)
        sample_selectivities(model, plan->order, plan->start[model->m], readings.kept);
    struct vendors vendors = {0};
    struct measures measures = follow_plan(model, plan, readings, &vendors);
    bear_load(&measures, vendors.longest_load, PLACER_BOTTLENECK_SERVICE, vendors.busiest);
    for (int q = 0; q < model->quota_count; q++) {
        bear_load(&measures, vendors.quota_loads[q], PLACER_BOTTLENECK_QUOTA, q);
        if (readings.quota_loads)
            readings.quota_loads[q] = vendors.quota_loads[q];
    }
    return measures;
}

static bool places_each_once(const struct model *model, const struct plan *plan, int *position,
                             struct faults *violations)
{
    bool kept = true;
    for (int i = 0; i < model->n; i++)
        position[i] = -1;
    for (int k = 0; k < plan->start[model->m]; k++) {
        int i = plan->order[k];
        if (position[i] >= 0)
            kept = faults_add(violations, "placed_twice", pointer_to("services", i, NULL),
                              "\"%s\" is placed more than once", model->service_names[i]);
        position[i] = k;
    }
    if (kept && plan->start[model->m] == model->n)
        return true;
    for (int i = 0; i < model->n; i++) {
        if (position[i] < 0)
            kept = faults_add(violations, "not_placed", pointer_to("services", i, NULL),
                              "\"%s\" is not placed", model->service_names[i]);
    }
    return kept;
}

static bool keeps_order(const struct model *model, const struct plan *plan, const int *position,
                        bool none_follow, struct faults *violations)
{
    const char *const *names = model->service_names;
    bool kept = true;
    for (int k = 1; model->ordering == PLACER_FIXED && k < plan->start[model->m]; k++) {
        if (plan->order[k] < plan->order[k - 1])
            kept = faults_add(violations, "ordering", pointer_to("ordering", -1, NULL),
                              "\"%s\" runs before \"%s\", against the fixed order",
                              names[plan->order[k - 1]], names[plan->order[k]]);
    }
    for (int i = 0; !none_follow && i < model->n; i++) {
        const struct service *service = &model->services[i];
        for (int k = 0; k < service->after_count && position[i] >= 0; k++) {
            if (position[service->after[k]] > position[i])
                kept = faults_add(violations, "after", pointer_to("services", i, "after"),
                                  "\"%s\" runs before \"%s\", which it must follow", names[i],
                                  names[service->after[k]]);
        }
    }
    return kept;
}

static bool suits_processor(const struct model *model, const struct plan *plan, int u,
                            bool all_allowed, struct faults *violations)
{
    const struct processor *processor = &model->processors[u];
    const char *name = model->processor_names[u];
    bool kept = true;
    double memory = 0;
    bool plain = all_allowed && processor->memory == INFINITY;
    for (int k = plan->start[u]; !plain && k < plan->start[u + 1]; k++) {
        int i = plan->order[k];
        const struct service *service = &model->services[i];
        fetch_ahead(model, plan, k, u);
        memory += service->memory;
        bool allowed = service_is_allowed(service, u);
        if (!allowed || (service->costs && service->costs[u] == INFINITY))
            kept = faults_add(violations, "not_allowed",
                              pointer_to("services", i, allowed ? "costs" : "only_on"),
                              "\"%s\" may not run on \"%s\"", model->service_names[i], name);
    }
    int hosted = plan->start[u + 1] - plan->start[u];
    if (hosted < processor->min_services)
        kept = faults_add(violations, "min_services", pointer_to("processors", u, "min_services"),
                          "\"%s\" hosts %d of the %d services it must", name, hosted,
                          processor->min_services);
    if (memory > processor->memory * LIMIT_SLACK)
        kept = faults_add(violations, "memory", pointer_to("processors", u, "memory"),
                          "the services on \"%s\" need %.10g of memory, but it has %.10g", name,
                          memory, processor->memory);
    return kept;
}

static bool has_allowed_replicas(const struct model *model, const struct plan *plan,
                                 struct faults *violations)
{
    bool kept = true;
    double total = 0;
    for (int u = 0; u < model->m; u++) {
        const char *name = model->processor_names[u];
        double replicas = plan_replicas(model, plan, u);
        double least = least_replicas(model, u);
        total += replicas;
        if (replicas < least || replicas > model->processors[u].replicas)
            kept = faults_add(violations, "replicas", pointer_to("processors", u, "replicas"),
                              "\"%s\" has %.0f replicas, but %s %.0f", name, replicas,
                              replicas < least ? "needs at least" : "may have at most",
                              replicas < least ? least : model->processors[u].replicas);
        for (int k = plan->start[u]; model->web && replicas > 1 && k < plan->start[u + 1]; k++) {
            int i = plan->order[k];
            if (replicas > replica_cap(model, i))
                kept = faults_add(violations, "max_replicas",
                                  pointer_to("services", i, "max_replicas"),
                                  "\"%s\" may have at most %.0f replicas, but \"%s\" has %.0f",
                                  model->service_names[i], replica_cap(model, i), name, replicas);
        }
    }
    if (total > model->max_replicas)
        kept = faults_add(violations, "max_replicas", pointer_to("max_replicas", -1, NULL),
                          "the plan has %.0f replicas in all, above the limit of %.0f", total,
                          model->max_replicas);
    return kept;
}

/* Always false. */
static bool report_limits(const struct model *model, struct measures measures,
                          struct faults *violations)
{
    const struct {
        const char *field;
        placer_objective measure;
        double limit;
    } limits[] = {{"max_period", PLACER_PERIOD, model->stated_max_period},
                  {"max_latency", PLACER_LATENCY, model->max_latency},
                  {"max_cost", PLACER_COST, model->max_cost}};
    for (int k = 0; k < MEASURE_COUNT; k++) {
        double value = objective_value(measures, limits[k].measure);
        if (value > limits[k].limit * LIMIT_SLACK)
            faults_add(violations, limits[k].field, pointer_to(limits[k].field, -1, NULL),
                       "the %s is %.10g, above the limit of %.10g", measure_name(limits[k].measure),
                       value, limits[k].limit);
    }
    if (measures.period > arrival_interval(model) * LIMIT_SLACK)
        faults_add(violations, "arrival_rate", pointer_to("arrival_rate", -1, NULL),
                   "the plan carries %.10g rows per unit of time, but %.10g arrive",
                   model->input_size / measures.period, model->arrival_rate);
    return false;
}

bool plan_check(const struct model *model, const struct plan *plan, struct measures measures,
                int *position, struct faults *violations)
{
    bool kept = places_each_once(model, plan, position, violations);
    kept &= keeps_order(model, plan, position, measures.none_follow, violations);
    for (int u = 0; u < model->m; u++)
        kept &= suits_processor(model, plan, u, measures.all_allowed, violations);
    kept &= has_allowed_replicas(model, plan, violations);
    return (broken_limit(model, measures) < 0 || report_limits(model, measures, violations)) &&
           kept;
}
