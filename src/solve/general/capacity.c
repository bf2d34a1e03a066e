#include "solve/general/capacity.h"

/* The most weighted capacity that the counts can come to. */
static double most_capacity(const struct model *model, const double *weights,
                            const struct processor *counts, int fixed, double spare)
{
    double capacity = 0;
    double heaviest = 0;
    double all_optional = 0;
    for (int u = 0; u < fixed; u++)
        capacity += weights[u] * counts[u].replicas;
    for (int u = fixed; u < model->m; u++) {
        capacity += weights[u] * least_replicas(model, u);
        all_optional += weights[u] * model->processors[u].optional_replicas;
        heaviest = larger(heaviest, weights[u]);
    }
    return capacity + (fixed < model->m ? smaller(all_optional, heaviest * spare) : 0);
}

bool cuts_rule_out(struct capacity_cuts *cuts, const struct problem *problem,
                   const struct processor *counts, int fixed, double spare, double period)
{
    int tried = 0;
    bool rules_out = false;
    for (; tried < cuts->count && !rules_out; tried++) {
        int k = (cuts->last_used + tried) % cuts->count;
        const double *weights = cuts->weights + cell(problem->m, k, 0);
        rules_out = period * most_capacity(problem->model, weights, counts, fixed, spare) <= 1;
        cuts->last_used = rules_out ? k : cuts->last_used;
    }
    search_spend(problem->search, (uint64_t)tried * (uint64_t)(problem->m + 4));
    return rules_out;
}

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += a[k] * b[k];
    return sum;
}

/* Looks for weights at which every plan found so far is too slow, by subgradient steps from the cut
 * that comes nearest. False if it finds none. */
static bool choose_weights(const struct capacity_cuts *cuts, const struct problem *problem,
                           const struct processor *counts, double period, double *chosen)
{
    int m = problem->m;
    double replicas[COUNTS_MOST_PROCESSORS] = {0};
    double weights[COUNTS_MOST_PROCESSORS] = {0};
    for (int u = 0; u < m; u++) {
        replicas[u] = counts[u].replicas;
        chosen[u] = 1;
    }
    if (cuts->count == 0)
        return true;
    const double *nearest = cuts->weights;
    for (int k = 1; k < cuts->count; k++) {
        const double *other = cuts->weights + cell(m, k, 0);
        nearest = dot(other, replicas, m) < dot(nearest, replicas, m) ? other : nearest;
    }
    for (int u = 0; u < m; u++)
        weights[u] = nearest[u] / nearest[m - 1];
    double highest = period;
    for (int step = 1; step <= CUTS_WEIGHT_STEPS; step++) {
        const double *busy = cuts->busy;
        double least = INFINITY;
        for (int k = 0; k < cuts->count; k++) {
            double sum = dot(weights, cuts->busy + cell(m, k, 0), m);
            busy = sum < least ? cuts->busy + cell(m, k, 0) : busy;
            least = smaller(sum, least);
        }
        if (least / dot(weights, replicas, m) > highest) {
            highest = least / dot(weights, replicas, m);
            memcpy(chosen, weights, (size_t)m * sizeof *chosen);
        }
        for (int u = 0; u < m; u++)
            weights[u] *= 1 + CUTS_WEIGHT_STEP / sqrt(step) *
                                  smaller(busy[u] / (replicas[u] * period) - 1, 2);
    }
    search_spend(problem->search, CUTS_WEIGHT_STEPS * cell(m, cuts->count, 0));
    return highest > period * (1 + CUTS_MARGIN);
}

bool add_cut(struct capacity_cuts *cuts, struct scope *scope, const struct problem *problem,
             const struct processor *counts, double period)
{
    int m = problem->m;
    if (!cuts->weights && !cuts->are_out)
        cuts->are_out = !lagrangian_suits(problem->search) ||
                        !ALLOCATE(scope, cuts->weights, CUTS_MOST * m) ||
                        !ALLOCATE(scope, cuts->busy, CUTS_MOST * m);
    if (cuts->are_out || cuts->count == CUTS_MOST)
        return false;
    double *weights = cuts->weights + cell(m, cuts->count, 0);
    if (!choose_weights(cuts, problem, counts, period, weights))
        return false;
    double sum = least_weighted_busy(&cuts->solver, scope, problem, weights,
                                     cuts->busy + cell(m, cuts->count, 0));
    for (int u = 0; u < m; u++) {
        weights[u] /= sum;
        cuts->are_out |= !(weights[u] > 1 / LARGEST_FIGURE && weights[u] < LARGEST_FIGURE);
    }
    /* The plan that the cut came from keeps it. */
    assert(cuts->are_out ||
           dot(weights, cuts->busy + cell(m, cuts->count, 0), m) >= 1 - CONTRADICTION);
    cuts->last_used = cuts->are_out ? 0 : cuts->count++;
    return !cuts->are_out;
}
