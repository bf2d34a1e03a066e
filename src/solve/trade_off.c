/* A frontier point takes two searches: the least of one measure under a limit on the other, then
 * the least of the other without giving up what was won. The two ends come first. After that the
 * widest stretch between neighbours is tried in its middle and, if nothing is there, just short of
 * its far end: so a capped frontier is well spread, and one that stops below the cap is whole. */
#include "solve/trade_off.h"

#include "solve/classify.h"
#include "solve/fixed/fixed.h"
#include "solve/solve.h"
#include "solve/twins.h"

#include <stdlib.h>
#include <string.h>

/* Figures this close, relatively, are the same on the frontier. */
#define SAME 1e-10

enum {
    LEAST_TIE_WORK = 200000,
    TIE_SHARE = 4,
    /* An NP-hard search gets at least one part in this many of the budget that is left. */
    MOST_SHARES = 16
};

static placer_objective other_than(placer_objective objective)
{
    return objective == PLACER_PERIOD ? PLACER_LATENCY : PLACER_PERIOD;
}

/* The model with another objective, and the other measure at most `limit`, with no slack. */
static struct model variant_of(const struct model *model, placer_objective objective, double limit)
{
    struct model variant = *model;
    variant.objective = objective;
    double *held = objective == PLACER_PERIOD ? &variant.max_latency : &variant.max_period;
    *held = smaller(*held, limit / LIMIT_SLACK);
    return variant;
}

void break_period_tie(struct search *search)
{
    if (!search_has_plan(search) || search->budget->stopped != PLACER_STOP_NONE)
        return;
    struct model model =
        variant_of(search->model, PLACER_LATENCY, search_value(search) * (1 + PERIOD_TIE / 2));
    struct search child;
    if (!search_init_child(&child, search, &model,
                           LEAST_TIE_WORK + search_work(search) / TIE_SHARE))
        return;
    child.threads = 1; /* Threads would make the outcome of so short a search a race. */
    if (search_offer(&child, &search->best)) {
        fixed_best_cuts(&child, search->best.order);
        solve_model(&child);
        search_offer(search, &child.best);
    }
    search_release(&child);
}

struct point {
    struct plan plan;
    struct price price;
    /* From the search that had the instance's objective. */
    double bound;
    const char *algorithm;
    placer_stop_reason stop_reason;
    double solve_ms, work;
    /* The stretch up to the next point has nothing new at periods up to `explored`. */
    double explored;
    enum { TRY_MIDDLE, TRY_FAR_END, EXHAUSTED } next_try;
};

struct frontier {
    struct search *search;
    struct point *points; /* By rising period and falling latency. */
    int count, most;
    int most_shares;
    /* The whole solve's limits, while the budget holds a share of them. */
    double stop_at_ms;
    uint64_t work_limit;
    placer_stop_reason cut_short; /* Why some search stopped early. */
    bool is_rough;                /* Some search ended without a proof, as a wide gap lets it. */
};

/* Lets the next search have one part in `shares` of what is left; false if nothing is. */
static bool share_budget(struct frontier *frontier, int shares)
{
    struct budget *budget = frontier->search->budget;
    if (budget->stopped != PLACER_STOP_NONE)
        frontier->cut_short = budget->stopped;
    double now = budget->clock_ms();
    if (budget->stopped == PLACER_STOP_CANCELLED)
        return false;
    if (now >= frontier->stop_at_ms || budget->work > frontier->work_limit) {
        frontier->cut_short =
            budget->work > frontier->work_limit ? PLACER_STOP_WORK_LIMIT : budget->time_reason;
        return false;
    }
    budget->stopped = PLACER_STOP_NONE;
    budget->stop_at_ms = now + (frontier->stop_at_ms - now) / shares;
    budget->work_limit = budget->work + (frontier->work_limit - budget->work) / (uint64_t)shares;
    return true;
}

static bool lacks_proof(const struct search *search)
{
    return search_has_plan(search) &&
           search_bound(search) < search_value(search) * (1 - OPTIMAL_GAP);
}

static void note_search(struct point *point, const struct search *search)
{
    point->bound = search_bound(search);
    point->algorithm = search->algorithm;
    point->stop_reason = search->budget->stopped;
    if (point->stop_reason == PLACER_STOP_NONE)
        point->stop_reason = search_is_settled(search) ? PLACER_STOP_GAP : PLACER_STOP_MEMORY_LIMIT;
}

/* Lowers one measure of the point's plan, holding the other to `limit`. False if it could not try.
 */
static bool improve(struct frontier *frontier, struct point *point, placer_objective objective,
                    double limit)
{
    struct search *search = frontier->search;
    struct model model = variant_of(search->model, objective, limit);
    int shares = 2 * (frontier->most - frontier->count);
    if (shares > frontier->most_shares)
        shares = frontier->most_shares;
    bool is_polynomial = method_is_polynomial(classify(&model));
    struct search child;
    if (!share_budget(frontier, is_polynomial ? 1 : shares) ||
        !search_init_child(&child, search, &model, UINT64_MAX))
        return false;
    double began_ms = search->budget->clock_ms();
    uint64_t began_work = search_work(search);
    bool started = search_offer(&child, &point->plan);
    if (started) {
        /* What bounds the main search bounds it under any further limit. */
        if (objective == search->model->objective)
            search_raise_bound(&child, search_bound(search));
        if (!is_polynomial)
            fixed_best_cuts(&child, point->plan.order);
        solve_model(&child);
        frontier->is_rough |= lacks_proof(&child);
        plan_copy(&point->plan, &child.best, model.m);
        point->price = child.price;
        if (objective == search->model->objective)
            note_search(point, &child);
        search_offer(search, &point->plan);
    }
    search_spend(&child, 20 * ((uint64_t)model.n + (uint64_t)model.m));
    point->solve_ms += search->budget->clock_ms() - began_ms;
    point->work += (double)(search_work(search) - began_work);
    search_release(&child);
    return started;
}

static bool is_no_worse(struct price a, struct price b)
{
    return a.period <= b.period * (1 + SAME) && a.latency <= b.latency * (1 + SAME);
}

static bool is_new(const struct frontier *frontier, struct price price)
{
    for (int k = 0; k < frontier->count; k++) {
        if (is_no_worse(frontier->points[k].price, price))
            return false;
    }
    return true;
}

/* Takes the point over. One that was not proved may turn out to be dominated, and goes. */
static void insert(struct frontier *frontier, struct point point)
{
    struct point *points = frontier->points;
    int kept = 0;
    int place = 0;
    for (int k = 0; k < frontier->count; k++) {
        if (is_no_worse(point.price, points[k].price)) {
            search_free(frontier->search, points[k].plan.start);
            continue;
        }
        place += points[k].price.period < point.price.period;
        points[kept++] = points[k];
    }
    memmove(points + place + 1, points + place, (size_t)(kept - place) * sizeof *points);
    points[place] = point;
    frontier->count = kept + 1;
    if (place > 0)
        points[place - 1].next_try = TRY_MIDDLE;
}

static bool point_init(struct frontier *frontier, struct point *point, const struct plan *from)
{
    struct search *search = frontier->search;
    const struct model *model = search->model;
    int *room = search_alloc(search, (size_t)model->m + 1 + (size_t)model->n, sizeof *room);
    if (!room)
        return false;
    *point =
        (struct point){.plan = {room + model->m + 1, room}, .price = plan_price(model, from, NULL)};
    note_search(point, search);
    plan_copy(&point->plan, from, model->m);
    return true;
}

/* Does the point's second search, and takes it over. */
static void settle(struct frontier *frontier, struct point point, placer_objective first)
{
    if (is_new(frontier, point.price))
        improve(frontier, &point, other_than(first), price_value(point.price, first) * (1 + SAME));
    if (is_new(frontier, point.price))
        insert(frontier, point);
    else
        search_free(frontier->search, point.plan.start);
}

/* False if there is no budget left to look with. */
static bool look_for_point(struct frontier *frontier, const struct plan *from,
                           placer_objective first, double limit)
{
    struct point point;
    if (!point_init(frontier, &point, from))
        return false;
    bool tried = improve(frontier, &point, first, limit);
    point.explored = limit < INFINITY ? limit : 0;
    settle(frontier, point, first);
    return tried;
}

static double unexplored_from(const struct point *point)
{
    return larger(point->explored, point->price.period * (1 + SAME));
}

/* The point at which the widest stretch that may still hold another begins; NULL if none may. */
static struct point *widest_stretch(const struct frontier *frontier)
{
    struct price first = frontier->points[0].price;
    struct price last = frontier->points[frontier->count - 1].price;
    struct point *widest = NULL;
    double most = -1;
    for (struct point *point = frontier->points; point + 1 < frontier->points + frontier->count;
         point++) {
        double periods = point[1].price.period * (1 - SAME) - unexplored_from(point);
        double latencies = point->price.latency - point[1].price.latency;
        double width =
            periods / (last.period - first.period) + latencies / (first.latency - last.latency);
        if (point->next_try != EXHAUSTED && periods > 0 && width > most) {
            most = width;
            widest = point;
        }
    }
    return widest;
}

static bool explore_stretch(struct frontier *frontier, struct point *point)
{
    double limit = point[1].price.period * (1 - SAME);
    if (point->next_try == TRY_MIDDLE)
        limit = unexplored_from(point) + (limit - unexplored_from(point)) / 2;
    double period = point->price.period;
    int place = (int)(point - frontier->points);
    point->next_try = point->next_try == TRY_MIDDLE ? TRY_FAR_END : EXHAUSTED;
    bool tried = look_for_point(frontier, &point->plan, PLACER_LATENCY, limit);
    /* A new point would have put this one back to trying the middle. */
    if (place < frontier->count && point->price.period == period && point->next_try != TRY_MIDDLE)
        point->explored = limit;
    return tried;
}

/* A search that was cut short may have missed a point: look again, with larger shares. */
static bool reopen_stretches(struct frontier *frontier)
{
    if (frontier->cut_short == PLACER_STOP_NONE || frontier->most_shares == 1)
        return false;
    frontier->most_shares /= 4;
    for (int k = 0; k < frontier->count; k++) {
        frontier->points[k].explored = 0;
        frontier->points[k].next_try = TRY_MIDDLE;
    }
    return true;
}

static void trace(struct frontier *frontier)
{
    struct search *search = frontier->search;
    placer_objective objective = search->model->objective;
    struct point own_end;
    if (!point_init(frontier, &own_end, &search->best))
        return;
    settle(frontier, own_end, objective);
    bool going = frontier->most > 1 && look_for_point(frontier, &frontier->points[0].plan,
                                                      other_than(objective), INFINITY);
    while (going && frontier->count < frontier->most) {
        struct point *point = widest_stretch(frontier);
        going = point ? explore_stretch(frontier, point) : reopen_stretches(frontier);
    }
}

static placer_error hand_over(const struct frontier *frontier, placer_result *result)
{
    const struct model *model = frontier->search->model;
    result->frontier = calloc((size_t)frontier->count + 1, sizeof *result->frontier);
    if (!result->frontier)
        return PLACER_NO_MEMORY;
    placer_error error = PLACER_OK;
    for (int k = 0; k < frontier->count && !error; k++) {
        struct point *point = &frontier->points[k];
        placer_result *entry = &result->frontier[result->frontier_count++];
        *entry = (placer_result){
            .algorithm = point->algorithm, .solve_ms = point->solve_ms, .work = point->work};
        error = order_twins(model, &point->plan)
                    ? result_conclude(entry, model, &point->plan, point->bound)
                    : PLACER_NO_MEMORY;
        entry->stop_reason =
            entry->status == PLACER_OPTIMAL ? PLACER_STOP_COMPLETED : point->stop_reason;
    }
    return error;
}

placer_error solve_with_frontier(struct search *search, int most, placer_result *result)
{
    struct budget *budget = search->budget;
    struct frontier frontier = {.search = search,
                                .most = most,
                                .most_shares = MOST_SHARES,
                                .stop_at_ms = budget->stop_at_ms,
                                .work_limit = budget->work_limit};
    if (!method_is_polynomial(classify(search->model)))
        share_budget(&frontier, 2);
    solve_model(search);
    frontier.is_rough = lacks_proof(search);
    frontier.points = search_alloc(search, (size_t)most, sizeof *frontier.points);
    if (frontier.points && search_has_plan(search))
        trace(&frontier);
    if (budget->stopped == PLACER_STOP_NONE)
        budget->stopped = frontier.cut_short;
    if (budget->stopped == PLACER_STOP_NONE && budget->memory_was_refused)
        budget->stopped = PLACER_STOP_MEMORY_LIMIT;
    if (budget->stopped == PLACER_STOP_NONE && frontier.is_rough)
        budget->stopped = PLACER_STOP_GAP;
    placer_error error = hand_over(&frontier, result);
    for (int k = 0; k < frontier.count; k++)
        search_free(search, frontier.points[k].plan.start);
    search_free(search, frontier.points);
    return error;
}
