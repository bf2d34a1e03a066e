#include "support/subsets.h"

#include "support/ways.h"
#include "support/web_subsets.h"

enum { SETS = 1 << SUBSETS_MOST_N };

/* A way to have run a set on the first processors, which no other beats in both measures. */
struct way {
    double period, latency;
    int set, before; /* The way that it extends. */
};

struct program {
    const struct model *model;
    int leaders[SUBSETS_MOST_N];
    double rows[SETS], data[SETS], memory[SETS];
    bool is_closed[SETS];
    double time[SETS]; /* For one row, on the processor in hand. */
    int first[SETS];   /* The service that begins the best order there. */
    int heads[SUBSETS_MOST_M + 1][SETS];
    struct ways ways;
};

static void describe_sets(struct program *program)
{
    const struct model *model = program->model;
    for (int i = 0; i < model->n; i++) {
        program->leaders[i] = model->ordering == PLACER_FIXED ? (1 << i) - 1 : 0;
        for (int k = 0; k < model->services[i].after_count; k++)
            program->leaders[i] |= 1 << model->services[i].after[k];
    }
    program->rows[0] = program->data[0] = model->input_size;
    for (int set = 0; set < 1 << model->n; set++) {
        program->is_closed[set] = true;
        for (int i = 0; i < model->n; i++)
            program->is_closed[set] &= !(set >> i & 1 && program->leaders[i] & ~set);
        for (int u = 0; u <= model->m; u++)
            program->heads[u][set] = 0;
        if (!set)
            continue;
        const struct service *service = &model->services[__builtin_ctz(set)];
        int rest = set & (set - 1);
        program->rows[set] = program->rows[rest] * service->selectivity;
        program->data[set] = program->data[rest] * service->data_factor;
        program->memory[set] = program->memory[rest] + service->memory;
    }
}

static void order_sets(struct program *program, int u)
{
    const struct model *model = program->model;
    for (int set = 1; set < 1 << model->n; set++) {
        program->time[set] = INFINITY;
        for (int i = 0; i < model->n; i++) {
            if (!(set >> i & 1) || program->leaders[i] & set ||
                program->time[set ^ 1 << i] == INFINITY)
                continue;
            double time = model_cost(model, i, u) +
                          model->services[i].selectivity * program->time[set ^ 1 << i];
            program->first[set] = time < program->time[set] ? i : program->first[set];
            program->time[set] = fmin(time, program->time[set]);
        }
    }
}

static bool is_no_worse(const struct model *model, const void *one, const void *other)
{
    const struct way *a = one;
    const struct way *b = other;
    if (model->objective == PLACER_LATENCY)
        return a->latency <= b->latency;
    return a->period <= b->period && (model->max_latency == INFINITY || a->latency <= b->latency);
}

/* Processor u runs what `set` has more than `before`. */
static void extend(struct program *program, int u, int before, int set)
{
    const struct model *model = program->model;
    const struct processor *processor = &model->processors[u];
    const struct link *links = &model->links[u];
    int own = set ^ before;
    if (!program->heads[u][before] || program->time[own] == INFINITY ||
        __builtin_popcount(own) < processor->min_services ||
        program->memory[own] > processor->memory * LIMIT_SLACK)
        return;
    double compute = program->rows[before] * program->time[own];
    double receive = program->data[before] * links[0].per_unit;
    double send = program->data[set] * links[1].per_unit;
    bool receives = links[0].occupies != PLACER_OCCUPIES_SENDER;
    bool sends = links[1].occupies != PLACER_OCCUPIES_RECEIVER;
    double cycle = model->overlap ? fmax(compute, fmax(receives * receive, sends * send))
                                  : receives * (receive + links[0].delay) + compute +
                                        sends * (send + links[1].delay);
    compute /= processor->split ? processor->replicas : 1;
    for (int k = program->heads[u][before]; k; k = program->ways.next[k]) {
        const struct way *last = way_at(&program->ways, k);
        struct way way = {fmax(last->period, cycle / processor->replicas),
                          last->latency + compute + send + links[1].delay, set, k};
        if (way.period <= model->max_period * LIMIT_SLACK &&
            way.latency <= model->max_latency * LIMIT_SLACK)
            ways_add(&program->ways, &program->heads[u + 1][set], &way);
    }
}

static void write_plan(struct program *program, struct way way, struct plan *plan)
{
    for (int u = program->model->m - 1; u >= 0; u--) {
        struct way before = *(struct way *)way_at(&program->ways, way.before);
        order_sets(program, u);
        plan->start[u + 1] = __builtin_popcount(way.set);
        if (plan->replicas)
            plan->replicas[u] = (int)program->model->processors[u].replicas;
        int k = __builtin_popcount(before.set);
        for (int own = way.set ^ before.set; own; own ^= 1 << program->first[own])
            plan->order[k++] = program->first[own];
        way = before;
    }
}

double subsets_optimum(const struct model *model, struct plan *plan)
{
    /* Otherwise replicas are free, and the most are best. */
    if (model->web || measure_matters(model, PLACER_COST) || model->max_replicas < INFINITY)
        return web_subsets_optimum(model, plan);
    static struct program program;
    int all = (1 << model->n) - 1;
    program.model = model;
    program.ways = (struct ways){model, sizeof(struct way), .is_no_worse = is_no_worse};
    describe_sets(&program);
    double arrival = model->input_size * model->links[0].per_unit + model->links[0].delay;
    ways_add(&program.ways, &program.heads[0][0], &(struct way){.latency = arrival});
    for (int u = 0; u < model->m; u++) {
        order_sets(&program, u);
        for (int set = u + 1 < model->m ? 0 : all; set <= all; set++) {
            for (int before = set; program.is_closed[set] && before; before = (before - 1) & set)
                extend(&program, u, before, set);
            if (program.is_closed[set])
                extend(&program, u, 0, set);
        }
    }
    double optimum = INFINITY;
    for (int k = program.heads[model->m][all]; k; k = program.ways.next[k]) {
        struct way way = *(struct way *)way_at(&program.ways, k);
        double value = model->objective == PLACER_PERIOD ? way.period : way.latency;
        if (value < optimum && plan)
            write_plan(&program, way, plan);
        optimum = fmin(optimum, value);
    }
    ways_release(&program.ways);
    return optimum;
}
