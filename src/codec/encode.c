#include "codec/codec.h"

#include "codec/errors.h"
#include "codec/writer.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Leaves out a figure that does not apply. */
static void write_if_any(struct writer *writer, const char *key, double figure)
{
    if (!isnan(figure))
        writer_number(writer, key, figure);
}

static void write_calls(struct writer *writer, const placer_instance *instance,
                        const placer_plan *plan)
{
    bool begun = false;
    for (size_t u = 0; u < placer_processor_count(instance); u++) {
        for (size_t k = 0, count = placer_plan_count(plan, u); k < count; k++) {
            size_t service = placer_plan_service(plan, u, k);
            if (isnan(placer_plan_call(plan, service, PLACER_CALL_COUNT)))
                continue;
            if (!begun)
                writer_begin_array(writer, "calls");
            begun = true;
            writer_begin_object(writer, NULL);
            writer_string(writer, "service", placer_service_name(instance, service));
            writer_number(writer, "calls", placer_plan_call(plan, service, PLACER_CALL_COUNT));
            writer_number(writer, "load", placer_plan_call(plan, service, PLACER_CALL_LOAD));
            writer_number(writer, "wait", placer_plan_call(plan, service, PLACER_CALL_WAIT));
            writer_end_object(writer);
        }
    }
    if (begun)
        writer_end_array(writer);
}

static void write_placement(struct writer *writer, const placer_instance *instance,
                            const placer_plan *plan)
{
    static const char *const figures[] = {[PLACER_STAGE_RECEIVE_TIME] = "receive_time",
                                          [PLACER_STAGE_COMPUTE_TIME] = "compute_time",
                                          [PLACER_STAGE_SEND_TIME] = "send_time",
                                          [PLACER_STAGE_CYCLE_TIME] = "cycle_time",
                                          [PLACER_STAGE_ROWS_OUT] = "rows_out",
                                          [PLACER_STAGE_DATA_IN] = "data_in",
                                          [PLACER_STAGE_DATA_OUT] = "data_out",
                                          [PLACER_STAGE_WAIT_TIME] = "wait_time",
                                          [PLACER_STAGE_COST] = "cost",
                                          [PLACER_STAGE_REPLICAS] = "replicas"};
    if (!plan) {
        writer_raw(writer, "placement", NULL, 0);
        return;
    }
    writer_begin_array(writer, "placement");
    for (size_t u = 0; u < placer_processor_count(instance); u++) {
        writer_begin_object(writer, NULL);
        writer_string(writer, "processor", placer_processor_name(instance, u));
        writer_begin_array(writer, "services");
        for (size_t k = 0, count = placer_plan_count(plan, u); k < count; k++)
            writer_string(writer, NULL,
                          placer_service_name(instance, placer_plan_service(plan, u, k)));
        writer_end_array(writer);
        for (size_t k = 0; k < sizeof figures / sizeof *figures; k++)
            write_if_any(writer, figures[k], placer_plan_stage(plan, u, k));
        writer_end_object(writer);
    }
    writer_end_array(writer);
    if (!isnan(placer_plan_stage(plan, 0, PLACER_STAGE_WAIT_TIME)))
        write_calls(writer, instance, plan);
}

static void write_bottleneck(struct writer *writer, const placer_instance *instance,
                             const placer_plan *plan)
{
    static const struct {
        const char *word;
        const char *(*name_of)(const placer_instance *, size_t);
    } kinds[] = {[PLACER_BOTTLENECK_PROCESSOR] = {"processor", placer_processor_name},
                 [PLACER_BOTTLENECK_SERVICE] = {"service", placer_service_name},
                 [PLACER_BOTTLENECK_QUOTA] = {"quota", placer_quota_name}};
    placer_bottleneck_kind kind =
        plan ? placer_plan_bottleneck_kind(plan) : PLACER_BOTTLENECK_PROCESSOR;
    writer_string(writer, "bottleneck",
                  plan ? kinds[kind].name_of(instance, placer_plan_bottleneck(plan)) : NULL);
    writer_string(writer, "bottleneck_kind", plan ? kinds[kind].word : NULL);
}

static void write_totals(struct writer *writer, const placer_instance *instance,
                         const placer_plan *plan)
{
    writer_number(writer, "period", plan ? placer_plan_period(plan) : NAN);
    writer_number(writer, "latency", plan ? placer_plan_latency(plan) : NAN);
    writer_number(writer, "cost", plan ? placer_plan_cost(plan) : NAN);
    writer_number(writer, "throughput", plan ? placer_plan_throughput(plan) : NAN);
    write_bottleneck(writer, instance, plan);
}

static void write_note(struct writer *writer, const char *code, const char *pointer,
                       const char *detail)
{
    writer_begin_object(writer, NULL);
    writer_string(writer, "code", code);
    writer_string(writer, "pointer", pointer);
    writer_string(writer, "detail", detail);
    writer_end_object(writer);
}

static void write_fault(struct writer *writer, const placer_fault *fault)
{
    write_note(writer, placer_fault_code(fault), placer_fault_pointer(fault),
               placer_fault_detail(fault));
}

/* `result` may be NULL. */
static void write_warnings(struct writer *writer, const struct codec_request *request,
                           const placer_result *result)
{
    const char *defect = result ? placer_result_defect(result) : NULL;
    writer_begin_array(writer, "warnings");
    if (defect)
        write_note(writer, "proof_discarded", "", defect);
    if (request->warnings.data) /* Its entries, without the brackets. */
        writer_raw(writer, NULL, request->warnings.data + 1, request->warnings.length - 2);
    const placer_fault *warning;
    for (size_t k = 0; (warning = placer_instance_warning(request->instance, k)); k++)
        write_fault(writer, warning);
    for (size_t k = 0; result && (warning = placer_result_warning(result, k)); k++)
        write_fault(writer, warning);
    writer_end_array(writer);
}

static void write_time_unit(struct writer *writer, const struct codec_request *request)
{
    if (request->time_unit)
        writer_string(writer, "time_unit", request->time_unit);
}

static void write_evaluation(struct writer *writer, const placer_instance *instance,
                             const placer_plan *plan)
{
    write_totals(writer, instance, plan);
    write_placement(writer, instance, plan);
    writer_begin_array(writer, "violations");
    const placer_fault *violation;
    for (size_t k = 0; (violation = placer_plan_violation(plan, k)); k++)
        write_fault(writer, violation);
    writer_end_array(writer);
}

static void explain_services(struct writer *writer, const placer_instance *instance,
                             const placer_result *result)
{
    static const char *const figures[] = {
        [PLACER_EXPLAIN_SERVICE_ROWS_IN] = "rows_in",
        [PLACER_EXPLAIN_SERVICE_TIME] = "time",
        [PLACER_EXPLAIN_SERVICE_SHARE] = "share",
        [PLACER_EXPLAIN_SERVICE_GAIN] = "gain_if_faster",
        [PLACER_EXPLAIN_SERVICE_SELECTIVITY] = "selectivity",
        [PLACER_EXPLAIN_SERVICE_COST] = "cost",
        [PLACER_EXPLAIN_SERVICE_COST_SHARE] = "cost_share",
        [PLACER_EXPLAIN_SERVICE_CONCURRENCY_GAIN] = "gain_if_more_concurrent",
        [PLACER_EXPLAIN_SERVICE_RATE_GAIN] = "gain_if_higher_rate"};
    const placer_plan *plan = placer_result_plan(result);
    writer_begin_array(writer, "services");
    for (size_t u = 0; u < placer_processor_count(instance); u++) {
        for (size_t position = 0; position < placer_plan_count(plan, u); position++) {
            size_t service = placer_plan_service(plan, u, position);
            writer_begin_object(writer, NULL);
            writer_string(writer, "name", placer_service_name(instance, service));
            writer_string(writer, "processor", placer_processor_name(instance, u));
            for (size_t k = 0; k < sizeof figures / sizeof *figures; k++) {
                if (figures[k])
                    write_if_any(writer, figures[k], placer_result_explain(result, k, service));
            }
            double redundant =
                placer_result_explain(result, PLACER_EXPLAIN_SERVICE_REDUNDANT, service);
            if (!isnan(redundant))
                writer_bool(writer, "redundant", redundant != 0);
            writer_end_object(writer);
        }
    }
    writer_end_array(writer);
}

static void explain_processors(struct writer *writer, const placer_instance *instance,
                               const placer_result *result)
{
    const placer_plan *plan = placer_result_plan(result);
    double period = placer_plan_period(plan);
    writer_begin_array(writer, "processors");
    for (size_t u = 0; u < placer_processor_count(instance); u++) {
        double cycle = placer_plan_stage(plan, u, PLACER_STAGE_CYCLE_TIME);
        writer_begin_object(writer, NULL);
        writer_string(writer, "name", placer_processor_name(instance, u));
        writer_number(writer, "utilization", period > 0 ? cycle / period : 0);
        writer_number(writer, "gain_if_faster",
                      placer_result_explain(result, PLACER_EXPLAIN_PROCESSOR_GAIN, u));
        writer_number(writer, "gain_if_one_more_replica",
                      placer_result_explain(result, PLACER_EXPLAIN_REPLICA_GAIN, u));
        writer_end_object(writer);
    }
    writer_end_array(writer);
}

static void explain_links(struct writer *writer, const placer_instance *instance,
                          const placer_result *result)
{
    const placer_plan *plan = placer_result_plan(result);
    size_t processors = placer_processor_count(instance);
    writer_begin_array(writer, "links");
    for (size_t u = 0; u <= processors; u++) {
        bool last = u == processors;
        size_t stage = last ? u - 1 : u;
        placer_stage_figure data = last ? PLACER_STAGE_DATA_OUT : PLACER_STAGE_DATA_IN;
        writer_begin_object(writer, NULL);
        writer_string(writer, "from", u ? placer_processor_name(instance, u - 1) : NULL);
        writer_string(writer, "to", last ? NULL : placer_processor_name(instance, u));
        writer_number(writer, "data", placer_plan_stage(plan, stage, data));
        writer_number(writer, "time", placer_result_explain(result, PLACER_EXPLAIN_LINK_TIME, u));
        writer_number(writer, "gain_if_faster",
                      placer_result_explain(result, PLACER_EXPLAIN_LINK_GAIN, u));
        writer_end_object(writer);
    }
    writer_end_array(writer);
}

static void explain_quotas(struct writer *writer, const placer_instance *instance,
                           const placer_result *result)
{
    const placer_plan *plan = placer_result_plan(result);
    double period = placer_plan_period(plan);
    writer_begin_array(writer, "quotas");
    for (size_t q = 0; q < placer_quota_count(instance); q++) {
        double load = placer_plan_quota_load(plan, q);
        writer_begin_object(writer, NULL);
        writer_string(writer, "name", placer_quota_name(instance, q));
        writer_number(writer, "load", load);
        writer_number(writer, "utilization", period > 0 ? load / period : 0);
        writer_number(writer, "gain_if_higher",
                      placer_result_explain(result, PLACER_EXPLAIN_QUOTA_GAIN, q));
        writer_end_object(writer);
    }
    writer_end_array(writer);
}

static void explain_sample(struct writer *writer, const placer_instance *instance,
                           const placer_result *result)
{
    writer_begin_object(writer, "sample");
    writer_number(writer, "rows", (double)placer_sample_rows(instance));
    writer_number(writer, "value_standard_error",
                  placer_result_get(result, PLACER_RESULT_VALUE_ERROR));
    writer_number(writer, "gain_standard_error",
                  placer_result_get(result, PLACER_RESULT_GAIN_ERROR));
    writer_end_object(writer);
}

static void write_explanation(struct writer *writer, const placer_instance *instance,
                              const placer_result *result)
{
    writer_begin_object(writer, "explanation");
    write_bottleneck(writer, instance, placer_result_plan(result));
    explain_services(writer, instance, result);
    explain_processors(writer, instance, result);
    explain_links(writer, instance, result);
    if (placer_quota_count(instance))
        explain_quotas(writer, instance, result);
    if (placer_sample_rows(instance))
        explain_sample(writer, instance, result);
    writer_end_object(writer);
}

static void write_problem(struct writer *writer, const placer_instance *instance)
{
    writer_string(writer, "problem", placer_instance_problem(instance));
    writer_string(writer, "complexity",
                  placer_instance_is_polynomial(instance) ? "polynomial" : "np-hard");
}

static void write_solve_ms(struct writer *writer, const placer_result *result)
{
    /* The clock counts nanoseconds; further digits are noise. */
    double solve_ms = placer_result_get(result, PLACER_RESULT_SOLVE_MS);
    writer_number(writer, "solve_ms", round(solve_ms * 1e6) / 1e6);
}

/* The members that a result and the points of its frontier share. */
static void write_outcome(struct writer *writer, const placer_instance *instance,
                          const placer_result *result, bool compared)
{
    placer_stop_reason stop = placer_result_stop_reason(result);
    write_problem(writer, instance);
    writer_string(writer, "algorithm", placer_result_algorithm(result));
    writer_string(writer, "status", placer_status_name(placer_result_status(result)));
    writer_string(writer, "stop_reason",
                  stop == PLACER_STOP_NONE ? NULL : placer_stop_reason_name(stop));
    if (placer_result_reason(result))
        writer_string(writer, "reason", placer_result_reason(result));
    writer_number(writer, "value", placer_result_get(result, PLACER_RESULT_VALUE));
    writer_number(writer, "lower_bound", placer_result_get(result, PLACER_RESULT_LOWER_BOUND));
    writer_number(writer, "gap", placer_result_get(result, PLACER_RESULT_GAP));
    write_totals(writer, instance, placer_result_plan(result));
    write_solve_ms(writer, result);
    writer_number(writer, "work", placer_result_get(result, PLACER_RESULT_WORK));
    if (compared) {
        writer_number(writer, "gain", placer_result_get(result, PLACER_RESULT_GAIN));
        writer_bool(writer, "kept_current", placer_result_kept_current(result));
    }
    write_placement(writer, instance, placer_result_plan(result));
}

static void write_frontier(struct writer *writer, const placer_instance *instance,
                           const placer_result *result)
{
    writer_begin_array(writer, "frontier");
    const placer_result *point;
    for (size_t k = 0; !writer->failed && (point = placer_result_frontier(result, k)); k++) {
        writer_begin_object(writer, NULL);
        write_outcome(writer, instance, point, false);
        writer_end_object(writer);
    }
    writer_end_array(writer);
}

struct codec_text codec_encode_answer(const struct codec_request *request,
                                      const placer_result *result, size_t most_bytes)
{
    assert(most_bytes > 0);
    const placer_instance *instance = request->instance;
    const placer_plan *current = placer_result_current(result);
    struct writer writer = {.most_bytes = most_bytes};
    writer_begin_object(&writer, NULL);
    write_time_unit(&writer, request);
    write_outcome(&writer, instance, result, current);
    if (current) {
        writer_begin_object(&writer, "current");
        write_evaluation(&writer, instance, current);
        writer_end_object(&writer);
    }
    if (placer_result_is_explained(result) && placer_result_plan(result))
        write_explanation(&writer, instance, result);
    if (placer_result_frontier(result, 0))
        write_frontier(&writer, instance, result);
    write_warnings(&writer, request, result);
    writer_end_object(&writer);
    return writer_finish(&writer);
}

struct codec_text codec_summarize_result(const char *result, size_t length)
{
    /* No string can hold this, because a quote inside one follows a backslash. */
    static const char cut[] = ",\"placement\":";
    const char *end = memmem(result, length, cut, strlen(cut));
    size_t kept = end ? (size_t)(end - result) : length;
    struct writer writer = {0};
    writer_raw(&writer, NULL, result, kept);
    if (end)
        writer_end_object(&writer);
    return writer_finish(&writer);
}

static struct codec_text encode_evaluation(const struct codec_request *request,
                                           const placer_plan *plan)
{
    struct writer writer = {0};
    writer_begin_object(&writer, NULL);
    write_time_unit(&writer, request);
    write_evaluation(&writer, request->instance, plan);
    writer_end_object(&writer);
    return writer_finish(&writer);
}

bool codec_evaluate(const struct codec_request *request, struct codec_text *evaluation,
                    struct codec_error *error)
{
    *evaluation = (struct codec_text){0};
    *error = (struct codec_error){0};
    if (!request->has_current_plan) {
        error_fault_at(error, "/current_plan", "is required: the plan to evaluate");
        error_finish(error);
        return false;
    }
    placer_plan *plan = NULL;
    if (placer_evaluate(request->instance, &plan) == PLACER_OK)
        *evaluation = encode_evaluation(request, plan);
    placer_plan_free(plan);
    return evaluation->data || error_no_memory(error);
}

struct codec_text codec_encode_validation(const struct codec_request *request)
{
    struct writer writer = {0};
    writer_begin_object(&writer, NULL);
    write_time_unit(&writer, request);
    write_problem(&writer, request->instance);
    write_warnings(&writer, request, NULL);
    if (request->json.data)
        writer_raw(&writer, "instance", request->json.data, request->json.length);
    writer_end_object(&writer);
    return writer_finish(&writer);
}

struct codec_text codec_encode_bound(const placer_result *result)
{
    struct writer writer = {0};
    writer_begin_object(&writer, NULL);
    writer_number(&writer, "lower_bound", placer_result_get(result, PLACER_RESULT_LOWER_BOUND));
    writer_number(&writer, "gap", placer_result_get(result, PLACER_RESULT_GAP));
    write_solve_ms(&writer, result);
    writer_end_object(&writer);
    return writer_finish(&writer);
}

static void write_faults(struct writer *writer, const struct codec_error *error)
{
    writer_begin_array(writer, "errors");
    for (size_t k = 0; k < error->fault_count; k++) {
        const struct codec_fault *fault = &error->faults[k];
        writer_begin_object(writer, NULL);
        writer_string(writer, "pointer", fault->pointer);
        writer_string(writer, "detail", fault->detail);
        if (fault->row)
            writer_number(writer, "row", (double)fault->row);
        if (fault->column)
            writer_number(writer, "column", (double)fault->column);
        writer_end_object(writer);
    }
    writer_end_array(writer);
    if (error->instance.data)
        writer_raw(writer, "table_instance", error->instance.data, error->instance.length);
}

struct codec_text codec_encode_error(const struct codec_error *error)
{
    static const char *const titles[] = {[CODEC_INVALID_JSON] = "Bad Request",
                                         [CODEC_LIMIT_EXCEEDED] = "Content Too Large",
                                         [CODEC_INVALID_INSTANCE] = "Unprocessable Content",
                                         [CODEC_NO_MEMORY] = "Service Unavailable"};
    struct writer writer = {0};
    writer_begin_object(&writer, NULL);
    writer_string(&writer, "type", "about:blank");
    writer_string(&writer, "title", titles[error->failure]);
    writer_number(&writer, "status", codec_error_status(error));
    writer_string(&writer, "code", codec_error_code(error));
    writer_string(&writer, "detail", error->detail);
    if (error->failure == CODEC_INVALID_JSON) {
        writer_number(&writer, "line", (double)error->line);
        writer_number(&writer, "column", (double)error->column);
    } else if (error->failure == CODEC_LIMIT_EXCEEDED) {
        writer_string(&writer, "limit", error->limit);
        writer_number(&writer, "maximum", (double)error->maximum);
    } else if (error->failure == CODEC_INVALID_INSTANCE) {
        write_faults(&writer, error);
    }
    writer_end_object(&writer);
    return writer_finish(&writer);
}
