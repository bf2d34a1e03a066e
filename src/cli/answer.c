#include "cli/answer.h"

#include "codec/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *answer_text(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double answer_number(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool answer_is(json_t *object, const char *key, const char *word)
{
    return strcmp(answer_text(object, key), word) == 0;
}

const char *answer_name(json_t *names, size_t index)
{
    const char *name = json_string_value(json_array_get(names, index));
    return name ? name : "";
}

struct figure answer_time(json_t *answer, double time, int digits)
{
    const struct unit *unit = time_unit_named(answer_text(answer, "time_unit"));
    return unit ? time_figure(time, unit, digits) : figure(time, digits);
}

struct figure answer_measure(json_t *answer, const char *measure, double value, int digits)
{
    const struct unit *unit = time_unit_named(answer_text(answer, "time_unit"));
    if (!unit || isnan(value) || strcmp(measure, "cost") == 0)
        return figure(value, digits);
    if (strcmp(measure, "throughput") != 0)
        return time_figure(value, unit, digits);
    return with_unit(figure(unit_convert(value, time_unit_named("s"), unit), digits), "rows/s");
}

const char *answer_objective(json_t *result)
{
    const char *problem = answer_text(result, "problem");
    return strstr(problem, "-COST") ? "cost" : strstr(problem, "-PER") ? "period" : "latency";
}

bool answer_is_evaluation(json_t *answer)
{
    return json_object_get(answer, "violations");
}

/* A daemon of release 1.0 names no kind, and means a processor. */
static bool sets_period(json_t *answer, const char *kind, const char *name)
{
    const char *given = answer_text(answer, "bottleneck_kind");
    return answer_number(answer, "period") > 0 && answer_is(answer, "bottleneck", name) &&
           strcmp(*given ? given : "processor", kind) == 0;
}

bool answer_is_bottleneck(json_t *answer, json_t *stage)
{
    return sets_period(answer, "processor", answer_text(stage, "processor"));
}

static bool stages_have(json_t *answer, const char *key)
{
    return json_object_get(json_array_get(json_object_get(answer, "placement"), 0), key);
}

bool answer_has_money(json_t *answer)
{
    return stages_have(answer, "cost") || strcmp(answer_objective(answer), "cost") == 0;
}

bool answer_has_waits(json_t *answer)
{
    return stages_have(answer, "wait_time");
}

bool answer_has_throughput(json_t *answer)
{
    return answer_has_money(answer) || answer_has_waits(answer) ||
           *answer_text(answer, "time_unit");
}

static bool is_replicated(json_t *plan)
{
    size_t u;
    json_t *stage;
    json_array_foreach (json_object_get(plan, "placement"), u, stage) {
        if (answer_number(stage, "replicas") > 1)
            return true;
    }
    return false;
}

bool answer_has_replicas(json_t *answer)
{
    size_t k;
    json_t *point;
    json_array_foreach (json_object_get(answer, "frontier"), k, point) {
        if (is_replicated(point))
            return true;
    }
    return json_object_get(answer, "has_ranges") || is_replicated(answer) ||
           is_replicated(json_object_get(answer, "current"));
}

void answer_note_ranges(json_t *answer)
{
    must(json_object_set_new(answer, "has_ranges", json_true()) ? NULL : answer);
}

json_t *answer_current_stage(json_t *answer, size_t u)
{
    return json_array_get(json_object_get(json_object_get(answer, "current"), "placement"), u);
}

/* It may occupy only one of its ends. fmax passes over an end that is not there. */
double answer_link_time(json_t *placement, size_t u)
{
    return fmax(answer_number(u ? json_array_get(placement, u - 1) : NULL, "send_time"),
                answer_number(json_array_get(placement, u), "receive_time"));
}

static double share_of_period(json_t *answer, double time)
{
    double share = time / answer_number(answer, "period");
    return share > 0 ? fmin(share, 1) : 0;
}

double answer_load(json_t *answer, json_t *stage)
{
    return share_of_period(answer, answer_number(stage, "cycle_time"));
}

struct remote_loads answer_remote_loads(json_t *answer)
{
    struct remote_loads loads = {0};
    json_t *calls = json_object_get(answer, "calls");
    for (size_t k = 0; k < json_array_size(calls); k++) {
        json_t *call = json_array_get(calls, k);
        const char *name = answer_text(call, "service");
        double time = answer_number(call, "load");
        bool is_bottleneck = sets_period(answer, "service", name);
        if (loads.count < MOST_CALLS_DRAWN + (size_t)is_bottleneck)
            loads.list[loads.count++] = (struct remote_load){
                name, call, time, share_of_period(answer, time), is_bottleneck};
        else
            loads.left_out++;
    }
    const char *bottleneck = answer_text(answer, "bottleneck");
    if (sets_period(answer, "quota", bottleneck))
        loads.list[loads.count++] =
            (struct remote_load){bottleneck, NULL, answer_number(answer, "period"), 1, true};
    return loads;
}

/* Adds "label 1.5" to the phrase, which it frees. */
static char *with_figure(char *phrase, const char *dot, const char *label, struct figure shown)
{
    if (strcmp(shown.text, "-") == 0)
        return phrase;
    char *longer = formatted("%s%s%s %s", phrase, *phrase ? dot : "", label, shown.text);
    free(phrase);
    return longer;
}

char *answer_other_measures(json_t *answer, const char *dot)
{
    bool has_money = answer_has_money(answer);
    const char *const measures[] = {"latency", "period", has_money ? "cost" : NULL,
                                    answer_has_throughput(answer) ? "throughput" : NULL};
    char *phrase = must(strdup(""));
    for (size_t k = 0; k < sizeof measures / sizeof *measures; k++) {
        if (measures[k] && strcmp(measures[k], answer_objective(answer)) != 0)
            phrase = with_figure(
                phrase, dot, measures[k],
                answer_measure(answer, measures[k], answer_number(answer, measures[k]), 4));
    }
    return phrase;
}

char *answer_wait_and_cost(json_t *answer, json_t *stage, const char *dot)
{
    char *phrase = with_figure(must(strdup("")), dot, "wait",
                               answer_time(answer, answer_number(stage, "wait_time"), 4));
    return with_figure(phrase, dot, "cost", figure(answer_number(stage, "cost"), 4));
}

char *answer_calls(json_t *answer, const struct remote_load *load, const char *dot)
{
    if (!load->call)
        return formatted("quota");
    char *phrase =
        with_figure(must(strdup("")), dot, "calls", figure(answer_number(load->call, "calls"), 4));
    return with_figure(phrase, dot, "wait",
                       answer_time(answer, answer_number(load->call, "wait"), 4));
}

char *answer_replicas(json_t *answer, size_t u)
{
    json_t *stage = json_array_get(json_object_get(answer, "placement"), u);
    double count = answer_number(stage, "replicas");
    double current = answer_number(answer_current_stage(answer, u), "replicas");
    const char *noun = count == 1 ? "replica" : "replicas";
    return isnan(current) ? formatted("%.0f %s", count, noun)
                          : formatted("%.0f %s (currently %.0f)", count, noun, current);
}

static const char *why_it_stopped(json_t *result)
{
    static const char *const phrases[][2] = {
        {"", "still searching"},
        {"gap", "stopped at the gap asked for"},
        {"time_limit", "stopped at the time limit"},
        {"deadline", "stopped at the deadline"},
        {"work_limit", "stopped at the work limit"},
        {"memory_limit", "stopped at the memory limit"},
    };
    for (size_t k = 0; k < sizeof phrases / sizeof *phrases; k++) {
        if (answer_is(result, "stop_reason", phrases[k][0]))
            return phrases[k][1];
    }
    return answer_text(result, "stop_reason");
}

char *answer_verdict(json_t *answer)
{
    if (answer_is_evaluation(answer)) {
        size_t broken = json_array_size(json_object_get(answer, "violations"));
        return broken ? formatted("not valid: it breaks %zu rule%s", broken, broken > 1 ? "s" : "")
                      : formatted("valid");
    }
    if (answer_is(answer, "status", "feasible"))
        return formatted("feasible: gap %s to the bound %s, %s",
                         percent(answer_number(answer, "gap")).text,
                         answer_measure(answer, answer_objective(answer),
                                        answer_number(answer, "lower_bound"), 4)
                             .text,
                         why_it_stopped(answer));
    if (answer_is(answer, "status", "infeasible"))
        return formatted("infeasible: %s", answer_text(answer, "reason"));
    if (answer_is(answer, "status", "unknown"))
        return formatted("unknown: no plan yet and no proof that none exists, %s",
                         why_it_stopped(answer));
    return formatted("%s", answer_text(answer, "status"));
}

char *answer_comparison(json_t *result)
{
    json_t *current = json_object_get(result, "current");
    if (!json_is_object(current))
        return NULL;
    const char *objective = answer_objective(result);
    struct figure was = answer_measure(result, objective, answer_number(current, objective), 4);
    double gain = answer_number(result, "gain");
    if (json_array_size(json_object_get(current, "violations")))
        return formatted("the current plan is not valid");
    if (json_is_true(json_object_get(result, "kept_current")))
        return formatted("the current plan is kept: no plan found gains enough");
    if (gain > 1e-9)
        return formatted("%s below the current plan's %s of %s", percent(gain).text, objective,
                         was.text);
    return formatted("no better than the current plan's %s of %s", objective, was.text);
}
