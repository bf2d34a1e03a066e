#include "solve/general/reasons.h"

#include "solve/solve.h"

#include <stdio.h>
#include <string.h>

enum { MOST_STRETCH_STARTS = 64, DIAGNOSIS_WORK = 300000000 };

/* Of the services that i must follow, one that cannot run before processor first[i]. */
static int latest_leader(const struct graph *graph, int i)
{
    const struct service *service = &graph->model->services[i];
    int latest = -1;
    for (int k = 0; k < service->after_count; k++) {
        if (latest < 0 || graph->first[service->after[k]] > graph->first[latest])
            latest = service->after[k];
    }
    return latest;
}

static void refute_stranded(struct search *search, const struct graph *graph)
{
    const struct model *model = graph->model;
    const char *name = model->service_names[graph->stranded];
    int cause = latest_leader(graph, graph->stranded);
    if (cause < 0 || graph->first[cause] == 0) {
        search_refute(search, "\"%s\" has nowhere to run", name);
        return;
    }
    int u = graph->first[cause];
    for (int next = cause; next >= 0 && graph->first[next] == u; next = latest_leader(graph, next))
        cause = next;
    search_refute(search,
                  "\"%s\" has nowhere to run: it must follow \"%s\", which cannot run before "
                  "\"%s\", and no processor from there on can take it",
                  name, model->service_names[cause], model->processor_names[u]);
}

static void refute_memory(struct search *search, int from, int to, double needed, double capacity)
{
    const char *const *names = search->model->processor_names;
    if (from == to)
        search_refute(search,
                      "the services that can only run on \"%s\" need %.10g of memory, but it has "
                      "%.10g",
                      names[from], needed, capacity);
    else
        search_refute(search,
                      "the services that can only run on \"%s\" to \"%s\" need %.10g of memory, "
                      "but those processors have %.10g",
                      names[from], names[to], needed, capacity);
}

static void refute_count(struct search *search, int from, int to, int64_t wanted, int open)
{
    const char *const *names = search->model->processor_names;
    if (from == to)
        search_refute(search, "min_services of \"%s\" is %lld, but only %d can run there",
                      names[from], (long long)wanted, open);
    else
        search_refute(search,
                      "min_services of \"%s\" to \"%s\" add up to %lld, but only %d can run there",
                      names[from], names[to], (long long)wanted, open);
}

/* What a stretch gains by reaching one more processor. */
struct gain {
    double memory; /* Of the services that it now holds whole windows of. */
    int services;  /* That can now run in it. */
};

static bool refute_stretches_from(struct search *search, const struct graph *graph, int from,
                                  struct gain *gains)
{
    const struct model *model = graph->model;
    memset(gains, 0, (size_t)graph->m * sizeof *gains);
    for (int i = 0; i < graph->n; i++) {
        if (graph->first[i] >= from)
            gains[graph->last[i]].memory += model->services[i].memory;
        int u = graph->first[i] > from ? graph->first[i] : from;
        if (graph->last[i] < from)
            continue;
        while (graph_cost(graph, i, u) == INFINITY)
            u++;
        gains[u].services++;
    }
    struct gain sum = {0};
    double capacity = 0;
    int64_t wanted = 0;
    for (int to = from; to < graph->m; to++) {
        sum.memory += gains[to].memory;
        sum.services += gains[to].services;
        capacity += model->processors[to].memory;
        wanted += model->processors[to].min_services;
        if (sum.memory > capacity * LIMIT_SLACK * (1 + 100 * ROUNDING))
            refute_memory(search, from, to, sum.memory, capacity);
        else if (wanted > sum.services)
            refute_count(search, from, to, wanted, sum.services);
        else
            continue;
        return true;
    }
    return false;
}

bool refute_by_windows(struct search *search, const struct graph *graph)
{
    if (graph->stranded >= 0) {
        refute_stranded(search, graph);
        return true;
    }
    if (search_has_plan(search) || !(graph->traits & (TRAIT_MEMORY | TRAIT_MIN_SERVICES)))
        return false;
    struct gain *gains = search_alloc(search, (size_t)graph->m, sizeof *gains);
    bool refuted = false;
    for (int from = 0; gains && !refuted && from < graph->m && from < MOST_STRETCH_STARTS; from++) {
        refuted = refute_stretches_from(search, graph, from, gains);
        if (!search_spend(search, 5 * ((uint64_t)graph->n + (uint64_t)graph->m)))
            break;
    }
    search_free(search, gains);
    return refuted;
}

/* A model with one limit lifted and its measure made the objective. */
struct lifted {
    struct model model;
    double limit;
    char condition[64]; /* The limit that is left, in words. */
};

static struct lifted lift_limit(const struct model *model)
{
    struct lifted lifted = {.model = *model};
    bool period = model->max_period < INFINITY &&
                  (model->objective == PLACER_PERIOD || model->max_latency == INFINITY);
    double *limit = period ? &lifted.model.max_period : &lifted.model.max_latency;
    double other = period ? model->max_latency : model->max_period;
    lifted.model.objective = period ? PLACER_PERIOD : PLACER_LATENCY;
    lifted.limit = *limit;
    *limit = INFINITY;
    if (other < INFINITY)
        (void)snprintf(lifted.condition, sizeof lifted.condition, " within a max_%s of %.10g",
                       period ? "latency" : "period", other);
    return lifted;
}

static void blame_limit(struct search *search, const struct lifted *lifted,
                        const struct search *child)
{
    const char *measure = lifted->model.objective == PLACER_PERIOD ? "period" : "latency";
    double bound = larger(search_bound(child), lifted->limit);
    double value = search_value(child);
    if (child->reason)
        search_refute(search, "%s", child->reason);
    else if (bound >= value * (1 - OPTIMAL_GAP))
        search_refute(search, "max_%s is %.10g, but the least %s reachable%s is %.10g", measure,
                      lifted->limit, measure, lifted->condition, value);
    else if (value < INFINITY)
        search_refute(search,
                      "max_%s is %.10g, but the least %s reachable%s lies between %.10g and %.10g",
                      measure, lifted->limit, measure, lifted->condition, bound, value);
    else
        search_refute(search, "max_%s is %.10g, but every plan%s has a %s above %.10g", measure,
                      lifted->limit, lifted->condition, measure, bound);
}

static void minimise_limited(struct search *search, uint64_t effort, bool known_infeasible)
{
    struct lifted lifted = lift_limit(search->model);
    struct search child;
    if (search_init_child(&child, search, &lifted.model, effort)) {
        child.gap = OPTIMAL_GAP;
        solve_model(&child);
    }
    if (search_has_plan(&child))
        search_offer(search, &child.best);
    if (known_infeasible || search_bound(&child) > limit_ceiling(lifted.limit))
        blame_limit(search, &lifted, &child);
    search_release(&child);
}

void try_meeting_limit(struct search *search, uint64_t effort)
{
    minimise_limited(search, effort, false);
}

static void blame_memory(struct search *search, const struct graph *graph)
{
    const struct model *model = graph->model;
    int largest = 0;
    double needed = 0;
    for (int i = 0; i < model->n; i++) {
        needed += model->services[i].memory;
        largest = model->services[i].memory > model->services[largest].memory ? i : largest;
    }
    search_refute(search,
                  "memory is short: the services need %.10g in all, the largest (\"%s\") %.10g, "
                  "and no way to share them out%s fits every processor%s",
                  needed, model->service_names[largest], model->services[largest].memory,
                  graph->traits & TRAIT_AFTER ? " that keeps `after`" : "",
                  graph->traits & TRAIT_MIN_SERVICES ? " and meets min_services" : "");
}

/* Whether some plan turns up once processor u alone is rid of its memory limit, or its minimum. */
static bool is_culprit(struct search *search, struct processor *processors, int u, bool memory)
{
    struct model model = *search->model;
    memcpy(processors, model.processors, (size_t)model.m * sizeof *processors);
    model.processors = processors;
    if (memory ? processors[u].memory == INFINITY : processors[u].min_services == 0)
        return false;
    if (memory)
        processors[u].memory = INFINITY;
    else
        processors[u].min_services = 0;
    struct search child;
    if (search_init_child(&child, search, &model, DIAGNOSIS_WORK / 8 / (uint64_t)model.m)) {
        child.gap = 1; /* Any plan will do, and no reason is wanted. */
        solve_model(&child);
    }
    bool found = search_has_plan(&child);
    search_release(&child);
    return found;
}

static bool blame_processor(struct search *search, bool memory)
{
    const struct model *model = search->model;
    struct processor *processors = search_alloc(search, (size_t)model->m, sizeof *processors);
    int culprit = -1;
    for (int u = model->m - 1; processors && culprit < 0 && u >= 0 && search_spend(search, 100);
         u--)
        culprit = is_culprit(search, processors, u, memory) ? u : -1;
    search_free(search, processors);
    if (culprit >= 0 && memory)
        search_refute(search,
                      "memory is short: no way to share out the services fits, but one would if "
                      "\"%s\" had more than its %.10g",
                      model->processor_names[culprit], model->processors[culprit].memory);
    else if (culprit >= 0)
        search_refute(search, "min_services of \"%s\" is %d, which the other rules do not allow",
                      model->processor_names[culprit], model->processors[culprit].min_services);
    return culprit >= 0;
}

void refute_with_cause(struct search *search, const struct graph *graph)
{
    if (graph->traits & (TRAIT_MAX_PERIOD | TRAIT_MAX_LATENCY)) {
        minimise_limited(search, DIAGNOSIS_WORK, true);
        return;
    }
    /* The searches made here ask for any plan at all, and do not look for causes in turn. */
    if (search->gap < 1 && (blame_processor(search, false) || blame_processor(search, true)))
        return;
    if (graph->traits & TRAIT_MEMORY)
        blame_memory(search, graph);
    else
        search_refute(search, "the services cannot be shared out so that every processor has its "
                              "min_services, given where they may run");
}
