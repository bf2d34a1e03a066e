/* Depth first, a processor at a time, taking or leaving each service in rank order.
 *
 * The relaxation's multipliers make it short. A placing's reduced cost is its cost above the
 * service's cheapest, a processor's is the slack in its rows, and the reduced costs of any plan add
 * up to what the cheapest placings leave below the limits. Three more rules keep at least one plan
 * if there is any: in a plain search a processor leaves no filter that would fit, interchangeable
 * services run in the order given, and the same services placed before the same processor are
 * followed up only once. */
#include "solve/period/fill.h"

#include "solve/period/fill_rules.h"
#include "util/random.h"

enum { STEP_WORK = 12, FIRST_SEEN_SLOTS = 256, MOST_SEEN_WORDS = 1 << 20 };

static const double slope_share[FILL_SLOPES] = {1, 0.25, -0.25, -2};

/* A slot of the cache holds a label, a set, and the least sum that it was reached with. */
static size_t slot_words(const struct fill *fill)
{
    return 1 + fill->words + (fill->sum_room > 0);
}

bool fill_init(struct fill *fill, struct scope *scope, const struct problem *problem,
               const struct vendors *vendors, bool collects)
{
    size_t n = (size_t)problem->n;
    size_t m = (size_t)problem->m;
    size_t words = bitset_words(problem->n);
    assert(!vendors == !(rules_of(problem) & TRAIT_REMOTE));
    *fill = (struct fill){.problem = problem,
                          .rules = rules_of(problem),
                          .vendors = vendors,
                          .sum_room = sum_room_at(problem, vendors, search_value(problem->search)),
                          .scope = scope,
                          .words = words,
                          .seen_mask = FIRST_SEEN_SLOTS - 1,
                          .meter.search = problem->search};
    ALLOCATE(scope, fill->bin, m);
    ALLOCATE(scope, fill->options, 2 * m * (n + 1));
    ALLOCATE(scope, fill->later, n);
    ALLOCATE(scope, fill->placed, words);
    ALLOCATE(scope, fill->host, n);
    ALLOCATE(scope, fill->seen, FIRST_SEEN_SLOTS * slot_words(fill));
    ordering_init(&fill->ordering, scope, problem);
    if (vendors)
        ALLOCATE(scope, fill->order, n);
    if (collects)
        ALLOCATE(scope, fill->marks, 1 << FILL_MARK_BITS);
    return !scope->failed;
}

static struct bin *start_bin(struct fill *fill, int u, double period)
{
    int n = fill->problem->n;
    for (int i = 0; u + 1 == fill->problem->m && i < n; i++)
        fill->later[i] = INFINITY;
    struct option *options = &fill->options[cell(2 * (n + 1), u, 0)];
    fill->period = period;
    fill->bin[u] = (struct bin){.room = room_for_volumes(fill->problem, u, period),
                                .least_drop = -INFINITY,
                                .most_drop = INFINITY,
                                .options = options,
                                .open = options + n + 1};
    return &fill->bin[u];
}

/* Bins are filled from the last to the first, so that `later` is known. */
static struct option *add_option(struct fill *fill, int u, int i, double reduced_cost)
{
    const struct problem *problem = fill->problem;
    double least = smaller(reduced_cost, fill->later[i]);
    struct option *option = &fill->bin[u].options[fill->bin[u].count++];
    *option = (struct option){.i = i,
                              .has_rules = fill->rules && (problem->model->services[i].memory > 0 ||
                                                           has_neighbours(problem->model, i)),
                              .take = reduced_cost - least,
                              .leave = fill->later[i] - least,
                              .cost = problem->cost[cell(problem->n, u, i)],
                              .sigma = problem->selectivity[i]};
    fill->later[i] = least;
    return option;
}

static void finish_preparing(struct fill *fill)
{
    const struct problem *problem = fill->problem;
    for (int i = 0; i < problem->n; i++) {
        if (fill->later[i] == INFINITY)
            fill->budget = -1;
    }
    fill->sum_room = sum_room_at(problem, fill->vendors, fill->period);
    fill->meter.spent += 6 * cell(problem->n, problem->m, 0);
}

void fill_prepare_plain(struct fill *fill, double period, const double *least_volume)
{
    const struct problem *problem = fill->problem;
    fill->budget = 0;
    fill->basis = NULL;
    fill->only_full = !fill->rules;
    for (int u = problem->m - 1; u >= 0; u--) {
        struct room room = start_bin(fill, u, period)->room;
        for (int k = 0; k < problem->allowed[u]; k++) {
            int i = problem->order[cell(problem->n, u, k)];
            if ((problem->cost[cell(problem->n, u, i)] + room.in + room.out) * least_volume[u] <=
                room.time)
                add_option(fill, u, i, 0);
        }
    }
    finish_preparing(fill);
}

static void add_dual_row(struct fill *fill, const struct basis *basis, int r)
{
    const struct row *row = &basis->row[r];
    struct bin *bin = &fill->bin[row->u];
    double allowance = row_allowance(fill, row);
    fill->budget += 2 * allowance;
    if (counts_at_close(row))
        return;
    bin->limit += row->multiplier * row->limit + allowance;
    bin->slope += row->multiplier * row->slope;
    bin->size_slope += row->multiplier * row->size_slope;
    const double *weight = &basis->weight[cell(fill->lp->simplex.n, r, 0)];
    for (int k = 0; k < bin->count; k++)
        bin->options[k].weight += row->multiplier * weight[bin->options[k].i];
}

void fill_prepare_dual(struct fill *fill, const struct lp *lp, const struct basis *basis,
                       double excess)
{
    const struct problem *problem = fill->problem;
    const struct simplex *simplex = &lp->simplex;
    /* A set that is full now need not be when the tree goes on with a shorter period. */
    fill->only_full = false;
    fill->lp = lp;
    fill->basis = basis;
    fill->sum_rate = lp->sum_room > 0 ? -simplex->home_rate[problem->n] : 0;
    fill->budget = smaller(-excess, DBL_MAX / 4);
    for (int u = problem->m - 1; u >= 0; u--) {
        struct bin *bin = start_bin(fill, u, lp->period);
        bin->least_drop = basis->least_drop[u] - LONG_SUM_ERROR;
        bin->most_drop = basis->most_drop[u] + LONG_SUM_ERROR;
        for (int k = 0; k < problem->allowed[u]; k++) {
            int i = problem->order[cell(problem->n, u, k)];
            double reduced_cost = simplex->rate[cell(simplex->n, u, i)] - simplex->home_rate[i];
            if (reduced_cost <= fill->budget)
                add_option(fill, u, i, reduced_cost)->drop = lp->drop[i];
        }
    }
    for (int r = 0; r < basis->rows; r++)
        add_dual_row(fill, basis, r);
    finish_preparing(fill);
}

/* Clearing a large cache would outlast a short search, so it grows with use. What it held is lost.
 */
static void grow_cache(struct fill *fill)
{
    size_t slots = 8 * (fill->seen_mask + 1);
    size_t words = slots * slot_words(fill);
    uint64_t *larger_cache;
    fill->seen_uses = 0;
    if (words > MOST_SEEN_WORDS ||
        2 * words * sizeof *fill->seen > search_memory_left(fill->problem->search) ||
        !ALLOCATE(fill->scope, larger_cache, words))
        return;
    search_free(fill->problem->search, fill->seen);
    fill->seen = larger_cache;
    fill->seen_mask = slots - 1;
}

/* Notes the state, and says whether it was noted already. */
static bool was_seen(struct fill *fill, int u, double sum)
{
    if (u == 1 || u + 1 == fill->problem->m) /* It cannot repeat, or is quicker to try again. */
        return false;
    if (++fill->seen_uses > fill->seen_mask / 2)
        grow_cache(fill);
    uint64_t label = fill->stamp * FILL_MOST_PROCESSORS + (uint64_t)u;
    uint64_t hash = (uint64_t)u;
    for (size_t word = 0; word < fill->words; word++)
        hash = hash_mix(hash, fill->placed[word]);
    uint64_t *slot = &fill->seen[(hash >> 40 & fill->seen_mask) * slot_words(fill)];
    bool same = slot[0] == label;
    slot[0] = label;
    for (size_t word = 0; word < fill->words; word++) {
        same &= slot[word + 1] == fill->placed[word];
        slot[word + 1] = fill->placed[word];
    }
    if (fill->sum_room > 0) {
        double least;
        memcpy(&least, &slot[fill->words + 1], sizeof least);
        same &= least <= sum;
        memcpy(&slot[fill->words + 1], same ? &least : &sum, sizeof least);
    }
    return same;
}

/* A processor as far as it is filled. */
struct load {
    double volume, time;
    double drop, peak_drop; /* Now, and at its least volume. */
    double slack;           /* In its rows, weighted by their multipliers, if it takes no more. */
    double budget;          /* Reduced cost still to spend. */
    double least_left;      /* The least time that a filter it left would have added. */
};

/* The slack ends up at least 0 and counts in full, so any share of it up to 1 gives a bound on the
 * reduced cost to come, in which each service can be decided alone. `rest` sums those decisions. */
static bool can_afford(const struct fill *fill, const struct option *next, const struct load *load)
{
    double least = 0;
    for (int s = 0; s < FILL_SLOPES; s++)
        least = larger(slope_share[s] * load->slack + next->rest[s], least);
    return least <= load->budget - fill->reserve;
}

static bool is_dominated(struct fill *fill, const struct option *option, const struct load *load)
{
    uint64_t step = (uint64_t)smaller(load->time * fill->marks_per_time, 1e6);
    uint64_t label = (fill->stamp * FILL_MOST_SERVICES + (uint64_t)option->i) << 20 | step;
    struct mark *mark = &fill->marks[label * 0x9E3779B97F4A7C15U >> (64 - FILL_MARK_BITS)];
    double budget = load->budget - load->slack;
    if (mark->label == label && mark->budget >= budget)
        return true;
    *mark = (struct mark){label, budget};
    return false;
}

static bool enter(struct fill *fill, int u, struct entry entry);

static bool close_bin(struct fill *fill, int u, const struct load *load)
{
    const struct bin *bin = &fill->bin[u];
    double time = load->time + bin->room.out * load->volume;
    if (time > bin->room.time || load->volume > bin->room.most_out ||
        load->peak_drop < bin->least_drop || load->slack < 0)
        return false;
    struct entry next = {load->volume, load->drop, load->budget - load->slack, .size = 1};
    if (fill->rules && !close_by_rules(fill, u, &next))
        return false;
    if (u + 1 == fill->problem->m)
        return true;
    if (fill->only_full && time + load->least_left < bin->room.time)
        return false;
    if (!fill->collect)
        return !was_seen(fill, u + 1, next.sum) && enter(fill, u + 1, next);
    fill->collect(fill->context, next);
    return false;
}

static bool decide(struct fill *fill, int u, const struct option *option, struct load load)
{
    struct bin *bin = &fill->bin[u];
    for (; can_afford(fill, option, &load); option++) {
        fill->meter.spent += STEP_WORK;
        if (option == bin->open + fill->problem->n)
            return close_bin(fill, u, &load);
        if (fill->collect && is_dominated(fill, option, &load))
            return false;
        int i = option->i;
        int equal = fill->problem->earlier_equal[i];
        double time = option->cost * load.volume;
        struct load taken = {volume_after(load.volume, option->sigma),
                             load.time + time,
                             load.drop + option->drop,
                             load.peak_drop + larger(option->drop, 0),
                             load.slack - option->weight,
                             load.budget - option->take,
                             load.least_left};
        if (taken.time <= bin->room.time && taken.peak_drop <= bin->most_drop &&
            can_afford(fill, option + 1, &taken) &&
            (equal < 0 || bitset_has(fill->placed, equal)) &&
            (!option->has_rules || may_take(fill, u, i))) {
            double memory = bin->memory;
            bin->memory -= option->has_rules ? fill->problem->model->services[i].memory : 0;
            fill->host[i] = u;
            bitset_add(fill->placed, i);
            if (decide(fill, u, option + 1, taken))
                return true;
            bitset_remove(fill->placed, i);
            bin->memory = memory;
            if (!meter_spend(&fill->meter, 0))
                return false;
        }
        if (option->has_rules && !may_leave(fill, i))
            return false;
        load.budget -= option->leave;
        if (option->sigma <= 1)
            load.least_left = smaller(load.least_left, time);
    }
    return false;
}

/* Lists the options that are still open, and returns the first. */
static const struct option *open_bin(struct fill *fill, struct bin *bin, double budget)
{
    struct option *end = bin->open + fill->problem->n;
    struct option *first = end;
    memset(end->rest, 0, sizeof end->rest);
    for (int k = bin->count - 1; k >= 0; k--) {
        const struct option *option = &bin->options[k];
        if (bitset_has(fill->placed, option->i) || option->take > budget)
            continue;
        *--first = *option;
        for (int s = 0; s < FILL_SLOPES; s++)
            first->rest[s] = first[1].rest[s] +
                             smaller(option->leave, option->take - slope_share[s] * option->weight);
    }
    bin->first_open = first;
    fill->meter.spent += 40 + 3 * (uint64_t)bin->count + 5 * (uint64_t)(end - first);
    return first;
}

static bool enter(struct fill *fill, int u, struct entry entry)
{
    struct bin *bin = &fill->bin[u];
    if (entry.volume > bin->room.most_in || entry.drop > bin->most_drop)
        return false;
    struct load load = {.volume = entry.volume,
                        .time = bin->room.in * entry.volume,
                        .drop = entry.drop,
                        .peak_drop = entry.drop,
                        .slack = bin->limit - bin->slope * entry.drop,
                        .budget = entry.budget,
                        .least_left = INFINITY};
    if (fill->rules && !enter_by_rules(fill, u, entry, &load.time, &load.slack))
        return false;
    return decide(fill, u, open_bin(fill, bin, entry.budget - fill->reserve), load);
}

enum verdict fill_search(struct fill *fill, uint64_t work)
{
    memset(fill->placed, 0, fill->words * sizeof *fill->placed);
    fill->stamp++;
    fill->reserve = 0;
    fill->collect = NULL;
    fill->meter.end = fill->meter.spent + work;
    bool found = enter(fill, 0, first_entry(fill));
    enum verdict verdict = found ? FOUND : meter_left(&fill->meter) == 0 ? UNDECIDED : REFUTED;
    meter_flush(&fill->meter);
    return verdict;
}

bool fill_offer(struct fill *fill)
{
    return fill->vendors ? search_offer_hosts(fill->problem->search, fill->order, fill->host)
                         : offer_in_best_order(&fill->ordering, fill->host);
}

bool fill_one(struct fill *fill, int u, struct entry entry, uint64_t work_end)
{
    fill->meter.end = work_end;
    fill->marks_per_time = PERIOD_BEAM_MARKS / larger(fill->bin[u].room.time, 1e-300);
    fill->stamp++;
    enter(fill, u, entry);
    meter_flush(&fill->meter);
    return meter_left(&fill->meter) > 0;
}
