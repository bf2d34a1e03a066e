#include "solve/twins.h"

#include "solve/keys.h"
#include "solve/precedence.h"
#include "solve/random.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mix(uint64_t hash, double value)
{
    uint64_t bits = 0;
    if (value != 0) /* -0 equals 0. */
        memcpy(&bits, &value, sizeof bits);
    bits += hash;
    return random_next(&bits);
}

static bool costs_vary(const struct service *service)
{
    return service->costs || service->only_on;
}

static uint64_t hash_of(const struct model *model, const struct precedence *graph, int i)
{
    const struct service *service = &model->services[i];
    uint64_t hash = mix(mix(mix(0, service->selectivity), service->data_factor), service->memory);
    for (int u = 0; u < (costs_vary(service) ? model->m : 1); u++)
        hash = mix(hash, model_cost(model, i, u));
    for (int k = graph->first[i]; k < graph->first[i + 1]; k++)
        hash = mix(hash, graph->next[k]);
    for (int k = 0; k < service->after_count; k++)
        hash += mix(1, service->after[k]);
    return hash;
}

static bool have_same_neighbours(const struct model *model, const struct precedence *graph, int i,
                                 int j)
{
    const struct service *a = &model->services[i];
    const struct service *b = &model->services[j];
    int followers = graph->first[i + 1] - graph->first[i];
    if (a->after_count != b->after_count || followers != graph->first[j + 1] - graph->first[j])
        return false;
    int *seen_by = graph->waiting;
    for (int k = 0; k < a->after_count; k++)
        seen_by[a->after[k]] = i + 1;
    for (int k = 0; k < b->after_count; k++) {
        if (seen_by[b->after[k]] != i + 1)
            return false;
    }
    return memcmp(graph->next + graph->first[i], graph->next + graph->first[j],
                  (size_t)followers * sizeof(int)) == 0;
}

static bool are_twins(const struct model *model, const struct precedence *graph, int i, int j)
{
    const struct service *a = &model->services[i];
    const struct service *b = &model->services[j];
    if (a->selectivity != b->selectivity || a->data_factor != b->data_factor ||
        a->memory != b->memory)
        return false;
    if (!costs_vary(a) && !costs_vary(b))
        return a->work == b->work && have_same_neighbours(model, graph, i, j);
    for (int u = 0; u < model->m; u++) {
        if (model_cost(model, i, u) != model_cost(model, j, u))
            return false;
    }
    return have_same_neighbours(model, graph, i, j);
}

/* For each service, the first of its twins and the next one. */
struct twin {
    int first, next;
    int due; /* In the first: the one to place next. */
};

/* False if there are no twins. */
static bool find_twins(const struct model *model, const struct precedence *graph,
                       struct keyed *hashes, struct twin *twins)
{
    int n = model->n;
    for (int i = 0; i < n; i++) {
        hashes[i] = (struct keyed){hash_of(model, graph, i), i};
        twins[i] = (struct twin){i, i, i};
    }
    sort_keyed(hashes, hashes + n, n);
    bool found = false;
    for (int k = 1; k < n; k++) {
        int earlier = hashes[k - 1].item;
        int i = hashes[k].item;
        if (hashes[k].key == hashes[k - 1].key && are_twins(model, graph, earlier, i)) {
            twins[earlier].next = i;
            twins[i].first = twins[earlier].first;
            found = true;
        }
    }
    return found;
}

bool order_twins(const struct model *model, struct plan *plan)
{
    if (model->ordering == PLACER_FIXED || model->n < 2)
        return true;
    struct precedence graph;
    struct keyed *hashes = malloc(2 * (size_t)model->n * sizeof *hashes);
    struct twin *twins = malloc((size_t)model->n * sizeof *twins);
    bool ready = precedence_init(&graph, model) && hashes && twins;
    if (ready && find_twins(model, &graph, hashes, twins)) {
        for (int k = 0; k < model->n; k++) {
            struct twin *first = &twins[twins[plan->order[k]].first];
            plan->order[k] = first->due;
            first->due = twins[first->due].next;
        }
    }
    precedence_release(&graph);
    free(twins);
    free(hashes);
    return ready;
}
