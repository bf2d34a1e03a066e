/* A plan as callers see it: measured, checked, and read through the public API. */
#include "model/instance.h"

#include <stdlib.h>

/* False if out of memory. */
static bool list_calls(placer_plan *plan, const struct model *model, const double *rows_in)
{
    for (int i = 0; i < model->n; i++) {
        const struct web_service *service = &model->web[i];
        if (service->is_remote && !plan->calls) {
            plan->calls = malloc((size_t)model->n * sizeof *plan->calls);
            if (!plan->calls)
                return false;
            for (int j = 0; j < model->n; j++)
                plan->calls[j] = (struct call){NAN, NAN, NAN};
        }
        if (service->is_remote && rows_in[i] >= 0) {
            double calls = remote_calls(service, rows_in[i]);
            plan->calls[i] =
                (struct call){calls, calls * service->interval, remote_wait(service, rows_in[i])};
        }
    }
    return true;
}

/* False if out of memory. */
static bool measure(placer_plan *plan, const struct model *model)
{
    if (!model->web) {
        plan->measures = plan_measure(model, &plan->plan, plan->stages);
        return true;
    }
    double *rows_in = malloc(((size_t)model->n + 1) * sizeof *rows_in);
    plan->quota_loads = malloc(((size_t)model->quota_count + 1) * sizeof *plan->quota_loads);
    if (model->sample)
        plan->kept = malloc(((size_t)plan->plan.start[model->m] + 1) * sizeof *plan->kept);
    bool measured = rows_in && plan->quota_loads && (plan->kept || !model->sample);
    for (int i = 0; measured && i < model->n; i++)
        rows_in[i] = NAN; /* A current plan may leave a service out. */
    if (measured)
        plan->measures =
            plan_read(model, &plan->plan,
                      (struct readings){plan->stages, plan->kept, rows_in, plan->quota_loads});
    measured = measured && list_calls(plan, model, rows_in);
    free(rows_in);
    return measured;
}

placer_plan *evaluated_plan_new(const struct model *model, const struct plan *plan)
{
    placer_plan *evaluated = calloc(1, sizeof *evaluated);
    int *position = malloc(((size_t)model->n + 1) * sizeof *position);
    if (!evaluated || !position)
        goto fail;
    *evaluated = (placer_plan){model->n,
                               model->m,
                               model->quota_count,
                               model->input_size,
                               model->row_size,
                               model_has_prices(model),
                               .stages = malloc((size_t)model->m * sizeof(struct stage))};
    if (!evaluated->stages || !plan_init_sized(&evaluated->plan, plan->start[model->m], model->m))
        goto fail;
    plan_copy(&evaluated->plan, plan, model->m);
    for (int u = 0; u < model->m; u++)
        evaluated->plan.replicas[u] = (int)plan_replicas(model, plan, u);
    if (!measure(evaluated, model))
        goto fail;
    plan_check(model, plan, evaluated->measures, position, &evaluated->violations);
    if (evaluated->violations.out_of_memory)
        goto fail;
    free(position);
    return evaluated;

fail:
    free(position);
    placer_plan_free(evaluated);
    return NULL;
}

placer_error placer_evaluate(const placer_instance *instance, placer_plan **out)
{
    *out = NULL;
    if (!instance_is_ready(instance) || !instance->current.start)
        return PLACER_INVALID;
    placer_plan *plan = evaluated_plan_new(&instance->model, &instance->current);
    if (plan)
        faults_add_all(&plan->violations, &instance->left_out);
    if (!plan || plan->violations.out_of_memory) {
        placer_plan_free(plan);
        return PLACER_NO_MEMORY;
    }
    *out = plan;
    return PLACER_OK;
}

void placer_plan_free(placer_plan *plan)
{
    if (!plan)
        return;
    faults_release(&plan->violations);
    free(plan->kept);
    free(plan->quota_loads);
    free(plan->calls);
    free(plan->stages);
    plan_release(&plan->plan);
    free(plan);
}

double placer_plan_period(const placer_plan *plan)
{
    return plan->measures.period;
}

double placer_plan_latency(const placer_plan *plan)
{
    return plan->measures.latency;
}

double placer_plan_cost(const placer_plan *plan)
{
    return plan->measures.cost;
}

double placer_plan_throughput(const placer_plan *plan)
{
    return plan->measures.period > 0 ? plan->input_size / plan->measures.period : NAN;
}

double placer_plan_call(const placer_plan *plan, size_t service, placer_call_figure figure)
{
    if (!plan->calls || service >= (size_t)plan->n)
        return NAN;
    switch (figure) {
    case PLACER_CALL_COUNT:
        return plan->calls[service].calls;
    case PLACER_CALL_LOAD:
        return plan->calls[service].load;
    case PLACER_CALL_WAIT:
        return plan->calls[service].wait;
    }
    return NAN;
}

double placer_plan_quota_load(const placer_plan *plan, size_t quota)
{
    return quota < (size_t)plan->quota_count ? plan->quota_loads[quota] : NAN;
}

placer_bottleneck_kind placer_plan_bottleneck_kind(const placer_plan *plan)
{
    return plan->measures.bottleneck_kind;
}

size_t placer_plan_bottleneck(const placer_plan *plan)
{
    return (size_t)plan->measures.bottleneck;
}

double placer_plan_stage(const placer_plan *plan, size_t processor, placer_stage_figure figure)
{
    if (processor >= (size_t)plan->m)
        return NAN;
    const struct stage *stage = &plan->stages[processor];
    switch (figure) {
    case PLACER_STAGE_RECEIVE_TIME:
        return stage->receive_time;
    case PLACER_STAGE_COMPUTE_TIME:
        return stage->compute_time;
    case PLACER_STAGE_SEND_TIME:
        return stage->send_time;
    case PLACER_STAGE_CYCLE_TIME:
        return stage->cycle_time;
    case PLACER_STAGE_ROWS_OUT:
        return stage->rows_out;
    case PLACER_STAGE_DATA_IN:
        return stage->data_in * plan->row_size;
    case PLACER_STAGE_DATA_OUT:
        return stage->data_out * plan->row_size;
    case PLACER_STAGE_WAIT_TIME:
        return plan->calls ? stage->wait_time : NAN;
    case PLACER_STAGE_REPLICAS:
        return plan->plan.replicas[processor];
    case PLACER_STAGE_COST:
        return plan->has_prices ? stage->cost : NAN;
    }
    return NAN;
}

size_t placer_plan_count(const placer_plan *plan, size_t processor)
{
    if (processor >= (size_t)plan->m)
        return 0;
    return (size_t)(plan->plan.start[processor + 1] - plan->plan.start[processor]);
}

size_t placer_plan_service(const placer_plan *plan, size_t processor, size_t position)
{
    if (position >= placer_plan_count(plan, processor))
        return PLACER_NOT_FOUND;
    return (size_t)plan->plan.order[(size_t)plan->plan.start[processor] + position];
}

const placer_fault *placer_plan_violation(const placer_plan *plan, size_t index)
{
    return faults_at(&plan->violations, index);
}
