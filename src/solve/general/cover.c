/* A bound for many correlated filters, from the linear program for pipelined set cover.
 *
 * Relax the chain to one processor, on which each service has its least weighted cost w. A plan
 * then costs the area under the curve of the share of rows left against the cost spent on a row.
 * For any slope t, that curve lies above the line L(t) - t * spent, where
 *
 *     L(t) = the least, over all sets S, of share(S) + t * w(S)
 *
 * Give each row r a multiplier y(r), up to its weight. Then L(t) is at least the sum of y, less
 * whatever the y of the rows that a service drops exceed its t * w. Any y is valid. Good ones come
 * from the method of multipliers on the linear program in which x(i) of each service is taken.
 *
 * Each inner link adds a bound of the same kind. A service that runs before it costs more than one
 * that may also use the next processor, and the rows that are left then pay for the link. */
#include "solve/general/parts.h"

#include "model/sample.h"

struct cover {
    const struct problem *problem;
    const struct sample *sample;
    double *costs, *taken, *drops; /* Of each service: w, x, and the share that it drops alone. */
    double all_costs;
    double *earlier;          /* Of each service: its least cost before the link in hand. */
    double *centre, *covered; /* Of each row: y over its weight, and the sum of x that drop it. */
    uint64_t pass_work;
};

/* The rows of word w that a sampled service drops. */
static uint64_t dropped_by(const struct cover *cover, int i, size_t w)
{
    return cover->sample->every[w] & ~cover->problem->model->web[i].passes[w];
}

static size_t lowest_row(size_t w, uint64_t rows)
{
    return w * WORD_BITS + (size_t)__builtin_ctzll(rows);
}

static double row_weight(const struct sample *sample, size_t w)
{
    return (double)((uint64_t)1 << sample->shifts[w]) / (sample->rows + 1);
}

static inline double multiplier_of(const struct cover *cover, size_t row)
{
    return clamp(cover->centre[row] + COVER_PENALTY * (1 - cover->covered[row]), 0, 1);
}

/* The multipliers of the rows that service i drops. */
static double claims_on(const struct cover *cover, int i)
{
    if (!service_is_sampled(cover->problem->model, i))
        return cover->drops[i];
    double sum = 0;
    for (size_t w = 0; w < cover->sample->words; w++) {
        double in_word = 0;
        for (uint64_t rest = dropped_by(cover, i, w); rest; rest &= rest - 1)
            in_word += multiplier_of(cover, lowest_row(w, rest));
        sum += in_word * row_weight(cover->sample, w);
    }
    return sum;
}

/* One step on each x, and then on the y. */
static void take_pass(struct cover *cover, double slope)
{
    for (int i = 0; i < cover->problem->n; i++) {
        if (!service_is_sampled(cover->problem->model, i) || cover->drops[i] == 0)
            continue;
        double step =
            (claims_on(cover, i) - slope * cover->costs[i]) / (COVER_PENALTY * cover->drops[i]);
        double change = clamp(cover->taken[i] + step, 0, 1) - cover->taken[i];
        cover->taken[i] += change;
        for (size_t w = 0; change != 0 && w < cover->sample->words; w++) {
            for (uint64_t rest = dropped_by(cover, i, w); rest; rest &= rest - 1)
                cover->covered[lowest_row(w, rest)] += change;
        }
    }
    for (size_t row = 0; row < cover->sample->words * WORD_BITS; row++)
        cover->centre[row] = multiplier_of(cover, row);
}

/* A lower bound on L(slope). */
static double line_height(const struct cover *cover, double slope)
{
    double height = 0;
    for (size_t w = 0; w < cover->sample->words; w++) {
        for (uint64_t rest = cover->sample->every[w]; rest; rest &= rest - 1)
            height += multiplier_of(cover, lowest_row(w, rest)) * row_weight(cover->sample, w);
    }
    for (int i = 0; i < cover->problem->n; i++)
        height -= larger(claims_on(cover, i) - slope * cover->costs[i], 0);
    return height - LONG_PRODUCT_ERROR;
}

/* A lower bound on the share of rows left above the floor, by the cost spent on a row. */
struct curve {
    double floor;
    double spent, area; /* So far. */
    double toll;        /* What a row pays to leave early; INFINITY if it cannot. */
    double least_paid;  /* By all the rows, if they leave at some point so far. */
};

static void leave_here(struct curve *curve, double above_floor)
{
    double left = curve->floor + larger(above_floor, 0);
    if (curve->toll < INFINITY)
        curve->least_paid = smaller(curve->floor * curve->spent + curve->area + curve->toll * left,
                                    curve->least_paid);
}

/* Follows a line as far as `end`. What is paid is concave along it, so it is least at one end. */
static void follow_line(struct curve *curve, double slope, double height, double end)
{
    leave_here(curve, height - slope * curve->spent);
    curve->area += (end - curve->spent) * larger(height - slope * (curve->spent + end) / 2, 0);
    curve->spent = end;
    leave_here(curve, height - slope * end);
}

/* Whether the rest of the curve is of no account. */
static bool is_done(const struct cover *cover, const struct curve *curve, double height)
{
    double mean = curve->floor + curve->area / smaller(cover->all_costs, curve->toll);
    double least_later = curve->floor * (curve->spent + curve->toll) + curve->area;
    return height < COVER_NEGLIGIBLE * mean ||
           (curve->toll < INFINITY && least_later >= curve->least_paid);
}

/* Follows each line as far as it is above the next. Where that is not the highest of them all it is
 * still below the true curve. False if the search is to stop. */
static bool follow_lines(struct cover *cover, struct curve *curve, int passes)
{
    double slope = 0;
    for (int i = 0; i < cover->problem->n; i++)
        slope = larger(slope, cover->costs[i] > 0 ? cover->drops[i] / cover->costs[i] : 0);
    double steeper = 0, steeper_height = 0;
    for (int k = 0; k <= COVER_SLOPES && slope > 0 && slope < LARGEST_FIGURE;
         k++, slope *= COVER_SLOPE_RATIO) {
        double height = 0;
        bool is_last = k == COVER_SLOPES || (k > 0 && is_done(cover, curve, steeper_height));
        for (int pass = 0; !is_last && pass < passes; pass++) {
            take_pass(cover, slope);
            height = pass % 4 == 3 || pass + 1 == passes
                         ? larger(height, line_height(cover, slope) - curve->floor)
                         : height;
            if (!search_spend(cover->problem->search, cover->pass_work))
                return false;
        }
        if (k > 0) {
            double crossing = (steeper_height - height) / (steeper - (is_last ? 0 : slope));
            double end = smaller(smaller(crossing, steeper_height / steeper), cover->all_costs);
            follow_line(curve, steeper, steeper_height, larger(end, curve->spent));
        }
        if (is_last)
            break;
        steeper = slope;
        steeper_height = height;
    }
    leave_here(curve, 0);
    return true;
}

/* The curve takes rows to be dropped evenly while a service runs. They really pay for all of it. */
static double second_halves(struct cover *cover)
{
    const struct model *model = cover->problem->model;
    double *cheapest = cover->covered;
    double kept = 1;
    size_t rows = cover->sample->words * WORD_BITS;
    for (size_t row = 0; row < rows; row++)
        cheapest[row] = INFINITY;
    for (int i = 0; i < model->n; i++) {
        kept = volume_after(kept, smaller(model->services[i].selectivity, 1));
        for (size_t w = 0; service_is_sampled(model, i) && w < cover->sample->words; w++) {
            for (uint64_t rest = dropped_by(cover, i, w); rest; rest &= rest - 1)
                cheapest[lowest_row(w, rest)] =
                    smaller(cheapest[lowest_row(w, rest)], cover->costs[i]);
        }
    }
    double sum = 0;
    for (size_t row = 0; row < rows; row++) {
        sum += cheapest[row] < INFINITY
                   ? cheapest[row] / 2 * row_weight(cover->sample, row / WORD_BITS)
                   : 0;
        cheapest[row] = 0;
    }
    return sum * kept;
}

/* Sets the services' costs, and returns what does not depend on the order. Negative if the search
 * is to stop. */
static double weigh(struct cover *cover, const struct multipliers *by,
                    const struct remote_lines *lines)
{
    const struct problem *problem = cover->problem;
    const struct model *model = problem->model;
    double constant = by->money * total_rent(model);
    for (int u = 0; u <= model->m; u++) {
        struct link link = weighted_link(by, model, u);
        bool is_inner = u > 0 && u < model->m;
        constant += (is_inner ? 0 : least_data_on(problem, u) * link.per_unit) + link.delay;
    }
    double dropped = 1;
    for (int i = 0, host = 0; i < model->n; i++) {
        struct line line = weighted_service(by, model, lines, i);
        cover->all_costs += cover->costs[i] =
            least_weighted_cost(by, problem, i, &host) + line.slope;
        cover->drops[i] = 1 - smaller(first_selectivity(model, i), 1);
        constant += line.intercept;
        dropped += service_is_sampled(model, i) ? cover->drops[i] + 0.02 : 0;
        if (!search_pace(problem->search, i, 5 * (uint64_t)model->m))
            return -1;
    }
    cover->pass_work = (uint64_t)(3 * dropped * (double)(cover->sample->words * WORD_BITS));
    return constant;
}

/* What inner link u adds, with what the services before it lose by not having processor u to
 * choose from. Call it for each link in turn. Negative if the search is to stop. */
static double bound_link(struct cover *cover, const struct multipliers *by, int u, double floor,
                         int passes)
{
    const struct problem *problem = cover->problem;
    const struct model *model = problem->model;
    double per_unit = weighted_link(by, model, u).per_unit;
    cover->all_costs = 0;
    for (int i = 0; i < model->n; i++) {
        double before = cover->earlier[i] =
            smaller(u > 1 ? cover->earlier[i] : INFINITY, weighted_cost(by, problem, i, u - 1));
        cover->costs[i] =
            before < INFINITY ? larger(before - weighted_cost(by, problem, i, u), 0) : INFINITY;
        cover->all_costs += cover->costs[i];
        cover->taken[i] = 0;
    }
    if (per_unit == 0 || per_unit > LARGEST_FIGURE)
        return least_data_on(problem, u) * per_unit;
    size_t rows = cover->sample->words * WORD_BITS;
    memset(cover->centre, 0, rows * sizeof(double));
    memset(cover->covered, 0, rows * sizeof(double));
    struct curve curve = {floor, .toll = per_unit * problem->least_size[u], .least_paid = INFINITY};
    if (!follow_lines(cover, &curve, passes))
        return -1;
    return larger(model->input_size * curve.least_paid, least_data_on(problem, u) * per_unit);
}

double cover_bound(const struct problem *problem, double *weights, uint64_t effort, bool *is_final)
{
    const struct model *model = problem->model;
    SCOPED struct scope scope = {.search = problem->search};
    struct cover cover = {problem, .sample = model->sample};
    struct multipliers by = model->objective == PLACER_PERIOD
                                ? (struct multipliers){.busy = weights}
                                : sum_of(model->objective);
    struct remote_lines *lines;
    *is_final =
        !ALLOCATE(&scope, cover.costs, 4 * model->n) || !fit_remote_lines(&lines, &scope, problem);
    if (*is_final)
        return 0;
    cover.taken = cover.costs + model->n;
    cover.drops = cover.taken + model->n;
    cover.earlier = cover.drops + model->n;
    double constant = weigh(&cover, &by, lines);
    /* A link's curve ends about halfway. */
    uint64_t slopes = COVER_USUAL_SLOPES * (uint64_t)(model->m + 1) / 2;
    uint64_t passes = constant < 0 ? 0 : effort / (cover.pass_work * slopes);
    if (passes < COVER_LEAST_PASSES)
        return 0;
    size_t rows = cover.sample->words * WORD_BITS;
    *is_final = passes >= COVER_MOST_PASSES;
    if (!ALLOCATE(&scope, cover.centre, rows) || !ALLOCATE(&scope, cover.covered, rows))
        return 0;
    double floor = rows_range(model).least / model->input_size;
    double halves = second_halves(&cover);
    passes = *is_final ? COVER_MOST_PASSES : passes;
    struct curve curve = {floor, .toll = INFINITY, .least_paid = INFINITY};
    if (!follow_lines(&cover, &curve, (int)passes))
        return 0;
    double sum = constant + model->input_size * (floor * cover.all_costs + curve.area + halves);
    for (int u = 1; u < model->m; u++) {
        double link = bound_link(&cover, &by, u, floor, (int)passes);
        if (link < 0)
            return 0;
        sum += link;
    }
    return sum / objective_weight(&by, model) * (1 - LONG_PRODUCT_ERROR);
}
