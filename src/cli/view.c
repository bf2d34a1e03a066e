#include "cli/view.h"

#include "cli/answer.h"
#include "cli/sheet.h"

#include <stdlib.h>
#include <string.h>

enum { TERMINAL_SERVICES = 20, COLUMNS_FOR_DATES = 96 };

static struct figure figure_of(json_t *object, const char *key, const struct look *look)
{
    return figure(answer_number(object, key), look->is_terminal ? 4 : 6);
}

static void put_line(const char *style, const char *text, const struct look *look)
{
    fputs(style, stdout);
    put_text(stdout, text);
    puts(*style ? look->plain : "");
}

static void put_fact(const char *label, const char *text)
{
    printf("%-12s", label);
    put_text(stdout, text);
    putchar('\n');
}

static char *method_of(json_t *result, const struct look *look)
{
    return formatted("%s%s%s%s%s in %s", answer_text(result, "problem"), look->dot,
                     answer_text(result, "complexity"), look->dot, answer_text(result, "algorithm"),
                     duration(answer_number(result, "solve_ms")).text);
}

static bool has_plan(json_t *answer)
{
    return json_is_array(json_object_get(answer, "placement"));
}

static void put_headline(json_t *answer, const char *verdict, const struct look *look)
{
    const char *first = answer_objective(answer);
    const char *second = strcmp(first, "period") == 0 ? "latency" : "period";
    bool is_good = answer_is(answer, "status", "optimal") || strcmp(verdict, "valid") == 0;
    bool is_bad = !has_plan(answer) || (answer_is_evaluation(answer) && !is_good);
    if (has_plan(answer)) {
        char *lead = formatted("%s %s", first, figure_of(answer, first, look).text);
        char *rest = formatted("%s%s %s", look->dot, second, figure_of(answer, second, look).text);
        int width = text_width(lead) + text_width(rest) + text_width(look->dot);
        printf("%s%s%s%s%s", look->bold, lead, look->plain, rest,
               width + text_width(verdict) > look->columns ? "\n" : look->dot);
        free(lead);
        free(rest);
    }
    put_line(is_good ? look->green : is_bad ? look->red : look->yellow, verdict, look);
}

static void put_summary(json_t *answer, const struct look *look)
{
    char *verdict = answer_verdict(answer);
    char *comparison = has_plan(answer) ? answer_comparison(answer) : NULL;
    char *method = answer_is_evaluation(answer) ? NULL : method_of(answer, look);
    if (look->is_terminal) {
        put_headline(answer, verdict, look);
        if (comparison)
            put_line(answer_number(answer, "gain") > 1e-9 ? look->green : "", comparison, look);
        if (method)
            put_line(look->faint, method, look);
    } else {
        put_fact("status", verdict);
        if (has_plan(answer)) {
            put_fact("latency", figure_of(answer, "latency", look).text);
            put_fact("period", figure_of(answer, "period", look).text);
            put_fact("bottleneck", answer_text(answer, "bottleneck"));
        }
        if (comparison)
            put_fact("gain", comparison);
        if (method)
            put_fact("method", method);
    }
    free(verdict);
    free(comparison);
    free(method);
}

static void put_names(FILE *out, json_t *stage)
{
    json_t *names = json_object_get(stage, "services");
    for (size_t k = 0; k < json_array_size(names); k++)
        fprintf(out, "%s%s", k ? ", " : "", answer_name(names, k));
    if (!json_array_size(names))
        fputc('-', out);
}

/* The services of the stages from `first` up to `end`, to free: "a, b | - | c". */
static char *services_of(json_t *placement, size_t first, size_t end)
{
    char *text = NULL;
    size_t length;
    FILE *out = must(open_memstream(&text, &length));
    for (size_t u = first; u < end; u++) {
        fputs(u > first ? " | " : "", out);
        put_names(out, json_array_get(placement, u));
    }
    return must(fclose(out) ? NULL : text);
}

static void put_placement(json_t *placement, const struct look *look)
{
    struct sheet sheet = {.alignments = "lrrrrrl"};
    SHEET_ROW(&sheet, "PROCESSOR", "RECEIVE", "COMPUTE", "SEND", "CYCLE", "ROWS_OUT", "SERVICES");
    for (size_t u = 0; u < json_array_size(placement); u++) {
        json_t *stage = json_array_get(placement, u);
        char *services = services_of(placement, u, u + 1);
        SHEET_ROW(
            &sheet, answer_text(stage, "processor"), figure_of(stage, "receive_time", look).text,
            figure_of(stage, "compute_time", look).text, figure_of(stage, "send_time", look).text,
            figure_of(stage, "cycle_time", look).text, figure_of(stage, "rows_out", look).text,
            services);
        free(services);
    }
    sheet_print(&sheet, look);
}

static void put_violations(json_t *evaluation, const struct look *look)
{
    json_t *violations = json_object_get(evaluation, "violations");
    if (json_array_size(violations))
        printf("\n%sThe current plan breaks these rules:%s\n", look->red, look->plain);
    for (size_t k = 0; k < json_array_size(violations); k++) {
        fputs("  ", stdout);
        put_line("", answer_text(json_array_get(violations, k), "detail"), look);
    }
}

static int by_falling_share(const void *left, const void *right)
{
    double a = answer_number(*(json_t *const *)left, "share");
    double b = answer_number(*(json_t *const *)right, "share");
    return (a < b) - (a > b);
}

/* A terminal gets only the dearest of very many services. */
static void explain_services(json_t *list, const struct look *look)
{
    size_t count = json_array_size(list);
    size_t shown = look->is_terminal && count > TERMINAL_SERVICES ? TERMINAL_SERVICES : count;
    json_t **services = must(calloc(count + 1, sizeof *services));
    for (size_t k = 0; k < count; k++)
        services[k] = json_array_get(list, k);
    if (shown < count)
        qsort(services, count, sizeof *services, by_falling_share);
    struct sheet sheet = {.alignments = "llrrrr"};
    SHEET_ROW(&sheet, "SERVICE", "ON", "ROWS_IN", "TIME", "SHARE", "GAIN");
    for (size_t k = 0; k < shown; k++)
        SHEET_ROW(&sheet, answer_text(services[k], "name"), answer_text(services[k], "processor"),
                  figure_of(services[k], "rows_in", look).text,
                  figure_of(services[k], "time", look).text,
                  percent(answer_number(services[k], "share")).text,
                  percent(answer_number(services[k], "gain_if_faster")).text);
    sheet_print(&sheet, look);
    if (shown < count)
        printf("%s and %zu cheaper services\n", look->more, count - shown);
    free(services);
}

static void explain_chain(json_t *explanation, const struct look *look)
{
    json_t *processors = json_object_get(explanation, "processors");
    json_t *links = json_object_get(explanation, "links");
    struct sheet sheet = {.alignments = "lrr"};
    SHEET_ROW(&sheet, "PROCESSOR OR LINK", "BUSY", "GAIN");
    for (size_t u = 0; u < json_array_size(links); u++) {
        json_t *link = json_array_get(links, u);
        json_t *processor = json_array_get(processors, u);
        char *name = formatted("%s %s %s", u ? answer_text(link, "from") : "in", look->then,
                               processor ? answer_text(link, "to") : "out");
        if (answer_number(link, "time") > 0)
            SHEET_ROW(&sheet, name, "", percent(answer_number(link, "gain_if_faster")).text);
        if (processor)
            SHEET_ROW(&sheet, answer_text(processor, "name"),
                      percent(answer_number(processor, "utilization")).text,
                      percent(answer_number(processor, "gain_if_faster")).text);
        free(name);
    }
    sheet_print(&sheet, look);
}

static void put_explanation(json_t *result, const struct look *look)
{
    json_t *explanation = json_object_get(result, "explanation");
    if (!explanation)
        return;
    putchar('\n');
    explain_services(json_object_get(explanation, "services"), look);
    putchar('\n');
    explain_chain(explanation, look);
    printf("\n%sSHARE is of the latency. GAIN is the fall in %s if that part is 10%% faster.%s\n",
           look->faint, answer_objective(result), look->plain);
}

static void put_frontier(json_t *frontier, const struct look *look)
{
    size_t count = json_array_size(frontier);
    if (!count)
        return;
    struct sheet sheet = {.alignments = "rrll"};
    SHEET_ROW(&sheet, "PERIOD", "LATENCY", "STATUS", "SERVICES ON EACH PROCESSOR");
    for (size_t k = 0; k < count; k++) {
        json_t *point = json_array_get(frontier, k);
        json_t *placement = json_object_get(point, "placement");
        char *plan = services_of(placement, 0, json_array_size(placement));
        SHEET_ROW(&sheet, figure_of(point, "period", look).text,
                  figure_of(point, "latency", look).text, answer_text(point, "status"), plan);
        free(plan);
    }
    sheet_print(&sheet, look);
}

void view_answer(json_t *answer, bool frontier_only)
{
    struct look look = look_of(stdout);
    json_t *frontier = json_object_get(answer, "frontier");
    if (frontier_only && json_array_size(frontier)) {
        put_frontier(frontier, &look);
        put_explanation(answer, &look);
        return;
    }
    put_summary(answer, &look);
    if (has_plan(answer)) {
        putchar('\n');
        if (look.is_terminal)
            view_chain(answer, &look);
        else
            put_placement(json_object_get(answer, "placement"), &look);
    }
    put_violations(answer_is_evaluation(answer) ? answer : json_object_get(answer, "current"),
                   &look);
    put_explanation(answer, &look);
    if (json_array_size(frontier))
        putchar('\n');
    put_frontier(frontier, &look);
}

void view_job(json_t *job)
{
    struct look look = look_of(stdout);
    json_t *result = json_object_get(job, "result");
    json_t *error = json_object_get(job, "error");
    char *title = formatted("%s %s", answer_text(job, "id"), answer_text(job, "state"));
    if (look.is_terminal)
        put_line(look.faint, title, &look);
    else
        put_fact("job", title);
    free(title);
    if (json_is_object(error))
        put_fact("error", answer_text(error, "detail"));
    if (json_is_object(result))
        view_answer(result, false);
}

void view_jobs(json_t *jobs)
{
    struct look look = look_of(stdout);
    bool has_dates = !look.is_terminal || look.columns >= COLUMNS_FOR_DATES;
    struct sheet sheet = {.alignments = "llllrr"};
    SHEET_ROW(&sheet, "ID", "STATE", has_dates ? "CREATED" : "", "STATUS", "VALUE", "GAP");
    for (size_t k = 0; k < json_array_size(jobs); k++) {
        json_t *job = json_array_get(jobs, k);
        json_t *result = json_object_get(job, "result");
        char *created = formatted("%.19sZ", answer_text(job, "created_at"));
        const char *status = answer_text(result, "status");
        SHEET_ROW(&sheet, answer_text(job, "id"), answer_text(job, "state"),
                  has_dates ? created : "", *status ? status : "-",
                  figure_of(result, "value", &look).text,
                  percent(answer_number(result, "gap")).text);
        free(created);
    }
    sheet_print(&sheet, &look);
}
