/* The exact search of a node: every way through its steps, breadth first, that the lattice cannot
 * rule out. Partial plans that have placed the same services merge into the cheapest. */
#include "solve/latency/lattice.h"

#include "solve/heuristics/beam.h"
#include "util/bitset.h"
#include "util/hash_table.h"
#include "util/random.h"

enum { WORK_PER_STATE = 14 };

struct state {
    double time;   /* So far, with all the delays. */
    double credit; /* The multipliers of the free services not yet placed, and the charges of the
                      rules not yet checked. */
    double volume, drift, bound;
    uint64_t hash;
    int position;
    int trail;
    uint64_t placed[]; /* A bit for each free service. With rules, a struct usage follows. */
};

/* Of the processor that a state has reached. */
struct usage {
    double memory, time;
    double log_size;    /* Of a row. */
    int count, lacking; /* Its services, and how many more it needs. */
};

struct beam {
    struct search *search;
    struct lattice *lattice;
    struct scope *scope;
    size_t words, state_bytes;
    unsigned rules;
    char *states, *takers;
    int count, taker_count;
    struct trail trail; /* Of the slots taken. */
    struct hash_table table;
    double *scores;
    int *bit_of;        /* For each free service. */
    struct edge *edges; /* Between them, as bits. */
    int edge_count;
    double cutoff, left_out;

    /* The row that states arrive at. */
    struct lines lines;
    int low, high;
    double least_drift, per_drift;
};

static struct state *state_at(const struct beam *beam, char *list, int k)
{
    return (struct state *)(list + (size_t)k * beam->state_bytes);
}

static struct usage *usage_of(const struct beam *beam, const struct state *state)
{
    return (struct usage *)(state->placed + beam->words);
}

static void copy_state(const struct beam *beam, struct state *to, const struct state *from)
{
    *to = *from;
    for (size_t w = 0; w < beam->words; w++)
        to->placed[w] = from->placed[w];
    if (beam->rules)
        *usage_of(beam, to) = *usage_of(beam, from);
}

static void remove_state(struct beam *beam, int k)
{
    if (k < --beam->count)
        copy_state(beam, state_at(beam, beam->states, k),
                   state_at(beam, beam->states, beam->count));
}

static void aim_at_row(struct beam *beam, int t)
{
    const struct step *step = &beam->lattice->node->steps[t];
    struct drift_range drift = beam->lattice->rows[t].drift;
    beam->lines = lattice_lines(beam->lattice, t, step->low);
    beam->low = step->low;
    beam->high = step->high;
    beam->least_drift = drift.least;
    beam->per_drift = 1 / (drift.most - drift.least);
}

/* Bounds a state that has just arrived, and says whether it is worth keeping. */
static inline bool survives(struct beam *beam, struct state *state)
{
    if (state->position < beam->low || state->position > beam->high)
        return false;
    int cell = state->position - beam->low;
    double least = beam->lines.least[cell], rise = beam->lines.most[cell] - least;
    double along = (state->drift - beam->least_drift) * beam->per_drift;
    double rest = least + along * rise + state->credit - beam->lattice->allowance;
    state->bound = larger(state->time + larger(rest, 0), state->bound);
    if (state->bound < beam->cutoff)
        return true;
    beam->left_out = smaller(beam->left_out, state->bound);
    return false;
}

static inline void take_step(const struct beam *beam, struct state *state, int t)
{
    const struct node *node = beam->lattice->node;
    const struct step *step = &node->steps[t];
    state->time += state->volume * step->cost;
    state->credit -= beam->lattice->rows[t].transfer.multiplier;
    state->volume = volume_after(state->volume, step->selectivity);
    state->drift *= step->drift;
    state->position = position_after(node, state->position, step);
}

/* Before take_step(), for a service. False if it overfills its processor. */
static bool use_processor(const struct beam *beam, struct state *state, struct usage *usage, int t)
{
    const struct slots *slots = beam->lattice->slots;
    const struct slot *slot = &slots->items[beam->lattice->node->steps[t].slot];
    const struct processor_charges *processor = &beam->lattice->charges.processor[slot->processor];
    usage->memory += slots->search->model->services[slot->service].memory;
    usage->time += state->volume * slot->cost;
    usage->count++;
    usage->lacking -= usage->lacking > 0;
    usage->log_size += slots->log_size[slot->service];
    state->credit += processor->per_time * state->volume * slot->cost;
    return usage->memory <= processor->memory && usage->time <= processor->time;
}

/* In place of take_step(), for link u. The rules of the processor before it, and the size of a row,
 * are now known, so their charges end. False if the link overfills a processor. */
static bool cross_link(const struct beam *beam, struct state *state, int u)
{
    const struct model *model = beam->search->model;
    const struct charges *charges = &beam->lattice->charges;
    struct usage *usage = usage_of(beam, state);
    double data = state->volume * (usage->log_size == 0 ? 1 : exp(usage->log_size));
    state->time += data * model->links[u].per_unit;
    state->credit += charges->link[u].refund - charges->link[u].per_size * usage->log_size;
    bool fits = true;
    if (u > 0) {
        const struct processor_charges *sender = &charges->processor[u - 1];
        state->credit += sender->refund - sender->per_memory * usage->memory -
                         sender->per_time * usage->time - sender->per_service * usage->count;
        fits = usage->lacking == 0 && (model->overlap ? 0 : usage->time) +
                                              data * link_seen_from(model, u, u - 1).per_unit <=
                                          sender->time;
    }
    *usage = (struct usage){.log_size = usage->log_size};
    if (u < model->m) {
        usage->lacking = model->processors[u].min_services;
        usage->time = data * occupied_for(model, u, u);
        state->credit += charges->processor[u].per_time * usage->time;
        fits &= data * link_seen_from(model, u, u).per_unit <= charges->processor[u].time;
    }
    return fits;
}

/* Whether the state has placed a free service without its free leader. The node sees to the fixed
 * ones. */
static bool lacks_leader(const struct beam *beam, const struct state *state)
{
    for (int k = 0; k < beam->edge_count; k++) {
        if (bitset_has(state->placed, beam->edges[k].follower) &&
            !bitset_has(state->placed, beam->edges[k].leader))
            return true;
    }
    return false;
}

static void pass_fixed_step(struct beam *beam, int t)
{
    bool is_link = charged_link(beam->lattice, t);
    int u = beam->lattice->slots->items[beam->lattice->node->steps[t].slot].processor;
    for (int k = beam->count - 1; k >= 0; k--) {
        struct state *state = state_at(beam, beam->states, k);
        bool fits = is_link ? !lacks_leader(beam, state) && cross_link(beam, state, u)
                            : !beam->rules || use_processor(beam, state, usage_of(beam, state), t);
        if (!is_link)
            take_step(beam, state, t);
        if (!fits || !survives(beam, state))
            remove_state(beam, k);
    }
}

/* States that skip the step stay where they are; those that take it are listed apart. */
static void branch_states(struct beam *beam, int t, int bit)
{
    bool closes = beam->lattice->node->steps[t].closes;
    uint64_t hash = hash_mix(0, (uint64_t)bit);
    beam->taker_count = 0;
    for (int k = beam->count - 1; k >= 0; k--) {
        struct state *state = state_at(beam, beam->states, k);
        bool placed = bitset_has(state->placed, bit);
        if (!placed) {
            struct state moved = *state;
            struct usage usage = beam->rules ? *usage_of(beam, state) : (struct usage){0};
            bool fits = !beam->rules || use_processor(beam, &moved, &usage, t);
            take_step(beam, &moved, t);
            if (fits && survives(beam, &moved)) {
                struct state *taker = state_at(beam, beam->takers, beam->taker_count++);
                copy_state(beam, taker, state);
                *taker = moved;
                if (beam->rules)
                    *usage_of(beam, taker) = usage;
                bitset_add(taker->placed, bit);
                taker->hash ^= hash;
            }
        }
        if ((closes && !placed) || !survives(beam, state))
            remove_state(beam, k);
    }
}

static bool have_same_future(const struct beam *beam, const struct state *a, const struct state *b)
{
    return a->hash == b->hash && a->position == b->position &&
           bitset_equals(a->placed, b->placed, beam->words);
}

/* Of two states with the same future: whether every way on from b is open to a, and no dearer. */
static bool dominates(const struct beam *beam, const struct state *a, const struct state *b)
{
    return a->time <= b->time &&
           (!beam->rules || usage_of(beam, a)->lacking <= usage_of(beam, b)->lacking) &&
           (!(beam->rules & TRAIT_MEMORY) ||
            usage_of(beam, a)->memory <= usage_of(beam, b)->memory) &&
           (!(beam->rules & TRAIT_MAX_PERIOD) ||
            usage_of(beam, a)->time <= usage_of(beam, b)->time);
}

/* An empty table for so many states; its slots are NULL if out of memory. */
static struct hash_table clear_table(struct beam *beam, int count)
{
    struct hash_table table = {.size = hash_table_size(2 * (size_t)count)};
    table.slots = beam->table.slots =
        scope_scratch(beam->scope, beam->table.slots, table.size, sizeof(int));
    if (table.slots)
        memset(table.slots, 0, table.size * sizeof *table.slots);
    return table;
}

/* After a link, states that differed only in how full they left the processor have the same future.
 */
static bool merge_after_link(struct beam *beam)
{
    struct hash_table table = clear_table(beam, beam->count);
    for (int k = 0; table.slots && k < beam->count; k++) {
        struct state *state = state_at(beam, beam->states, k);
        int *at = hash_table_first(table, state->hash);
        while (*at && !have_same_future(beam, state, state_at(beam, beam->states, *at - 1)))
            at = hash_table_next(table, at);
        if (!*at) {
            *at = k + 1;
            continue;
        }
        struct state *first = state_at(beam, beam->states, *at - 1);
        if (state->time < first->time)
            copy_state(beam, first, state);
        remove_state(beam, k--);
    }
    return table.slots;
}

/* A taker can only equal a state that placed the service earlier: the cheaper takes that state's
 * place, and the taker is marked with an infinite time if it is not needed as a new state. */
static bool merge_takers(struct beam *beam, int slot, int bit)
{
    struct hash_table table = clear_table(beam, beam->taker_count);
    if (!table.slots)
        return false;
    for (int k = 0; k < beam->taker_count; k++) {
        int *at = hash_table_first(table, state_at(beam, beam->takers, k)->hash);
        while (*at)
            at = hash_table_next(table, at);
        *at = k + 1;
    }
    for (int k = 0; k < beam->count; k++) {
        struct state *state = state_at(beam, beam->states, k);
        if (!bitset_has(state->placed, bit))
            continue;
        for (int *at = hash_table_first(table, state->hash); *at; at = hash_table_next(table, at)) {
            struct state *taker = state_at(beam, beam->takers, *at - 1);
            if (taker->time == INFINITY || !have_same_future(beam, state, taker))
                continue;
            if (!dominates(beam, state, taker)) {
                if (!dominates(beam, taker, state))
                    continue;
                copy_state(beam, state, taker);
                state->trail = trail_add(&beam->trail, slot, taker->trail);
            }
            taker->time = INFINITY;
        }
    }
    return true;
}

static bool pass_free_step(struct beam *beam, int t)
{
    const struct step *step = &beam->lattice->node->steps[t];
    size_t room = (size_t)beam->count | 63;
    beam->states = scope_reserve(beam->scope, beam->states, 2 * room, beam->state_bytes);
    beam->takers = scope_scratch(beam->scope, beam->takers, room, beam->state_bytes);
    if (!beam->states || !beam->takers || !trail_reserve(&beam->trail, beam->scope, (int)room))
        return false;
    int bit = beam->bit_of[step->service];
    branch_states(beam, t, bit);
    if (beam->taker_count > 0 && !step->opens && !merge_takers(beam, step->slot, bit))
        return false;
    for (int k = 0; k < beam->taker_count; k++) {
        struct state *taker = state_at(beam, beam->takers, k);
        if (taker->time == INFINITY)
            continue;
        taker->trail = trail_add(&beam->trail, step->slot, taker->trail);
        copy_state(beam, state_at(beam, beam->states, beam->count++), taker);
    }
    return true;
}

/* Keeps the `width` states with the least bounds. */
static bool thin(struct beam *beam, int width)
{
    beam->scores = scope_scratch(beam->scope, beam->scores, (size_t)beam->count, sizeof(double));
    if (!beam->scores)
        return false;
    for (int k = 0; k < beam->count; k++)
        beam->scores[k] = state_at(beam, beam->states, k)->bound;
    struct beam_cut cut = beam_cut_for(beam->scores, beam->count, width);
    for (int k = beam->count - 1; k >= 0; k--) {
        double bound = state_at(beam, beam->states, k)->bound;
        if (!beam_keeps(&cut, bound)) {
            beam->left_out = smaller(beam->left_out, bound);
            remove_state(beam, k);
        }
    }
    return true;
}

static bool list_edges(struct beam *beam)
{
    const struct model *model = beam->search->model;
    const int *fixed = beam->lattice->node->fixed;
    if (!(beam->rules & TRAIT_AFTER) ||
        !ALLOCATE(beam->scope, beam->edges, model->precedence.first[model->n]))
        return !beam->scope->failed;
    for (int i = 0; i < model->n; i++) {
        struct service_list leaders = leaders_of(model, i);
        for (int e = 0; fixed[i] == NO_SLOT && e < leaders.count; e++) {
            if (fixed[leaders.items[e]] == NO_SLOT)
                beam->edges[beam->edge_count++] =
                    (struct edge){beam->bit_of[leaders.items[e]], beam->bit_of[i]};
        }
    }
    return true;
}

static bool start(struct beam *beam)
{
    const struct lattice *lattice = beam->lattice;
    const struct slots *slots = lattice->slots;
    if (!ALLOCATE(beam->scope, beam->bit_of, slots->n))
        return false;
    int free_services = 0;
    for (int i = 0; i < slots->n; i++) {
        if (lattice->node->fixed[i] == NO_SLOT)
            beam->bit_of[i] = free_services++;
    }
    beam->words = bitset_words(int_max(free_services - 1, 0));
    beam->state_bytes = sizeof(struct state) + beam->words * sizeof(uint64_t) +
                        (beam->rules ? sizeof(struct usage) : 0);
    beam->states = scope_alloc(beam->scope, 1, beam->state_bytes);
    if (!beam->states || !list_edges(beam))
        return false;
    *state_at(beam, beam->states, beam->count++) =
        (struct state){.time = slots->delay,
                       .credit = lattice->multiplier_sum,
                       .volume = beam->search->model->input_size,
                       .drift = 1,
                       .trail = NO_LINK};
    return true;
}

static void offer_plans(const struct beam *beam, struct descent *descent)
{
    const struct slots *slots = beam->lattice->slots;
    const struct trail_link *links = beam->trail.links;
    for (int k = 0; k < beam->count; k++) {
        memcpy(descent->chosen, beam->lattice->node->fixed, (size_t)slots->n * sizeof(int));
        for (int link = state_at(beam, beam->states, k)->trail; link != NO_LINK;
             link = links[link].previous)
            descent->chosen[slots->items[links[link].step].service] = links[link].step;
        descent_keep_relaxed(descent, state_at(beam, beam->states, k)->time);
        descent_offer(descent);
        descend(descent);
    }
}

double beam_search(struct lattice *lattice, struct descent *descent, int width, double cutoff)
{
    SCOPED struct scope scope = {.search = lattice->slots->search};
    struct beam beam = {.search = scope.search,
                        .lattice = lattice,
                        .scope = &scope,
                        .rules = lattice->slots->rules,
                        .cutoff = cutoff,
                        .left_out = INFINITY};
    if (!start(&beam))
        return 0;
    for (int t = 0; t < lattice->node->count && beam.count > 0; t++) {
        uint64_t work = 30 + (uint64_t)beam.count * (WORK_PER_STATE + beam.words);
        if (!search_spend(beam.search, work) || !lattice_open(lattice, t))
            return 0;
        aim_at_row(&beam, t + 1);
        if (lattice->node->steps[t].service == NO_SERVICE)
            pass_fixed_step(&beam, t);
        else if (!pass_free_step(&beam, t))
            return 0;
        if (charged_link(lattice, t) && !merge_after_link(&beam))
            return 0;
        if (beam.count > width && !thin(&beam, width - width / 4))
            return 0;
    }
    offer_plans(&beam, descent);
    /* The plans that were offered are no better than the best is now, unless one breaks `after`, or
     * rounding made it seem to keep a rule. */
    double offered = beam.count > 0 ? search_value(beam.search) : INFINITY;
    for (int k = 0; beam.rules && k < beam.count; k++) {
        double time = state_at(&beam, beam.states, k)->time;
        offered = time < offered * (1 - RELAXATION_ERROR) ? time * (1 - RELAXATION_ERROR) : offered;
    }
    return smaller(beam.left_out, offered);
}
