#include "solve/problem/problem.h"

#include "model/sample.h"
#include "solve/problem/rank_key.h"
#include "solve/problem/symmetry.h"
#include "solve/search/limits.h"

/* Keeps the link times of a relaxed model far from overflow. */
#define LARGEST_SIZE 1e6

/* A service runs no earlier than those that it follows can, and no later than its followers. */
static bool find_windows(struct problem *problem, struct scope *scope)
{
    const struct model *model = problem->model;
    if (!ALLOCATE(scope, problem->first, problem->n) || !ALLOCATE(scope, problem->last, problem->n))
        return false;
    for (int k = 0; k < problem->n; k++) {
        int i = service_in_order(model, k);
        struct service_list leaders = leaders_of(model, i);
        int u = 0;
        for (int e = 0; e < leaders.count; e++)
            u = int_max(u, problem->first[leaders.items[e]]);
        while (u < problem->m && !service_fits(model, i, u))
            u = next_allowed(&model->services[i], u + 1, problem->m);
        problem->first[i] = u;
        if (u == problem->m) {
            problem->stranded = i;
            return true;
        }
    }
    for (int k = problem->n - 1; k >= 0; k--) {
        int i = service_in_order(model, k);
        struct service_list followers = followers_of(model, i);
        int u = problem->m - 1;
        for (int e = 0; e < followers.count; e++)
            u = int_min(u, problem->last[followers.items[e]]);
        while (!service_fits(model, i, u))
            u = previous_allowed(&model->services[i], u - 1);
        assert(u >= problem->first[i]);
        problem->last[i] = u;
    }
    return true;
}

/* A link sees every shrinking service that may precede it, and only the growing ones that must. */
static void find_least_sizes(struct problem *problem)
{
    double *size = problem->least_size;
    for (int i = 0; i < problem->n; i++) {
        const struct service *service = &problem->model->services[i];
        if (service->data_factor == service->selectivity)
            continue;
        double change = log(service->data_factor) - log(service->selectivity);
        size[(change < 0 ? problem->first[i] : problem->last[i]) + 1] += change;
    }
    double sum = 0;
    for (int u = 0; u <= problem->m; u++) {
        sum += size[u];
        size[u] = sum == 0 ? 1 : smaller(exp(sum) * (1 - 1e-10), LARGEST_SIZE);
    }
}

/* The shrinking services go first, so that data_out is 0 if any order lets the volume underflow. */
static bool find_volumes(struct problem *problem, struct scope *scope)
{
    const struct service *services = problem->model->services;
    if (!ALLOCATE(scope, problem->least_size, problem->m + 1))
        return false;
    find_least_sizes(problem);
    problem->least_share = problem->model->sample ? sample_least_share(problem->model) : 1;
    problem->least_data = volume_after(problem->model->input_size, problem->least_share);
    for (int i = 0; i < problem->n; i++)
        problem->least_data =
            volume_after(problem->least_data, smaller(services[i].data_factor, 1));
    problem->data_out = problem->least_data;
    problem->most_rows = larger(problem->model->input_size, DBL_MIN);
    for (int i = 0; i < problem->n; i++) {
        problem->data_out *= larger(services[i].data_factor, 1);
        problem->most_rows *= larger(services[i].selectivity, 1);
    }
    return true;
}

/* The geometric mean, over a sample of services, of how much faster than usual each runs on u. */
static bool fit_speeds(struct problem *problem, struct scope *scope)
{
    double *speed = ALLOCATE(scope, problem->speed, problem->m);
    if (!speed)
        return false;
    int stride = problem->n / int_min(SPEED_SAMPLES, 1 + SPEED_SAMPLED_COSTS / problem->m) + 1;
    int samples = 0;
    for (int i = 0; i < problem->n && problem->search->traits & TRAIT_COSTS; i += stride) {
        const double *costs = problem->model->services[i].costs;
        double mean = 0;
        int places = 0;
        for (int pass = 0; pass < 2; pass++) {
            for (int u = 0; u < problem->m; u++) {
                double cost = costs ? costs[u] : 1 / problem->model->processors[u].speed;
                if (!(cost > 0 && cost < INFINITY))
                    continue;
                if (pass == 0)
                    mean += (log(cost) - mean) / ++places;
                else
                    speed[u] += mean - log(cost);
            }
        }
        samples += places > 0;
    }
    double fastest = -INFINITY;
    for (int u = 0; u < problem->m; u++) {
        speed[u] = samples ? speed[u] / samples : log(problem->model->processors[u].speed);
        fastest = larger(fastest, speed[u]);
    }
    for (int u = 0; u < problem->m; u++)
        speed[u] = exp(larger(speed[u] - fastest, -40));
    return true;
}

static bool table_costs(struct problem *problem, struct scope *scope)
{
    enum { BAND = 8 }; /* Processors at a time: one cache line of each service's costs. */
    int n = problem->n;
    if (!ALLOCATE(scope, problem->cost, cell(n, problem->m, 0)) ||
        !ALLOCATE(scope, problem->selectivity, n))
        return false;
    for (int band = 0; band < problem->m; band += BAND) {
        for (int i = 0; i < n; i++) {
            problem->selectivity[i] = problem->model->services[i].selectivity;
            for (int u = band; u < int_min(band + BAND, problem->m); u++)
                problem->cost[cell(n, u, i)] = problem_cost(problem, i, u);
            if (!search_pace(problem->search, i, 5 * BAND))
                return false;
        }
    }
    return true;
}

static bool rank_services(struct problem *problem, struct scope *scope)
{
    int n = problem->n;
    SCOPED struct scope scratch = {.search = problem->search};
    struct keyed *keys;
    if (!ALLOCATE(scope, problem->order, cell(n, problem->m, 0)) ||
        !ALLOCATE(scope, problem->place, cell(n, problem->m, 0)) ||
        !ALLOCATE(scope, problem->allowed, problem->m) ||
        !ALLOCATE(scope, problem->filters, problem->m) || !ALLOCATE(&scratch, keys, 2 * n))
        return false;
    for (int u = 0; u < problem->m; u++) {
        for (int i = 0; i < n; i++) {
            double cost = problem->cost[cell(n, u, i)];
            double selectivity = problem->selectivity[i];
            keys[i] = (struct keyed){cost < INFINITY ? rank_key(selectivity, cost) : UINT64_MAX, i};
            problem->allowed[u] += cost < INFINITY;
            problem->filters[u] += cost < INFINITY && selectivity <= 1;
        }
        sort_keyed(keys, keys + n, n);
        for (int k = 0; k < n; k++) {
            problem->order[cell(n, u, k)] = keys[k].item;
            problem->place[cell(n, u, keys[k].item)] = k;
        }
        if (!search_spend(problem->search, 50 * (uint64_t)n) && !search_has_budget(problem->search))
            return false;
    }
    return true;
}

static bool find_symmetry(struct problem *problem, struct scope *scope)
{
    return ALLOCATE(scope, problem->earlier_equal, problem->n) &&
           (find_earlier_equals(problem->model, problem->search->traits, problem->earlier_equal) ||
            search_lacks_memory(problem->search));
}

double fixed_latency(const struct problem *problem)
{
    const struct model *model = problem->model;
    double latency = model->input_size * model->links[0].per_unit +
                     problem->data_out * model->links[model->m].per_unit;
    for (int u = 0; u <= model->m; u++)
        latency += model->links[u].delay;
    return latency;
}

double latency_room(const struct problem *problem)
{
    double ceiling = limit_ceiling_within(problem->model->max_latency, RELAXATION_ERROR);
    return larger(ceiling - fixed_latency(problem), DBL_MIN);
}

bool has_moderate_volumes(const struct model *model)
{
    double span = fabs(log(model->input_size));
    for (int i = 0; i < model->n; i++) {
        const struct service *service = &model->services[i];
        span += fabs(log(service->selectivity));
        span += service->data_factor == service->selectivity ? 0 : fabs(log(size_factor(service)));
    }
    return span < MODERATE_SPAN;
}

struct range rows_range(const struct model *model)
{
    double share = model->sample ? sample_least_share(model) : 1;
    struct range rows = {volume_after(model->input_size, share), model->input_size};
    for (int i = 0; i < model->n; i++) {
        rows.least = volume_after(rows.least, smaller(model->services[i].selectivity, 1));
        rows.most *= larger(model->services[i].selectivity, 1);
    }
    return rows;
}

static bool follow_the_order(struct problem *problem)
{
    const struct model *model = problem->model;
    SCOPED struct scope scratch = {.search = problem->search};
    double *kept = NULL;
    if (model->sample && !ALLOCATE(&scratch, kept, model->n))
        return false;
    if (kept)
        sample_selectivities(model, model->precedence.sorted, model->n, kept);
    double rows = model->input_size;
    for (int k = 0; k < model->n; k++) {
        int i = service_in_order(model, k);
        problem->rows_in[i] = (struct range){rows, rows};
        problem->least_kept[i] = kept ? kept[k] : 1;
        rows = volume_after(rows, model->services[i].selectivity * problem->least_kept[i]);
    }
    return true;
}

/* A sampled service leaves at least what all of them leave, and drops no more of the sample than it
 * does by itself. */
static bool find_ranges(struct problem *problem, struct scope *scope)
{
    const struct model *model = problem->model;
    if (!ALLOCATE(scope, problem->rows_in, model->n) ||
        !ALLOCATE(scope, problem->least_kept, model->n))
        return false;
    if (!(problem->search->traits & TRAIT_MANY_ORDERS))
        return follow_the_order(problem);
    struct range rows = rows_range(model);
    double left = model->sample ? sample_least_share(model) : 1;
    for (int i = 0; i < model->n; i++) {
        double dropped = 1 - pass_rate(model, i);
        problem->rows_in[i] = rows_before(model, rows, i);
        problem->least_kept[i] = dropped > 0 ? left / (left + dropped) : 1;
    }
    return true;
}

bool problem_compile(struct problem *problem, struct search *search, unsigned parts)
{
    static bool (*const makers[])(struct problem *, struct scope *) = {
        find_windows,  find_volumes,  fit_speeds, table_costs,
        rank_services, find_symmetry, find_ranges};
    struct search *base = search->base;
    if (!base->problem && ALLOCATE(&base->tables, base->problem, 1))
        *base->problem = (struct problem){.n = base->model->n, .m = base->model->m, .stranded = -1};
    if (!base->problem)
        return false;
    parts |= parts & PART_RANKS ? PART_COSTS : 0;
    parts |= parts & (PART_COSTS | PART_VOLUMES) ? PART_WINDOWS : 0;
    *problem = *base->problem;
    problem->search = search;
    problem->model = search->model;
    for (size_t k = 0; k < sizeof makers / sizeof *makers && problem->stranded < 0; k++) {
        if (!(parts & ~problem->parts & 1U << k))
            continue;
        const struct allocation *mark = base->tables.first;
        if (!makers[k](problem, &base->tables)) {
            scope_release_since(&base->tables, mark); /* The next caller makes the part anew. */
            return false;
        }
        problem->parts |= 1U << k;
        *base->problem = *problem;
    }
    return true;
}

double problem_least_cost(const struct problem *problem, int i, const double *weight, int *host)
{
    const struct service *service = &problem->model->services[i];
    double least = INFINITY;
    if (weight && service->costs && !service->only_on && service->memory == 0 &&
        replica_cap(problem->model, i) == INFINITY) {
        /* The inner loop of the subgradient steps, which is several times quicker without branches.
         */
        int best = problem->first[i];
        for (int u = best, last = problem->last[i]; u <= last; u++) {
            double cost = service->costs[u] * weight[u];
            best = cost < least ? u : best;
            least = smaller(cost, least);
        }
        *host = best;
        return least;
    }
    for (int u = problem->first[i]; u <= problem->last[i];
         u = next_allowed(service, u + 1, problem->m)) {
        double cost = model_cost(problem->model, i, u) * (weight ? weight[u] : 1);
        if (cost < least && service_fits(problem->model, i, u)) {
            least = cost;
            *host = u;
        }
    }
    return least;
}

bool rank_by_least_cost(struct ranking *ranking, struct scope *scope, const struct problem *problem,
                        const double *weight, int stride)
{
    int n = problem->n;
    if (!ranking->keys &&
        !(ALLOCATE(scope, ranking->order, n) && ALLOCATE(scope, ranking->host, n) &&
          ALLOCATE(scope, ranking->cost, n) && ALLOCATE(scope, ranking->keys, 2 * n)))
        return false;
    bool filters = problem->search->traits & TRAIT_SELECTIVITY;
    int count = 0;
    for (int i = 0; i < n; i += stride) {
        double cost = ranking->cost[i] = problem_least_cost(problem, i, weight, &ranking->host[i]);
        ranking->keys[count] =
            (struct keyed){rank_key(first_selectivity(problem->model, i), cost), i};
        if (!search_pace(problem->search, count++, 40 + 3 * (uint64_t)problem->m))
            return false;
    }
    if (filters)
        sort_keyed(ranking->keys, ranking->keys + count, count);
    for (int k = 0; k < count; k++)
        ranking->order[k] = ranking->keys[k].item;
    ranking->count = count;
    return true;
}

bool problem_offer_hosts(const struct problem *problem, const int *host)
{
    assert(problem->parts & PART_RANKS);
    SCOPED struct scope scope = {.search = problem->search};
    int *sequence;
    if (!ALLOCATE(&scope, sequence, problem->n))
        return false;
    for (int u = 0, count = 0; u < problem->m; u++) {
        const int *order = &problem->order[cell(problem->n, u, 0)];
        for (int k = 0; k < problem->n; k++) {
            if (host[order[k]] == u)
                sequence[count++] = order[k];
        }
    }
    search_spend(problem->search, cell(problem->n, problem->m + 20, 0));
    return search_offer_hosts(problem->search, sequence, host);
}
