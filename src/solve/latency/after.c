#include "solve/latency/after.h"

#include "solve/problem/rank_key.h"
#include "solve/rank/blocks.h"

#include <limits.h>

/* ---- Between processors ---- */

static int processor_of(const struct slots *slots, const struct step *step)
{
    return slots->items[step->slot].processor;
}

static void read_windows(const struct slots *slots, const struct node *node, int *first, int *last)
{
    for (int i = 0; i < slots->n; i++) {
        first[i] = slots->m;
        last[i] = -1;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (int t = 0; t < node->count; t++) {
            const struct step *step = &node->steps[t];
            int i = slots->items[step->slot].service, u = processor_of(slots, step);
            if (i == NO_SERVICE || step->fixing != (pass ? MUST_TAKE : OPEN))
                continue;
            first[i] = pass ? u : int_min(first[i], u);
            last[i] = u;
        }
    }
}

static void narrow_windows(const struct model *model, int *first, int *last)
{
    for (int k = 0; k < model->n; k++) {
        int i = service_in_order(model, k), j = service_in_order(model, model->n - 1 - k);
        struct service_list leaders = leaders_of(model, i), followers = followers_of(model, j);
        for (int e = 0; e < leaders.count; e++)
            first[i] = int_max(first[i], first[leaders.items[e]]);
        for (int e = 0; e < followers.count; e++)
            last[j] = int_min(last[j], last[followers.items[e]]);
    }
}

bool keep_after_between_processors(const struct slots *slots, struct node *node, int *tally)
{
    int *first = tally, *last = tally + slots->n;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        read_windows(slots, node, first, last);
        narrow_windows(slots->search->model, first, last);
        for (int t = 0; t < node->count; t++) {
            struct step *step = &node->steps[t];
            int i = slots->items[step->slot].service, u = processor_of(slots, step);
            if (i == NO_SERVICE || step->fixing == MUST_SKIP || (u >= first[i] && u <= last[i]))
                continue;
            if (step->fixing == MUST_TAKE || step->service == NO_SERVICE)
                return false;
            step->fixing = MUST_SKIP;
            has_changed = true;
        }
        search_spend(slots->search, 8 * (uint64_t)node->count + 20 * (uint64_t)slots->n);
    }
    return true;
}

/* ---- Within a processor ---- */

/* The fixed services, in blocks that run without a break. */
struct forest {
    struct block *blocks;
    int *leader; /* The one that each service is held to, or -1. */
    int *head;   /* Of each service's block. */
};

/* The leaders of a fixed service that are fixed to its processor, the added ones included. */
struct near_leaders {
    int count;
    int items[MOST_RULED_SERVICES + MOST_ADDED_EDGES];
};

static void list_near_leaders(const struct slots *slots, const struct node *node, int i,
                              struct near_leaders *near)
{
    struct service_list leaders = leaders_of(slots->search->model, i);
    near->count = 0;
    for (int e = 0; node->fixed[i] != NO_SLOT && e < leaders.count; e++) {
        int s = node->fixed[leaders.items[e]];
        if (s != NO_SLOT && slots->items[s].processor == slots->items[node->fixed[i]].processor)
            near->items[near->count++] = leaders.items[e];
    }
    for (int e = 0; e < node->added_count; e++) {
        if (node->added[e].follower == i)
            near->items[near->count++] = node->added[e].leader;
    }
}

/* Marks all on their processor that the listed services must follow, directly or not. */
static void mark_ancestors(const struct slots *slots, const struct node *node, const int *services,
                           int count, bool *is_ancestor)
{
    int waiting[2 * MOST_RULED_SERVICES + MOST_ADDED_EDGES];
    struct near_leaders near;
    memset(is_ancestor, 0, (size_t)slots->n * sizeof *is_ancestor);
    memcpy(waiting, services, (size_t)count * sizeof *services);
    uint64_t work = 0;
    while (count > 0) {
        list_near_leaders(slots, node, waiting[--count], &near);
        for (int e = 0; e < near.count; e++) {
            if (!is_ancestor[near.items[e]])
                waiting[count++] = near.items[e];
            is_ancestor[near.items[e]] = true;
        }
        work += 20 + 5 * (uint64_t)near.count;
    }
    search_spend(slots->search, work);
}

/* Of service i's leaders on its processor that no other must follow, the one that would most like
 * to run late; or -1. */
static int chosen_leader(const struct slots *slots, const struct node *node, int i)
{
    struct near_leaders near;
    bool is_ancestor[MOST_RULED_SERVICES];
    list_near_leaders(slots, node, i, &near);
    if (near.count < 2)
        return near.count ? near.items[0] : -1;
    mark_ancestors(slots, node, near.items, near.count, is_ancestor);
    int chosen = -1;
    for (int e = 0; e < near.count; e++) {
        int leader = near.items[e];
        if (!is_ancestor[leader] && (chosen < 0 || node->fixed[leader] > node->fixed[chosen]))
            chosen = leader;
    }
    return chosen;
}

bool find_unordered_leaders(const struct slots *slots, const struct node *node, struct edge *pair)
{
    bool has_run[MOST_RULED_SERVICES] = {0};
    bool is_ancestor[MOST_RULED_SERVICES];
    struct near_leaders near;
    for (int t = 0; t < node->count && node->added_count < MOST_ADDED_EDGES; t++) {
        int i = slots->items[node->steps[t].slot].service;
        if (i == NO_SERVICE || node->fixed[i] == NO_SLOT)
            continue;
        has_run[i] = true;
        list_near_leaders(slots, node, i, &near);
        for (int e = 0; e < near.count; e++) {
            if (has_run[near.items[e]])
                continue;
            *pair = (struct edge){near.items[e], chosen_leader(slots, node, i)};
            mark_ancestors(slots, node, &pair->follower, 1, is_ancestor);
            if (pair->leader != pair->follower && !is_ancestor[pair->leader])
                return true;
        }
    }
    return false;
}

/* The block of least rank among those that would overtake their leader's can run straight after it
 * at no loss (Horn, 1972), so the two become one. */
static void join_blocks(const struct slots *slots, struct forest forest)
{
    struct block *blocks = forest.blocks;
    for (;;) {
        int least = -1;
        for (int i = 0; i < slots->n; i++) {
            bool overtakes = forest.leader[i] >= 0 && forest.head[i] == i &&
                             blocks[i].rank <= blocks[forest.head[forest.leader[i]]].rank;
            least = overtakes && (least < 0 || blocks[i].rank < blocks[least].rank) ? i : least;
        }
        search_spend(slots->search, 2 * (uint64_t)slots->n);
        if (least < 0)
            return;
        for (int i = least; i >= 0; i = blocks[i].next)
            forest.head[i] = forest.head[forest.leader[least]];
        block_append(blocks, forest.head[least], least);
    }
}

/* Lists the node's steps in their new order. The free ones keep theirs. `keys` has room for twice
 * the steps, and `step_of` for n. */
static void order_steps(const struct slots *slots, const struct node *node, struct forest forest,
                        struct keyed *keys, int *step_of, int *order)
{
    for (int t = 0; t < node->count; t++) {
        int i = slots->items[node->steps[t].slot].service;
        if (i != NO_SERVICE)
            step_of[i] = t;
    }
    /* Each processor's steps follow its link's. */
    for (int t = 0, done = 0; t < node->count;) {
        order[done++] = t++;
        int count = 0;
        for (int i;
             t < node->count && (i = slots->items[node->steps[t].slot].service) != NO_SERVICE;
             t++) {
            if (forest.head[i] == i)
                keys[count++] =
                    (struct keyed){node->fixed[i] == NO_SLOT
                                       ? rank_key(node->steps[t].selectivity, node->steps[t].cost)
                                       : forest.blocks[i].rank,
                                   t};
        }
        sort_keyed(keys, keys + count, count);
        for (int k = 0; k < count; k++) {
            int i = slots->items[node->steps[keys[k].item].slot].service;
            order[done++] = keys[k].item;
            while (node->fixed[i] != NO_SLOT && (i = forest.blocks[i].next) >= 0)
                order[done++] = step_of[i];
        }
    }
}

struct band {
    int low, high;
};

/* Puts `count` steps in a new order; `old` is a copy of them, with the one that follows. Less the
 * shifts of the fixed steps so far, a position depends only on the free steps so far, so the bands
 * carry over exactly. False if they do not, because a plan may be floored in either order. */
static bool move_steps(struct step *steps, const struct step *old, const int *order, int count,
                       int floor, struct band *bands)
{
    bool is_exact = true;
    bands[0] = (struct band){INT_MIN, INT_MAX};
    for (int t = 0, free = 0, shifts = 0; t <= count; t++) {
        is_exact &= old[t].low > floor;
        bands[free] = (struct band){int_max(bands[free].low, old[t].low - shifts),
                                    int_min(bands[free].high, old[t].high - shifts)};
        if (t < count && old[t].service != NO_SERVICE)
            bands[++free] = (struct band){INT_MIN, INT_MAX};
        else
            shifts += old[t].shift;
    }
    for (int t = 0, free = 0, shifts = 0; t < count; t++) {
        steps[t] = old[order[t]];
        steps[t].low = t ? bands[free].low + shifts : old->low;
        steps[t].high = t ? bands[free].high + shifts : old->high;
        is_exact &= steps[t].low > floor;
        free += steps[t].service != NO_SERVICE;
        shifts += steps[t].service == NO_SERVICE ? steps[t].shift : 0;
    }
    return is_exact;
}

static void reorder(const struct slots *slots, struct node *node, struct forest forest,
                    struct scope *scope)
{
    struct keyed *keys;
    int *step_of, *order;
    struct step *old;
    struct band *bands;
    if (!ALLOCATE(scope, keys, 2 * node->count) || !ALLOCATE(scope, step_of, slots->n) ||
        !ALLOCATE(scope, order, node->count) || !ALLOCATE(scope, old, node->count + 1) ||
        !ALLOCATE(scope, bands, node->count + 1))
        return;
    order_steps(slots, node, forest, keys, step_of, order);
    search_spend(slots->search, 50 * (uint64_t)node->count);
    int first = 0, end = node->count;
    while (first < end && order[first] == first)
        first++;
    while (first < end && order[end - 1] == end - 1)
        end--;
    for (int t = first; t < end; t++)
        order[t] -= first;
    memcpy(old, node->steps + first, (size_t)(end - first + 1) * sizeof *old);
    if (first == end ||
        move_steps(node->steps + first, old, order + first, end - first, node->floor, bands))
        return;
    for (int t = first + 1; t <= node->count; t++) {
        node->steps[t].low = node->floor;
        node->steps[t].high = INT_MAX;
    }
}

void keep_after_within_processors(const struct slots *slots, struct node *node)
{
    bool is_broken = node->added_count > 0;
    for (int i = 0; !is_broken && i < slots->n; i++) {
        int leader = chosen_leader(slots, node, i);
        is_broken = leader >= 0 && node->fixed[leader] > node->fixed[i];
    }
    SCOPED struct scope scope = {.search = slots->search};
    struct forest forest;
    if (!is_broken || !ALLOCATE(&scope, forest.blocks, slots->n) ||
        !ALLOCATE(&scope, forest.leader, slots->n) || !ALLOCATE(&scope, forest.head, slots->n))
        return;
    for (int i = 0; i < slots->n; i++) {
        forest.leader[i] = chosen_leader(slots, node, i);
        forest.head[i] = i;
        if (node->fixed[i] != NO_SLOT)
            block_init(forest.blocks, i, slots->items[node->fixed[i]].selectivity,
                       slots->items[node->fixed[i]].cost);
    }
    join_blocks(slots, forest);
    reorder(slots, node, forest, &scope);
}
