/* Even splits. One list of loads is more even than another if its largest is less, or with those
 * equal its second largest, and so on. Adding the same load to both keeps that so. The most even of
 * the best cuts are therefore a shortest path, whose lengths are compared by value, cost, latency
 * and loads.
 *
 * Trying every pair of cuts takes O(n^2 m). On a long chain each cut is tried on a grid around
 * where it lies, which gets finer with each pass; the loads may then be a service or so short of
 * the most even. */
#include "solve/fixed/fixed.h"

#include "solve/fixed/chain.h"

#include <string.h>

enum {
    EXACT_SERVICES = 64,
    PROBED_SERVICES = 64,
    FEW_SERVICES = 16,
    LEAST_REACH = 8,
    REFINEMENT = 4,
    PAIR_WORK = 8
};

/* The best way found to a cut's position. */
struct way {
    int position;
    int before; /* The way to the cut before that it extends; -1 if there is none. */
    double cost, latency;
    double *loads;       /* So far, falling. */
    double time, memory; /* Of the run from here to the position in hand. */
};

struct balancer {
    struct chain chain;
    const struct plan *best;
    struct measures measures; /* The best plan's. */
    double tolerance;
    int reach;        /* Grid points to each side of a cut. */
    struct way *ways; /* For each cut, room for 2 * reach + 1. */
    int *counts;
    double *loads; /* Room for the ways of two cuts, and one more. */
};

static double latency_of_time(const struct balancer *balancer, int u, double time)
{
    const struct model *model = balancer->chain.model;
    return compute_latency(model, u, plan_replicas(model, balancer->best, u), time);
}

/* ---- Whether there are ties at all ---- */

/* How many services at one end of the donor's run take no time to speak of, as behind strong
 * filters. They tie wherever they go, but would make no load more even. */
static int count_idle(const struct balancer *balancer, int donor, bool at_end)
{
    const int *start = balancer->best->start;
    double room = OPTIMAL_GAP * balancer->measures.period;
    int idle = 0;
    for (; idle < start[donor + 1] - start[donor]; idle++) {
        int k = at_end ? start[donor + 1] - 1 - idle : start[donor] + idle;
        room -= chain_time(&balancer->chain, k, donor);
        if (room < 0)
            break;
    }
    return idle;
}

/* Whether the latency stays the same if processor u takes the idle services and some more from the
 * nearest run in that direction. */
static bool can_take_for_nothing(const struct balancer *balancer, int u, int donor, int idle,
                                 double per_unit)
{
    const struct chain *chain = &balancer->chain;
    const int *start = balancer->best->start;
    int direction = donor > u ? 1 : -1;
    int from = start[donor + (donor < u)];
    double change = 0;
    int most = int_min(start[donor + 1] - start[donor], idle + PROBED_SERVICES);
    for (int taken = idle + 1; taken <= most; taken++) {
        int cut = from + direction * taken;
        int k = direction > 0 ? cut - 1 : cut;
        change += latency_of_time(balancer, u, chain_time(chain, k, u)) -
                  latency_of_time(balancer, donor, chain_time(chain, k, donor));
        if (fabs(change + per_unit * (chain->data[cut] - chain->data[from])) <=
            balancer->tolerance * balancer->measures.latency)
            return true;
    }
    return false;
}

/* Measured figures seldom tie, and this spares them the search. It misses only ties in which
 * several moves happen to cancel. */
static bool has_ties(const struct balancer *balancer)
{
    const struct model *model = balancer->chain.model;
    const int *start = balancer->best->start;
    for (int direction = -1; direction <= 1; direction += 2) {
        int donor = -1;
        int idle = 0;
        double per_unit = 0; /* Of the links between the donor and u. */
        for (int u = direction > 0 ? 0 : model->m - 1; u >= 0 && u < model->m; u += direction) {
            if (donor >= 0 && can_take_for_nothing(balancer, u, donor, idle, per_unit))
                return true;
            donor = start[u] < start[u + 1] ? u : donor;
            idle = donor == u ? count_idle(balancer, u, direction > 0) : idle;
            per_unit = (donor == u ? 0 : per_unit) + model->links[u + (direction > 0)].per_unit;
        }
    }
    return false;
}

/* ---- The shortest path ---- */

static struct way *ways_to(const struct balancer *balancer, int cut)
{
    return balancer->ways + (size_t)cut * (2 * (size_t)balancer->reach + 1);
}

static void lay_grid(struct balancer *balancer, int cut, int stride)
{
    struct band band = balancer->chain.bands[cut];
    int centre = balancer->best->start[cut];
    int reach = balancer->reach;
    size_t m = (size_t)balancer->chain.model->m;
    if (band.last - band.first <= 2 * reach) {
        centre = band.first + reach;
        stride = 1;
    }
    int count = 0;
    for (int64_t position = centre - (int64_t)reach * stride;
         position <= centre + (int64_t)reach * stride; position += stride) {
        if (position < band.first || position > band.last)
            continue;
        double *loads =
            balancer->loads + ((size_t)(cut % 2) * (2 * (size_t)reach + 1) + (size_t)count) * m;
        ways_to(balancer, cut)[count++] = (struct way){(int)position, cut ? -1 : 0, .loads = loads};
    }
    balancer->counts[cut] = count;
}

/* Below 0 if a is less, and 0 if they are equal within the tolerance of `whole`. */
static int compare(const struct balancer *balancer, double a, double b, double whole)
{
    return fabs(a - b) <= balancer->tolerance / 2 * whole ? 0 : a < b ? -1 : 1;
}

static void insert_load(double *loads, const double *earlier, int count, double load)
{
    int k = 0;
    for (; k < count && earlier[k] > load; k++)
        loads[k] = earlier[k];
    loads[k] = load;
    memcpy(loads + k + 1, earlier + k, (size_t)(count - k) * sizeof *loads);
}

/* Whether processor u could do with a replica less, at the price of a longer period or latency. The
 * search would take that replica away, and then find the plan worse than its best. */
static bool loses_a_replica(const struct balancer *balancer, int u, double busy, double time)
{
    const struct model *model = balancer->chain.model;
    struct measures best = balancer->measures;
    double fewer = plan_replicas(model, balancer->best, u) - 1;
    if (fewer < least_replicas(model, u))
        return false;
    double period = larger(best.period, busy / fewer);
    double latency =
        best.latency + compute_latency(model, u, fewer, time) - latency_of_time(balancer, u, time);
    struct measures less = {period, latency, .cost = best.cost};
    return broken_limit(model, less) < 0 &&
           objective_value(less, model->objective) <=
               objective_value(best, model->objective) * (1 + TIE / 4) &&
           larger(period / (1 + TIE) - best.period, latency / (1 + TIE) - best.latency) > 0;
}

/* Lets processor u run from `begin` to `end`, if that is a better way there. */
static void try_run(struct balancer *balancer, int u, const struct way *begin, struct way *end)
{
    struct chain *chain = &balancer->chain;
    const struct model *model = chain->model;
    struct measures best = balancer->measures;
    double data = chain->data[end->position];
    double busy = busy_time(model, receive_time(model, u, chain->data[begin->position]),
                            begin->time, send_time(model, u, data));
    double load = busy / plan_replicas(model, balancer->best, u);
    if (begin->before < 0 || load > best.period * (1 + balancer->tolerance / 2) ||
        begin->memory > model->processors[u].memory * LIMIT_SLACK ||
        end->position - begin->position < model->processors[u].min_services ||
        loses_a_replica(balancer, u, busy, begin->time))
        return;
    double cost = begin->cost + processor_fee(model, u) * busy + data * model->links[u + 1].price;
    double latency = begin->latency + latency_of_time(balancer, u, begin->time) +
                     data * model->links[u + 1].per_unit;
    int by_cost = compare(balancer, cost, end->cost, best.cost);
    int by_latency = compare(balancer, latency, end->latency, best.latency);
    int order = end->before < 0                                                  ? -1
                : by_latency && (model->objective == PLACER_LATENCY || !by_cost) ? by_latency
                                                                                 : by_cost;
    if (order > 0)
        return;
    double *loads = balancer->loads + 2 * (2 * (size_t)balancer->reach + 1) * (size_t)model->m;
    insert_load(loads, begin->loads, u, load);
    for (int k = 0; k <= u && order == 0; k++)
        order = compare(balancer, loads[k], end->loads[k], best.period);
    chain->meter.spent += (uint64_t)u;
    if (order >= 0)
        return;
    *end = (struct way){end->position, (int)(begin - ways_to(balancer, u)), cost, latency,
                        .loads = end->loads};
    memcpy(end->loads, loads, ((size_t)u + 1) * sizeof *loads);
}

/* Lengthens the first `count` runs on processor u by the services between two positions. */
static bool lengthen_runs(struct balancer *balancer, int u, int count, int from, int to)
{
    struct chain *chain = &balancer->chain;
    double replicas = plan_replicas(chain->model, balancer->best, u);
    double time = 0;
    double memory = 0;
    for (int k = from; k < to && count > 0; k++) {
        time += replica_cap(chain->model, chain->plan.order[k]) < replicas
                    ? INFINITY
                    : chain_time(chain, k, u);
        memory += chain_service(chain, k)->memory;
    }
    for (struct way *way = ways_to(balancer, u); way < ways_to(balancer, u) + count; way++) {
        way->time += time;
        way->memory += memory;
    }
    return meter_spend(&chain->meter,
                       3 * (uint64_t)(count ? to - from : 0) + PAIR_WORK * (uint64_t)count);
}

static bool place_processor(struct balancer *balancer, int u)
{
    const struct way *begins = ways_to(balancer, u);
    int open = 0;
    int reached = 0;
    for (struct way *end = ways_to(balancer, u + 1);
         end < ways_to(balancer, u + 1) + balancer->counts[u + 1]; end++) {
        for (; open < balancer->counts[u] && begins[open].position <= end->position; open++) {
            if (!lengthen_runs(balancer, u, open, reached, begins[open].position))
                return false;
            reached = begins[open].position;
        }
        if (!lengthen_runs(balancer, u, open, reached, end->position))
            return false;
        reached = end->position;
        /* Of equal ways the first stays, which gives the earlier processors the longer runs. */
        for (int k = open - 1; k >= 0; k--)
            try_run(balancer, u, &begins[k], end);
    }
    return true;
}

/* Whether it moved a cut. */
static bool make_pass(struct balancer *balancer, int stride)
{
    struct chain *chain = &balancer->chain;
    int m = chain->model->m;
    lay_grid(balancer, 0, stride);
    for (int u = 0; u < m; u++) {
        lay_grid(balancer, u + 1, stride);
        if (!place_processor(balancer, u))
            return false;
    }
    const struct way *way = ways_to(balancer, m);
    if (way->before < 0)
        return false;
    for (int cut = m - 1; cut > 0; cut--) {
        way = ways_to(balancer, cut) + way->before;
        chain->plan.start[cut] = way->position;
    }
    chain->plan.replicas = balancer->best->replicas;
    meter_spend(&chain->meter, 10 * (uint64_t)chain->model->n);
    bool moved = memcmp(chain->plan.start, balancer->best->start, (size_t)m * sizeof(int)) != 0 &&
                 search_prefer(chain->search, &chain->plan, balancer->tolerance);
    balancer->measures = chain->search->measures;
    return moved;
}

/* Where only the period tells the best plans apart, as on equal devices, the least period is near
 * the most even cuts, and confines them. */
static void try_least_period(struct balancer *balancer)
{
    struct search *search = balancer->chain.search;
    struct model model = *search->model;
    model.objective = PLACER_PERIOD;
    model.max_latency = model.max_cost = INFINITY;
    struct search child;
    if (!search_init_variant(&child, search, &model,
                             LEAST_TIE_WORK +
                                 TIE_WORK_PER_CELL * (uint64_t)model.n * (uint64_t)model.m))
        return;
    child.settings.needs_no_reason = true;
    child.settings.solve(&child);
    if (search_has_plan(&child))
        search_prefer(search, &child.best, balancer->tolerance);
    balancer->measures = search->measures;
    search_release(&child);
}

static void refine(struct balancer *balancer)
{
    struct chain *chain = &balancer->chain;
    double n = chain->model->n;
    double m = chain->model->m;
    if (chain->model->objective != PLACER_PERIOD && n > FEW_SERVICES)
        try_least_period(balancer);
    if (!chain_add_cells(chain) ||
        tighten_bands_roughly(chain, balancer->measures.period * (1 + LONG_SUM_ERROR)) != FOUND)
        return;
    int widest = 0;
    for (int cut = 0; cut <= chain->model->m; cut++)
        widest = int_max(widest, chain->bands[cut].last - chain->bands[cut].first);
    double affordable = sqrt((EVEN_PAIRS + n * m / 64) / (m * (1 + m / PAIR_WORK))) / 2;
    affordable = n <= EXACT_SERVICES ? EXACT_SERVICES : affordable;
    int reach = balancer->reach = int_min((widest + 1) / 2, int_max((int)affordable, LEAST_REACH));
    size_t points = 2 * (size_t)reach + 1;
    if (widest == 0 || !ALLOCATE(&chain->scope, balancer->ways, points * (size_t)(m + 1)) ||
        !ALLOCATE(&chain->scope, balancer->counts, m + 1) ||
        !ALLOCATE(&chain->scope, balancer->loads, (2 * points + 1) * (size_t)m))
        return;
    bool is_exact = widest <= 2 * reach;
    int stride = is_exact ? 1 : (widest + reach - 1) / reach;
    for (; stride > 1; stride = (stride + REFINEMENT - 1) / REFINEMENT)
        make_pass(balancer, stride);
    /* Even an exact pass may free a replica, and then other cuts are the most even. */
    bool is_final = is_exact && !chain->model->has_ranges;
    for (int pass = 0; make_pass(balancer, 1) && !is_final && pass < EVEN_LAST_PASSES;)
        pass++;
}

void even_out_loads(struct search *search)
{
    const struct model *model = search->model;
    assert(search_has_plan(search) && !(search->traits & TRAIT_MANY_ORDERS));
    if (model->m == 1 || model->n == 0 || !search_has_budget(search))
        return;
    struct balancer balancer = {.best = &search->best,
                                .measures = search->measures,
                                .tolerance = model->n > 1000 ? LONG_SUM_ERROR : TIE};
    if (chain_init(&balancer.chain, search, model->precedence.sorted) &&
        (model->n <= FEW_SERVICES || has_ties(&balancer)))
        refine(&balancer);
    meter_flush(&balancer.chain.meter);
    scope_release(&balancer.chain.scope);
}
