/* Give each processor a speed, and each service the least work that agrees with its costs. The
 * first processors can then do only so much work within a period, and no services filter more with
 * that work than those of lowest rank, the last of them taken in part. That bounds the volume on
 * each link from below, hence the time left for work, and in the end all the work must be done. */
#include "solve/period/fluid.h"

#include "solve/period/room.h"
#include "solve/search/target.h"

enum { LINK_ROUNDS = 6 };

#define SUM_ROUNDING (1 + LONG_PRODUCT_ERROR)

bool fluid_init(struct fluid *fluid, struct scope *scope, const struct problem *problem)
{
    const struct model *model = problem->model;
    struct ranking ranking = {0};
    *fluid = (struct fluid){.problem = problem};
    if (!ALLOCATE(scope, fluid->least_volume, model->m) ||
        !ALLOCATE(scope, fluid->volume, model->n + 1) ||
        !ALLOCATE(scope, fluid->work, model->n + 1) ||
        !rank_by_least_cost(&ranking, scope, problem, problem->speed, 1))
        return false;
    fluid->order = ranking.order;
    fluid->volume[0] = model->input_size;
    for (int k = 0; k < model->n; k++) {
        int i = ranking.order[k];
        fluid->work[k + 1] = fluid->work[k] + fluid->volume[k] * ranking.cost[i];
        fluid->volume[k + 1] = volume_after(fluid->volume[k], model->services[i].selectivity);
        fluid->filters += model->services[i].selectivity < 1;
    }
    return true;
}

static double lowest_volume(const struct fluid *fluid, double work)
{
    work *= SUM_ROUNDING;
    int done = 0;
    for (int beyond = fluid->filters + 1; beyond - done > 1;) {
        int middle = (done + beyond) / 2;
        if (fluid->work[middle] <= work)
            done = middle;
        else
            beyond = middle;
    }
    if (done == fluid->filters)
        return fluid->volume[done] / SUM_ROUNDING;
    double undone = (fluid->work[done + 1] - work) / (fluid->work[done + 1] - fluid->work[done]);
    double removed = fluid->volume[done] - fluid->volume[done + 1];
    return (fluid->volume[done + 1] + removed * undone) / SUM_ROUNDING;
}

bool fluid_allows(const struct fluid *fluid, double period)
{
    const struct model *model = fluid->problem->model;
    double *least_volume = fluid->least_volume;
    double entering = model->input_size;
    double work = 0;
    for (int u = 0; u < model->m; u++) {
        struct room room = room_for_volumes(fluid->problem, u, period);
        double time = room.time - room.in * entering;
        double leaving = u + 1 == model->m ? fluid->volume[model->n] / SUM_ROUNDING : 0;
        /* More data to send leaves less time to filter it, which leaves more data to send. */
        for (int round = 0; round < LINK_ROUNDS && time >= room.out * leaving; round++) {
            least_volume[u] =
                lowest_volume(fluid, work + fluid->problem->speed[u] * (time - room.out * leaving));
            leaving = larger(leaving, least_volume[u]);
        }
        if (time < room.out * leaving || entering > room.most_in || leaving > room.most_out)
            return false;
        work += fluid->problem->speed[u] * (time - room.out * leaving);
        entering = leaving;
    }
    return work * SUM_ROUNDING >= fluid->work[model->n];
}

/* A service is not a fluid: it must fit whole somewhere. True, too, if the search stops it. */
static bool each_service_fits(const struct fluid *fluid, double period)
{
    const struct model *model = fluid->problem->model;
    bool fits = true;
    for (int i = 0; fits && i < model->n; i++) {
        const struct service *service = &model->services[i];
        uint64_t steps = 0;
        fits = false;
        for (int u = model->m; !fits && (u = previous_allowed(service, u - 1)) >= 0; steps++) {
            struct room room = room_for_volumes(fluid->problem, u, period * SUM_ROUNDING);
            double cost = model_cost(model, i, u);
            fits = cost < INFINITY &&
                   (cost + room.in + room.out) * fluid->least_volume[u] <= room.time;
        }
        if (!search_spend(fluid->problem->search, 8 * steps))
            return true;
    }
    return fits;
}

static enum verdict try_period(void *context, double period)
{
    const struct fluid *fluid = context;
    search_spend(fluid->problem->search, 300 * (uint64_t)fluid->problem->m);
    if (fluid_allows(fluid, period) && each_service_fits(fluid, period))
        return FOUND;
    search_raise_bound(fluid->problem->search, period);
    return REFUTED;
}

void fluid_raise_bound(struct fluid *fluid)
{
    bisect_bound(fluid->problem->search, FLUID_RESOLUTION, try_period, fluid);
}
