/* What --explain adds: where time and money go, and what would help. */
#include "cli/view.h"

#include "cli/answer.h"
#include "cli/sheet.h"

#include <stdlib.h>
#include <string.h>

enum { TERMINAL_SERVICES = 20 };

static int by_falling(const void *left, const void *right, void *key)
{
    double a = answer_number(*(json_t *const *)left, key);
    double b = answer_number(*(json_t *const *)right, key);
    return (a < b) - (a > b);
}

/* A terminal gets only the dearest of very many services. */
static void explain_services(json_t *result, json_t *explanation, const struct look *look)
{
    json_t *list = json_object_get(explanation, "services");
    size_t count = json_array_size(list);
    size_t shown = look->is_terminal && count > TERMINAL_SERVICES ? TERMINAL_SERVICES : count;
    json_t **services = must(calloc(count + 1, sizeof *services));
    for (size_t k = 0; k < count; k++)
        services[k] = json_array_get(list, k);
    if (shown < count)
        qsort_r(services, count, sizeof *services, by_falling,
                strcmp(answer_objective(result), "cost") == 0 ? "cost_share" : "share");
    bool has_money = answer_has_money(result), has_sample = json_object_get(explanation, "sample");
    struct sheet sheet = {.alignments = "llrrrrrrr"};
    SHEET_ROW(&sheet, "SERVICE", "ON", "ROWS_IN", has_sample ? "PASSES" : NULL, "TIME", "SHARE",
              has_money ? "COST" : NULL, has_money ? "COST_SHARE" : NULL, "GAIN");
    for (size_t k = 0; k < shown; k++)
        SHEET_ROW(&sheet, answer_text(services[k], "name"), answer_text(services[k], "processor"),
                  view_figure(services[k], "rows_in", look).text,
                  percent(answer_number(services[k], "selectivity")).text,
                  view_time(result, services[k], "time", look).text,
                  percent(answer_number(services[k], "share")).text,
                  view_figure(services[k], "cost", look).text,
                  percent(answer_number(services[k], "cost_share")).text,
                  percent(answer_number(services[k], "gain_if_faster")).text);
    sheet_print(&sheet, look);
    if (shown < count)
        printf("%s and %zu cheaper services\n", look->more, count - shown);
    free(services);
}

static void explain_chain(json_t *result, json_t *explanation, const struct look *look)
{
    json_t *processors = json_object_get(explanation, "processors");
    json_t *links = json_object_get(explanation, "links");
    struct sheet sheet = {.alignments = "lrrr"};
    SHEET_ROW(&sheet, "PROCESSOR OR LINK", "BUSY", "GAIN",
              answer_has_replicas(result) ? "ONE_MORE_REPLICA" : NULL);
    for (size_t u = 0; u < json_array_size(links); u++) {
        json_t *link = json_array_get(links, u);
        json_t *processor = json_array_get(processors, u);
        char *name = formatted("%s %s %s", u ? answer_text(link, "from") : "in", look->then,
                               processor ? answer_text(link, "to") : "out");
        /* A link that keeps no processor busy may still add to the latency. */
        double gain = answer_number(link, "gain_if_faster");
        if (answer_number(link, "time") > 0 || gain > 0)
            SHEET_ROW(&sheet, name, "", percent(gain).text, "");
        if (processor)
            SHEET_ROW(&sheet, answer_text(processor, "name"),
                      percent(answer_number(processor, "utilization")).text,
                      percent(answer_number(processor, "gain_if_faster")).text,
                      percent(answer_number(processor, "gain_if_one_more_replica")).text);
        free(name);
    }
    sheet_print(&sheet, look);
}

static void add_limit(struct sheet *sheet, const char *kind, json_t *owner, const char *gain)
{
    if (json_object_get(owner, gain))
        SHEET_ROW(sheet, kind, answer_text(owner, "name"),
                  percent(answer_number(owner, "utilization")).text,
                  percent(answer_number(owner, gain)).text);
}

static void explain_limits(json_t *explanation, const struct look *look)
{
    json_t *quotas = json_object_get(explanation, "quotas"), *owner;
    size_t k;
    struct sheet sheet = {.alignments = "llrr"};
    SHEET_ROW(&sheet, "LIMIT", "OF", json_array_size(quotas) ? "USED" : NULL, "GAIN");
    json_array_foreach (json_object_get(explanation, "services"), k, owner) {
        add_limit(&sheet, "concurrency", owner, "gain_if_more_concurrent");
        add_limit(&sheet, "rate", owner, "gain_if_higher_rate");
    }
    json_array_foreach (quotas, k, owner)
        add_limit(&sheet, "quota", owner, "gain_if_higher");
    sheet_print(&sheet, look);
}

static void explain_sample(json_t *result, json_t *explanation, const struct look *look)
{
    json_t *sample = json_object_get(explanation, "sample"), *service;
    printf("\nWith a sample of %s rows, the standard error of the %s is %s",
           view_figure(sample, "rows", look).text, answer_objective(result),
           answer_measure(result, answer_objective(result),
                          answer_number(sample, "value_standard_error"), 2)
               .text);
    if (json_is_number(json_object_get(sample, "gain_standard_error")))
        printf(", and of the gain %s", percent(answer_number(sample, "gain_standard_error")).text);
    puts(".");
    size_t k, redundant = 0;
    json_array_foreach (json_object_get(explanation, "services"), k, service) {
        if (!json_is_true(json_object_get(service, "redundant")))
            continue;
        fputs(redundant++ ? ", " : "The sample loses the same rows without: ", stdout);
        put_text(stdout, answer_text(service, "name"));
    }
    if (redundant)
        putchar('\n');
}

void view_explanation(json_t *result, const struct look *look)
{
    json_t *explanation = json_object_get(result, "explanation");
    if (!explanation)
        return;
    putchar('\n');
    explain_services(result, explanation, look);
    putchar('\n');
    explain_chain(result, explanation, look);
    if (answer_has_waits(result)) {
        putchar('\n');
        explain_limits(explanation, look);
    }
    if (json_object_get(explanation, "sample"))
        explain_sample(result, explanation, look);
    printf("\n%sSHARE is of the latency. GAIN is the fall in %s if that part is 10%% faster%s.%s\n",
           look->faint, answer_objective(result),
           answer_has_waits(result) ? ",\nor that limit 10% higher" : "", look->plain);
    if (answer_has_replicas(result))
        printf("%sONE_MORE_REPLICA is the fall with one more there, even past a limit.%s\n",
               look->faint, look->plain);
}
