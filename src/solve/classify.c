#include "solve/classify.h"

#include "model/instance.h"
#include "solve/latency/latency.h"
#include "solve/period/period.h"
#include "solve/precedence.h"
#include "solve/rank/series_parallel.h"

#include <stdlib.h>

static unsigned traits_that_matter(const struct model *model)
{
    unsigned traits = model_traits(model);
    if (model->objective == PLACER_PERIOD)
        return traits & ~(unsigned)TRAIT_MAX_PERIOD;
    /* Overlap and replicas change cycle times only, and delays add the same to every latency. */
    if (!(traits & TRAIT_MAX_PERIOD))
        traits &= ~(unsigned)(TRAIT_OVERLAP | TRAIT_REPLICAS | TRAIT_DELAY);
    return traits & ~(unsigned)TRAIT_MAX_LATENCY;
}

static bool has_only_one_order(const struct model *model)
{
    int *order = precedence_only_order(model);
    bool found = order;
    free(order);
    return found;
}

static bool is_series_parallel(const struct model *model)
{
    struct composition *compositions = malloc((size_t)model->n * sizeof *compositions);
    bool is = compositions && decompose_after(model, compositions) == SHAPE_SERIES_PARALLEL;
    free(compositions);
    return is;
}

enum method classify(const struct model *model)
{
    if (model->ordering == PLACER_FIXED || model->n <= 1)
        return METHOD_FIXED;
    unsigned traits = traits_that_matter(model);
    bool latency = model->objective == PLACER_LATENCY;
    if (traits & TRAIT_AFTER && has_only_one_order(model))
        return METHOD_FIXED;
    bool ranks_decide = model->m == 1 || (latency && !(traits & ~(unsigned)TRAIT_AFTER));
    if (ranks_decide && (!(traits & TRAIT_AFTER) || is_series_parallel(model)))
        return METHOD_RANK;
    if (latency && !(traits & ~(unsigned)LATENCY_TRAITS))
        return METHOD_LATENCY;
    if (!latency && !(traits & ~(unsigned)PERIOD_TRAITS))
        return METHOD_PERIOD;
    return METHOD_GENERAL;
}

bool placer_instance_is_polynomial(const placer_instance *instance)
{
    return instance_is_ready(instance) && method_is_polynomial(classify(&instance->model));
}
