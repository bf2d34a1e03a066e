#include "solve/general/steps.h"

static double least_cycle(const struct graph *graph, int u, double compute)
{
    const struct model *model = graph->model;
    return cycle_time(model, u, link_busy(model, u, least_data_on(graph, u)), compute,
                      link_busy(model, u + 1, least_data_on(graph, u + 1)));
}

double largest_step_bound(struct search *search, const struct graph *graph)
{
    const struct model *model = graph->model;
    double least_rows = graph->least_rows;
    double bound = 0;
    for (int u = 0; u < graph->m; u++)
        bound = larger(bound, least_cycle(graph, u, 0));
    double opening = graph->n ? INFINITY : 0; /* Some service sees the whole input. */
    for (int i = 0; i < graph->n; i++) {
        const struct service *service = &model->services[i];
        double rows = least_rows > 0 ? least_rows / smaller(service->selectivity, 1) : 0;
        double least = INFINITY;
        for (int u = graph->first[i]; u <= graph->last[i]; u++) {
            double cost = graph_cost(graph, i, u);
            if (cost == INFINITY)
                continue;
            least = smaller(least, least_cycle(graph, u, rows * cost));
            if (!service->after_count)
                opening = smaller(opening, least_cycle(graph, u, model->input_size * cost));
        }
        bound = larger(bound, least);
        if (i % 16 == 15 && !search_spend(search, 16 * 8 * (uint64_t)graph->m))
            return bound * (1 - ROUNDING);
    }
    return larger(bound, opening) * (1 - ROUNDING);
}
