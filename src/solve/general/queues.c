#include "solve/general/queues.h"

#include "model/sample.h"
#include "solve/problem/rank_key.h"
#include "util/bitset.h"

/* Figures per row are capped, which keeps them true bounds and keeps infinities out. */
#define CAP 1e300

struct builder {
    const struct problem *problem;
    const struct multipliers *by;
    const double *speed; /* NULL for all ones. */
    double *slopes;      /* Of each service: what it adds for each row wherever it runs. */
    struct job *jobs;    /* The services, then a stack of link groups, the first on top. */
    int count;
    struct keyed *ranks;
};

static uint64_t job_rank(struct job job)
{
    return rank_key(job.factor, job.cost);
}

/* Links keep their order, so one that would rather run after the next is joined to it. */
static void push_link(struct builder *builder, int u, double per_unit)
{
    const struct problem *problem = builder->problem;
    const double *speed = builder->speed;
    struct job link = {per_unit * problem->least_size[u] * speed[u - 1], speed[u - 1] / speed[u],
                       problem->n};
    while (builder->count > problem->n &&
           job_rank(link) >= job_rank(builder->jobs[builder->count - 1])) {
        struct job later = builder->jobs[--builder->count];
        link.cost += link.factor * later.cost;
        link.factor *= later.factor;
    }
    builder->jobs[builder->count++] = link;
}

static void add_processor(struct builder *builder, struct queue *queue, int u)
{
    const struct problem *problem = builder->problem;
    struct link link = weighted_link(builder->by, problem->model, u + 1);
    if (u + 1 == problem->m) {
        queue->constant[u] = link.per_unit * problem->data_out + link.delay;
    } else {
        queue->constant[u] = queue->constant[u + 1] + link.delay;
        if (builder->speed)
            push_link(builder, u + 1, link.per_unit);
        else
            queue->per_data[u] = queue->per_data[u + 1] + link.per_unit;
    }
    double speed = builder->speed ? builder->speed[u] : 1;
    for (int i = 0; i < problem->n; i++) {
        double cost = weighted_cost(builder->by, problem, i, u) + builder->slopes[i];
        builder->jobs[i].cost = smaller(cost * speed, builder->jobs[i].cost);
    }
    for (int k = 0; k < builder->count; k++)
        builder->ranks[k] = (struct keyed){job_rank(builder->jobs[k]), k};
    sort_keyed(builder->ranks, builder->ranks + builder->count, builder->count);
    struct job *jobs = queue->jobs + cell(problem->n + problem->m, u, 0);
    for (int k = 0; k < builder->count; k++) {
        jobs[k] = builder->jobs[builder->ranks[k].item];
        jobs[k].cost /= speed;
    }
    queue->lengths[u] = builder->count;
}

static bool table_dear_rows(struct queue *queue, struct scope *scope, struct survey *survey)
{
    const struct problem *problem = survey->problem;
    double *costs = survey->suffix;
    for (int u = 0; u < problem->m; u++) {
        const struct job *jobs = queue->jobs + cell(problem->n + problem->m, u, 0);
        for (int k = 0; k < problem->n; k++)
            costs[jobs[k].service] = jobs[k].cost;
        if (u == 0 && !dear_rows_init(&queue->dear, scope, costs))
            return false;
        dear_rows_fill(&queue->dear, problem->search, u, costs);
    }
    return search_spend(problem->search, 0);
}

bool queue_init(struct queue *queue, struct scope *scope, struct survey *survey,
                const struct multipliers *by, const struct remote_lines *lines,
                const double *speeds)
{
    const struct problem *problem = survey->problem;
    const struct model *model = problem->model;
    size_t places = (size_t)problem->n + (size_t)problem->m;
    struct builder builder = {problem,           by,         speeds,       survey->suffix,
                              survey->remaining, problem->n, survey->ranks};
    queue->has_links = speeds;
    ALLOCATE(scope, queue->jobs, (size_t)problem->m * places);
    ALLOCATE(scope, queue->lengths, problem->m);
    ALLOCATE(scope, queue->per_data, 2 * problem->m);
    ALLOCATE(scope, queue->per_row, 3 * places);
    if (scope->failed)
        return false;
    queue->constant = queue->per_data + problem->m;
    queue->fixed = queue->per_row + places;
    queue->intercepts = lines ? queue->fixed + places : NULL;
    for (int i = 0; i < problem->n; i++) {
        struct line line = weighted_service(by, model, lines, i);
        double kept = model->sample ? problem->least_kept[i] : 1;
        builder.jobs[i] = (struct job){CAP, problem->selectivity[i] * kept, i};
        builder.slopes[i] = line.slope;
        if (lines)
            queue->intercepts[i] = line.intercept;
    }
    for (int u = problem->m - 1; u >= 0; u--) {
        add_processor(&builder, queue, u);
        if (!search_spend(problem->search, 50 * places))
            return false;
    }
    return !model->sample || speeds || table_dear_rows(queue, scope, survey);
}

bool survey_init(struct survey *survey, struct scope *scope, const struct problem *problem)
{
    size_t places = (size_t)problem->n + (size_t)problem->m + 1;
    const struct sample *sample = problem->model->sample;
    *survey = (struct survey){.problem = problem};
    ALLOCATE(scope, survey->left, places);
    ALLOCATE(scope, survey->kept, 3 * places);
    ALLOCATE(scope, survey->remaining, places);
    ALLOCATE(scope, survey->ranks, 2 * places);
    if (sample)
        ALLOCATE(scope, survey->alive, 2 * sample->words);
    if (scope->failed)
        return false;
    survey->shrink = survey->kept + places;
    survey->suffix = survey->shrink + places;
    for (int i = 0; i <= problem->n; i++)
        survey->kept[i] = 1;
    return true;
}

/* ---- Surveys ---- */

static void survey_sample(struct survey *survey)
{
    const struct model *model = survey->problem->model;
    const struct sample *sample = model->sample;
    struct survivors now = whole_sample(sample);
    const uint64_t *alive = sample->every;
    for (int i = 0; i < model->n; i++) {
        const struct web_service *service = &model->web[i];
        if (service->passes && bitset_has(survey->set, i)) {
            survivors_advance(&now, sample_filter(sample, survey->alive, alive, service->passes),
                              service->pass_rate);
            alive = survey->alive;
        }
    }
    double share = survivors_share(sample, now);
    double least = share > 0 ? smaller(survey->problem->least_share / share, 1) : 0;
    survey->least_rows = least;
    survey->sample_left = alive;
    survey->row_share = now.count > 0 ? 1 / (now.count + now.added_row) : 0;
    survey->shrink[model->n] *= least;
    for (int k = 0; k < survey->count; k++) {
        int i = survey->left[k];
        const struct web_service *service = &model->web[i];
        struct survivors next = now;
        if (service->passes)
            survey->kept[i] = survivors_advance(
                &next, sample_filter(sample, survey->alive + sample->words, alive, service->passes),
                service->pass_rate);
        survey->shrink[i] *=
            least > 0 && survey->kept[i] > 0 ? smaller(least / survey->kept[i], 1) : 0;
        survey->least_rows =
            volume_after(survey->least_rows, smaller(model->services[i].selectivity, 1));
        survey->row_share =
            volume_after(survey->row_share, smaller(model->services[i].selectivity, 1));
    }
}

void survey_set(struct survey *survey, const uint64_t *set)
{
    const struct model *model = survey->problem->model;
    double before = 1;
    double after = 1;
    double memory = 0;
    int count = 0;
    for (int w = 0; w * WORD_BITS < model->n; w++) {
        for (uint64_t rest = ~set[w]; rest && w * WORD_BITS + __builtin_ctzll(rest) < model->n;
             rest &= rest - 1) {
            int i = survey->left[count++] = w * WORD_BITS + __builtin_ctzll(rest);
            survey->shrink[i] = before;
            before = volume_after(before, smaller(model->services[i].data_factor, 1));
            memory += model->services[i].memory;
        }
    }
    for (int k = count - 1; k >= 0; k--) {
        int i = survey->left[k];
        survey->shrink[i] *= after;
        after = volume_after(after, smaller(model->services[i].data_factor, 1));
    }
    survey->shrink[model->n] = before;
    survey->memory_needed = memory;
    survey->set = set;
    survey->count = count;
    if (model->sample)
        survey_sample(survey);
}

/* Adds up each service's others from both ends, since taking one off the total could lose them. */
static void add_up_intercepts(const struct survey *survey, struct queue *queue)
{
    double before = 0;
    double after = 0;
    for (int k = 0; k < survey->count; k++) {
        queue->fixed[survey->left[k]] = before;
        before += queue->intercepts[survey->left[k]];
    }
    for (int k = survey->count - 1; k >= 0; k--) {
        queue->fixed[survey->left[k]] += after;
        after += queue->intercepts[survey->left[k]];
    }
    queue->fixed[survey->problem->n] = before;
}

static double share_kept(const struct survey *survey, int i)
{
    return survey->kept[i] * smaller(survey->problem->model->services[i].selectivity, 1);
}

/* A second bound, for a sample. No service will drop more rows than it would now, and the rows that
 * pass them all pay for everything. The other rows pay least if the services with the most drops
 * for their cost come first, dropping rows evenly while they run. The subset
 * `apart` of the dear rows is left out of that, and pays what its table says. */
static void bound_by_drops(struct survey *survey, struct queue *queue, int u, unsigned apart)
{
    const struct dear_rows *dear = &queue->dear;
    const struct model *model = survey->problem->model;
    struct job *jobs = survey->remaining; /* From here on, `factor` is the share that one drops. */
    double all_costs = 0;
    double least_cost = CAP;
    for (int k = 0; k < survey->count; k++) {
        int i = jobs[k].service;
        double dropped_apart = survey->row_share * dear->weight[apart & dear->dropped_by[i]];
        jobs[k].factor = larger(1 - share_kept(survey, i) - dropped_apart, 0);
        survey->ranks[k] = (struct keyed){
            jobs[k].factor > 0 ? key_of(jobs[k].cost / jobs[k].factor) : UINT64_MAX, k};
        all_costs += jobs[k].cost;
        least_cost = jobs[k].factor > 0 ? smaller(least_cost, jobs[k].cost) : least_cost;
    }
    if (!(all_costs < LARGEST_FIGURE))
        return;
    sort_keyed(survey->ranks, survey->ranks + survey->count, survey->count);

    /* `paid` is what the droppable rows pay. suffix[k] is the part of it that goes if job k runs
     * now: what its own rows paid, and its cost for those that are dropped later. */
    double droppable = larger(1 - survey->least_rows - survey->row_share * dear->weight[apart], 0);
    double left = droppable;
    double spent = 0;
    double paid = 0;
    for (int k = 0; k < survey->count; k++) {
        const struct job *job = &jobs[survey->ranks[k].item];
        double dropped = clamp(left, 0, job->factor);
        double used = dropped > 0 ? job->cost * (dropped / job->factor) : 0;
        left -= dropped;
        /* Rows that it would drop now, and that went earlier in the queue, paid `spent` at most. */
        survey->suffix[k] = dropped * (spent + used / 2) +
                            (job->factor - dropped) * (spent + used) + job->cost * larger(left, 0);
        paid += dropped * (spent + used / 2);
        spent += used;
    }
    /* A row is really dropped when its service ends, and not halfway through. */
    double late = least_cost < CAP ? least_cost / 2 : 0;
    double margin = RELAXATION_ERROR * all_costs;
    double *per_row = queue->per_row;
    per_row[model->n] =
        larger(per_row[model->n], survey->least_rows * all_costs + paid + late * droppable +
                                      survey->row_share * dear_rows_pay(dear, u, apart) - margin);
    for (int k = 0; k < survey->count; k++) {
        const struct job *job = &jobs[survey->ranks[k].item];
        double rest = survey->least_rows * (all_costs - job->cost) +
                      larger(paid - survey->suffix[k], 0) + late * (droppable - job->factor) -
                      margin;
        rest += survey->row_share * dear_rows_pay(dear, u, apart & ~dear->dropped_by[job->service]);
        double kept = share_kept(survey, job->service);
        if (rest > 0 && kept > 0)
            per_row[job->service] = larger(per_row[job->service], rest / (kept + DBL_EPSILON));
    }
}

void survey_queue(struct survey *survey, struct queue *queue, int u)
{
    const struct problem *problem = survey->problem;
    const struct job *jobs = queue->jobs + cell(problem->n + problem->m, u, 0);
    struct job *remaining = survey->remaining;
    int count = 0;
    for (int k = 0; k < queue->lengths[u]; k++) {
        remaining[count] = jobs[k];
        count += !bitset_has(survey->set, jobs[k].service);
    }
    double rest = 0;
    for (int k = count - 1; k >= 0; k--) {
        survey->suffix[k] = rest;
        rest = smaller(remaining[k].cost + remaining[k].factor * rest, CAP);
    }
    double spent = 0;
    double rows = 1;
    for (int k = 0; k < count; k++) {
        queue->per_row[remaining[k].service] = smaller(spent + rows * survey->suffix[k], CAP);
        spent += rows * remaining[k].cost;
        rows = smaller(volume_after(rows, remaining[k].factor), CAP);
    }
    queue->per_row[problem->n] = rest;
    if (queue->intercepts)
        add_up_intercepts(survey, queue);
    if (!problem->model->sample || queue->has_links)
        return;
    /* Set apart, the dear rows no longer wait for the others' services. Either may be higher. */
    bound_by_drops(survey, queue, u, 0);
    unsigned dear = dear_rows_among(&queue->dear, survey->sample_left);
    if (dear)
        bound_by_drops(survey, queue, u, dear);
}
