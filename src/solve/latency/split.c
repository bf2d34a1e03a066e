/* Chooses how to split a node, from the mixture of paths that its bound rests on. */
#include "solve/latency/after.h"
#include "solve/latency/ascent.h"

struct spread {
    double mean, score;
};

/* A mixture gains by letting its paths differ in volume, the more so where much time is spent. */
static struct spread spread_at(const struct ascent *ascent, int checkpoint)
{
    const struct bundle *bundle = &ascent->bundle;
    double mean = 0, rest = 0, deviation = 0;
    for (int k = 0; k < bundle->count; k++) {
        mean += bundle->weight[k] * ascent->outline[k].position[checkpoint];
        rest += bundle->weight[k] * ascent->outline[k].rest[checkpoint];
    }
    for (int k = 0; k < bundle->count; k++)
        deviation += bundle->weight[k] * fabs(ascent->outline[k].position[checkpoint] - mean);
    double weight = sqrt(sqrt(larger(rest, 0) / ascent->unit));
    return (struct spread){mean, deviation < 0.5 ? 0 : deviation * weight};
}

static bool split_band(const struct ascent *ascent, struct node *node, struct node *other)
{
    struct spread widest = {0, 0};
    int chosen = 0;
    for (int checkpoint = 0; checkpoint < CHECKPOINTS; checkpoint++) {
        struct spread spread = spread_at(ascent, checkpoint);
        const struct step *step = &node->steps[ascent->lattice->checkpoint_step[checkpoint]];
        if (spread.score > widest.score && spread.mean >= step->low && spread.mean < step->high) {
            widest = spread;
            chosen = checkpoint;
        }
    }
    if (widest.score == 0)
        return false;
    int t = ascent->lattice->checkpoint_step[chosen], middle = (int)floor(widest.mean);
    node->steps[t].high = middle;
    other->steps[t].low = middle + 1;
    return true;
}

/* Halves the steps of the service that the paths most often take too much or too little. */
static void split_service(const struct ascent *ascent, struct node *node, struct node *other)
{
    const struct bundle *bundle = &ascent->bundle;
    int service = ascent->index[0];
    double most = -1;
    for (int k = 0; k < ascent->free; k++) {
        double misuse = 1e-6 * ascent->scale[k];
        for (int p = 0; p < bundle->count; p++)
            misuse += bundle->weight[p] * fabs(bundle->slopes[p * bundle->size + k]);
        if (misuse > most) {
            most = misuse;
            service = ascent->index[k];
        }
    }
    int steps = 0, seen = 0;
    for (int t = 0; t < node->count; t++)
        steps += node->steps[t].service == service;
    for (int t = 0; t < node->count; t++) {
        if (node->steps[t].service == service)
            (2 * seen++ < steps ? other : node)->steps[t].fixing = MUST_SKIP;
    }
}

/* Whether a service runs before a processor. */
struct dichotomy {
    int service, processor;
    double score;
};

/* The first and the last processor that service i may have. */
struct window {
    int first, last;
    int behind; /* If it is fixed, the last slot before it that is a link's or a free service's. */
};

static void locate_services(const struct slots *slots, const struct node *node,
                            struct window *windows)
{
    for (int t = 0, behind = 0; t < node->count; t++) {
        const struct step *step = &node->steps[t];
        const struct slot *slot = &slots->items[step->slot];
        behind = slot->service == step->service ? step->slot : behind;
        if (slot->service == NO_SERVICE)
            continue;
        struct window *window = &windows[slot->service];
        *window =
            (struct window){step->opens ? slot->processor : window->first, slot->processor, behind};
    }
}

static bool divides(const struct window *windows, int i, int u)
{
    return windows[i].first < u && u <= windows[i].last;
}

/* Of how often the paths take service i before processor u. */
static double variance_before(const struct ascent *ascent, int i, int u)
{
    const struct bundle *bundle = &ascent->bundle;
    double mean = 0, square = 0;
    for (int k = 0; k < bundle->count; k++) {
        if (bundle->weight[k] == 0)
            continue;
        uint64_t hosts = ascent->hosts[cell(ascent->lattice->slots->n, k, i)];
        int takes = __builtin_popcountll(hosts & (((uint64_t)1 << u) - 1));
        mean += bundle->weight[k] * takes;
        square += bundle->weight[k] * takes * takes;
    }
    return square - mean * mean;
}

/* A mixture gains by letting its paths differ in the size of a row: about half its variance, times
 * the link's time. Without `by_size`, every service counts by its own time. */
static struct dichotomy widest_dichotomy(const struct ascent *ascent, const struct window *windows,
                                         bool by_size)
{
    const struct slots *slots = ascent->lattice->slots;
    struct dichotomy widest = {.service = NO_SERVICE};
    for (int i = 0; i < slots->n; i++) {
        if (by_size && slots->log_size[i] == 0)
            continue;
        struct dichotomy best = {i, .score = 0};
        double total = 0;
        for (int u = windows[i].first + 1; u <= windows[i].last; u++) {
            double weight = by_size ? slots->log_size[i] * slots->log_size[i] / 2 *
                                          fabs(ascent->lattice->charges.link[u].per_size)
                                    : ascent->size[i] + ASCENT_LEAST_SIZE * ascent->unit;
            double score = weight * variance_before(ascent, i, u);
            total += score;
            best = score > best.score ? (struct dichotomy){i, u, score} : best;
        }
        best.score = by_size && best.score > 0 ? total : best.score;
        widest = best.score > widest.score ? best : widest;
    }
    return widest;
}

static bool split_hosts(const struct slots *slots, struct dichotomy dichotomy, struct node *node,
                        struct node *other)
{
    for (int t = 0; dichotomy.service != NO_SERVICE && t < node->count; t++) {
        bool is_before = slots->items[node->steps[t].slot].processor < dichotomy.processor;
        if (node->steps[t].service == dichotomy.service)
            (is_before ? other : node)->steps[t].fixing = MUST_SKIP;
    }
    return dichotomy.service != NO_SERVICE;
}

/* The slot that service i runs straight after in the relaxation's plan. A fixed one may have been
 * moved. */
static int slot_before(const struct descent *descent, const struct window *windows, int i)
{
    return windows[i].first == windows[i].last ? windows[i].behind : descent->chosen[i] - 1;
}

/* Of the edges that the relaxation's plan breaks, the one that costs most to mend. The leader is
 * kept early or late; once it cannot run earlier, so is the follower. */
static struct dichotomy worst_edge(const struct ascent *ascent, const struct window *windows)
{
    const struct slots *slots = ascent->lattice->slots;
    struct descent *descent = ascent->descent;
    struct dichotomy worst = {.service = NO_SERVICE, .score = -INFINITY};
    descent_load_relaxed(descent);
    for (int i = 0; i < slots->n; i++) {
        struct service_list leaders = leaders_of(slots->search->model, i);
        for (int e = 0; e < leaders.count; e++) {
            int leader = leaders.items[e];
            int early = slot_before(descent, windows, i),
                late = slot_before(descent, windows, leader);
            if (late < early + (windows[i].first < windows[i].last))
                continue;
            int u = slots->items[early].processor, v = slots->items[late].processor;
            double cost =
                smaller(cost_of_moving(descent, i, v,
                                       late + 1 + (windows[leader].first < windows[leader].last)),
                        cost_of_moving(descent, leader, u, early + 1));
            struct dichotomy dichotomy = {leader, (u + v + 1) / 2, cost};
            if (!divides(windows, leader, dichotomy.processor))
                dichotomy = (struct dichotomy){i, u + 1, cost};
            if (divides(windows, dichotomy.service, dichotomy.processor) && cost > worst.score)
                worst = dichotomy;
        }
    }
    return worst;
}

static bool split_order(const struct slots *slots, struct node *node, struct node *other)
{
    struct edge pair;
    if (!(slots->rules & TRAIT_AFTER) || !find_unordered_leaders(slots, node, &pair))
        return false;
    node->added[node->added_count++] = pair;
    other->added[other->added_count++] = (struct edge){pair.follower, pair.leader};
    return true;
}

/* False if the rules give no reason for a split. */
static bool split_by_rules(const struct ascent *ascent, struct node *node, struct node *other)
{
    const struct slots *slots = ascent->lattice->slots;
    struct window windows[MOST_RULED_SERVICES] = {0};
    locate_services(slots, node, windows);
    double gap = search_cutoff(slots->search) - ascent->best;
    struct dichotomy edge = {.service = NO_SERVICE}, size = edge;
    if (slots->rules & TRAIT_AFTER)
        edge = worst_edge(ascent, windows);
    if (slots->rules & TRAIT_SIZE_FACTOR)
        size = widest_dichotomy(ascent, windows, true);
    if (edge.service != NO_SERVICE &&
        (is_relaxation_solved(ascent->descent, node) ||
         (edge.score > NODE_EDGE_SPLIT * gap && edge.score > size.score)))
        return split_hosts(slots, edge, node, other);
    return (size.score > NODE_SIZE_SPLIT * gap && split_hosts(slots, size, node, other)) ||
           split_order(slots, node, other) || split_band(ascent, node, other) ||
           split_hosts(slots, edge, node, other) ||
           split_hosts(slots, widest_dichotomy(ascent, windows, false), node, other);
}

void ascent_split(const struct ascent *ascent, struct node *node, struct node *other)
{
    if (!(ascent->lattice->slots->rules ? split_by_rules : split_band)(ascent, node, other))
        split_service(ascent, node, other);
}
