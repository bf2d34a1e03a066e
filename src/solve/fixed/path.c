/* The least latency is a shortest path through the grid of positions and processors:
 *
 *     L(k, u) = min(L(k - 1, u) + time(k - 1, u), L(k, u - 1) + link(u) at position k)
 *
 * One row of L is kept, and one bit for each cell says which way the path came. Delays and the
 * outer links add the same to every path, and are left out. O(nm). */
#include "solve/fixed/chain.h"

enum { CELLS_PER_POLL = 8192, STEPS_PER_CELL = 3 };

static void run_service(const struct chain *chain, int k, double *least)
{
    for (int u = 0; u < chain->model->m; u++)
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

static enum outcome find_path(struct chain *chain, double *least, uint8_t *crossed, size_t width)
{
    const struct model *model = chain->model;
    for (int u = 1; u < model->m; u++)
        least[u] = INFINITY;
    cross_links(chain, 0, least, crossed);
    uint64_t cells = 0;
    for (int k = 0; k < model->n; k++) {
        if (cells >= CELLS_PER_POLL) {
            if (!chain_spend(chain, STEPS_PER_CELL * cells))
                return STOPPED;
            cells = 0;
        }
        run_service(chain, k, least);
        cross_links(chain, k + 1, least, crossed + (k + 1) * width);
        cells += (uint64_t)model->m;
    }
    chain_spend(chain, STEPS_PER_CELL * cells);
    if (least[model->m - 1] == INFINITY)
        return NONE;
    for (int u = model->m - 1, k = model->n; u > 0; u--) {
        while (!(crossed[k * width + u / 8] >> u % 8 & 1))
            k--;
        chain->plan.start[u] = k;
    }
    return FOUND;
}

enum outcome cut_for_latency(struct chain *chain)
{
    size_t m = (size_t)chain->model->m;
    size_t width = (m + 7) / 8;
    double *least = search_alloc(chain->search, m, sizeof *least);
    uint8_t *crossed = search_alloc(chain->search, (size_t)chain->model->n + 1, width);
    enum outcome outcome = least && crossed ? find_path(chain, least, crossed, width) : STOPPED;
    search_free(chain->search, crossed);
    search_free(chain->search, least);
    return outcome;
}
