/* Depth first, a processor at a time, taking or leaving each service in rank order.
 *
 * Priced rows make it short. A placing's regret is its cost above the service's cheapest, a
 * processor's is the slack in its rows, and the regrets of any plan add up to what the cheapest
 * placings leave below the limits. Three more rules keep at least one plan if there is any: in a
 * plain search a processor leaves no filter that would fit, twins run in the order given, and the
 * same services placed before the same processor are followed up only once. */
#include "solve/period/fill.h"

#include <string.h>

enum { WORD_BITS = 64, STEP_WORK = 12, REPORT_WORK = 20000, MOST_SEEN_WORDS = 1 << 20 };

#define SLACK_ROUNDING 1e-10

#define MARKS_PER_PERIOD 500

static const double lane_share[FILL_LANES] = {1, 0.25, -0.25, -2};

bool fill_init(struct fill *fill, const struct roster *roster)
{
    struct search *search = roster->search;
    size_t n = (size_t)roster->n;
    size_t m = (size_t)roster->m;
    size_t words = n / WORD_BITS + 1;
    size_t slots = 16;
    for (size_t doublings = 0; doublings + 6 < n && 2 * slots * (words + 1) <= MOST_SEEN_WORDS;
         doublings++)
        slots *= 2;
    *fill = (struct fill){.roster = roster,
                          .words = (int)words,
                          .shelf = search_alloc(search, m, sizeof(struct shelf)),
                          .options = search_alloc(search, 2 * m * (n + 1), sizeof(struct option)),
                          .later = search_alloc(search, n, sizeof(double)),
                          .placed = search_alloc(search, words, sizeof(uint64_t)),
                          .host = search_alloc(search, n, sizeof(int)),
                          .seen = search_alloc(search, slots * (words + 1), sizeof(uint64_t)),
                          .seen_mask = slots - 1,
                          .marks = search_alloc(search, 1 << FILL_MARK_BITS, sizeof(struct mark))};
    return fill->marks && fill->shelf && fill->options && fill->later && fill->placed &&
           fill->host && fill->seen;
}

void fill_release(struct fill *fill)
{
    void *blocks[] = {fill->shelf, fill->options, fill->later, fill->placed,
                      fill->host,  fill->seen,    fill->marks};
    for (size_t k = 0; fill->roster && k < sizeof blocks / sizeof *blocks; k++)
        search_free(fill->roster->search, blocks[k]);
}

static struct shelf *start_shelf(struct fill *fill, int u, double period)
{
    int n = fill->roster->n;
    for (int i = 0; u + 1 == fill->roster->m && i < n; i++)
        fill->later[i] = INFINITY;
    struct option *options = &fill->options[cell(2 * (n + 1), u, 0)];
    fill->shelf[u] = (struct shelf){.room = room_at(fill->roster->model, u, period * ROUNDING),
                                    .shallowest = -INFINITY,
                                    .deepest = INFINITY,
                                    .options = options,
                                    .open = options + n + 1};
    return &fill->shelf[u];
}

/* Shelves are filled from the last to the first, so that `later` is known. */
static struct option *add_option(struct fill *fill, int u, int i, double regret)
{
    const struct roster *roster = fill->roster;
    double least = smaller(regret, fill->later[i]);
    struct option *option = &fill->shelf[u].options[fill->shelf[u].count++];
    *option = (struct option){.i = i,
                              .take = regret - least,
                              .leave = fill->later[i] - least,
                              .cost = roster->cost[cell(roster->n, u, i)],
                              .sigma = roster->sigma[i]};
    fill->later[i] = least;
    return option;
}

static void finish_preparing(struct fill *fill)
{
    const struct roster *roster = fill->roster;
    for (int i = 0; i < roster->n; i++) {
        if (fill->later[i] == INFINITY)
            fill->budget = -1;
    }
    fill->work += 6 * cell(roster->n, roster->m, 0);
}

void fill_prepare_plain(struct fill *fill, double period, const double *valley)
{
    const struct roster *roster = fill->roster;
    fill->budget = 0;
    fill->only_full = true;
    for (int u = roster->m - 1; u >= 0; u--) {
        struct room room = start_shelf(fill, u, period)->room;
        for (int k = 0; k < roster->allowed[u]; k++) {
            int i = roster->order[cell(roster->n, u, k)];
            if ((roster->cost[cell(roster->n, u, i)] + room.in + room.out) * valley[u] <= room.time)
                add_option(fill, u, i, 0);
        }
    }
    finish_preparing(fill);
}

static void add_priced_row(struct fill *fill, const struct basis *basis, int r)
{
    const struct row *row = &basis->row[r];
    struct shelf *shelf = &fill->shelf[row->u];
    double allowance = SLACK_ROUNDING * row->price *
                       (fabs(row->limit) + fabs(row->slope) * (1 + fabs(shelf->deepest)));
    shelf->limit += row->price * row->limit + allowance;
    shelf->slope += row->price * row->slope;
    fill->budget += 2 * allowance;
    const double *weight = &basis->weight[cell(fill->roster->n, r, 0)];
    for (int k = 0; k < shelf->count; k++)
        shelf->options[k].weight += row->price * weight[shelf->options[k].i];
}

void fill_prepare_priced(struct fill *fill, const struct lp *lp, const struct basis *basis,
                         double excess)
{
    const struct roster *roster = fill->roster;
    const struct simplex *simplex = &lp->simplex;
    /* A set that is full now need not be when the tree goes on with a shorter period. */
    fill->only_full = false;
    fill->budget = smaller(-excess, DBL_MAX / 4);
    for (int u = roster->m - 1; u >= 0; u--) {
        struct shelf *shelf = start_shelf(fill, u, lp->period);
        shelf->shallowest = basis->shallowest[u] - SLACK_ROUNDING;
        shelf->deepest = basis->deepest[u] + SLACK_ROUNDING;
        for (int k = 0; k < roster->allowed[u]; k++) {
            int i = roster->order[cell(roster->n, u, k)];
            double regret = simplex->rate[cell(roster->n, u, i)] - simplex->home_rate[i];
            if (regret <= fill->budget)
                add_option(fill, u, i, regret)->depth = lp->depth[i];
        }
    }
    for (int r = 0; r < basis->rows; r++)
        add_priced_row(fill, basis, r);
    finish_preparing(fill);
}

static bool is_placed(const struct fill *fill, int i)
{
    return fill->placed[i / WORD_BITS] >> (i % WORD_BITS) & 1;
}

static void flip_placed(struct fill *fill, int i)
{
    fill->placed[i / WORD_BITS] ^= (uint64_t)1 << (i % WORD_BITS);
}

/* Notes the state, and says whether it was noted already. */
static bool was_seen(struct fill *fill, int u)
{
    if (u == 1 || u + 1 == fill->roster->m) /* It cannot repeat, or is quicker to try again. */
        return false;
    uint64_t label = fill->stamp * FILL_MOST_PROCESSORS + (uint64_t)u;
    uint64_t hash = (uint64_t)u;
    for (int word = 0; word < fill->words; word++)
        hash =
            ((hash ^ hash >> 29) * 0x9E3779B97F4A7C15U ^ fill->placed[word]) * 0xBF58476D1CE4E5B9U;
    uint64_t *slot = &fill->seen[(hash >> 40 & fill->seen_mask) * ((size_t)fill->words + 1)];
    bool same = slot[0] == label;
    slot[0] = label;
    for (int word = 0; word < fill->words; word++) {
        same &= slot[word + 1] == fill->placed[word];
        slot[word + 1] = fill->placed[word];
    }
    return same;
}

static void report_work(struct fill *fill)
{
    fill->stopped |= !search_spend(fill->roster->search, fill->work - fill->work_reported);
    fill->work_reported = fill->work;
}

static bool must_stop(struct fill *fill)
{
    if (fill->work - fill->work_reported >= REPORT_WORK)
        report_work(fill);
    fill->stopped |= fill->work > fill->work_end;
    return fill->stopped;
}

/* A processor as far as it is filled. */
struct load {
    double volume, time;
    double depth, valley;
    double slack;      /* In its priced rows, if it takes no more. */
    double budget;     /* Regret still to spend. */
    double least_left; /* The least time that a filter it left would have added. */
};

/* The slack ends up at least 0 and counts in full, so any share of it up to 1 gives a bound on the
 * regret to come, in which each service can be decided alone. `rest` sums those decisions. */
static bool can_afford(const struct fill *fill, const struct option *next, const struct load *load)
{
    double least = 0;
    for (int lane = 0; lane < FILL_LANES; lane++)
        least = larger(lane_share[lane] * load->slack + next->rest[lane], least);
    return least <= load->budget - fill->reserve;
}

static bool is_outdone(struct fill *fill, const struct option *option, const struct load *load)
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

static bool close_shelf(struct fill *fill, int u, const struct load *load)
{
    const struct shelf *shelf = &fill->shelf[u];
    double time = load->time + shelf->room.out * load->volume;
    if (time > shelf->room.time || load->volume > shelf->room.most_out ||
        load->valley < shelf->shallowest || load->slack < 0)
        return false;
    if (u + 1 == fill->roster->m)
        return true;
    if (fill->only_full && time + load->least_left < shelf->room.time)
        return false;
    struct entry next = {load->volume, load->depth, load->budget - load->slack};
    if (!fill->collect)
        return !was_seen(fill, u + 1) && enter(fill, u + 1, next);
    fill->collect(fill->context, next);
    return false;
}

static bool decide(struct fill *fill, int u, const struct option *option, struct load load)
{
    const struct shelf *shelf = &fill->shelf[u];
    for (; can_afford(fill, option, &load); option++) {
        fill->work += STEP_WORK;
        if (option == shelf->open + shelf->open_count)
            return close_shelf(fill, u, &load);
        if (fill->collect && is_outdone(fill, option, &load))
            return false;
        int i = option->i;
        int twin = fill->roster->twin[i];
        double time = option->cost * load.volume;
        struct load taken = {volume_after(load.volume, option->sigma),
                             load.time + time,
                             load.depth + option->depth,
                             load.valley + larger(option->depth, 0),
                             load.slack - option->weight,
                             load.budget - option->take,
                             load.least_left};
        if (taken.time <= shelf->room.time && taken.valley <= shelf->deepest &&
            can_afford(fill, option + 1, &taken) && (twin < 0 || is_placed(fill, twin))) {
            fill->host[i] = u;
            flip_placed(fill, i);
            if (decide(fill, u, option + 1, taken))
                return true;
            flip_placed(fill, i);
            if (must_stop(fill))
                return false;
        }
        load.budget -= option->leave;
        if (option->sigma <= 1)
            load.least_left = smaller(load.least_left, time);
    }
    return false;
}

/* Lists the options that are still open, and returns the first. */
static const struct option *open_shelf(struct fill *fill, struct shelf *shelf, double budget)
{
    struct option *end = shelf->open + fill->roster->n;
    struct option *first = end;
    memset(end->rest, 0, sizeof end->rest);
    for (int k = shelf->count - 1; k >= 0; k--) {
        const struct option *option = &shelf->options[k];
        if (is_placed(fill, option->i) || option->take > budget)
            continue;
        *--first = *option;
        for (int lane = 0; lane < FILL_LANES; lane++)
            first->rest[lane] =
                first[1].rest[lane] +
                smaller(option->leave, option->take - lane_share[lane] * option->weight);
    }
    shelf->open_count = fill->roster->n;
    fill->work += 40 + 3 * (uint64_t)shelf->count + 5 * (uint64_t)(end - first);
    return first;
}

static bool enter(struct fill *fill, int u, struct entry entry)
{
    struct shelf *shelf = &fill->shelf[u];
    if (entry.volume > shelf->room.most_in || entry.depth > shelf->deepest)
        return false;
    struct load load = {.volume = entry.volume,
                        .time = shelf->room.in * entry.volume,
                        .depth = entry.depth,
                        .valley = entry.depth,
                        .slack = shelf->limit - shelf->slope * entry.depth,
                        .budget = entry.budget,
                        .least_left = INFINITY};
    return decide(fill, u, open_shelf(fill, shelf, entry.budget - fill->reserve), load);
}

enum verdict fill_search(struct fill *fill, uint64_t work)
{
    memset(fill->placed, 0, (size_t)fill->words * sizeof *fill->placed);
    fill->stamp++;
    fill->stopped = false;
    fill->reserve = 0;
    fill->collect = NULL;
    fill->work_end = fill->work + work;
    bool found = enter(fill, 0, (struct entry){fill->roster->model->input_size, 0, fill->budget});
    enum verdict verdict = found ? PLAN_FOUND : fill->stopped ? UNDECIDED : NO_PLAN;
    report_work(fill);
    return verdict;
}

bool fill_one(struct fill *fill, int u, struct entry entry, uint64_t work_end)
{
    fill->stopped = false;
    fill->work_end = work_end;
    fill->marks_per_time = MARKS_PER_PERIOD / larger(fill->shelf[u].room.time, 1e-300);
    fill->stamp++;
    enter(fill, u, entry);
    report_work(fill);
    return !must_stop(fill);
}
