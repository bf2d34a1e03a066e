/* The least latency is a shortest path through the grid of positions and processors:
 *
 *     L(k, u) = min(L(k - 1, u) + time(k - 1, u), L(k, u - 1) + link(u) at position k)
 *
 * One row of L is kept, and one bit for each cell says which way the path came. Delays and the
 * outer links add the same to every path, and are left out. O(nm). */
#include "solve/fixed/chain.h"

enum { STEPS_PER_CELL = 3 };

/* The first loop has no branches, so the compiler can divide for several processors at once. */
static void run_service(const struct chain *chain, int k, double *restrict least)
{
    const struct model *model = chain->model;
    const struct service *service = chain_service(chain, k);
    double rows = chain->rows[k];
    if (!service->costs && !service->only_on && rows > 0) {
        for (int u = 0; u < model->m; u++)
            least[u] += rows * (service->work / model->processors[u].speed);
        return;
    }
    for (int u = 0; u < model->m; u++)
        least[u] += chain_time(chain, k, u);
}

static void cross_links(const struct chain *chain, int k, double *least, uint8_t *crossed)
{
    const struct link *links = chain->model->links;
    int m = chain->model->m;
    double data = chain->data[k];
    double here = least[0];
    unsigned bits = 0;
    for (int u = 1; u < m; u++) {
        double arriving = here + data * links[u].per_unit;
        bits = (u % 8 ? bits : 0) | (unsigned)(arriving <= least[u]) << u % 8;
        crossed[u / 8] = (uint8_t)bits;
        least[u] = here = smaller(arriving, least[u]);
    }
}

enum verdict cut_for_latency(struct chain *chain)
{
    const struct model *model = chain->model;
    size_t width = ((size_t)model->m + 7) / 8;
    SCOPED struct scope scope = {.search = chain->search};
    double *least;
    uint8_t *crossed;
    if (!ALLOCATE(&scope, least, model->m) || !ALLOCATE(&scope, crossed, (model->n + 1) * width))
        return UNDECIDED;
    for (int u = 1; u < model->m; u++)
        least[u] = INFINITY;
    cross_links(chain, 0, least, crossed);
    for (int k = 0; k < model->n; k++) {
        run_service(chain, k, least);
        cross_links(chain, k + 1, least, crossed + (k + 1) * width);
        if (!meter_spend(&chain->meter, STEPS_PER_CELL * (uint64_t)model->m))
            return UNDECIDED;
    }
    if (least[model->m - 1] == INFINITY)
        return REFUTED;
    for (int u = model->m - 1, k = model->n; u > 0; u--) {
        while (!(crossed[k * width + u / 8] >> u % 8 & 1))
            k--;
        chain->plan.start[u] = k;
    }
    return FOUND;
}
