/* The commands that need no daemon. */
#include "cli/cli.h"
#include "cli/live.h"
#include "cli/terminal.h"

enum { USUAL_FRONTIER_POINTS = 10 };

static bool on_poll(void *unused)
{
    (void)unused;
    live_tick();
    return live_is_interrupted();
}

static void on_progress(void *context, placer_event event, const placer_result *so_far)
{
    const struct codec_request *request = context;
    (void)event;
    static const char *const measures[] = {
        [PLACER_LATENCY] = "latency", [PLACER_PERIOD] = "period", [PLACER_COST] = "cost"};
    const char *objective = measures[placer_instance_objective(request->instance)];
    live_update((struct progress){placer_result_plan(so_far) ? objective : "no plan yet",
                                  placer_result_get(so_far, PLACER_RESULT_VALUE),
                                  placer_result_get(so_far, PLACER_RESULT_LOWER_BOUND),
                                  placer_result_get(so_far, PLACER_RESULT_GAP),
                                  time_unit_named(request->time_unit)});
}

static enum outcome solve(const struct arguments *arguments, struct codec_request *request)
{
    if (live_begin())
        placer_options_on_progress(request->options, on_progress, request);
    placer_options_on_cancel(request->options, on_poll, NULL);
    placer_result *result;
    placer_error error = placer_solve(request->instance, request->options, &result);
    live_clear();
    if (error != PLACER_OK) {
        complain("%s", placer_error_text(error));
        return OUTCOME_FAILURE;
    }
    struct codec_text text = codec_encode_answer(request, result, SIZE_MAX);
    enum outcome outcome = report_plan(arguments, request, text);
    codec_text_release(&text);
    placer_result_free(result);
    return live_is_interrupted() ? OUTCOME_INTERRUPTED : outcome;
}

static enum outcome solve_for_frontier(const struct arguments *arguments,
                                       struct codec_request *request)
{
    if (placer_options_get(request->options, PLACER_FRONTIER_POINTS) == 0)
        placer_options_set(request->options, PLACER_FRONTIER_POINTS, USUAL_FRONTIER_POINTS);
    return solve(arguments, request);
}

static enum outcome evaluate(const struct arguments *arguments, struct codec_request *request)
{
    struct codec_text text;
    struct codec_error error;
    if (!codec_evaluate(request, &text, &error))
        return report_error(arguments, &error);
    enum outcome outcome = report_plan(arguments, request, text);
    report_warnings(request);
    codec_text_release(&text);
    return outcome;
}

static enum outcome validate(const struct arguments *arguments, struct codec_request *request)
{
    const placer_instance *instance = request->instance;
    report_warnings(request);
    if (arguments->settings[SETTING_JSON]) {
        struct codec_text text = codec_encode_validation(request);
        puts(must(text.data));
        codec_text_release(&text);
        return OUTCOME_OK;
    }
    size_t services = placer_service_count(instance);
    size_t processors = placer_processor_count(instance);
    printf("valid: %zu service%s on %zu processor%s, %s, %s\n", services, services == 1 ? "" : "s",
           processors, processors == 1 ? "" : "s", placer_instance_problem(instance),
           placer_instance_is_polynomial(instance) ? "polynomial" : "np-hard");
    return OUTCOME_OK;
}

static enum outcome with_request(const struct arguments *arguments,
                                 enum outcome act(const struct arguments *, struct codec_request *))
{
    struct codec_request request = {0};
    enum outcome outcome = input_load(arguments, &request, NULL);
    if (outcome == OUTCOME_OK)
        outcome = act(arguments, &request);
    codec_request_release(&request);
    return outcome;
}

enum outcome run_solve(const struct arguments *arguments)
{
    return with_request(arguments, solve);
}

enum outcome run_frontier(const struct arguments *arguments)
{
    return with_request(arguments, solve_for_frontier);
}

enum outcome run_evaluate(const struct arguments *arguments)
{
    return with_request(arguments, evaluate);
}

enum outcome run_validate(const struct arguments *arguments)
{
    return with_request(arguments, validate);
}
