/* For each processor and set of services it keeps the walks that no other beats in every figure
 * that the rest of a plan depends on. */
#include "support/web_subsets.h"

#include "support/shares.h"
#include "support/subsets.h"
#include "support/walk.h"
#include "support/ways.h"

enum { SETS = 1 << SUBSETS_MOST_N, LEAVES = -1 };

struct way {
    struct walk walk;
    int step, before; /* The service that it ran, or LEAVES; and the way that it extends. */
};

struct program {
    const struct model *model;
    double shares[SETS];
    int heads[SUBSETS_MOST_M + 1][SETS];
    struct ways ways;
};

static bool is_no_busier(const struct model *model, const struct walk *a, const struct walk *b)
{
    return model->overlap ? a->receive <= b->receive && a->compute <= b->compute
                          : a->receive + a->compute <= b->receive + b->compute;
}

static bool is_no_worse(const struct model *model, const void *one, const void *other)
{
    const struct walk *a = &((const struct way *)one)->walk;
    const struct walk *b = &((const struct way *)other)->walk;
    const struct processor *processor = &model->processors[int_min(a->u, model->m - 1)];
    if (a->cap < fmin(b->cap, processor->replicas) ||
        (model->max_replicas < INFINITY && a->replicas > b->replicas))
        return false;
    if (measure_matters(model, PLACER_LATENCY) &&
        (a->latency > b->latency || (processor->split && a->compute > b->compute)))
        return false;
    if (measure_matters(model, PLACER_COST) &&
        (a->cost > b->cost || (processor->price > 0 && !is_no_busier(model, a, b))))
        return false;
    if (measure_matters(model, PLACER_PERIOD)) {
        if ((model->objective == PLACER_PERIOD && a->period > b->period) ||
            !is_no_busier(model, a, b))
            return false;
        for (int q = 0; q < model->quota_count; q++) {
            if (a->quota_loads[q] > b->quota_loads[q])
                return false;
        }
    }
    return (processor->memory == INFINITY || a->memory <= b->memory) &&
           a->hosted >= int_min(b->hosted, processor->min_services);
}

static void add_way(struct program *program, int set, struct way way)
{
    ways_add(&program->ways, &program->heads[way.walk.u][set], &way);
}

static const struct way *way_of(const struct program *program, int k)
{
    return way_at(&program->ways, k);
}

static void mark_members(const struct model *model, int set, bool *done)
{
    for (int i = 0; i < model->n; i++)
        done[i] = set >> i & 1;
}

static void extend(struct program *program, int set, int before)
{
    const struct model *model = program->model;
    bool done[SUBSETS_MOST_N];
    mark_members(model, set, done);
    for (int i = 0; i < model->n; i++) {
        struct walk walk = way_of(program, before)->walk;
        if (!walk_run(model, &walk, i, done) || !walk_keeps_limits(model, &walk))
            continue;
        done[i] = true;
        if (isnan(program->shares[set | 1 << i]))
            program->shares[set | 1 << i] = independent_share(model, done);
        done[i] = false;
        walk.share = program->shares[set | 1 << i];
        add_way(program, set | 1 << i, (struct way){walk, i, before});
    }
    struct walk last = way_of(program, before)->walk;
    for (int count = walk_fewest(model, &last); count <= walk_most(model, &last); count++) {
        struct walk walk = last;
        if (walk_leave(model, &walk, count))
            add_way(program, set, (struct way){walk, LEAVES, before});
    }
}

static void write_plan(const struct program *program, const struct way *way, struct plan *plan)
{
    for (; way->before; way = way_of(program, way->before)) {
        const struct walk *walk = &way->walk;
        if (way->step != LEAVES) {
            plan->order[walk->placed - 1] = way->step;
            continue;
        }
        plan->start[walk->u] = walk->placed;
        if (plan->replicas)
            plan->replicas[walk->u - 1] =
                (int)(walk->replicas - way_of(program, way->before)->walk.replicas);
    }
}

double web_subsets_optimum(const struct model *model, struct plan *plan)
{
    static struct program program;
    int all = (1 << model->n) - 1;
    program.model = model;
    program.ways = (struct ways){model, sizeof(struct way), .is_no_worse = is_no_worse};
    for (int set = 0; set <= all; set++) {
        program.shares[set] = NAN;
        for (int u = 0; u <= model->m; u++)
            program.heads[u][set] = 0;
    }
    add_way(&program, 0, (struct way){.walk = walk_begin(model)});
    for (int u = 0; u < model->m; u++) {
        for (int set = 0; set <= all; set++) {
            for (int k = program.heads[u][set]; k; k = program.ways.next[k])
                extend(&program, set, k);
        }
    }
    double optimum = INFINITY;
    for (int k = program.heads[model->m][all]; k; k = program.ways.next[k]) {
        double value = objective_value(walk_measures(&way_of(&program, k)->walk), model->objective);
        if (value < optimum && plan)
            write_plan(&program, way_of(&program, k), plan);
        optimum = fmin(optimum, value);
    }
    ways_release(&program.ways);
    return optimum;
}
