/* The period itself is a poor guide, as it sees only the bottleneck. The energy here is each
 * processor's overrun of a target just below the best period so far, weighted. A processor that
 * keeps overrunning gains weight, so the weights come to say what its time is worth. A move sends
 * a service to another processor, and mostly sends one from there back.
 *
 * For the latency the energy is the latency itself. Moves keep `after`. They may break the other
 * rules, at a penalty whose weight adapts likewise. */
#include "solve/heuristics/moves.h"

enum { WORK_PER_BATCH = 10000 };

static uint64_t short_length(const struct problem *problem)
{
    return MOVES_SHORT_RUN * cell(problem->n, problem->m, 0);
}

bool annealer_init(struct annealer *annealer, struct scope *scope, const struct problem *problem,
                   uint64_t seed)
{
    *annealer = (struct annealer){.random = seed, .latency_weight = 1};
    annealer->by_latency = problem->model->objective == PLACER_LATENCY;
    annealer->rules = problem->search->traits &
                      (TRAIT_AFTER | TRAIT_SIZE_FACTOR | TRAIT_MEMORY | TRAIT_MIN_SERVICES |
                       limit_trait(annealer->by_latency ? PLACER_PERIOD : PLACER_LATENCY));
    assert(annealer->rules || !annealer->by_latency);
    annealer->needs_latency = annealer->by_latency || annealer->rules & TRAIT_MAX_LATENCY;
    annealer->latency_room = annealer->rules & TRAIT_MAX_LATENCY ? latency_room(problem) : INFINITY;
    annealer->due = search_work(problem->search) + short_length(problem);
    annealer->fixed_latency = fixed_latency(problem);
    ordering_init(&annealer->ordering, scope, problem);
    ALLOCATE(scope, annealer->state, problem->m);
    ALLOCATE(scope, annealer->recent_host, problem->n);
    ALLOCATE(scope, annealer->best_host, problem->n);
    if (!layout_init(&annealer->layout, scope, problem))
        return false;
    for (int u = 0; u < problem->m; u++)
        annealer->state[u].weight = annealer->state[u].misfit_weight = 1;
    double memory = DBL_MIN;
    for (int i = 0; i < problem->n; i++) {
        memory += problem->model->services[i].memory / problem->n;
        for (int k = 0; k < RECENT_HOSTS; k++)
            annealer->recent_host[i][k] = random_below(&annealer->random, problem->m);
    }
    annealer->per_memory = 1 / memory;
    return true;
}

static double overrun_energy(double overrun)
{
    return MOVES_SLACK_WEIGHT * overrun + larger(overrun, 0);
}

static double energy_of(const struct annealer *annealer, int u, double cycle)
{
    const struct stage_state *state = &annealer->state[u];
    double overrun =
        annealer->by_latency
            ? larger(cycle - annealer->layout.problem->model->max_period, 0) * annealer->per_target
            : overrun_energy(cycle * annealer->per_target - 1);
    return state->weight * overrun + state->misfit_weight * state->misfit;
}

static double latency_energy(const struct annealer *annealer, double latency)
{
    if (annealer->by_latency)
        return latency * annealer->per_target;
    return annealer->latency_weight *
           overrun_energy((latency - annealer->latency_room) * annealer->per_target);
}

static double cycle_of(const struct annealer *annealer, int u, double volume, double data)
{
    double compute = volume * annealer->state[u].time;
    double links = data * annealer->state[u].link_time;
    bool overlap = annealer->layout.problem->model->overlap;
    return (overlap ? larger(compute, links) : compute + links) +
           annealer->layout.sequence[u].delay;
}

/* Its computing, and its link out unless that is the last. */
static double latency_of(const struct annealer *annealer, int u, double volume, double data)
{
    const struct model *model = annealer->layout.problem->model;
    const struct stage_state *state = &annealer->state[u];
    double per_unit = u + 1 < model->m ? model->links[u + 1].per_unit : 0;
    return volume * state->time * model->processors[u].replicas +
           data * state->data_pass * per_unit;
}

/* Counts service i in or out of what the rules see of processor u. */
static void count_service(struct annealer *annealer, int u, int i, int sign)
{
    const struct problem *problem = annealer->layout.problem;
    const struct service *service = &problem->model->services[i];
    struct stage_state *state = &annealer->state[u];
    if (annealer->rules & TRAIT_SIZE_FACTOR && service->data_factor != service->selectivity)
        state->size *= sign > 0 ? size_factor(service) : 1 / size_factor(service);
    state->memory += sign * service->memory;
    state->count += sign;
    /* A guess, which spares nothing that might gain: the order is worked out if the move is kept.
     */
    if (sign < 0 && state->order_cost > 0 && has_neighbours(problem->model, i))
        state->order_cost = 0;
}

static void count_change(struct annealer *annealer, int u, int gone, int added)
{
    const struct problem *problem = annealer->layout.problem;
    const struct processor *processor = &problem->model->processors[u];
    struct stage_state *state = &annealer->state[u];
    if (gone >= 0)
        count_service(annealer, u, gone, -1);
    if (added >= 0)
        count_service(annealer, u, added, 1);
    double excess = (state->memory - processor->memory * LIMIT_SLACK) * annealer->per_memory;
    state->misfit =
        grain(problem) * (larger(excess, 0) + int_max(processor->min_services - state->count, 0));
}

static inline void set_effect(struct annealer *annealer, int u, int gone, int added)
{
    const struct problem *problem = annealer->layout.problem;
    const struct sequence *sequence = &annealer->layout.sequence[u];
    struct stage_state *state = &annealer->state[u];
    struct effect effect = layout_effect(&annealer->layout, u, gone, added);
    if (annealer->rules)
        count_change(annealer, u, gone, added);
    state->time = effect.time * (1 + state->order_cost) * sequence->per_copy;
    state->pass = effect.volume;
    state->data_pass = effect.volume * state->size;
    double send = state->data_pass * sequence->out;
    state->link_time =
        (problem->model->overlap ? larger(sequence->in, send) : sequence->in + send) *
        sequence->per_copy;
}

static bool is_overtaking(const struct layout *layout, int i)
{
    struct service_list leaders = leaders_of(layout->problem->model, i);
    for (int e = 0; e < leaders.count; e++) {
        int leader = leaders.items[e];
        if (layout->host[leader] == layout->host[i] &&
            layout->position[leader] > layout->position[i])
            return true;
    }
    return false;
}

/* Works out processor u's state from the layout, and returns the work done. */
static uint64_t measure_stage(struct annealer *annealer, int u)
{
    const struct sequence *sequence = &annealer->layout.sequence[u];
    struct stage_state *state = &annealer->state[u];
    uint64_t work = 10 * (uint64_t)sequence->count;
    bool needs_order = false;
    state->size = 1;
    state->memory = state->order_cost = state->count = 0;
    for (int k = 0; annealer->rules && k < sequence->count; k++) {
        count_service(annealer, u, sequence->turn[k].i, 1);
        needs_order |= is_overtaking(&annealer->layout, sequence->turn[k].i);
    }
    if (needs_order) {
        for (int k = 0; k < sequence->count; k++)
            annealer->ordering.members[k] = sequence->turn[k].i;
        double ratio =
            find_best_order(&annealer->ordering, u, sequence->count) / sequence->turn[0].time;
        state->order_cost = isfinite(ratio) ? ratio - 1 : 0;
        work += annealer->ordering.work;
    }
    set_effect(annealer, u, -1, -1);
    return annealer->rules ? work + 5 * (uint64_t)sequence->count : work;
}

/* Brings the volumes and energies up to date. Returns the value, or INFINITY if a rule is broken.
 */
static double refresh(struct annealer *annealer)
{
    const struct problem *problem = annealer->layout.problem;
    double volume = problem->model->input_size;
    double data = volume;
    double period = 0;
    annealer->latency = 0;
    for (int u = 0; u < problem->m; u++) {
        struct stage_state *state = &annealer->state[u];
        double cycle = cycle_of(annealer, u, volume, data);
        state->volume = volume;
        state->data = data;
        state->energy = energy_of(annealer, u, cycle);
        period = state->misfit > 0 ? INFINITY : larger(period, cycle);
        if (annealer->needs_latency)
            annealer->latency += state->latency = latency_of(annealer, u, volume, data);
        volume = volume_after(volume, state->pass);
        data = volume_after(data, state->data_pass);
    }
    if (!annealer->by_latency)
        return annealer->latency > annealer->latency_room ? INFINITY : period;
    bool is_valid = period < INFINITY && period <= problem->model->max_period;
    return is_valid ? annealer->latency + annealer->fixed_latency : INFINITY;
}

static void keep_as_best(struct annealer *annealer, double value)
{
    const struct problem *problem = annealer->layout.problem;
    memcpy(annealer->best_host, annealer->layout.host, (size_t)problem->n * sizeof(int));
    annealer->best_value = value;
    double known = value < INFINITY ? value : search_value(problem->search);
    double target =
        annealer->by_latency ? known / problem->m : known * (1 - MOVES_AIM_BELOW * grain(problem));
    annealer->per_target = 1 / larger(target, DBL_MIN);
    refresh(annealer);
}

/* Mostly where the service has been before, as few processors suit it. */
static int pick_processor(const struct annealer *annealer, int i, uint64_t bits)
{
    if ((bits & 15) >= MOVES_ROAMING)
        return annealer->recent_host[i][(bits >> 4) % RECENT_HOSTS];
    return (int)((bits >> 4 & 0xFFFF) * (uint64_t)annealer->layout.problem->m >> 16);
}

static void move(struct annealer *annealer, int i, int to)
{
    int *recent_host = annealer->recent_host[i];
    int from = annealer->layout.host[i];
    int k = 0;
    while (k < RECENT_HOSTS - 1 && recent_host[k] != to && recent_host[k] != from)
        k++;
    memmove(recent_host + 1, recent_host, (size_t)k * sizeof *recent_host);
    recent_host[0] = from;
    layout_move(&annealer->layout, i, to);
}

/* Service i goes from u to v, and service j, unless it is -1, from v to u. */
struct step {
    int i, j;
    int u, v;
};

/* Whether service i may go to processor u, if `other` goes the opposite way. */
static bool keeps_after(const struct layout *layout, int i, int u, int other)
{
    struct service_list leaders = leaders_of(layout->problem->model, i);
    struct service_list followers = followers_of(layout->problem->model, i);
    struct service_list passed = u < layout->host[i] ? leaders : followers;
    for (int e = 0; e < passed.count; e++) {
        int host = layout->host[passed.items[e]];
        if (passed.items[e] == other || (u < layout->host[i] ? host > u : host < u))
            return false;
    }
    return true;
}

static bool pick_step(struct annealer *annealer, struct step *step)
{
    const struct layout *layout = &annealer->layout;
    const struct problem *problem = layout->problem;
    uint64_t bits = random_next(&annealer->random);
    int i = (int)((bits >> 32) * (uint64_t)problem->n >> 32);
    int u = layout->host[i];
    int v = pick_processor(annealer, i, bits);
    if (v == u || problem->cost[cell(problem->n, v, i)] == INFINITY)
        return false;
    *step = (struct step){i, -1, u, v};
    if ((bits >> 24 & 15) < MOVES_ONE_WAY || layout->sequence[v].count == 0)
        return true;
    bits = random_next(&annealer->random);
    step->j = layout->sequence[v].turn[(bits >> 32) * (uint64_t)layout->sequence[v].count >> 32].i;
    return problem->cost[cell(problem->n, u, step->j)] < INFINITY;
}

/* Since the last refresh. */
static inline double energy_change(const struct annealer *annealer, struct step step)
{
    int first = int_min(step.u, step.v);
    int last = int_max(step.u, step.v);
    double volume = annealer->state[first].volume;
    double data = annealer->state[first].data;
    double change = 0;
    /* Most of a plain solve's time goes here, where the data is the volume and only cycles count.
     */
    for (int u = first; !annealer->rules && u <= last; u++) {
        const struct stage_state *state = &annealer->state[u];
        change +=
            state->weight *
                overrun_energy(cycle_of(annealer, u, volume, volume) * annealer->per_target - 1) -
            state->energy;
        volume = volume_after(volume, state->pass);
    }
    if (!annealer->rules)
        return change;
    double latency = annealer->latency;
    for (int u = first; u <= last; u++) {
        const struct stage_state *state = &annealer->state[u];
        change += energy_of(annealer, u, cycle_of(annealer, u, volume, data)) - state->energy;
        if (annealer->needs_latency)
            latency += latency_of(annealer, u, volume, data) - state->latency;
        volume = volume_after(volume, state->pass);
        data = volume_after(data, state->data_pass);
    }
    if (annealer->needs_latency)
        change += latency_energy(annealer, latency) - latency_energy(annealer, annealer->latency);
    return change;
}

static void take_step(struct annealer *annealer, struct step step)
{
    move(annealer, step.i, step.v);
    if (step.j >= 0)
        move(annealer, step.j, step.u);
}

/* Returns the work done. */
static uint64_t try_step(struct annealer *annealer, double temperature)
{
    struct step step;
    const struct layout *layout = &annealer->layout;
    if (!pick_step(annealer, &step))
        return 10;
    if (annealer->rules & TRAIT_AFTER &&
        (!keeps_after(layout, step.i, step.v, step.j) ||
         (step.j >= 0 && !keeps_after(layout, step.j, step.u, step.i))))
        return 30;
    struct stage_state *state = annealer->state;
    struct stage_state before[] = {state[step.u], state[step.v]};
    set_effect(annealer, step.u, step.i, step.j);
    set_effect(annealer, step.v, step.j, step.i);
    double change = energy_change(annealer, step);
    uint64_t work = (annealer->rules ? 100 : 70) + (uint64_t)layout->problem->m;
    bool is_kept = anneal_accepts(change, temperature, &annealer->random);
    if (is_kept) {
        take_step(annealer, step);
        work = 3 * work + measure_stage(annealer, step.u) + measure_stage(annealer, step.v);
    }
    /* Trying what the best orders add as a move of its own gives the same odds as trying both at
     * once. */
    if (is_kept && (state[step.u].order_cost > 0 || state[step.v].order_cost > 0) &&
        !anneal_accepts(energy_change(annealer, step) - larger(change, 0), temperature,
                        &annealer->random)) {
        take_step(annealer, (struct step){step.i, step.j, step.v, step.u});
        is_kept = false;
    }
    if (!is_kept) {
        state[step.u] = before[0];
        state[step.v] = before[1];
        return work;
    }
    double value = refresh(annealer);
    if (value < annealer->best_value) {
        keep_as_best(annealer, value);
        work += (uint64_t)layout->problem->n / 4;
    }
    return work;
}

static double follow_rule(double weight, bool is_broken, double rate)
{
    return adapt_penalty(weight, is_broken ? 1 + rate : 1 - rate * MOVES_MISFIT_FALL, 1);
}

static void adapt_weights(struct annealer *annealer, double rate)
{
    int m = annealer->layout.problem->m;
    double total = 0;
    for (int u = 0; u < m; u++) {
        struct stage_state *state = &annealer->state[u];
        double cycle = cycle_of(annealer, u, state->volume, state->data);
        if (annealer->by_latency)
            state->weight = follow_rule(state->weight,
                                        cycle > annealer->layout.problem->model->max_period, rate);
        else if (cycle * annealer->per_target > 1)
            state->weight *= 1 + rate;
        total += state->weight;
        state->misfit_weight = follow_rule(state->misfit_weight, state->misfit > 0, rate);
    }
    for (int u = 0; u < m && !annealer->by_latency; u++)
        annealer->state[u].weight = adapt_penalty(annealer->state[u].weight, m / total, 1);
    bool is_late = annealer->latency > annealer->latency_room;
    annealer->latency_weight = adapt_penalty(annealer->latency_weight,
                                             is_late ? 1 + rate : 1 - rate * MOVES_LATENCY_FALL, 1);
    refresh(annealer);
}

/* Moves each service on, to the first processor that it and its leaders allow. */
static void follow_leaders(const struct problem *problem, int *host)
{
    for (int k = 0; k < problem->n; k++) {
        int i = service_in_order(problem->model, k);
        struct service_list leaders = leaders_of(problem->model, i);
        for (int e = 0; e < leaders.count; e++)
            host[i] = int_max(host[i], host[leaders.items[e]]);
        while (problem->cost[cell(problem->n, host[i], i)] == INFINITY)
            host[i]++;
        assert(host[i] <= problem->last[i]);
    }
}

void anneal_start(struct annealer *annealer, const int *host, double heat, uint64_t length)
{
    const struct problem *problem = annealer->layout.problem;
    memcpy(annealer->layout.host, host, (size_t)problem->n * sizeof *host);
    if (annealer->rules & TRAIT_AFTER)
        follow_leaders(problem, annealer->layout.host);
    layout_rebuild(&annealer->layout);
    for (int u = 0; u < problem->m; u++)
        measure_stage(annealer, u);
    keep_as_best(annealer, refresh(annealer));
    double first = larger(heat * MOVES_HOTTEST, MOVES_COLDEST);
    double last = heat > 0 ? MOVES_COLDEST : MOVES_COLDEST / 8;
    annealer->cooling = (struct cooling){grain(problem) * first, grain(problem) * last, length, 0};
    search_spend(problem->search, 2 * cell(problem->n, problem->m, 0));
}

void anneal_advance(struct annealer *annealer, uint64_t work)
{
    const struct problem *problem = annealer->layout.problem;
    struct cooling *cooling = &annealer->cooling;
    /* A short run must learn its weights quickly, and a long one can afford steady ones. */
    double rate = smaller(MOVES_WEIGHT_RATE * sqrt(1e7 / (double)cooling->length), 0.2);
    for (uint64_t end = cooling->done + work;
         cooling->done < end && cooling->done < cooling->length;) {
        double temperature = cooling_temperature(cooling);
        uint64_t spent = 0;
        while (spent < WORK_PER_BATCH)
            spent += try_step(annealer, temperature);
        adapt_weights(annealer, rate);
        spent += 10 * (uint64_t)problem->m;
        cooling->done += spent;
        if (!search_spend(problem->search, spent))
            return;
    }
}

void anneal_if_due(struct annealer *annealer, const int *host)
{
    struct search *search = annealer->layout.problem->search;
    if (search->settings.exact_only || search_work(search) < annealer->due)
        return;
    uint64_t length = short_length(annealer->layout.problem);
    anneal_start(annealer, host, MOVES_SHORT_HEAT, length);
    anneal_advance(annealer, length);
    bool gains = annealer->best_value < search_value(search) * (1 - TIE) &&
                 offer_in_best_order(&annealer->ordering, annealer->best_host);
    annealer->due = search_work(search) + (gains ? 0 : MOVES_PAUSE * length);
}
