/* Finds what is valid in an instance but probably not meant. Nothing here changes the model. */
#include "model/instance.h"
#include "model/sample.h"

#include <stdlib.h>

/* So that one mistake, made in every service, does not hide the others. */
enum { MOST_OF_A_KIND = 10 };

/* Counters read from a running pipeline are not all read at the same moment. */
static const double counter_slack = 0.05;

/* NAN if it was not given. */
static double counter(const struct draft *draft, int i, placer_service_field field)
{
    return draft->services[i].given >> field & 1 ? draft->services[i].numbers[field] : NAN;
}

static bool is_near(double rows, double other)
{
    return fabs(rows - other) <= counter_slack * rows;
}

static int by_size(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Whether a service other than i passes on as many rows as i saw. `outputs` is sorted. */
static bool has_source(const struct draft *draft, const double *outputs, int i)
{
    double rows = counter(draft, i, PLACER_SERVICE_ROWS_IN);
    int low = 0;
    for (int high = draft->service_count; low < high;) {
        int middle = low + (high - low) / 2;
        if (outputs[middle] < rows && !is_near(rows, outputs[middle]))
            low = middle + 1;
        else
            high = middle;
    }
    low += is_near(rows, counter(draft, i, PLACER_SERVICE_ROWS_OUT));
    return low < draft->service_count && is_near(rows, outputs[low]);
}

/* A service that is measured in a chain sees the input or another's output. One that sees neither
 * stood on a branch, where it may drop what it would not drop from all the rows. */
static void check_counters_chain(placer_instance *instance)
{
    const struct draft *draft = &instance->draft;
    int n = draft->service_count;
    double most = 0;
    for (int i = 0; i < n; i++) {
        if (isnan(counter(draft, i, PLACER_SERVICE_ROWS_IN)))
            return; /* This one's output could be anything. */
        most = larger(most, counter(draft, i, PLACER_SERVICE_ROWS_IN));
    }
    double *outputs = n ? arena_alloc(&instance->arena, (size_t)n, sizeof *outputs) : NULL;
    if (!outputs)
        return;
    for (int i = 0; i < n; i++)
        outputs[i] = counter(draft, i, PLACER_SERVICE_ROWS_OUT);
    qsort(outputs, (size_t)n, sizeof *outputs, by_size);
    double input = counter(draft, 0, PLACER_SERVICE_ROWS_IN);
    for (int i = 0, found = 0; i < n && found < MOST_OF_A_KIND; i++) {
        double rows = counter(draft, i, PLACER_SERVICE_ROWS_IN);
        if (is_near(rows, input) || is_near(rows, most) || has_source(draft, outputs, i))
            continue;
        found++;
        faults_add(&instance->warnings, "counters_do_not_chain",
                   pointer_to("services", i, "measured/rows_in"),
                   "\"%s\" saw %.2g%% of the rows (%.15g of %.15g), and no other service passes on "
                   "that many; if it ran on a branch, its selectivity may not hold for all rows",
                   draft->services[i].name, 100 * rows / most, rows, most);
    }
}

/* Byte counters give a size factor only: the data on a link starts at row_size. */
static void check_row_size(placer_instance *instance)
{
    const struct draft *draft = &instance->draft;
    bool links_see_data = false;
    for (int u = 0; u <= instance->model.m; u++)
        links_see_data |= instance->model.links[u].per_unit > 0;
    int i = 0;
    while (i < draft->service_count && isnan(counter(draft, i, PLACER_SERVICE_BYTES_IN)))
        i++;
    if (!links_see_data || i == draft->service_count || draft->given >> PLACER_ROW_SIZE & 1)
        return;
    double size =
        counter(draft, i, PLACER_SERVICE_BYTES_IN) / counter(draft, i, PLACER_SERVICE_ROWS_IN);
    if (size != 1)
        faults_add(&instance->warnings, "links_count_rows",
                   pointer_to("services", i, "measured/bytes_in"),
                   "links take a row of the input as one unit of data, but \"%s\" read %.7g bytes "
                   "a row; if the links are given per byte, set row_size to the bytes in a row of "
                   "the input",
                   draft->services[i].name, size);
}

/* A batch never spans data sets, and the default input_size is one row. */
static void check_batches(placer_instance *instance)
{
    const struct model *model = &instance->model;
    double most_rows = model->input_size;
    for (int i = 0; model->web && i < model->n; i++)
        most_rows *= larger(model->services[i].selectivity, 1);
    for (int i = 0, found = 0; model->web && i < model->n && found < MOST_OF_A_KIND; i++) {
        if (model->web[i].batch_size <= larger(most_rows, 1))
            continue;
        found++;
        faults_add(&instance->warnings, "batch_never_full",
                   pointer_to("services", i, "remote/batch_size"),
                   "\"%s\" takes batches of %.0f rows, but a data set has at most %.7g, and a "
                   "batch never spans two; set "
                   "input_size to the rows that are processed together",
                   model->service_names[i], model->web[i].batch_size, most_rows);
    }
}

static void check_prices(placer_instance *instance)
{
    const struct model *model = &instance->model;
    if (measure_matters(model, PLACER_COST) && !model_has_prices(model))
        faults_add(&instance->warnings, "no_prices",
                   pointer_to(model->objective == PLACER_COST ? "objective" : "max_cost", -1, NULL),
                   "no service, link or processor has a price, so every plan costs 0; work and "
                   "costs are times");
}

/* A join seldom multiplies the rows by this much, and a percentage is seldom less. */
static bool looks_like_percent(double selectivity)
{
    return selectivity >= 5 && selectivity <= 100;
}

static void check_percentages(placer_instance *instance)
{
    const struct draft *draft = &instance->draft;
    int n = draft->service_count;
    for (int i = 0, found = 0; i < n && found < MOST_OF_A_KIND; i++) {
        double selectivity = counter(draft, i, PLACER_SERVICE_SELECTIVITY);
        if (!looks_like_percent(selectivity))
            continue;
        found++;
        faults_add(&instance->warnings, "selectivity_like_percent",
                   pointer_to("services", i, "selectivity"),
                   "\"%s\" has a selectivity of %.15g, which makes %.15g rows of each one; if it "
                   "keeps %.15g%% of them, write %.15g",
                   draft->services[i].name, selectivity, selectivity, selectivity,
                   selectivity / 100);
    }
}

/* One row in and one out is a layer of a model, and a count that is not whole is a rate. */
static void check_few_rows(placer_instance *instance)
{
    const struct draft *draft = &instance->draft;
    for (int i = 0, found = 0; i < draft->service_count && found < MOST_OF_A_KIND; i++) {
        double rows = counter(draft, i, PLACER_SERVICE_ROWS_IN);
        if (!(rows < ENOUGH_ROWS) || rows != floor(rows) ||
            (rows == 1 && counter(draft, i, PLACER_SERVICE_ROWS_OUT) == 1))
            continue;
        found++;
        faults_add(&instance->warnings, "few_rows", pointer_to("services", i, "measured/rows_in"),
                   "\"%s\" was measured on only %.0f row%s, so its selectivity and time may be far "
                   "off; count a few hundred",
                   draft->services[i].name, rows, rows == 1 ? "" : "s");
    }
}

static void check_measured_on(placer_instance *instance)
{
    const struct draft *draft = &instance->draft;
    const struct model *model = &instance->model;
    int other = 0;
    while (other < model->m && model->processors[other].speed == 1)
        other++;
    int first = -1, count = 0;
    for (int i = 0; other < model->m && i < model->n; i++) {
        if (counter(draft, i, PLACER_SERVICE_TIME) > 0 && !draft->services[i].measured_on &&
            count++ == 0)
            first = i;
    }
    if (count)
        faults_add(&instance->warnings, "measured_on_missing",
                   pointer_to("services", first, "measured"),
                   "\"%s\"%s not say where it was timed, so that is taken to be a processor of "
                   "speed 1, which not all are; add \"on\", or a column \"measured on\"",
                   model->service_names[first], count > 1 ? ", like others, does" : " does");
}

/* The time for one row, with each service where it is quickest. */
static double least_compute(const struct model *model)
{
    double fastest = 0, sum = 0;
    for (int u = 0; u < model->m; u++)
        fastest = larger(fastest, model->processors[u].speed);
    for (int i = 0; i < model->n; i++) {
        const struct service *service = &model->services[i];
        double least = service->costs ? INFINITY : service->work / fastest;
        for (int u = 0; service->costs && u < model->m; u++)
            least = smaller(least, service->costs[u]);
        sum += least < INFINITY ? least : 0;
    }
    return sum;
}

/* Bytes taken for rows, or seconds for microseconds, put the two this far apart. Only the slowest
 * link is looked at, as one quick link among slow ones is ordinary. */
static void check_link_scale(placer_instance *instance)
{
    static const double far_apart = 1e6;
    const struct model *model = &instance->model;
    int slowest = 0;
    for (int u = 1; u <= model->m; u++)
        slowest = model->links[u].per_unit > model->links[slowest].per_unit ? u : slowest;
    double link = model->links[slowest].per_unit;
    double compute = link > 0 ? least_compute(model) : 0;
    double waits = 0;
    for (int i = 0; model->web && i < model->n; i++)
        waits += remote_wait(&model->web[i], 1);
    bool is_slow = link >= far_apart * (compute + waits);
    if (compute > 0 && (is_slow || link * far_apart < compute / model->n))
        faults_add(&instance->warnings, "links_out_of_scale", pointer_to("links", slowest, NULL),
                   "a row takes %.3g on the slowest link and %.3g in all the services together, so "
                   "the %s hardly count; check their units, and row_size",
                   link, compute + waits, is_slow ? "services" : "links");
}

void find_warnings(placer_instance *instance)
{
    check_percentages(instance);
    check_few_rows(instance);
    check_measured_on(instance);
    check_link_scale(instance);
    check_counters_chain(instance);
    check_row_size(instance);
    check_batches(instance);
    check_prices(instance);
}

const placer_fault *placer_instance_warning(const placer_instance *instance, size_t index)
{
    return instance_is_ready(instance) ? faults_at(&instance->warnings, index) : NULL;
}
