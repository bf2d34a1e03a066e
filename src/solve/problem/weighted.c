#include "solve/problem/weighted.h"

#include "solve/search/limits.h"

double total_rent(const struct model *model)
{
    double rent = 0;
    for (int u = 0; u < model->m; u++)
        rent += least_replicas(model, u) * processor_rent(model, u);
    return rent;
}

/* The function rises to 1 at one row, stays there up to a whole batch, and then rises again on a
 * line through the origin. Before that, its convex envelope is a chord. */
struct line line_below_batches(double batch_size, struct range rows, double usual)
{
    if (batch_size == 1 || rows.least >= batch_size || smaller(usual, rows.most) > batch_size)
        return (struct line){1 / batch_size, 0};
    if (rows.least >= 1)
        return (struct line){0, 1};
    if (rows.most <= 1)
        return (struct line){1, 0};
    double slope = (1 - rows.least) / (smaller(batch_size, rows.most) - rows.least);
    return (struct line){slope, rows.least * (1 - slope)};
}

static struct line fit_line(double height, double batch_size, struct range rows, double usual)
{
    if (rows.least == rows.most)
        return (struct line){0, height * batches(rows.least, batch_size)};
    struct line line = line_below_batches(batch_size, rows, usual);
    return (struct line){height * line.slope, height * line.intercept};
}

/* Whether the plan stays valid, and nothing but service i's own time can rise, if that service is
 * moved to the very end. */
static bool may_go_last(const struct model *model, int i)
{
    const struct service *service = &model->services[i];
    return service->selectivity > 1 && service->data_factor >= 1 &&
           followers_of(model, i).count == 0 && model_cost(model, i, model->m - 1) < INFINITY;
}

/* No plan of least latency has more rows anywhere. Only expanding services raise the rows. Were one
 * to leave more than the output times its cost on the last processor over its cost where it is, it
 * would do better at the very end. */
static double most_rows_when_best(const struct problem *problem)
{
    const struct model *model = problem->model;
    unsigned obstacles =
        TRAIT_MEMORY | TRAIT_MIN_SERVICES | SIZING_TRAITS | TRAIT_MAX_PERIOD | TRAIT_MAX_COST;
    if (model->objective != PLACER_LATENCY || problem->search->traits & obstacles)
        return INFINITY;
    struct range all = rows_range(model);
    double output = all.least * (all.most / model->input_size);
    double most = model->input_size;
    double others = 1; /* What the services that may not go last expand by. */
    for (int i = 0; i < model->n; i++) {
        if (!may_go_last(model, i)) {
            others *= larger(model->services[i].selectivity, 1);
            continue;
        }
        double least = INFINITY;
        for (int u = 0; u < model->m; u++)
            least = smaller(model_cost(model, i, u), least);
        if (!(least > 0 && output >= DBL_MIN) ||
            !search_pace(problem->search, i, 3 * (uint64_t)model->m))
            return INFINITY;
        most = larger(most, output * (model_cost(model, i, model->m - 1) / least));
    }
    return most * others * (1 + LONG_PRODUCT_ERROR);
}

double most_rows_within(const struct web_service *service, double period)
{
    if (service->longest_interval == 0)
        return INFINITY;
    double calls = limit_ceiling_within(period, RELAXATION_ERROR) / service->longest_interval;
    return calls < 1 ? calls : calls * service->batch_size;
}

bool fit_remote_lines(struct remote_lines **lines, struct scope *scope,
                      const struct problem *problem)
{
    struct search *search = problem->search;
    const struct model *model = problem->model;
    *lines = NULL;
    if (!(search->traits & TRAIT_REMOTE))
        return true;
    assert(problem->parts & PART_RANGES);
    SCOPED struct scope scratch = {.search = search};
    double *usual;
    if (!ALLOCATE(scope, *lines, model->n) || !ALLOCATE(&scratch, usual, model->n))
        return false;
    search_best_rows(search, usual);
    double most = search->traits & TRAIT_MANY_ORDERS ? most_rows_when_best(problem) : INFINITY;
    double period = model->max_period;
    if (model->objective == PLACER_PERIOD)
        period = smaller(period, search_value(search));
    for (int i = 0; i < model->n; i++) {
        const struct web_service *service = &model->web[i];
        struct wait_shape wait = wait_shape_of(service);
        struct range rows = problem->rows_in[i];
        double useful = smaller(most_rows_within(service, period), most);
        rows.most = useful > rows.least ? smaller(rows.most, useful) : rows.most;
        (*lines)[i] =
            (struct remote_lines){fit_line(1, service->batch_size, rows, usual[i]),
                                  fit_line(wait.height, wait.rows_at_once, rows, usual[i])};
    }
    return true;
}

double least_weighted_cost(const struct multipliers *by, const struct problem *problem, int i,
                           int *host)
{
    double least = INFINITY;
    *host = problem->first[i];
    for (int u = problem->first[i]; u <= problem->last[i]; u++) {
        double cost = weighted_cost(by, problem, i, u);
        *host = cost < least ? u : *host;
        least = smaller(cost, least);
    }
    return least;
}

double least_vendor_load(const struct problem *problem)
{
    const struct model *model = problem->model;
    double quota_loads[MOST_QUOTAS] = {0};
    double longest = 0;
    for (int i = 0; model->web && i < model->n; i++) {
        const struct web_service *service = &model->web[i];
        double calls = remote_calls(service, problem->rows_in[i].least);
        longest = larger(longest, calls * service->interval);
        for (int k = 0; k < service->use_count; k++)
            longest = larger(longest, quota_loads[service->uses[k].quota] +=
                                      calls * service->uses[k].interval);
    }
    return longest;
}
