/* On one processor, swapping two neighbours that are out of order by rank never costs more, so
 * sorting is exact; the links cost the same in any order, so it serves both objectives.
 *
 * With proportional costs, a chain of processors reduces to one (Srivastava, Munagala and Widom,
 * 2005). Let the volume be rows / speed: then the link out of processor u is a service with the
 * work time * speed[u] and the selectivity speed[u] / speed[u + 1]. Links must keep their order, so
 * neighbours that are out of order join into one block. O(n + m) without `after`. */
#include "solve/rank/rank.h"

#include "solve/problem/rank_key.h"
#include "solve/rank/blocks.h"

enum { STEPS_PER_SERVICE = 60 };

struct sorter {
    const struct model *model;
    struct block *services; /* NULL without `after`, when each is a block by itself. */
    struct block *links;    /* Member u is the link out of processor u. */
    struct keyed *blocks;   /* Items from n up stand for the links. Has room to be sorted in. */
    int count;
};

static double work_of(const struct model *model, int i)
{
    return model->m == 1 ? model_cost(model, i, 0) : model->services[i].work;
}

static bool list_services(struct scope *scope, struct sorter *sorter)
{
    struct search *search = scope->search;
    const struct model *model = sorter->model;
    if (!model->precedence.compositions) {
        for (int i = 0; i < model->n; i++) {
            uint64_t rank = rank_key(model->services[i].selectivity, work_of(model, i));
            sorter->blocks[sorter->count++] = (struct keyed){rank, i};
        }
        /* Too quick to be worth stopping: a first plan would take as long. */
        search_spend(search, (uint64_t)(model->n + model->m) * STEPS_PER_SERVICE);
        return true;
    }
    if (!ALLOCATE(scope, sorter->services, model->n))
        return false;
    for (int i = 0; i < model->n; i++) {
        block_init(sorter->services, i, model->services[i].selectivity, work_of(model, i));
        if (!search_pace(search, i, STEPS_PER_SERVICE))
            return false;
    }
    if (!join_for_after(search, sorter->services))
        return false;
    for (int i = 0; i < model->n; i++) {
        if (sorter->services[i].last >= 0)
            sorter->blocks[sorter->count++] = (struct keyed){sorter->services[i].rank, i};
    }
    return true;
}

static void list_links(struct sorter *sorter)
{
    const struct model *model = sorter->model;
    struct keyed *stack = sorter->blocks + sorter->count;
    int height = 0;
    for (int u = 0; u + 1 < model->m; u++) {
        long double speed = model->processors[u].speed;
        int b = u;
        block_init(sorter->links, b, speed / model->processors[u + 1].speed,
                   model->links[u + 1].per_unit * speed);
        for (; height > 0 && stack[height - 1].key >= sorter->links[b].rank; height--) {
            int earlier = stack[height - 1].item - model->n;
            block_append(sorter->links, earlier, b);
            b = earlier;
        }
        stack[height++] = (struct keyed){sorter->links[b].rank, model->n + b};
    }
    sorter->count += height;
}

static void write_plan(const struct sorter *sorter, struct plan *plan)
{
    int n = sorter->model->n;
    int placed = 0;
    plan->start[0] = 0;
    for (int k = 0; k < sorter->count; k++) {
        int item = sorter->blocks[k].item;
        if (item < n) {
            for (int i = item; i >= 0; i = sorter->services ? sorter->services[i].next : -1)
                plan->order[placed++] = i;
        } else {
            for (int u = item - n; u >= 0; u = sorter->links[u].next)
                plan->start[u + 1] = placed;
        }
    }
    plan->start[sorter->model->m] = n;
}

static void conclude(struct search *search, const struct plan *plan, bool stably_sorted)
{
    const struct model *model = search->model;
    if (search_offer(search, plan)) {
        search->best_in_order = stably_sorted;
        search_raise_bound(search, search_value(search));
        return;
    }
    struct measures measures = plan_measure(model, plan, NULL);
    if (search_has_plan(search))
        search_raise_bound(search, objective_value(measures, model->objective));
    else if (measures.period > model->max_period * LIMIT_SLACK ||
             measures.latency > model->max_latency * LIMIT_SLACK)
        search_raise_bound(search, INFINITY); /* On one processor it is best by both measures. */
}

void solve_by_rank(struct search *search)
{
    const struct model *model = search->model;
    size_t members = (size_t)model->n + (size_t)model->m;
    search->algorithm = "rank order";
    SCOPED struct scope scope = {.search = search};
    struct sorter sorter = {.model = model};
    assert(!(search->traits & TRAIT_GENERAL_AFTER));
    if (!ALLOCATE(&scope, sorter.links, model->m) ||
        !ALLOCATE_LONG(&scope, sorter.blocks, 2 * members) || !list_services(&scope, &sorter))
        return;
    list_links(&sorter);
    sort_keyed(sorter.blocks, sorter.blocks + sorter.count, sorter.count);
    int *spare = (int *)(sorter.blocks + members); /* The sort has done with it. */
    struct plan plan = {.start = spare, .order = spare + model->m + 1};
    write_plan(&sorter, &plan);
    conclude(search, &plan, !sorter.services);
}
