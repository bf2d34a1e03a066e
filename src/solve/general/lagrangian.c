#include "solve/general/lagrangian.h"

#include "solve/heuristics/cuts.h"

bool lagrangian_suits(const struct search *search)
{
    const struct model *model = search->model;
    return search->traits & (TRAIT_SIZING | (LIMIT_TRAITS & ~limit_trait(model->objective))) &&
           !model->sample && cell(model->n, model->m, 0) <= GENERAL_TABLED_COSTS;
}

static bool open_climb(struct lagrangian *lagrangian, struct scope *scope,
                       const struct problem *problem, const double *weights)
{
    lagrangian->step = LAGRANGIAN_FIRST_STEP;
    return limit_ascent_init(&lagrangian->ascent, scope, problem, weights) &&
           fit_remote_lines(&lagrangian->lines, scope, problem) &&
           blank_relaxation_init(&lagrangian->weighted, &lagrangian->costs, scope, problem) &&
           ALLOCATE(scope, lagrangian->plan.order, problem->n) &&
           ALLOCATE(scope, lagrangian->plan.start, problem->m + 1) &&
           ALLOCATE(scope, lagrangian->readings.stages, problem->m) &&
           ALLOCATE(scope, lagrangian->order, 2 * problem->n);
}

/* False if a figure is larger than the methods can compute with. */
static bool weigh(struct lagrangian *lagrangian, const struct problem *problem)
{
    const struct model *model = problem->model;
    const struct multipliers *by = &lagrangian->ascent.now;
    struct relaxation *weighted = &lagrangian->weighted;
    double largest = 0;
    weighted->offset = by->money * total_rent(model);
    for (int i = 0; i < model->n; i++) {
        struct line line = weighted_service(by, model, lagrangian->lines, i);
        weighted->offset += line.intercept;
        for (int u = 0; u < model->m; u++) {
            double cost = lagrangian->costs[cell(model->m, i, u)] =
                weighted_cost(by, problem, i, u) + line.slope;
            largest = problem_cost(problem, i, u) < INFINITY ? larger(largest, cost) : largest;
        }
    }
    for (int u = 0; u <= model->m; u++) {
        struct link *link = &weighted->links[u];
        *link = weighted_link(by, model, u);
        link->per_unit *= problem->least_size[u];
        largest = larger(largest, link->per_unit + link->delay);
    }
    return largest * larger(problem->most_rows, 1) <= LARGEST_FIGURE;
}

/* What the weighted model's plan uses in the real one. Memory is left unweighted. */
static void measure_use(struct lagrangian *lagrangian, const struct model *model)
{
    struct multipliers *used = &lagrangian->ascent.used;
    lagrangian->readings.quota_loads = used->quota;
    struct measures measures = plan_read(model, &lagrangian->plan, lagrangian->readings);
    used->latency = measures.latency;
    used->money = measures.cost;
    for (int u = 0; u < model->m; u++) {
        const struct stage *stage = &lagrangian->readings.stages[u];
        used->busy[u] =
            stage->compute_time + (model->overlap ? 0 : stage->receive_time + stage->send_time);
        used->money -= model->processors[u].optional_replicas * processor_rent(model, u);
    }
}

/* A bound on the sum at the present multipliers; NAN if it was not found. */
static double solve_weighted(struct lagrangian *lagrangian, const struct problem *problem)
{
    struct search child;
    if (!weigh(lagrangian, problem) ||
        !search_init_child(&child, problem->search, &lagrangian->weighted.model,
                           LAGRANGIAN_WORK_PER_CELL * cell(problem->n, problem->m, 0)))
        return NAN;
    child.settings.threads = 1;
    child.settings.gap = larger(child.settings.gap, LAGRANGIAN_GAP);
    if (lagrangian->rounds++ > 0)
        search_offer(&child, &lagrangian->plan);
    child.settings.solve(&child);
    double sum = relaxed_bound(&lagrangian->weighted,
                               bound_for_every_order(child.model, search_bound(&child))) *
                 (1 - LONG_PRODUCT_ERROR);
    bool has_plan = search_copy_best(&child, &lagrangian->plan);
    search_release(&child);
    return has_plan ? sum : NAN;
}

double least_weighted_busy(struct lagrangian *lagrangian, struct scope *scope,
                           const struct problem *problem, const double *weights, double *busy)
{
    if (lagrangian->rounds == 0 && !open_climb(lagrangian, scope, problem, weights))
        return NAN;
    struct multipliers *by = &lagrangian->ascent.now;
    *by = (struct multipliers){.busy = by->busy};
    memcpy(by->busy, weights, (size_t)problem->m * sizeof *weights);
    double sum = solve_weighted(lagrangian, problem);
    if (!isfinite(sum))
        return NAN;
    measure_use(lagrangian, problem->model);
    memcpy(busy, lagrangian->ascent.used.busy, (size_t)problem->m * sizeof *busy);
    return sum;
}

void lagrangian_climb(struct lagrangian *lagrangian, struct scope *scope,
                      const struct problem *problem, const double *weights, uint64_t effort)
{
    struct search *search = problem->search;
    if (!lagrangian->is_out && lagrangian->rounds == 0)
        lagrangian->is_out = !open_climb(lagrangian, scope, problem, weights);
    for (uint64_t end = search_work(search) + effort;
         !lagrangian->is_out && search_work(search) < end;) {
        double sum = solve_weighted(lagrangian, problem);
        double bound = bound_from_sum(&lagrangian->ascent.now, problem->model, sum);
        lagrangian->is_out = !isfinite(bound);
        if (lagrangian->is_out)
            return;
        search_raise_bound(search, bound);
        if (!search_spend(search, 20 * cell(problem->n, problem->m, 0)))
            return;
        precedence_order(problem->model, lagrangian->plan.order, lagrangian->order,
                         lagrangian->order + problem->n);
        offer_best_cuts(search, lagrangian->order);
        measure_use(lagrangian, problem->model);
        if (bound <= lagrangian->ascent.highest && ++lagrangian->stalls % LAGRANGIAN_STALLS == 0)
            lagrangian->step /= 2;
        lagrangian->is_out = !limit_ascent_step(&lagrangian->ascent, bound, lagrangian->step) ||
                             lagrangian->step < LAGRANGIAN_LEAST_STEP ||
                             lagrangian->rounds >= LIMIT_ROUNDS;
    }
}
