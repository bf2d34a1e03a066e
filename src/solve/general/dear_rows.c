#include "solve/general/dear_rows.h"

#include "model/sample.h"
#include "util/bitset.h"
#include "util/sort.h"

static void add_rows(struct dear_rows *dear, int most, size_t word, uint64_t rows)
{
    for (; rows && dear->count < most; rows &= rows - 1)
        dear->row[dear->count++] = (int)word * WORD_BITS + __builtin_ctzll(rows);
}

/* Runs the services from the cheapest on, and takes the last rows to go. */
static bool choose_rows(struct dear_rows *dear, struct search *search, const double *costs,
                        int most)
{
    const struct model *model = search->model;
    size_t words = model->sample->words;
    SCOPED struct scope scratch = {.search = search};
    struct keyed *keys;
    uint64_t *left;
    if (!ALLOCATE(&scratch, keys, 2 * model->n) || !ALLOCATE(&scratch, left, words))
        return false;
    int sampled = 0;
    for (int i = 0; i < model->n; i++) {
        if (!service_is_sampled(model, i))
            continue;
        keys[sampled++] = (struct keyed){key_of(costs[i]), i};
        for (size_t w = 0; w < words; w++)
            left[w] |= model->sample->every[w] & ~model->web[i].passes[w];
    }
    sort_keyed(keys, keys + model->n, sampled);
    for (int k = 0; k < sampled; k++) {
        const uint64_t *passes = model->web[keys[k].item].passes;
        int after = 0;
        for (size_t w = 0; w < words; w++)
            after += __builtin_popcountll(left[w] & passes[w]);
        for (size_t w = 0; after < most && w < words; w++)
            add_rows(dear, most, w, left[w] & passes[w]);
        for (size_t w = 0; after < most && w < words; w++)
            add_rows(dear, most, w, left[w] & ~passes[w]);
        for (size_t w = 0; w < words; w++)
            left[w] &= passes[w];
        if (after < most || !search_spend(search, 4 * words))
            break;
    }
    return true;
}

bool dear_rows_init(struct dear_rows *dear, struct scope *scope, const double *costs)
{
    const struct model *model = scope->search->model;
    *dear = (struct dear_rows){0};
    int most = MOST_DEAR_ROWS;
    while (most > 0 && cell(model->n, model->m, 0) << most > DEAR_ROWS_WORK)
        most--;
    if (!choose_rows(dear, scope->search, costs, most))
        return false;
    size_t subsets = (size_t)1 << dear->count;
    if (!ALLOCATE(scope, dear->dropped_by, model->n) || !ALLOCATE(scope, dear->weight, subsets) ||
        !ALLOCATE(scope, dear->least_paid, subsets * (size_t)model->m))
        return false;
    for (int i = 0; i < model->n; i++) {
        if (service_is_sampled(model, i))
            dear->dropped_by[i] =
                (unsigned)(subsets - 1) & ~dear_rows_among(dear, model->web[i].passes);
    }
    for (unsigned subset = 1; subset < subsets; subset++) {
        uint64_t shift = model->sample->shifts[dear->row[__builtin_ctz(subset)] / WORD_BITS];
        dear->weight[subset] = dear->weight[subset & (subset - 1)] + (double)((uint64_t)1 << shift);
    }
    return search_spend(scope->search, 2 * subsets);
}

/* Some service that drops one of the rows runs first, and they all pay for it. */
void dear_rows_fill(struct dear_rows *dear, struct search *search, int u, const double *costs)
{
    int n = search->model->n;
    size_t subsets = (size_t)1 << dear->count;
    double *paid = &dear->least_paid[(size_t)u * subsets];
    for (unsigned subset = 1; subset < subsets; subset++) {
        double least = paid[subset] = INFINITY; /* For a service that drops none of them. */
        for (int i = 0; i < n; i++)
            least = smaller(dear->weight[subset] * costs[i] + paid[subset & ~dear->dropped_by[i]],
                            least);
        paid[subset] = least;
    }
    search_spend(search, (uint64_t)n * subsets);
}

unsigned dear_rows_among(const struct dear_rows *dear, const uint64_t *rows)
{
    unsigned subset = 0;
    for (int k = 0; k < dear->count; k++)
        subset |= (unsigned)bitset_has(rows, dear->row[k]) << k;
    return subset;
}
