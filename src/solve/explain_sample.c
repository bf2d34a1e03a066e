/* What the sample says beyond the plan: which filters are redundant, and how far the figures would
 * move with another sample of the same size.
 *
 * The standard errors are the delta method's. Near the measured volumes a plan's value is a
 * constant plus a mean over the rows of what each row causes until it is dropped, and the standard
 * error of a mean follows from the spread of its terms. */
#include "solve/explain.h"

#include "model/sample.h"
#include "solve/problem/weighted.h"
#include "util/bitset.h"

#include <stdlib.h>
#include <string.h>

/* ---- Redundant filters ---- */

/* A follower has a 0 for the rows that it was not tried on, so a service with followers would only
 * seem redundant. Of two filters that cover each other, the one that runs later is marked. */
static bool find_redundant(const struct model *model, const struct plan *plan, double *redundant)
{
    size_t words = model->sample->words;
    uint64_t *before = malloc(((size_t)model->sample->columns + 2) * words * sizeof *before);
    if (!before)
        return false;
    uint64_t *after = memcpy(before, model->sample->every, words * sizeof *before);
    uint64_t *reaching = memcpy(before + words, after, words * sizeof *before);
    for (int k = 0; k < model->n; k++) {
        const uint64_t *passes = model->web[plan->order[k]].passes;
        if (passes)
            sample_filter(model->sample, reaching + words, reaching, passes);
        reaching += passes ? words : 0;
    }
    for (int i = 0; i < model->n; i++) {
        for (int k = 0; k < model->services[i].after_count; k++) {
            if (service_is_sampled(model, model->services[i].after[k]))
                redundant[model->services[i].after[k]] = 0;
        }
    }
    for (int k = model->n - 1; k >= 0; k--) {
        int i = plan->order[k];
        const uint64_t *passes = model->web[i].passes;
        if (!passes)
            continue;
        reaching -= words;
        uint64_t only_it_drops = 0;
        for (size_t w = 0; w < words; w++)
            only_it_drops |= reaching[w] & after[w] & ~passes[w];
        redundant[i] = isnan(redundant[i]) && !only_it_drops;
        if (redundant[i] == 0)
            sample_filter(model->sample, after, after, passes);
    }
    free(before);
    return true;
}

/* ---- Standard errors ---- */

/* How much a processor's three times count in the plan's value, for a small change. */
struct stage_weights {
    double receive, compute, send;
};

static struct stage_weights weights_of(const struct model *model, const placer_plan *plan, int u)
{
    const struct stage *stage = &plan->stages[u];
    if (model->objective == PLACER_LATENCY)
        return (struct stage_weights){u == 0, compute_latency(model, u, plan->plan.replicas[u], 1),
                                      1};
    bool is_bottleneck = plan->measures.bottleneck_kind == PLACER_BOTTLENECK_PROCESSOR &&
                         plan->measures.bottleneck == u;
    double weight = model->objective == PLACER_COST
                        ? processor_fee(model, u)
                        : (double)is_bottleneck / plan->plan.replicas[u];
    if (!model->overlap)
        return (struct stage_weights){stage->receive_time > 0 ? weight : 0, weight,
                                      stage->send_time > 0 ? weight : 0};
    if (stage->compute_time >= larger(stage->receive_time, stage->send_time))
        return (struct stage_weights){0, weight, 0};
    return stage->receive_time >= stage->send_time ? (struct stage_weights){weight, 0, 0}
                                                   : (struct stage_weights){0, 0, weight};
}

/* `figure` if it is in proportion to the rows there, and 0 within one batch. */
static double if_rising(double figure, double rows, double batch_size)
{
    return rows < 1 || rows >= batch_size ? figure : 0;
}

/* What service i's price and calls add to the value, as far as that is in proportion to its rows.
 */
static double vendor_part(const struct model *model, const placer_plan *plan, int i, double rows)
{
    const struct web_service *service = &model->web[i];
    struct measures measures = plan->measures;
    if (model->objective == PLACER_COST)
        return rows * service->price;
    if (model->objective == PLACER_LATENCY)
        return if_rising(remote_wait(service, rows), rows, wait_shape_of(service).rows_at_once);
    double interval =
        measures.bottleneck_kind == PLACER_BOTTLENECK_SERVICE && measures.bottleneck == i
            ? service->interval
            : 0;
    for (int k = 0; measures.bottleneck_kind == PLACER_BOTTLENECK_QUOTA && k < service->use_count;
         k++)
        interval += service->uses[k].quota == measures.bottleneck ? service->uses[k].interval : 0;
    return if_rising(remote_calls(service, rows) * interval, rows, service->batch_size);
}

/* Sets caused[k] to what the value would be, less its constant part, if every row were like one
 * that passes the first k services and no more. */
static void trace_rows(const struct model *model, const placer_plan *plan, double *caused)
{
    double rows = model->input_size;
    double share = 1;
    double sum = 0;
    double by_money = model->objective == PLACER_COST;
    for (int u = 0; u < model->m; u++) {
        struct stage_weights weights = weights_of(model, plan, u);
        const struct stage *stage = &plan->stages[u];
        const struct link *links = &model->links[u];
        sum += share > 0 ? stage->data_in * weights.receive * links[0].per_unit / share : 0;
        for (int k = plan->plan.start[u]; k < plan->plan.start[u + 1]; k++) {
            int i = plan->plan.order[k];
            double part = weights.compute * rows * model_cost(model, i, u) +
                          vendor_part(model, plan, i, rows);
            caused[k] = sum += share > 0 ? part / share : 0;
            rows = volume_after(rows, model->services[i].selectivity * plan->kept[k]);
            share = volume_after(share, plan->kept[k]);
        }
        double per_data = weights.send * links[1].per_unit + by_money * links[1].price;
        sum += share > 0 ? stage->data_out * per_data / share : 0;
    }
    caused[model->n] = sum;
}

/* Adds `weight` times what each row of word w causes to its entry of `terms`. */
static void add_terms(const struct model *model, const placer_plan *plan, const double *caused,
                      double weight, size_t w, double terms[WORD_BITS])
{
    uint64_t alive = model->sample->every[w];
    for (int k = 0; k <= model->n && alive; k++) {
        const uint64_t *passes = k < model->n ? model->web[plan->plan.order[k]].passes : NULL;
        uint64_t dropped = passes ? alive & ~passes[w] : k == model->n ? alive : 0;
        for (alive &= ~dropped; dropped; dropped &= dropped - 1)
            terms[__builtin_ctzll(dropped)] += weight * caused[k];
    }
}

/* Of the sum of the plans' values, each times its weight. Welford's updates keep a small spread
 * from being lost beside a large mean. */
static double standard_error(const struct model *model, int count, const placer_plan *const *plans,
                             const double *caused, const double *weights)
{
    const struct sample *sample = model->sample;
    double seen = 0, mean = 0, squares = 0;
    for (size_t w = 0; w < sample->words; w++) {
        double terms[WORD_BITS] = {0};
        for (int p = 0; p < count; p++)
            add_terms(model, plans[p], caused + (size_t)p * ((size_t)model->n + 1), weights[p], w,
                      terms);
        double copies = (double)((uint64_t)1 << sample->shifts[w]);
        for (uint64_t rest = sample->every[w]; rest; rest &= rest - 1) {
            double term = terms[__builtin_ctzll(rest)];
            double deviation = term - mean;
            seen += copies;
            mean += deviation * copies / seen;
            squares += copies * deviation * (term - mean);
        }
    }
    return seen > 1 ? sqrt(larger(squares, 0) / (seen - 1) / seen) : NAN;
}

/* The terms are scaled by the value, as their squares could otherwise overflow. */
static double value_error(const placer_result *result, const struct model *model,
                          const double *caused)
{
    const placer_plan *plan = result->plan;
    double scale = result->value > 0 ? result->value : 1;
    return scale * standard_error(model, 1, &plan, caused, (double[]){1 / scale});
}

/* Where no row of the sample is left, the spread of its rows says nothing. Returns what the plan
 * spends from there on, and sets *place to the first service there. */
static double spent_past_the_sample(const struct model *model, const placer_plan *plan,
                                    const double *caused, int *place)
{
    double share = 1;
    double spent = 0;
    *place = model->n;
    for (int k = 0; k < model->n; k++) {
        share = volume_after(share, plan->kept[k]);
        /* Only the added row counts for less than one. */
        if (share * (model->sample->rows + 1) >= 1 - LONG_PRODUCT_ERROR)
            continue;
        *place = int_min(*place, k + 1);
        spent += share * (caused[k + 1] - caused[k]);
    }
    return spent;
}

bool check_sample_size(placer_result *result, const struct model *model)
{
    static const double doubtful_share = 0.1;
    double *caused = malloc(((size_t)model->n + 1) * sizeof *caused);
    if (!caused)
        return false;
    trace_rows(model, result->plan, caused);
    int place;
    int rows = model->sample->rows;
    double unseen = spent_past_the_sample(model, result->plan, caused, &place) / result->value;
    double error = value_error(result, model, caused) / result->value;
    free(caused);
    struct pointer pointer = pointer_to("services", -1, NULL);
    if (unseen > doubtful_share && place < model->n)
        faults_add(&result->warnings, "sample_too_small", pointer,
                   "none of the sample's %d rows reaches \"%s\" in this plan, so the %.0f%% of the "
                   "%s that arises from there on is a guess; use a larger sample",
                   rows, model->service_names[result->plan->plan.order[place]], 100 * unseen,
                   measure_name(model->objective));
    else if (error > doubtful_share)
        faults_add(&result->warnings, "sample_too_small", pointer,
                   "with a sample of %d rows, this plan's %s has a standard error of %.0f%%, and "
                   "another plan may be better; about %.0f rows would bring that to 5%%",
                   rows, measure_name(model->objective), 100 * error,
                   100 * ceil(rows * pow(error / 0.05, 2) / 100));
    else if (rows < ENOUGH_ROWS)
        faults_add(&result->warnings, "sample_too_small", pointer,
                   "a sample of %d rows says little of any filter; use some hundreds", rows);
    return !result->warnings.out_of_memory;
}

bool explain_sample(placer_result *result, const struct model *model)
{
    struct explanation *explanation = &result->explanation;
    const placer_plan *plans[] = {result->plan, result->current};
    double *caused = malloc(2 * ((size_t)model->n + 1) * sizeof *caused);
    if (!caused)
        return false;
    trace_rows(model, result->plan, caused);
    explanation->value_error = value_error(result, model, caused);
    if (!isnan(result->gain)) {
        double current = objective_value(result->current->measures, model->objective);
        double weight = current > 0 ? 1 / current : 0;
        trace_rows(model, result->current, caused + model->n + 1);
        explanation->gain_error = standard_error(model, 2, plans, caused,
                                                 (double[]){-weight, (1 - result->gain) * weight});
    }
    free(caused);
    return find_redundant(model, &result->plan->plan,
                          explanation->figures[PLACER_EXPLAIN_SERVICE_REDUNDANT]);
}
