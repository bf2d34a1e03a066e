/* With the volume before each slot and the time after it at hand, any one move is evaluated in
 * O(1). A round finds every service's best move and makes as many of the best as help together, so
 * the number of rounds hardly grows with the number of services. */
#include "solve/latency/descent.h"

#include "solve/fixed/fixed.h"
#include "util/random.h"

/* Moves are evaluated by dividing by a selectivity, which this stands in for when it is smaller. */
#define LEAST_SELECTIVITY 1e-30
/* Multipliers far above the latency would only swamp the bounds with rounding. */
#define MOST_MULTIPLIER 16

enum { SLOTS_BETWEEN_POLLS = 1 << 15 };

bool descent_init(struct descent *descent, struct scope *scope, const struct slots *slots)
{
    *descent = (struct descent){.slots = slots};
    ALLOCATE(scope, descent->chosen, slots->n);
    ALLOCATE(scope, descent->taken, slots->count);
    ALLOCATE(scope, descent->volume, slots->count + 1);
    ALLOCATE(scope, descent->rest, slots->count + 1);
    ALLOCATE(scope, descent->target, slots->n);
    ALLOCATE(scope, descent->moves, 2 * slots->n);
    if (slots->rules)
        ALLOCATE(scope, descent->order, 3 * slots->n);
    descent->ordering.problem = &slots->problem;
    if (slots->rules & TRAIT_AFTER && ordering_init(&descent->ordering, scope, &slots->problem))
        ALLOCATE(scope, descent->relaxed, slots->n);
    if (slots->rules & TRAIT_SIZE_FACTOR) {
        ALLOCATE(scope, descent->link_size, slots->m + 1);
        ALLOCATE(scope, descent->later_links, slots->m + 1);
    }
    return !scope->failed;
}

/* The moves take the links' costs for each row as they are in `chosen`. */
static void size_links(struct descent *descent)
{
    const struct slots *slots = descent->slots;
    double *size = descent->link_size;
    memset(size, 0, ((size_t)slots->m + 1) * sizeof *size);
    for (int i = 0; i < slots->n; i++)
        size[slots->items[descent->chosen[i]].processor + 1] += slots->log_size[i];
    double sum = 0;
    for (int u = 0; u <= slots->m; u++)
        size[u] = exp(sum += size[u]);
}

void descent_load_best(struct descent *descent)
{
    const struct slots *slots = descent->slots;
    search_best_hosts(slots->search, descent->chosen);
    for (int i = 0; i < slots->n; i++)
        descent->chosen[i] = slots->index[i * slots->m + descent->chosen[i]];
}

void descent_keep_relaxed(struct descent *descent, double latency)
{
    if (descent->relaxed)
        memcpy(descent->relaxed, descent->chosen, (size_t)descent->slots->n * sizeof(int));
    descent->relaxed_latency = latency;
}

static bool hosts_keep_after(const struct model *model, const int *host)
{
    for (int i = 0; i < model->n; i++) {
        struct service_list leaders = leaders_of(model, i);
        for (int e = 0; e < leaders.count; e++) {
            if (host[leaders.items[e]] > host[i])
                return false;
        }
    }
    return true;
}

/* With rules the plan may break one, and so the best cuts of its order are offered too. */
void descent_offer(struct descent *descent)
{
    const struct slots *slots = descent->slots;
    int *host = descent->target;
    for (int i = 0; i < slots->n; i++)
        host[i] = slots->items[descent->chosen[i]].processor;
    if (!(slots->rules & TRAIT_AFTER) || hosts_keep_after(slots->search->model, host))
        offer_in_best_order(&descent->ordering, host);
    if (!slots->rules || slots->search->settings.exact_only)
        return;
    for (int s = 0, count = 0; s < slots->count; s++) {
        int i = slots->items[s].service;
        if (i != NO_SERVICE && descent->chosen[i] == s)
            descent->order[count++] = i;
    }
    precedence_order(slots->search->model, descent->order, descent->order + slots->n,
                     descent->order + 2 * slots->n);
    fixed_best_cuts(slots->search, descent->order + slots->n);
}

static void mark_taken(struct descent *descent)
{
    const struct slots *slots = descent->slots;
    memset(descent->taken, 0, (size_t)slots->count * sizeof *descent->taken);
    for (int u = 0; u <= slots->m; u++)
        descent->taken[slots->links[u]] = true;
    for (int i = 0; i < slots->n; i++)
        descent->taken[descent->chosen[i]] = true;
    if (descent->link_size)
        size_links(descent);
}

/* Fills in the volumes and remaining times, and returns the latency less the delays; INFINITY if
 * the search stopped it. */
static double profile(struct descent *descent)
{
    const struct slots *slots = descent->slots;
    double volume = slots->search->model->input_size;
    for (int s = 0; s < slots->count; s++) {
        if (s % SLOTS_BETWEEN_POLLS == SLOTS_BETWEEN_POLLS - 1 &&
            !search_spend(slots->search, SLOTS_BETWEEN_POLLS))
            return INFINITY;
        descent->volume[s] = volume;
        descent->rest[s] = 0;
        if (descent->taken[s]) {
            descent->rest[s] = volume * slots->items[s].cost;
            volume = volume_after(volume, larger(slots->items[s].selectivity, LEAST_SELECTIVITY));
        }
    }
    for (int u = slots->m; descent->link_size && u > 0; u--) {
        descent->rest[slots->links[u]] *= descent->link_size[u];
        descent->later_links[u - 1] =
            descent->later_links[u] + (u < slots->m ? descent->rest[slots->links[u]] : 0);
    }
    double rest = descent->rest[slots->count] = 0;
    for (int s = slots->count - 1; s >= 0; s--)
        descent->rest[s] = rest += descent->rest[s];
    return rest;
}

/* What a service adds to the plan of all the others: where it is, and at its best other slot. */
struct option {
    double here, elsewhere;
    int slot;
};

/* What service i adds to the plan of all the others, if it runs on processor u just before slot s.
 * Its size factor counts to first order. */
static inline double added_at(const struct descent *descent, int i, int u, int s, double cost)
{
    const double *rest = descent->rest;
    int here = descent->chosen[i];
    double kept = larger(descent->slots->items[here].selectivity, LEAST_SELECTIVITY),
           undo = 1 / kept;
    double own = descent->volume[s] * cost;
    double added = s <= here ? own + (kept - 1) * (rest[s] - rest[here] + rest[here + 1] * undo)
                             : (own + (kept - 1) * rest[s]) * undo;
    return descent->link_size ? added + descent->slots->log_size[i] * descent->later_links[u]
                              : added;
}

static struct option best_other_slot(const struct descent *descent, int i)
{
    const struct slots *slots = descent->slots;
    int here = descent->chosen[i];
    struct option option = {
        added_at(descent, i, slots->items[here].processor, here, slots->items[here].cost), INFINITY,
        NO_SLOT};
    for (int u = 0; u < slots->m; u++) {
        int s = slots->index[i * slots->m + u];
        if (s == NO_SLOT || s == here)
            continue;
        double added = added_at(descent, i, u, s, slots->items[s].cost);
        if (added < option.elsewhere) {
            option.elsewhere = added;
            option.slot = s;
        }
    }
    return option;
}

void descent_load_relaxed(struct descent *descent)
{
    memcpy(descent->chosen, descent->relaxed, (size_t)descent->slots->n * sizeof(int));
    mark_taken(descent);
    profile(descent);
}

double cost_of_moving(const struct descent *descent, int i, int u, int s)
{
    const struct slots *slots = descent->slots;
    int here = descent->chosen[i];
    double cost = slots->problem.cost[cell(slots->n, u, i)];
    return cost < INFINITY ? added_at(descent, i, u, s, cost) -
                                 added_at(descent, i, slots->items[here].processor, here,
                                          slots->items[here].cost)
                           : INFINITY;
}

/* Lists the moves that help, best first; none if the search has stopped. */
static int find_moves(struct descent *descent, double latency)
{
    const struct slots *slots = descent->slots;
    int count = 0;
    for (int i = 0; i < slots->n; i++) {
        struct option option = best_other_slot(descent, i);
        if (option.elsewhere - option.here < -SHORT_SUM_ERROR * latency) {
            descent->target[i] = option.slot;
            descent->moves[count++] = (struct keyed){~key_of(option.here - option.elsewhere), i};
        }
        if (!search_pace(slots->search, i, 4 * (uint64_t)slots->m))
            return 0;
    }
    sort_keyed(descent->moves, descent->moves + slots->n, count);
    return count;
}

/* Makes the listed moves from `first` up to `end`, or takes them back if they were made. */
static void toggle_moves(struct descent *descent, int first, int end)
{
    for (int k = first; k < end; k++) {
        int i = descent->moves[k].item, from = descent->chosen[i], to = descent->target[i];
        descent->taken[from] = false;
        descent->taken[to] = true;
        descent->chosen[i] = to;
        descent->target[i] = from;
    }
}

/* Halves the batch until it lowers the latency; returns how many moves were kept. */
static int make_moves(struct descent *descent, int batch, double *latency)
{
    toggle_moves(descent, 0, batch);
    while (batch > 0) {
        double reached = profile(descent);
        bool go_on = search_spend(descent->slots->search, 6 * (uint64_t)descent->slots->count);
        if (reached < *latency) {
            *latency = reached;
            break;
        }
        int fewer = go_on ? batch / 2 : 0;
        toggle_moves(descent, fewer, batch);
        batch = fewer;
    }
    return batch;
}

void descend(struct descent *descent)
{
    const struct slots *slots = descent->slots;
    if (slots->search->settings.exact_only)
        return;
    if (slots->rules) /* The moves do not know of them, and may spoil the plan. */
        descent_offer(descent);
    mark_taken(descent);
    double latency = profile(descent);
    for (int batch = slots->n; batch > 0 && latency < INFINITY;) {
        int found = find_moves(descent, latency);
        batch = make_moves(descent, int_min(found, 2 * batch), &latency);
    }
    if (latency + slots->delay < search_value(slots->search) || descent->link_size)
        descent_offer(descent);
}

/* Local optima differ in how the work is shared among the processors, and single moves cannot
 * cross from one to another: so a kick draws in, or drives out, many services at once. */
void descend_after_kick(struct descent *descent, uint64_t *random)
{
    const struct slots *slots = descent->slots;
    descent_load_best(descent);
    int centre = random_below(random, slots->m), reach = 1 + random_below(random, 1 + slots->m / 3);
    double share = random_unit(random);
    bool expanders = random_below(random, 2);
    for (int i = 0; i < slots->n; i++) {
        if ((slots->items[descent->chosen[i]].selectivity > 1) != expanders &&
            random_below(random, 8) > 0)
            continue;
        if (random_unit(random) > share)
            continue;
        double least = INFINITY;
        for (int u = int_max(centre - reach + 1, 0); u <= centre; u++) {
            int s = slots->index[i * slots->m + u];
            if (s != NO_SLOT && slots->items[s].cost < least) {
                least = slots->items[s].cost;
                descent->chosen[i] = s;
            }
        }
    }
    if (search_spend(slots->search, 2 * (uint64_t)slots->count))
        descend(descent);
}

void estimate_multipliers(struct descent *descent, double *multiplier, double *scale)
{
    const struct slots *slots = descent->slots;
    descent_load_best(descent);
    mark_taken(descent);
    profile(descent);
    double latency = search_value(slots->search), most = MOST_MULTIPLIER * latency;
    for (int i = 0; i < slots->n; i++) {
        int here = descent->chosen[i];
        struct option option = best_other_slot(descent, i);
        double size = descent->volume[here] * slots->items[here].cost +
                      fabs(1 - slots->items[here].selectivity) * descent->rest[here + 1];
        if (descent->link_size)
            size += fabs(slots->log_size[i]) * descent->later_links[slots->items[here].processor];
        double margin =
            smaller(larger(option.elsewhere - option.here, 0) / 2, size + fabs(option.here));
        if (multiplier)
            multiplier[i] = clamp(option.here + margin, -most, most);
        if (scale)
            scale[i] = smaller(size, latency);
    }
    search_spend(slots->search, 8 * (uint64_t)slots->count);
}

double link_time(const struct descent *descent, int u)
{
    int s = descent->slots->links[u];
    return descent->rest[s] - descent->rest[s + 1];
}
