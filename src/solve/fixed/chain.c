#include "solve/fixed/chain.h"

#include "model/sample.h"

#include <string.h>

bool chain_init(struct chain *chain, struct search *search, const int *order)
{
    const struct model *model = search->model;
    size_t positions = (size_t)model->n + 1;
    *chain = (struct chain){.search = search,
                            .model = model,
                            .scope.search = search,
                            .meter = {search, UNLIMITED_WORK, .outlasts_proof = true}};
    /* Without this trait the data equals the rows, or no link looks at it. */
    bool resizes = search->traits & TRAIT_SIZE_FACTOR;
    size_t volumes = resizes ? 2 * positions : positions;
    ALLOCATE_LONG(&chain->scope, chain->rows, volumes + positions / 2); /* The order follows. */
    ALLOCATE(&chain->scope, chain->bands, model->m + 1);
    ALLOCATE(&chain->scope, chain->plan.start, model->m + 1);
    if (chain->scope.failed)
        return false;
    chain->data = chain->rows + volumes - positions;
    chain->plan.order = (int *)(chain->rows + volumes);
    chain->plan.start[model->m] = model->n;
    if (model->sample) /* Each share is read just before its place is written. */
        sample_selectivities(model, order, model->n, chain->rows + 1);
    double rows = chain->rows[0] = model->input_size;
    double data = chain->data[0] = model->input_size;
    for (int k = 0; k < model->n; k++) {
        chain->plan.order[k] = order ? order[k] : k;
        const struct service *service = chain_service(chain, k);
        double kept = model->sample ? chain->rows[k + 1] : 1;
        chain->rows[k + 1] = rows = volume_after(rows, service->selectivity * kept);
        if (resizes)
            chain->data[k + 1] = data = volume_after(data, service->data_factor * kept);
        chain->grows |= (resizes ? service->data_factor : service->selectivity) * kept > 1;
    }
    chain_reset_bands(chain);
    return true;
}

bool chain_add_cells(struct chain *chain)
{
    size_t positions = (size_t)chain->model->n + 1;
    size_t count = positions + positions / BLOCK;
    if (chain->cells)
        return true;
    if (!ALLOCATE_LONG(&chain->scope, chain->cells, count))
        return false;
    memset(chain->cells, 0, count * sizeof *chain->cells);
    chain->blocks = chain->cells + positions;
    return true;
}

void chain_reset_bands(struct chain *chain)
{
    const struct model *model = chain->model;
    for (int u = 0; u <= model->m; u++)
        chain->bands[u] = (struct band){u == model->m ? model->n : 0, u == 0 ? 0 : model->n};
}

double chain_period(struct chain *chain)
{
    const struct model *model = chain->model;
    const int *start = chain->plan.start;
    double period = 0;
    for (int u = 0; u < model->m; u++) {
        double compute = 0;
        for (int k = start[u]; k < start[u + 1];) {
            const struct cell *block = chain_block(chain, k, start[u + 1], u);
            compute += (block ? block : chain_cell(chain, k, u))->time;
            k += block ? BLOCK : 1;
        }
        double receive = receive_time(model, u, chain->data[start[u]]);
        double send = send_time(model, u, chain->data[start[u + 1]]);
        period = larger(period, cycle_time(model, u, receive, compute, send));
    }
    meter_spend(&chain->meter, 2 * ((uint64_t)model->n + (uint64_t)model->m));
    return period;
}

bool bands_keep_known(const struct chain *chain, const struct band *bands, int cut, double period)
{
    const struct known_solution *known = chain->known;
    return !known || known->measures.period * (1 + CONTRADICTION) + DBL_MIN > period ||
           (bands[cut].first <= known->plan.start[cut] &&
            known->plan.start[cut] <= bands[cut].last);
}
