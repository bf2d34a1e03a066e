#include "solve/latency/slots.h"

#include "solve/latency/latency.h"

#include <limits.h>

static void add_link(struct slots *slots, int u)
{
    const struct link *link = &slots->search->model->links[u];
    slots->links[u] = slots->count;
    slots->items[slots->count++] = (struct slot){NO_SERVICE, u, link->per_unit, 1};
    slots->delay += link->delay;
}

bool slots_init(struct slots *slots, struct scope *scope)
{
    int n = scope->search->model->n;
    int m = scope->search->model->m;
    *slots = (struct slots){.search = scope->search, .n = n, .m = m};
    const struct problem *problem = &slots->problem;
    slots->rules = scope->search->traits & LATENCY_RULES;
    slots->multipliers = n + (slots->rules ? RULE_MULTIPLIERS * m : 0);
    if (slots->rules && !ALLOCATE(scope, slots->log_size, n))
        return false;
    for (int i = 0; slots->rules & TRAIT_SIZE_FACTOR && i < n; i++)
        slots->log_size[i] = log(size_factor(&scope->search->model->services[i]));
    /* More slots than an int can count are more than the budget would grant. */
    size_t most = cell(n + 1, m, 1) < INT_MAX / 2 ? cell(n + 1, m, 1) : SIZE_MAX;
    if (!ALLOCATE(scope, slots->items, most) || !ALLOCATE(scope, slots->index, cell(n, m, 0)) ||
        !ALLOCATE(scope, slots->links, m + 1) ||
        !problem_compile(&slots->problem, slots->search, PART_VOLUMES | PART_RANKS))
        return false;
    for (int u = 0; u < m; u++) {
        add_link(slots, u);
        for (int k = 0; k < n; k++) {
            int i = problem->order[cell(n, u, k)];
            slots->index[i * m + u] = k < problem->allowed[u] ? slots->count : NO_SLOT;
            if (k < problem->allowed[u])
                slots->items[slots->count++] =
                    (struct slot){i, u, problem->cost[cell(n, u, i)], problem->selectivity[i]};
            if (!search_pace(slots->search, k, 15))
                return false;
        }
    }
    add_link(slots, m);
    return true;
}
