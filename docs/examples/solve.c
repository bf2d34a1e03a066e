/* cc solve.c $(pkg-config --cflags --libs placer) -o solve */
#include <placer/placer.h>

#include <math.h>
#include <stdio.h>

static placer_instance *describe(void)
{
    placer_instance *instance = placer_instance_new(PLACER_LATENCY, PLACER_FREE);

    placer_add_processor(instance, "edge");
    size_t cloud = placer_add_processor(instance, "cloud");
    placer_processor_set(instance, cloud, PLACER_PROCESSOR_SPEED, 8);

    placer_add_link(instance, 0);  /* Into the edge. */
    placer_add_link(instance, 10); /* From the edge to the cloud. */
    placer_add_link(instance, 1);  /* Out of the cloud. */

    size_t geofence = placer_add_service(instance, "geofence");
    placer_service_set(instance, geofence, PLACER_SERVICE_SELECTIVITY, 0.2);
    placer_service_set(instance, geofence, PLACER_SERVICE_WORK, 4);

    const double cloud_only[] = {INFINITY, 6};
    size_t classify = placer_add_service(instance, "classify");
    placer_service_set(instance, classify, PLACER_SERVICE_SELECTIVITY, 0.5);
    placer_service_set_costs(instance, classify, cloud_only, 2);
    return instance;
}

static void print_result(const placer_instance *instance, const placer_result *result)
{
    printf("%s\n", placer_status_name(placer_result_status(result)));
    const placer_plan *plan = placer_result_plan(result);
    if (!plan)
        return;
    for (size_t u = 0; u < placer_processor_count(instance); u++) {
        printf("%s:", placer_processor_name(instance, u));
        for (size_t k = 0; k < placer_plan_count(plan, u); k++)
            printf(" %s", placer_service_name(instance, placer_plan_service(plan, u, k)));
        printf("\n");
    }
    printf("latency %g\n", placer_plan_latency(plan));
}

int main(void)
{
    placer_instance *instance = describe();
    placer_result *result = NULL;
    placer_error error = placer_instance_finish(instance);
    if (error == PLACER_OK)
        error = placer_solve(instance, NULL, &result);

    if (error == PLACER_OK)
        print_result(instance, result);
    else
        fprintf(stderr, "%s\n", placer_error_text(error));
    const placer_fault *fault;
    for (size_t k = 0; (fault = placer_instance_fault(instance, k)); k++)
        fprintf(stderr, "%s: %s\n", placer_fault_pointer(fault), placer_fault_detail(fault));

    placer_result_free(result);
    placer_instance_free(instance);
    return error != PLACER_OK;
}
