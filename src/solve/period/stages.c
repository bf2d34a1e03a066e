#include "solve/period/stages.h"

static void note_amount(struct lp *lp, int i, int u, double amount)
{
    int n = lp->problem->n;
    int k = lp->transfers.place[cell(n, u, i)];
    lp->amount[cell(n, u, k)] = amount;
    bitset_add(&lp->present[bitset_words(n) * (size_t)u], k);
}

static void measure_stage(struct lp *lp, int u, double *drop)
{
    const struct problem *problem = lp->problem;
    int n = problem->n;
    int words = (int)bitset_words(n);
    const uint64_t *present = &lp->present[cell(words, u, 0)];
    struct relaxed_stage *stage = &lp->stage[u];
    struct walk side[2] = {{1, 0}, {1, 0}};
    double rise = 0;
    for (int word = 0; word < words; word++) {
        for (uint64_t bits = present[word]; bits; bits &= bits - 1) {
            int k = word * WORD_BITS + __builtin_ctzll(bits);
            int i = lp->transfers.order[cell(n, u, k)];
            double amount = lp->amount[cell(n, u, k)];
            if (k < problem->filters[u] || k >= problem->allowed[u])
                continue;
            walk_past(lp, &side[EXPANDING], i, lp->transfers.cost[cell(n, u, i)], amount);
            rise += lp->drop[i] * amount;
        }
    }
    for (int word = words - 1; word >= 0; word--) {
        for (uint64_t bits = present[word]; bits;) {
            int bit = WORD_BITS - 1 - __builtin_clzll(bits);
            int k = word * WORD_BITS + bit;
            bits ^= (uint64_t)1 << bit;
            int i = lp->transfers.order[cell(n, u, k)];
            double amount = lp->amount[cell(n, u, k)];
            if (k >= problem->filters[u])
                continue;
            walk_past(lp, &side[FILTERING], i, lp->transfers.cost[cell(n, u, i)], amount);
            *drop += lp->drop[i] * amount;
        }
    }
    for (int s = FILTERING; s <= EXPANDING; s++) {
        stage->compute[s] = side[s].load;
        stage->data[s] = side[s].volume;
    }
    stage->drop = *drop;
    *drop += rise;
}

/* Adds so much of service i to what the rules count on processor u. */
static void count_for_rules(struct lp *lp, int i, int u, double amount)
{
    struct relaxed_stage *stage = &lp->stage[u];
    if (i == lp->problem->n) {
        stage->sum_share += amount;
        return;
    }
    stage->memory += amount * lp->problem->model->services[i].memory;
    stage->count += amount;
    stage->credit +=
        lp->transfers.credit ? amount * lp->transfers.credit[cell(lp->problem->n, u, i)] : 0;
    stage->log_size[EXPANDING] += lp->log_size ? amount * lp->log_size[i] : 0;
}

static void measure_rules(struct lp *lp, const struct basis *basis)
{
    for (int u = 0; u < lp->problem->m; u++) {
        struct relaxed_stage *stage = &lp->stage[u];
        stage->memory = stage->count = stage->credit = stage->log_size[EXPANDING] =
            stage->sum_share = 0;
    }
    for (int i = 0; i < lp->simplex.n; i++)
        count_for_rules(lp, i, basis->home[i], 1);
    for (int k = 0; k < basis->rows - 1; k++) {
        struct share share = basis->share[k];
        count_for_rules(lp, share.i, share.u, share.amount);
        count_for_rules(lp, share.i, basis->home[share.i], -share.amount);
    }
    double log_size = 0;
    double size = 1;
    for (int u = 0; lp->log_size && u < lp->problem->m; u++) {
        struct relaxed_stage *stage = &lp->stage[u];
        stage->log_size[FILTERING] = log_size;
        stage->data[FILTERING] *= size;
        log_size = stage->log_size[EXPANDING] += log_size;
        size = exp(log_size);
        stage->data[EXPANDING] *= size;
    }
}

void measure_stages(struct lp *lp, const struct basis *basis)
{
    const struct problem *problem = lp->problem;
    int n = problem->n;
    memset(lp->present, 0, cell((int)bitset_words(n), problem->m, 0) * sizeof(uint64_t));
    for (int i = 0; i < n; i++)
        note_amount(lp, i, basis->home[i], 1);
    for (int k = 0; k < basis->rows - 1; k++) {
        struct share share = basis->share[k];
        if (share.i == n)
            continue;
        int home = basis->home[share.i];
        note_amount(lp, share.i, share.u, larger(share.amount, 0));
        double *left = &lp->amount[cell(n, home, lp->transfers.place[cell(n, home, share.i)])];
        *left = larger(*left - share.amount, 0);
    }
    double drop = 0;
    for (int u = 0; u < problem->m; u++)
        measure_stage(lp, u, &drop);
    if (rules_of(problem))
        measure_rules(lp, basis);
}
