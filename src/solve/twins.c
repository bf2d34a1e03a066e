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

static void link_twins(const struct model *model, const struct precedence *graph,
                       struct keyed *hashes, int *earlier)
{
    int n = model->n;
    for (int i = 0; i < n; i++) {
        hashes[i] = (struct keyed){hash_of(model, graph, i), i};
        earlier[i] = -1;
    }
    sort_keyed(hashes, hashes + n, n);
    for (int k = 1; k < n; k++) {
        if (hashes[k].key == hashes[k - 1].key &&
            are_twins(model, graph, hashes[k - 1].item, hashes[k].item))
            earlier[hashes[k].item] = hashes[k - 1].item;
    }
}

bool find_earlier_twins(const struct model *model, int *earlier)
{
    struct precedence graph;
    struct keyed *hashes = malloc((2 * (size_t)model->n + 1) * sizeof *hashes);
    bool ready = precedence_init(&graph, model) && hashes;
    if (ready)
        link_twins(model, &graph, hashes, earlier);
    precedence_release(&graph);
    free(hashes);
    return ready;
}

bool order_twins(const struct model *model, struct plan *plan)
{
    int n = model->n;
    if (model->ordering == PLACER_FIXED || n < 2)
        return true;
    int *earlier = calloc(3 * (size_t)n, sizeof *earlier);
    if (!earlier || !find_earlier_twins(model, earlier)) {
        free(earlier);
        return false;
    }
    /* The first of each set of twins keeps the one that is due, going from the plan's end. */
    int *first = earlier + n;
    int *due = first + n;
    bool any = false;
    for (int i = 0; i < n; i++) {
        first[i] = earlier[i] < 0 ? i : first[earlier[i]];
        due[first[i]] = i;
        any |= earlier[i] >= 0;
    }
    for (int k = n - 1; any && k >= 0; k--) {
        int *next = &due[first[plan->order[k]]];
        plan->order[k] = *next;
        *next = earlier[*next];
    }
    free(earlier);
    return true;
}
