#include "solve/latency/node.h"

#include "solve/latency/after.h"

/* Runs are merged only while their selectivity stays well inside the range of a double. */
#define MOST_MERGED_FACTOR 1e100

static struct node *allocate(const struct slots *slots, int count)
{
    size_t n = (size_t)slots->n;
    size_t bytes = sizeof(struct node) + ((size_t)count + 1) * sizeof(struct step) +
                   (size_t)slots->multipliers * sizeof(double) + n * sizeof(int);
    return search_alloc(slots->search, bytes, 1);
}

static void lay_out(const struct slots *slots, struct node *node)
{
    node->steps = (struct step *)(node + 1);
    node->multiplier = (double *)(node->steps + node->count + 1);
    node->fixed = (int *)(node->multiplier + slots->multipliers);
}

struct node *node_new(const struct slots *slots)
{
    struct node *node = allocate(slots, slots->count);
    if (!node)
        return NULL;
    *node = (struct node){.spacing = 1, .count = slots->count};
    lay_out(slots, node);
    for (int s = 0; s < slots->count; s++) {
        const struct slot *slot = &slots->items[s];
        node->steps[s] = (struct step){.service = slot->service,
                                       .slot = s,
                                       .cost = slot->cost,
                                       .selectivity = slot->selectivity,
                                       .drift = 1};
    }
    for (int i = 0; i < slots->n; i++)
        node->fixed[i] = NO_SLOT;
    return node;
}

struct node *node_copy(const struct slots *slots, const struct node *node)
{
    struct node *copy = allocate(slots, node->count);
    if (!copy)
        return NULL;
    *copy = *node;
    lay_out(slots, copy);
    memcpy(copy->steps, node->steps, ((size_t)node->count + 1) * sizeof *node->steps);
    memcpy(copy->multiplier, node->multiplier,
           (size_t)slots->multipliers * sizeof *node->multiplier);
    memcpy(copy->fixed, node->fixed, (size_t)slots->n * sizeof *node->fixed);
    return copy;
}

bool node_holds_known(const struct slots *slots, const struct node *node)
{
    const struct known_solution *known = slots->search->known;
    int position = 0, placed = 0;
    for (int t = 0; known && t <= node->count; t++) {
        const struct step *step = &node->steps[t];
        if (position < step->low || position > step->high)
            return false;
        bool is_free = t < node->count && step->service != NO_SERVICE;
        bool takes = !is_free || slots->items[step->slot].processor == known->host[step->service];
        if (step->fixing == (takes ? MUST_SKIP : MUST_TAKE))
            return false;
        position = takes ? position_after(node, position, step) : position;
        placed += is_free && takes;
    }
    for (int i = 0; known && i < slots->n; i++)
        placed += node->fixed[i] == slots->index[i * slots->m + known->host[i]];
    for (int e = 0; known && e < node->added_count; e++) {
        int k = 0;
        while (known->plan.order[k] != node->added[e].leader) {
            if (known->plan.order[k++] == node->added[e].follower)
                return false;
        }
    }
    return known && placed == slots->n;
}

size_t node_cells(const struct node *node)
{
    size_t cells = 0;
    for (int t = 0; t < node->count; t++)
        cells += (size_t)(node->steps[t].high - node->steps[t].low + 1);
    return cells;
}

/* Finds each free service's first and last step; false if one has none, or must take two. */
static bool find_extents(const struct slots *slots, const struct node *node, int *first, int *last)
{
    for (int i = 0; i < slots->n; i++)
        first[i] = last[i] = -1;
    for (int t = 0; t < node->count; t++) {
        const struct step *step = &node->steps[t];
        int i = step->service;
        if (i == NO_SERVICE || step->fixing == MUST_SKIP)
            continue;
        if (first[i] >= 0 && node->steps[first[i]].fixing == MUST_TAKE) {
            if (step->fixing == MUST_TAKE)
                return false;
            continue;
        }
        if (first[i] < 0 || step->fixing == MUST_TAKE)
            first[i] = t;
        last[i] = t;
    }
    for (int i = 0; i < slots->n; i++) {
        if (first[i] < 0 && node->fixed[i] == NO_SLOT)
            return false;
    }
    return true;
}

static bool restrict_band(struct step *step, int low, int high)
{
    step->low = int_max(step->low, low);
    step->high = int_min(step->high, high);
    return step->low <= step->high;
}

/* Removes the steps that no plan takes, and fixes the services that have one step left. */
static bool drop_steps(struct node *node, const int *first, const int *last)
{
    int kept = 0;
    for (int t = 0; t < node->count; t++) {
        struct step step = node->steps[t];
        int i = step.service;
        if (i != NO_SERVICE && (step.fixing == MUST_SKIP || t < first[i] || t > last[i])) {
            if (!restrict_band(&node->steps[t + 1], step.low, step.high))
                return false;
            continue;
        }
        step.opens = i == NO_SERVICE || t == first[i];
        step.closes = i == NO_SERVICE || t == last[i];
        if (i != NO_SERVICE && first[i] == last[i]) {
            node->fixed[i] = step.slot;
            step.service = NO_SERVICE;
        }
        step.fixing = OPEN;
        node->steps[kept++] = step;
    }
    node->steps[kept] = node->steps[node->count];
    node->count = kept;
    return true;
}

/* Keeps the positions that can be reached: from the band before, and by taking each service at
 * most once, and exactly once by its last step. */
static bool tighten_forwards(struct node *node)
{
    int least = 0, most = 0;
    bool may_be_floored = node->floor == 0;
    if (!restrict_band(&node->steps[0], 0, 0))
        return false;
    for (int t = 0; t < node->count; t++) {
        const struct step *step = &node->steps[t];
        int low = position_after(node, step->low, step);
        int high = position_after(node, step->high, step);
        if (step->service != NO_SERVICE) {
            low = int_min(low, step->low);
            high = int_max(high, step->high);
        }
        int down = int_min(step->shift, 0), up = int_max(step->shift, 0);
        if (!may_be_floored)
            least += step->opens * down + step->closes * up;
        if (most > node->floor)
            most += step->opens * up + step->closes * down;
        may_be_floored = may_be_floored || least <= node->floor;
        if (!restrict_band(&node->steps[t + 1], may_be_floored ? low : int_max(low, least),
                           int_min(high, int_max(most, node->floor))))
            return false;
    }
    return true;
}

/* Keeps the positions from which the end can be reached. */
static bool tighten_backwards(struct node *node)
{
    struct step *end = &node->steps[node->count];
    if (!restrict_band(end, end->low == node->floor ? end->low : node->end, node->end))
        return false;
    for (int t = node->count - 1; t >= 0; t--) {
        struct step *step = &node->steps[t];
        int low = step[1].low - step->shift, high = step[1].high - step->shift;
        if (step->service != NO_SERVICE) {
            low = int_min(low, step[1].low);
            high = int_max(high, step[1].high);
        }
        bool ends_floored = step[1].low == node->floor;
        if (!restrict_band(step, ends_floored ? node->floor : int_max(low, node->floor + 1),
                           int_max(high, node->floor)))
            return false;
    }
    return true;
}

static bool can_merge(const struct node *node, const struct step *run, const struct step *step)
{
    double factor = run->selectivity * step->selectivity;
    return run->service == NO_SERVICE && step->service == NO_SERVICE && step[1].low > node->floor &&
           factor < MOST_MERGED_FACTOR && factor > 1 / MOST_MERGED_FACTOR &&
           step->cost < MOST_MERGED_FACTOR;
}

static void merge_runs(struct node *node)
{
    int kept = 1;
    for (int t = 1; t < node->count; t++) {
        struct step *run = &node->steps[kept - 1];
        const struct step *step = &node->steps[t];
        if (!can_merge(node, run, step)) {
            node->steps[kept++] = *step;
            continue;
        }
        run->cost += run->selectivity * step->cost;
        run->selectivity *= step->selectivity;
        run->drift *= step->drift;
        run->shift += step->shift;
    }
    node->steps[kept] = node->steps[node->count];
    node->count = kept;
}

bool node_propagate(const struct slots *slots, struct node *node, int *tally)
{
    int *first = tally, *last = tally + slots->n;
    search_spend(slots->search, 25 * (uint64_t)node->count);
    bool has_after = slots->rules & TRAIT_AFTER;
    if ((has_after && !keep_after_between_processors(slots, node, tally)) ||
        !find_extents(slots, node, first, last) || !drop_steps(node, first, last))
        return false;
    if (has_after)
        keep_after_within_processors(slots, node);
    if (!tighten_forwards(node) || !tighten_backwards(node))
        return false;
    if (!slots->rules) /* Rules need to see each service and link. */
        merge_runs(node);
    return true;
}
