#include "cli/answer.h"

#include "cli/terminal.h"

#include <math.h>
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

const char *answer_objective(json_t *result)
{
    return strstr(answer_text(result, "problem"), "-PER") ? "period" : "latency";
}

bool answer_is_evaluation(json_t *answer)
{
    return json_object_get(answer, "violations");
}

bool answer_is_bottleneck(json_t *answer, json_t *stage)
{
    return answer_number(answer, "period") > 0 &&
           answer_is(answer, "bottleneck", answer_text(stage, "processor"));
}

double answer_load(json_t *answer, json_t *stage)
{
    double load = answer_number(stage, "cycle_time") / answer_number(answer, "period");
    return load > 0 ? fmin(load, 1) : 0;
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
        return formatted(
            "feasible: gap %s to the bound %s, %s", percent(answer_number(answer, "gap")).text,
            figure(answer_number(answer, "lower_bound"), 4).text, why_it_stopped(answer));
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
    struct figure was = figure(answer_number(current, objective), 4);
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
