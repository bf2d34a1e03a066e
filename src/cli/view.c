#include "cli/view.h"

#include "cli/answer.h"
#include "cli/sheet.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMNS_FOR_DATES = 100 };

static int digits_for(const struct look *look)
{
    return look->is_terminal ? 4 : 6;
}

struct figure view_figure(json_t *object, const char *key, const struct look *look)
{
    return figure(answer_number(object, key), digits_for(look));
}

struct figure view_time(json_t *answer, json_t *object, const char *key, const struct look *look)
{
    return answer_time(answer, answer_number(object, key), digits_for(look));
}

static struct figure view_measure(json_t *answer, const char *measure, const struct look *look)
{
    return answer_measure(answer, measure, answer_number(answer, measure), digits_for(look));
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
    bool is_good = answer_is(answer, "status", "optimal") || strcmp(verdict, "valid") == 0;
    bool is_bad = !has_plan(answer) || (answer_is_evaluation(answer) && !is_good);
    if (has_plan(answer)) {
        char *lead = formatted("%s %s", first, view_measure(answer, first, look).text);
        char *rest = answer_other_measures(answer, look->dot);
        int width = text_width(lead) + text_width(rest) + 2 * text_width(look->dot);
        printf("%s%s%s%s%s%s", look->bold, lead, look->plain, look->dot, rest,
               width + text_width(verdict) > look->columns ? "\n" : look->dot);
        free(lead);
        free(rest);
    }
    put_line(is_good ? look->green : is_bad ? look->red : look->yellow, verdict, look);
}

static void put_measures(json_t *answer, const struct look *look)
{
    put_fact("latency", view_measure(answer, "latency", look).text);
    put_fact("period", view_measure(answer, "period", look).text);
    if (answer_has_money(answer))
        put_fact("cost", view_figure(answer, "cost", look).text);
    if (answer_has_throughput(answer))
        put_fact("throughput", view_measure(answer, "throughput", look).text);
    const char *kind = answer_text(answer, "bottleneck_kind");
    const char *name = answer_text(answer, "bottleneck");
    char *bottleneck = *kind && strcmp(kind, "processor") != 0 ? formatted("%s (%s)", name, kind)
                                                               : formatted("%s", name);
    put_fact("bottleneck", bottleneck);
    free(bottleneck);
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
        if (has_plan(answer))
            put_measures(answer, look);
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

static void put_replicas(FILE *out, json_t *stage)
{
    fprintf(out, "%.0f", answer_number(stage, "replicas"));
}

/* What `put` says of the stages from `first` up to `end`, to free: "a, b | - | c". */
static char *joined(json_t *placement, size_t first, size_t end, void put(FILE *, json_t *))
{
    char *text = NULL;
    size_t length;
    FILE *out = must(open_memstream(&text, &length));
    for (size_t u = first; u < end; u++) {
        fputs(u > first ? " | " : "", out);
        put(out, json_array_get(placement, u));
    }
    return must(fclose(out) ? NULL : text);
}

static void put_placement(json_t *answer, const struct look *look)
{
    json_t *placement = json_object_get(answer, "placement");
    bool has_replicas = answer_has_replicas(answer);
    struct sheet sheet = {.alignments = "lrrrrrrrrrl"};
    SHEET_ROW(&sheet, "PROCESSOR", has_replicas ? "REPLICAS" : NULL,
              has_replicas && answer_current_stage(answer, 0) ? "CURRENTLY" : NULL, "RECEIVE",
              "COMPUTE", "SEND", "CYCLE", answer_has_waits(answer) ? "WAIT" : NULL,
              answer_has_money(answer) ? "COST" : NULL, "ROWS_OUT", "SERVICES");
    for (size_t u = 0; u < json_array_size(placement); u++) {
        json_t *stage = json_array_get(placement, u);
        char *services = joined(placement, u, u + 1, put_names);
        SHEET_ROW(
            &sheet, answer_text(stage, "processor"), view_figure(stage, "replicas", look).text,
            view_figure(answer_current_stage(answer, u), "replicas", look).text,
            view_time(answer, stage, "receive_time", look).text,
            view_time(answer, stage, "compute_time", look).text,
            view_time(answer, stage, "send_time", look).text,
            view_time(answer, stage, "cycle_time", look).text,
            view_time(answer, stage, "wait_time", look).text, view_figure(stage, "cost", look).text,
            view_figure(stage, "rows_out", look).text, services);
        free(services);
    }
    sheet_print(&sheet, look);
}

static void put_calls(json_t *answer, const struct look *look)
{
    json_t *calls = json_object_get(answer, "calls");
    if (!json_array_size(calls))
        return;
    struct sheet sheet = {.alignments = "lrrr"};
    SHEET_ROW(&sheet, "REMOTE SERVICE", "CALLS", "LOAD", "WAIT");
    for (size_t k = 0; k < json_array_size(calls); k++) {
        json_t *call = json_array_get(calls, k);
        SHEET_ROW(&sheet, answer_text(call, "service"), view_figure(call, "calls", look).text,
                  view_time(answer, call, "load", look).text,
                  view_time(answer, call, "wait", look).text);
    }
    putchar('\n');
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

static void put_frontier(json_t *answer, const struct look *look)
{
    json_t *frontier = json_object_get(answer, "frontier");
    size_t count = json_array_size(frontier);
    if (!count)
        return;
    struct sheet sheet = {.alignments = "rrrlll"};
    SHEET_ROW(&sheet, "PERIOD", "LATENCY",
              answer_has_money(json_array_get(frontier, 0)) ? "COST" : NULL, "STATUS",
              answer_has_replicas(answer) ? "REPLICAS" : NULL, "SERVICES ON EACH PROCESSOR");
    for (size_t k = 0; k < count; k++) {
        json_t *point = json_array_get(frontier, k);
        json_t *placement = json_object_get(point, "placement");
        char *plan = joined(placement, 0, json_array_size(placement), put_names);
        char *replicas = joined(placement, 0, json_array_size(placement), put_replicas);
        SHEET_ROW(&sheet, view_time(answer, point, "period", look).text,
                  view_time(answer, point, "latency", look).text,
                  view_figure(point, "cost", look).text, answer_text(point, "status"), replicas,
                  plan);
        free(replicas);
        free(plan);
    }
    sheet_print(&sheet, look);
}

void view_answer(json_t *answer, bool frontier_only)
{
    struct look look = look_of(stdout);
    json_t *frontier = json_object_get(answer, "frontier");
    if (frontier_only && json_array_size(frontier)) {
        put_frontier(answer, &look);
        view_explanation(answer, &look);
        return;
    }
    put_summary(answer, &look);
    if (has_plan(answer)) {
        putchar('\n');
        if (look.is_terminal) {
            view_chain(answer, &look);
        } else {
            put_placement(answer, &look);
            put_calls(answer, &look);
        }
    }
    put_violations(answer_is_evaluation(answer) ? answer : json_object_get(answer, "current"),
                   &look);
    view_explanation(answer, &look);
    if (json_array_size(frontier))
        putchar('\n');
    put_frontier(answer, &look);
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
    if (*answer_text(job, "name"))
        put_fact("name", answer_text(job, "name"));
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(job, "labels"), key, value) {
        char *label =
            formatted("%s=%s", key, json_is_string(value) ? json_string_value(value) : "");
        put_fact("label", label);
        free(label);
    }
    if (json_is_object(error))
        put_fact("error", answer_text(error, "detail"));
    if (json_is_object(result))
        view_answer(result, false);
}

static const char *or_dash(const char *text)
{
    return *text ? text : "-";
}

static void add_job_row(struct sheet *sheet, json_t *job, const struct look *look)
{
    json_t *result = json_object_get(job, "result");
    json_t *size = json_object_get(job, "size");
    /* On a terminal, a prefix of the id leaves room for the name. */
    char *id = formatted(look->is_terminal ? "%.8s" : "%s", answer_text(job, "id"));
    char *created = formatted("%.19sZ", answer_text(job, "created_at"));
    char *counts = json_is_object(size) ? formatted("%.0fx%.0f", answer_number(size, "services"),
                                                    answer_number(size, "processors"))
                                        : formatted("-");
    /* A job of release 1.0 names its problem only in its result. */
    const char *problem = answer_text(json_is_object(size) ? job : result, "problem");
    struct figure value = answer_measure(result, answer_objective(result),
                                         answer_number(result, "value"), digits_for(look));
    SHEET_ROW(sheet, id, answer_text(job, "state"), created, or_dash(answer_text(result, "status")),
              value.text, percent(answer_number(result, "gap")).text, or_dash(problem), counts,
              or_dash(answer_text(job, "name")));
    free(counts);
    free(created);
    free(id);
}

/* Scripts count the columns, so new ones go at the end. */
void view_jobs(json_t *jobs)
{
    struct look look = look_of(stdout);
    bool has_dates = !look.is_terminal || look.columns >= COLUMNS_FOR_DATES;
    struct sheet sheet = {.alignments = "llllrrlrl", .clips_last = true};
    SHEET_ROW(&sheet, "ID", "STATE", has_dates ? "CREATED" : NULL, "STATUS", "VALUE", "GAP",
              "PROBLEM", "SIZE", "NAME");
    for (size_t k = 0; k < json_array_size(jobs); k++)
        add_job_row(&sheet, json_array_get(jobs, k), &look);
    sheet_print(&sheet, &look);
}
