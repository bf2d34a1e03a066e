/* On one processor, swapping two neighbours that are out of order by rank never costs more, so
 * sorting is exact; the links cost the same in any order, so it serves both objectives.
 *
 * With proportional costs, a chain of processors reduces to one (Srivastava, Munagala and Widom,
 * 2005). Let the volume be rows / speed: then the link out of processor u is a service with the
 * work time * speed[u] and the selectivity speed[u] / speed[u + 1]. Links must keep their order, so
 * neighbours that are out of order join into one block. O(n + m) without `after`. */
#include "solve/rank/rank.h"

#include "solve/keys.h"
#include "solve/rank/blocks.h"

enum { STEPS_PER_SERVICE = 60, STEPS_PER_SERVICE_WITH_AFTER = 500 };

/* Members below n are the services, and member n + u is the link out of processor u. Returns how
 * many blocks the links make, which it lists by rising rank. */
static int join_links(const struct model *model, struct block *blocks, struct keyed *links)
{
    int count = 0;
    for (int u = 0; u + 1 < model->m; u++) {
        long double speed = model->processors[u].speed;
        int b = model->n + u;
        block_init(blocks, b, speed / model->processors[u + 1].speed,
                   model->links[u + 1].per_unit * speed);
        for (; count > 0 && links[count - 1].key >= blocks[b].rank; count--) {
            block_append(blocks, links[count - 1].item, b);
            b = links[count - 1].item;
        }
        links[count++] = (struct keyed){blocks[b].rank, b};
    }
    return count;
}

/* `sorted` has room for twice the members. */
static void write_plan(const struct model *model, struct block *blocks, struct keyed *sorted,
                       struct plan *plan)
{
    int count = 0;
    for (int i = 0; i < model->n; i++) {
        if (blocks[i].last >= 0)
            sorted[count++] = (struct keyed){blocks[i].rank, i};
    }
    count += join_links(model, blocks, sorted + count);
    sort_keyed(sorted, sorted + count, count);
    int placed = 0;
    for (int k = 0; k < count; k++) {
        for (int member = sorted[k].item; member >= 0; member = blocks[member].next) {
            if (member < model->n)
                plan->order[placed++] = member;
            else
                plan->start[member - model->n + 1] = placed;
        }
    }
    plan->start[model->m] = model->n;
}

static bool make_blocks(struct search *search, struct block *blocks)
{
    const struct model *model = search->model;
    bool has_after = false;
    for (int i = 0; i < model->n; i++) {
        const struct service *service = &model->services[i];
        block_init(blocks, i, service->selectivity,
                   model->m == 1 ? model_cost(model, i, 0) : service->work);
        has_after |= service->after_count > 0;
    }
    /* Too quick to be worth stopping: a first plan would take as long. */
    search_spend(search, (uint64_t)(model->n + model->m) *
                             (has_after ? STEPS_PER_SERVICE_WITH_AFTER : STEPS_PER_SERVICE));
    return !has_after || join_for_after(search, blocks);
}

/* Only on one processor can the best plan break a limit, and it is then the best by both measures.
 */
static void refute_limits(struct search *search, struct price price)
{
    const struct model *model = search->model;
    bool by_period = price.period > model->max_period * LIMIT_SLACK;
    const char *measure = by_period ? "period" : "latency";
    search_refute(search, "max_%s is %.10g, but the least %s reachable is %.10g", measure,
                  by_period ? model->max_period : model->max_latency, measure,
                  by_period ? price.period : price.latency);
}

static void conclude(struct search *search, const struct plan *plan)
{
    const struct model *model = search->model;
    if (search_offer(search, plan) || search_has_plan(search)) {
        search_raise_bound(search, INFINITY);
        return;
    }
    struct price price = plan_price(model, plan, NULL);
    if (price.period > model->max_period * LIMIT_SLACK ||
        price.latency > model->max_latency * LIMIT_SLACK)
        refute_limits(search, price);
}

void solve_by_rank(struct search *search)
{
    const struct model *model = search->model;
    size_t members = (size_t)model->n + (size_t)model->m;
    search->algorithm = "rank order";
    struct block *blocks = search_alloc(search, members, sizeof *blocks);
    struct keyed *sorted = search_alloc(search, 2 * members, sizeof *sorted);
    struct plan plan = {.start = search_alloc(search, members + 1, sizeof(int))};
    if (blocks && sorted && plan.start && make_blocks(search, blocks)) {
        plan.order = plan.start + model->m + 1;
        write_plan(model, blocks, sorted, &plan);
        conclude(search, &plan);
    }
    search_free(search, plan.start);
    search_free(search, sorted);
    search_free(search, blocks);
}
