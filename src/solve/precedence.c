#include "solve/precedence.h"

#include <stdlib.h>

bool precedence_init(struct precedence *graph, const struct model *model)
{
    size_t n = (size_t)model->n;
    size_t edges = 0;
    for (int i = 0; i < model->n; i++)
        edges += (size_t)model->services[i].after_count;
    *graph = (struct precedence){.first = calloc(2 * n + 1 + edges, sizeof(int))};
    if (!graph->first)
        return false;
    graph->waiting = graph->first + n + 1;
    graph->next = graph->waiting + n;
    if (edges == 0)
        return true;
    for (int i = 0; i < model->n; i++) {
        for (int k = 0; k < model->services[i].after_count; k++)
            graph->first[model->services[i].after[k]]++;
    }
    for (int i = 0; i < model->n; i++)
        graph->first[i + 1] += graph->first[i];
    for (int i = model->n - 1; i >= 0; i--) {
        for (int k = 0; k < model->services[i].after_count; k++)
            graph->next[--graph->first[model->services[i].after[k]]] = i;
    }
    return true;
}

void precedence_release(struct precedence *graph)
{
    free(graph->first);
    *graph = (struct precedence){0};
}

void precedence_order(const struct precedence *graph, const struct model *model, const int *wish,
                      int *order)
{
    /* A service waits for those it must follow, and once more for its turn. */
    for (int i = 0; i < model->n; i++)
        graph->waiting[i] = model->services[i].after_count + 1;
    int placed = 0;
    int released = 0;
    for (int turn = 0; turn < model->n; turn++) {
        int wished = wish ? wish[turn] : turn;
        if (--graph->waiting[wished] == 0)
            order[placed++] = wished;
        for (; released < placed; released++) {
            int i = order[released];
            for (int k = graph->first[i]; k < graph->first[i + 1]; k++) {
                if (--graph->waiting[graph->next[k]] == 0)
                    order[placed++] = graph->next[k];
            }
        }
    }
}

static bool follows(const struct service *service, int earlier)
{
    for (int k = 0; k < service->after_count; k++) {
        if (service->after[k] == earlier)
            return true;
    }
    return false;
}

int *precedence_only_order(const struct model *model)
{
    struct precedence graph;
    int *order = calloc((size_t)model->n + 1, sizeof *order);
    bool only = precedence_init(&graph, model) && order;
    if (only)
        precedence_order(&graph, model, NULL, order);
    /* Two neighbours with no edge between them could swap. */
    for (int k = 1; only && k < model->n; k++)
        only = follows(&model->services[order[k]], order[k - 1]);
    precedence_release(&graph);
    if (only)
        return order;
    free(order);
    return NULL;
}
