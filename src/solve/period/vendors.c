#include "solve/period/vendors.h"

#include "solve/problem/rank_key.h"
#include "util/bitset.h"

enum { MOST_ORDERING_WORK = 200000 }; /* A fraction of a millisecond. */

static int busiest_quota(const struct model *model, const double *rows_in)
{
    double loads[MOST_QUOTAS] = {0};
    int busiest = 0;
    for (int i = 0; i < model->n; i++) {
        const struct web_service *service = &model->web[i];
        for (int k = 0; k < service->use_count; k++) {
            int quota = service->uses[k].quota;
            loads[quota] += remote_calls(service, rows_in[i]) * service->uses[k].interval;
            busiest = loads[quota] > loads[busiest] ? quota : busiest;
        }
    }
    return busiest;
}

bool vendors_init(struct vendors *vendors, struct scope *scope, const struct problem *problem)
{
    const struct model *model = problem->model;
    SCOPED struct scope scratch = {.search = problem->search};
    struct remote_lines *lines;
    struct keyed *keys;
    double *rows_in;
    *vendors = (struct vendors){.model = model};
    if (!ALLOCATE(scope, vendors->load, model->n) || !ALLOCATE(scope, vendors->users, model->n) ||
        !ALLOCATE(&scratch, keys, 2 * model->n) || !ALLOCATE(&scratch, rows_in, model->n) ||
        !fit_remote_lines(&lines, &scratch, problem))
        return false;
    search_best_rows(problem->search, rows_in);
    double multipliers[MOST_QUOTAS] = {0};
    multipliers[busiest_quota(model, rows_in)] = 1;
    struct multipliers by = {.quota = multipliers};
    for (int i = 0; i < model->n; i++) {
        struct line line = weighted_service(&by, model, lines, i);
        double selectivity = model->services[i].selectivity;
        vendors->load[i] = (struct quota_load){call_weight(&by, &model->web[i]), line};
        vendors->has_quota |= vendors->load[i].per_call > 0;
        vendors->intercepts += line.intercept;
        if (line.slope > 0)
            keys[vendors->user_count++] = (struct keyed){rank_key(selectivity, line.slope), i};
        vendors->filters += line.slope > 0 && selectivity <= 1;
    }
    sort_keyed(keys, keys + model->n, vendors->user_count);
    for (int k = 0; k < vendors->user_count; k++)
        vendors->users[k] = keys[k].item;
    return true;
}

double quota_room(const struct vendors *vendors, double period)
{
    return larger(period * (1 + RELAXATION_ERROR) - vendors->intercepts, DBL_MIN);
}

/* ---- The order on one processor, by branch and bound ---- */

/* Sets are of places in the stage's `members`. */
struct sequencing {
    const struct vendors *vendors;
    const double *cost;
    struct vendor_stage stage;
    uint64_t leaders[WORD_BITS];
    int by_quota[WORD_BITS]; /* The order that loads the quota least. */
    int path[WORD_BITS];
    int *best_order;
    double best;
    uint64_t work;
};

/* After some of the services. */
struct progress {
    uint64_t left;
    int done;
    double rows, time, load;
};

/* Filters that do not use the quota, then its users by rank, then the other expanding services. */
static int list_by_quota(const struct vendors *vendors, struct vendor_stage stage, int *places)
{
    int count = 0;
    for (int part = -1; part <= vendors->user_count; part++) {
        for (int k = 0; k < stage.count; k++) {
            int i = stage.members[k];
            bool expands = vendors->model->services[i].selectivity > 1;
            bool is_user = vendors->load[i].line.slope > 0;
            if (part >= 0 && part < vendors->user_count ? i == vendors->users[part]
                                                        : !is_user && expands == (part >= 0))
                places[count++] = k;
        }
    }
    return count;
}

static double load_by_lines(const struct vendors *vendors, int i, double *rows)
{
    double load = *rows * vendors->load[i].line.slope;
    *rows *= vendors->model->services[i].selectivity;
    return load;
}

/* False if the service at place k cannot run next. */
static bool run_next(struct sequencing *search, struct progress *at, int k)
{
    const struct model *model = search->vendors->model;
    int i = search->stage.members[k];
    struct quota_load load = search->vendors->load[i];
    if (at->left & search->leaders[k] ||
        at->rows > most_rows_within(&model->web[i], search->stage.period))
        return false;
    at->done++;
    at->left &= ~((uint64_t)1 << k);
    at->time += at->rows * search->cost[i];
    if (load.per_call > 0)
        at->load +=
            larger(remote_calls(&model->web[i], at->rows) * load.per_call - load.line.intercept,
                   at->rows * load.line.slope);
    at->rows *= model->services[i].selectivity;
    return at->time <= search->stage.time;
}

/* The rest take at least their time by rank, and load the quota at least by its own rank. */
static bool may_improve(struct sequencing *search, struct progress at)
{
    const struct vendors *vendors = search->vendors;
    double rows = at.rows;
    for (int k = 0; k < search->stage.count; k++) {
        int i = search->stage.members[k];
        if (at.left >> k & 1) {
            at.time += rows * search->cost[i];
            rows *= vendors->model->services[i].selectivity;
        }
        int place = search->by_quota[k];
        if (at.left >> place & 1)
            at.load += load_by_lines(vendors, search->stage.members[place], &at.rows);
    }
    search->work += 10 + 4 * (uint64_t)search->stage.count;
    return at.time <= search->stage.time && at.load < search->best * (1 - TIE);
}

/* Whether place k may as well run before the one that ran last, which followed `before`.
 * If k has the lower rank, that takes no longer. */
static bool may_exchange(struct sequencing *search, struct progress before, int k, double load)
{
    int last = search->path[before.done];
    return k < last && run_next(search, &before, k) && run_next(search, &before, last) &&
           before.load <= load;
}

static void try_orders(struct sequencing *search, struct progress before, struct progress at)
{
    if (!may_improve(search, at))
        return;
    if (!at.left) {
        search->best = at.load;
        for (int k = 0; k < at.done; k++)
            search->best_order[k] = search->stage.members[search->path[k]];
    }
    for (int k = 0; k < search->stage.count && search->work < MOST_ORDERING_WORK; k++) {
        /* With no quota to spare, the order by rank is the likeliest to keep the time. */
        int place = search->vendors->user_count ? search->by_quota[k] : k;
        struct progress next = at;
        if (!(at.left >> place & 1) || !run_next(search, &next, place) ||
            (at.done > 0 && may_exchange(search, before, place, next.load)))
            continue;
        search->path[at.done] = place;
        try_orders(search, at, next);
    }
}

static void find_leaders(struct sequencing *search)
{
    const int *members = search->stage.members;
    for (int k = 0; k < search->stage.count; k++) {
        struct service_list leaders = leaders_of(search->vendors->model, members[k]);
        search->leaders[k] = 0;
        for (int e = 0; e < leaders.count; e++) {
            for (int other = 0; other < search->stage.count; other++)
                search->leaders[k] |= (uint64_t)(members[other] == leaders.items[e]) << other;
        }
    }
}

double least_quota_load(const struct vendors *vendors, const struct problem *problem,
                        struct vendor_stage stage, int *order, uint64_t *work)
{
    int count = list_by_quota(vendors, stage, order);
    assert(count == stage.count);
    *work += (uint64_t)count * ((uint64_t)vendors->user_count + 6);
    struct sequencing search = {vendors, &problem->cost[cell(problem->n, stage.u, 0)], stage,
                                .best_order = order, .best = INFINITY};
    double least = 0;
    double rows = stage.rows;
    for (int k = 0; k < count; k++) {
        least += load_by_lines(vendors, stage.members[order[k]], &rows);
        search.by_quota[k % WORD_BITS] = order[k];
    }
    memcpy(order, stage.members, (size_t)count * sizeof *order);
    if (count >= WORD_BITS)
        return least;
    find_leaders(&search);
    struct progress start = {((uint64_t)1 << count) - 1, .rows = stage.rows};
    try_orders(&search, start, start);
    *work += search.work;
    return search.work < MOST_ORDERING_WORK ? larger(least, search.best * (1 - 2 * TIE)) : least;
}
