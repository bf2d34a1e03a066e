/* Says whether a small instance has a plan within a value, by the tests' program over subsets.
 *
 *     bench_subsets VALUE < instance.json
 *
 * It prints `true` or `false`. VALUE may be `inf`. */
#include "support/subsets.h"
#include "codec/codec.h"
#include "model/instance.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char *body = NULL;
    size_t room = 0;
    ssize_t length = argc == 2 ? getdelim(&body, &room, '\0', stdin) : -1;
    struct codec_input input = {body, (size_t)length, .format = CODEC_JSON};
    struct codec_request request;
    struct codec_error error;
    bool is_read = length >= 0 && codec_decode(&input, &codec_no_limits, &request, &error);
    free(body);
    if (!is_read || request.instance->model.n > SUBSETS_MOST_N ||
        request.instance->model.m > SUBSETS_MOST_M) {
        fprintf(stderr, "usage: bench_subsets VALUE < small-instance.json\n");
        return 1;
    }
    struct model model = request.instance->model;
    model_set_limit(&model, model.objective,
                    smaller(model_limit(&model, model.objective), strtod(argv[1], NULL)));
    /* Telling the periods apart would take far more partial plans. */
    if (model.objective == PLACER_PERIOD)
        model.objective = model.max_latency < INFINITY ? PLACER_LATENCY : PLACER_COST;
    puts(subsets_optimum(&model, NULL) < INFINITY ? "true" : "false");
    codec_request_release(&request);
    return 0;
}
