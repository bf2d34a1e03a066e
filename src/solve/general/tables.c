#include "solve/general/tables.h"

#include "model/sample.h"
#include "util/bitset.h"

enum { STATES_PER_POLL = 1 << 13 };

size_t state_count(const struct search *search)
{
    int n = search->model->n;
    if (!(search->traits & TRAIT_MANY_ORDERS))
        return (size_t)n + 1;
    return n <= MOST_TABLED_SERVICES ? (size_t)1 << n : 0;
}

static uint64_t state_work(const struct search *search)
{
    return search->traits & TRAIT_MANY_ORDERS ? 4 + (uint64_t)search->model->n / 4 : 20;
}

uint64_t table_work(const struct search *search)
{
    return state_count(search) * (uint64_t)search->model->m * state_work(search);
}

/* Pays for the states up to this one. False if the budget has run out. */
static inline bool pace(const struct states *states, size_t state, uint64_t work)
{
    struct search *search = states->problem->search;
    return state % STATES_PER_POLL || !state || search_spend(search, STATES_PER_POLL * work) ||
           search_has_budget(search);
}

/* ---- The volumes of the states ---- */

/* Sets values[S] to `first` times the factor of each service in S. */
static bool multiply_out(const struct states *states, double *values, double first, bool of_data)
{
    const struct problem *problem = states->problem;
    values[0] = first;
    for (size_t state = 1; state < states->count; state++) {
        int i = states->is_chain ? service_in_order(problem->model, (int)state - 1)
                                 : __builtin_ctzll(state);
        const struct service *service = &problem->model->services[i];
        double factor = of_data ? service->data_factor : service->selectivity;
        values[state] = states->is_chain
                            ? volume_after(values[state - 1], factor * problem->least_kept[i])
                            : volume_after(values[state & (state - 1)], factor);
        if (!pace(states, state, 3))
            return false;
    }
    return true;
}

/* Adds each entry to those of all its subsets. */
static bool sum_over_supersets(struct search *search, double *values, size_t count)
{
    if (count > STATES_PER_POLL && !(sum_over_supersets(search, values, count / 2) &&
                                     sum_over_supersets(search, values + count / 2, count / 2)))
        return false;
    size_t passes = 0;
    for (size_t span = count > STATES_PER_POLL ? count / 2 : 1; span < count; span *= 2, passes++) {
        for (size_t block = 0; block < count; block += 2 * span) {
            for (size_t k = block; k < block + span; k++)
                values[k] += values[k + span];
        }
    }
    return search_spend(search, passes * count / 3) || search_has_budget(search);
}

/* Sets rows[S] to how many rows of the sample pass exactly the services in S. The added row is
 * spread over all the sets, by their chances. */
static bool count_patterns(const struct states *states, double *rows)
{
    const struct model *model = states->problem->model;
    const struct sample *sample = model->sample;
    size_t unsampled = 0;
    rows[0] = 1;
    for (int i = 0; i < model->n; i++) {
        size_t bit = (size_t)1 << i;
        double rate = pass_rate(model, i);
        unsampled |= service_is_sampled(model, i) ? 0 : bit;
        for (size_t state = 0; state < bit; state++) {
            rows[state + bit] = rows[state] * rate;
            rows[state] *= 1 - rate;
            if (!pace(states, state, 3))
                return false;
        }
    }
    for (size_t w = 0; w < sample->words; w++) {
        for (uint64_t rest = sample->every[w]; rest; rest &= rest - 1) {
            size_t state = unsampled;
            for (int i = 0; i < model->n; i++)
                state |= model->web[i].passes
                             ? (model->web[i].passes[w] >> __builtin_ctzll(rest) & 1) << i
                             : 0;
            rows[state] += (double)((uint64_t)1 << sample->shifts[w]);
        }
        if (!search_pace(states->problem->search, (int)w, WORD_BITS * (uint64_t)model->n))
            return false;
    }
    return true;
}

static bool apply_sample(struct states *states)
{
    struct search *search = states->problem->search;
    SCOPED struct scope scratch = {.search = search};
    double *left;
    if (!ALLOCATE(&scratch, left, states->count) || !count_patterns(states, left) ||
        !sum_over_supersets(search, left, states->count))
        return false;
    double per_row = 1.0 / (search->model->sample->rows + 1);
    for (size_t state = 1; state < states->count; state++) {
        double share = left[state] * per_row;
        double data = volume_after(states->data[state], share);
        states->rows[state] = volume_after(states->rows[state], share);
        states->data[state] = data;
        if (!pace(states, state, 2))
            return false;
    }
    return true;
}

static bool mark_unreachable(struct states *states)
{
    const struct model *model = states->problem->model;
    SCOPED struct scope scratch = {.search = states->problem->search};
    uint32_t *needs; /* Of each set: the services that its own must follow. */
    if (!ALLOCATE(&scratch, needs, states->count))
        return false;
    for (int i = 0; i < model->n; i++) {
        for (int k = 0; k < model->services[i].after_count; k++)
            needs[(size_t)1 << i] |= 1U << model->services[i].after[k];
    }
    for (size_t state = 1; state < states->count; state++) {
        needs[state] = needs[state & (state - 1)] | needs[state & -state];
        if (needs[state] & ~state)
            states->rows[state] = states->data[state] = NAN;
        if (!pace(states, state, 3))
            return false;
    }
    return true;
}

static bool add_up_memory(struct states *states)
{
    const struct model *model = states->problem->model;
    for (size_t state = states->count - 1; state-- > 0;) {
        int i = states->is_chain ? service_in_order(model, (int)state) : __builtin_ctzll(~state);
        states->memory[state] =
            states->memory[state_after(states, state, i)] + model->services[i].memory;
        if (!pace(states, state, 3))
            return false;
    }
    return true;
}

bool states_init(struct states *states, struct scope *scope, const struct problem *problem)
{
    const struct model *model = problem->model;
    unsigned traits = problem->search->traits;
    *states = (struct states){problem, !(traits & TRAIT_MANY_ORDERS),
                              .count = state_count(problem->search)};
    assert(states->count > 0);
    states->data = ALLOCATE(scope, states->rows, states->count);
    if (!states->rows || !multiply_out(states, states->rows, model->input_size, false))
        return false;
    if (traits & TRAIT_SIZE_FACTOR &&
        !(ALLOCATE(scope, states->data, states->count) &&
          multiply_out(states, states->data, model->input_size, true)))
        return false;
    if (traits & TRAIT_MEMORY &&
        !(ALLOCATE(scope, states->memory, states->count) && add_up_memory(states)))
        return false;
    return states->is_chain || ((!model->sample || apply_sample(states)) &&
                                (!(traits & TRAIT_AFTER) || mark_unreachable(states)));
}

/* ---- The tables ---- */

/* What running one service adds, for its rows. */
struct step {
    double per_row, constant; /* The constant is INFINITY where it may not run. */
    bool is_remote;
    double per_call, per_batch_row;
    double per_wait, per_wait_row;
    double most_calls; /* Below the horizon. */
};

/* `by` is NULL for the processor's load. */
static struct step step_of(const struct problem *problem, const struct multipliers *by,
                           double horizon, int i, int u)
{
    const struct model *model = problem->model;
    double cost = problem_cost(problem, i, u);
    if (cost == INFINITY)
        return (struct step){.constant = INFINITY};
    struct step step = {.per_row = cost};
    if (by) {
        step.per_row = cost * compute_weight(by, model, u) + by->money * service_price(model, i);
        step.constant = by->memory ? by->memory[u] * model->services[i].memory : 0;
    }
    if (problem->search->traits & TRAIT_REMOTE && model->web[i].longest_interval > 0) {
        const struct web_service *service = &model->web[i];
        struct wait_shape wait = wait_shape_of(service);
        step.is_remote = true;
        step.per_call = by ? call_weight(by, service) : 0;
        step.per_wait = by ? by->latency * wait.height : 0;
        step.per_batch_row = 1 / service->batch_size;
        step.per_wait_row = 1 / wait.rows_at_once;
        step.most_calls = horizon / service->interval;
    }
    return step;
}

/* Lowers `count` entries by running a service, which leads to the entries that follow them. A
 * volume of NAN makes a sum of NAN, which is never the smaller. */
static inline __attribute__((always_inline)) void relax(double *restrict values,
                                                        const double *restrict after,
                                                        const double *restrict rows, size_t count,
                                                        const struct step *restrict step)
{
    if (!step->is_remote) {
        for (size_t k = 0; k < count; k++)
            values[k] = smaller(rows[k] * step->per_row + step->constant + after[k], values[k]);
        return;
    }
    for (size_t k = 0; k < count; k++) {
        double first = smaller(rows[k], 1);
        double calls = larger(first, rows[k] * step->per_batch_row);
        double sum = rows[k] * step->per_row + step->constant + calls * step->per_call +
                     larger(first, rows[k] * step->per_wait_row) * step->per_wait + after[k];
        values[k] = smaller(calls > step->most_calls ? INFINITY : sum, values[k]);
    }
}

/* Going down, when a set is reached all those that differ from it only below its lowest bit are
 * final: so that bit's service is tried for all of them in one run. */
static inline __attribute__((always_inline)) void
relax_below(double *values, const double *rows, size_t state, size_t span, const struct step *steps)
{
    relax(values + state - span, values + state, rows + state - span, span,
          &steps[__builtin_ctzll(span)]);
}

/* Given the entries for leaving the processor at once, adds those for running more on it. */
static bool run_services(const struct states *states, const struct multipliers *by, double horizon,
                         int u, double *values)
{
    const struct problem *problem = states->problem;
    uint64_t work = state_work(problem->search);
    struct step steps[MOST_TABLED_SERVICES];
    for (int i = 0; !states->is_chain && i < problem->n; i++)
        steps[i] = step_of(problem, by, horizon, i, u);
    for (size_t state = states->count - 1; state > 0; state--) {
        if (states->is_chain) {
            steps[0] =
                step_of(problem, by, horizon, service_in_order(problem->model, (int)state - 1), u);
            relax_below(values, states->rows, state, 1, steps);
        } else {
            /* Most runs are short, and these need no loop. */
            assert(state % 4 == 3);
            relax_below(values, states->rows, state--, 1, steps);
            relax_below(values, states->rows, state--, 2, steps);
            relax_below(values, states->rows, state--, 1, steps);
            if (state == 0)
                break;
            if (state & 4)
                relax_below(values, states->rows, state, 4, steps);
            else
                relax_below(values, states->rows, state, state & -state, steps);
        }
        if (!pace(states, state, work))
            return false;
    }
    return search_spend(problem->search, states->count % STATES_PER_POLL * work) ||
           search_has_budget(problem->search);
}

/* Whether a plan below the horizon can cross link u in this state. */
static inline bool may_cross(const struct states *states, double horizon, const double *loads,
                             int u, size_t state)
{
    const struct model *model = states->problem->model;
    if (u == model->m)
        return state + 1 == states->count;
    return !loads || cycle_time(model, u, receive_time(model, u, states->data[state]),
                                loads[(size_t)u * states->count + state], 0) < horizon;
}

bool fill_load_table(const struct states *states, double horizon, double *loads)
{
    const struct model *model = states->problem->model;
    for (int u = model->m - 1; u >= 0; u--) {
        double *values = loads + (size_t)u * states->count;
        double room = horizon * model->processors[u].replicas;
        for (size_t state = 0; state < states->count; state++) {
            double send = send_time(model, u, states->data[state]);
            bool leaves = send < room && may_cross(states, horizon, loads, u + 1, state);
            values[state] = !leaves ? INFINITY : model->overlap ? 0 : send;
            if (!pace(states, state, 1))
                return false;
        }
        if (!run_services(states, NULL, horizon, u, values))
            return false;
    }
    return true;
}

bool budgeted_loads_init(struct budgeted_loads *tables, struct scope *scope,
                         const struct states *states)
{
    const struct model *model = states->problem->model;
    double budget = model->max_replicas - model_least_replicas(model);
    double later = 0;
    for (int u = model->m - 1; u >= 0; u--) {
        tables[u].most = (int)smaller(later, budget);
        later += model->processors[u].optional_replicas;
    }
    for (int u = 0; u < model->m; u++) {
        budget -= model->processors[u].optional_replicas;
        tables[u].fewest = (int)clamp(budget, 0, tables[u].most);
        size_t count = (size_t)(tables[u].most - tables[u].fewest) + 1;
        if (!ALLOCATE(scope, tables[u].loads, count * states->count))
            return false;
    }
    return true;
}

/* The entries for leaving processor u at once, with `spare` optional replicas for the others. */
static void leave_within_budget(const struct budgeted_loads *tables, const struct states *states,
                                double horizon, int u, int spare, double *restrict values)
{
    const struct model *model = states->problem->model;
    size_t count = states->count;
    const double *data = states->data;
    struct link out = model->overlap ? (struct link){0} : link_seen_from(model, u + 1, u);
    for (size_t state = 0; state < count; state++)
        values[state] = INFINITY;
    if (u + 1 == model->m) {
        values[count - 1] = data[count - 1] * out.per_unit + out.delay;
        return;
    }
    struct link in = model->overlap ? (struct link){0} : link_seen_from(model, u + 1, u + 1);
    int most = (int)smaller(model->processors[u + 1].optional_replicas, spare);
    for (int taken = 0; taken <= most; taken++) {
        const double *loads = loads_with_spare(&tables[u + 1], states, spare - taken);
        double room = horizon * (least_replicas(model, u + 1) + taken);
        for (size_t state = 0; state < count; state++) {
            double send = data[state] * out.per_unit + out.delay;
            double load = data[state] * in.per_unit + in.delay + loads[state];
            values[state] = smaller(load < room ? send : INFINITY, values[state]);
        }
    }
}

bool fill_budgeted_loads(const struct budgeted_loads *tables, const struct states *states,
                         double horizon)
{
    for (int u = states->problem->m - 1; u >= 0; u--) {
        double *values = tables[u].loads;
        for (int spare = tables[u].fewest; spare <= tables[u].most; spare++) {
            leave_within_budget(tables, states, horizon, u, spare, values);
            if (!run_services(states, NULL, horizon, u, values))
                return false;
            values += states->count;
        }
    }
    return true;
}

bool fill_replica_table(const struct states *states, double horizon, const double *loads,
                        double *needs)
{
    const struct model *model = states->problem->model;
    SCOPED struct scope scratch = {.search = states->problem->search};
    struct multipliers by = {0};
    if (!ALLOCATE(&scratch, by.busy, model->m))
        return false;
    double least_later = 0;
    for (int u = model->m - 1; u >= 0; u--) {
        double *values = needs + (size_t)u * states->count;
        double per_time = by.busy[u] = 1 / horizon;
        for (size_t state = 0; state < states->count; state++) {
            double data = states->data[state];
            double later = 0;
            if (u + 1 < model->m) /* A cycle must stay below the horizon, hence the one more. */
                later =
                    floor(certain_replicas(
                        model,
                        values[states->count + state] +
                            (model->overlap ? 0 : receive_time(model, u + 1, data) * per_time))) +
                    1;
            double need = larger(later, least_later) +
                          (model->overlap ? 0 : send_time(model, u, data) * per_time);
            values[state] =
                may_cross(states, horizon, loads, u + 1, state) && !isnan(data) ? need : INFINITY;
            if (!pace(states, state, 3))
                return false;
        }
        if (!run_services(states, &by, horizon, u, values))
            return false;
        least_later += least_replicas(model, u);
    }
    return true;
}

bool fill_sum_table(const struct states *states, const struct multipliers *by, double horizon,
                    const double *loads, double *sums)
{
    const struct model *model = states->problem->model;
    for (int u = model->m - 1; u >= 0; u--) {
        double *values = sums + (size_t)u * states->count;
        struct link link = weighted_link(by, model, u + 1);
        for (size_t state = 0; state < states->count; state++) {
            double later = u + 1 < model->m ? values[states->count + state] : 0;
            double sum = states->data[state] * link.per_unit + link.delay + later;
            values[state] =
                may_cross(states, horizon, loads, u + 1, state) ? smaller(sum, INFINITY) : INFINITY;
            if (!pace(states, state, 1))
                return false;
        }
        if (!run_services(states, by, horizon, u, values))
            return false;
    }
    return true;
}
