#include "solve/period/fill_rules.h"

double row_allowance(const struct fill *fill, const struct row *row)
{
    double size = fabs(row->limit) + fabs(row->slope) * (1 + fabs(fill->bin[row->u].most_drop));
    size += fabs(row->size_slope) * MODERATE_SPAN + (row->kind >= ROW_CAPACITY);
    return LONG_SUM_ERROR * row->multiplier * size;
}

bool enter_by_rules(struct fill *fill, int u, struct entry entry, double *time, double *slack)
{
    struct bin *bin = &fill->bin[u];
    bin->entry = entry;
    bin->memory = memory_ceiling(fill->problem->model, u);
    if (!(fill->rules & TRAIT_SIZE_FACTOR))
        return true;
    struct room room = room_at(fill->problem->model, u, fill->period);
    *time = room.in * entry.volume * entry.size;
    *slack -= bin->size_slope * log(entry.size);
    return entry.volume * entry.size <= room.most_in;
}

bool may_take(const struct fill *fill, int u, int i)
{
    const struct problem *problem = fill->problem;
    const int *place = &problem->place[cell(problem->n, u, 0)];
    struct service_list leaders = leaders_of(problem->model, i);
    for (int e = 0; e < leaders.count; e++) {
        int leader = leaders.items[e];
        if (place[leader] < place[i] && !bitset_has(fill->placed, leader))
            return false;
    }
    return problem->model->services[i].memory <= fill->bin[u].memory;
}

bool may_leave(const struct fill *fill, int i)
{
    struct service_list followers = followers_of(fill->problem->model, i);
    for (int e = 0; e < followers.count; e++) {
        if (bitset_has(fill->placed, followers.items[e]))
            return false;
    }
    return true;
}

/* The services on one processor, which are listed in the ordering's `members`. */
struct members {
    int count;
    double size;     /* The product of their size factors. */
    double time;     /* In the order by rank, for a volume of 1 coming in. */
    bool need_order; /* That order breaks `after`. */
    bool lack_leader;
};

static struct members list_members(struct fill *fill, int u)
{
    const struct problem *problem = fill->problem;
    const struct bin *bin = &fill->bin[u];
    const int *place = &problem->place[cell(problem->n, u, 0)];
    struct members members = {.size = 1};
    double volume = 1;
    for (const struct option *option = bin->first_open; option < bin->open + problem->n; option++) {
        int i = option->i;
        if (!bitset_has(fill->placed, i))
            continue;
        fill->ordering.members[members.count++] = i;
        members.size *=
            fill->rules & TRAIT_SIZE_FACTOR ? size_factor(&problem->model->services[i]) : 1;
        members.time += volume * option->cost;
        volume *= option->sigma;
        struct service_list leaders = leaders_of(problem->model, i);
        for (int e = 0; e < leaders.count; e++) {
            int leader = leaders.items[e];
            members.lack_leader |= !bitset_has(fill->placed, leader);
            members.need_order |= fill->host[leader] == u && place[leader] > place[i];
        }
    }
    fill->meter.spent +=
        20 + 2 * (uint64_t)(bin->open + problem->n - bin->first_open) + 6 * (uint64_t)members.count;
    return members;
}

/* The reduced cost that processor u's rows for `after` and the limited sum take, or a little less.
 * The sum's room is shared out exactly as it is used. */
static double closing_slack(struct fill *fill, int u, int count, double sum)
{
    const struct basis *basis = fill->basis;
    struct entry entry = fill->bin[u].entry;
    double slack =
        fill->sum_room > 0 ? fill->sum_rate * (sum / fill->sum_room) * (1 - LONG_SUM_ERROR) : 0;
    for (int r = 0; r < basis->rows; r++) {
        const struct row *row = &basis->row[r];
        if (row->u != u || !counts_at_close(row))
            continue;
        const double *weight = &basis->weight[cell(fill->lp->simplex.n, r, 0)];
        double left = row->limit - row->slope * entry.drop;
        if (row->kind == ROW_AFTER) {
            left -= bitset_has(fill->placed, row->follower) ? weight[row->follower] : 0;
            left -= bitset_has(fill->placed, row->leader) ? weight[row->leader] : 0;
        }
        left -= row->size_slope != 0 ? row->size_slope * log(entry.size) : 0;
        for (int k = 0; row->kind == ROW_SUM && k < count; k++)
            left -= weight[fill->ordering.members[k]];
        slack += row->multiplier * left - row_allowance(fill, row);
    }
    fill->meter.spent += 2 * (uint64_t)basis->rows;
    return larger(slack, 0);
}

/* Their order follows that of the earlier processors, so the whole is ready when the last closes.
 */
static double order_for_vendors(struct fill *fill, int u, int count, double time)
{
    int placed = 0;
    for (size_t word = 0; word < fill->words; word++)
        placed += __builtin_popcountll(fill->placed[word]);
    struct vendor_stage stage = {
        u, count, fill->ordering.members, fill->bin[u].entry.volume, time, fill->period};
    return least_quota_load(fill->vendors, fill->problem, stage, fill->order + placed - count,
                            &fill->meter.spent);
}

bool close_by_rules(struct fill *fill, int u, struct entry *next)
{
    const struct model *model = fill->problem->model;
    struct entry entry = fill->bin[u].entry;
    struct members members = list_members(fill, u);
    next->size = entry.size * members.size;
    struct room room = room_at(model, u, fill->period);
    double data_in = entry.volume * entry.size;
    double data_out = next->volume * next->size;
    double links = room.in * data_in + room.out * data_out;
    if (members.lack_leader || members.count < model->processors[u].min_services ||
        data_out > room.most_out || links + entry.volume * members.time > room.time)
        return false;
    if (members.need_order) {
        members.time = find_best_order(&fill->ordering, u, members.count);
        fill->meter.spent += fill->ordering.work;
        if (isnan(members.time))
            fill->meter.end = 0;
        if (!(links + entry.volume * members.time <= room.time))
            return false;
    }
    struct latency_links waits = latency_links_of(model, u);
    double sum = fill->vendors
                     ? order_for_vendors(fill, u, members.count, room.time - links)
                     : waits.in * data_in + entry.volume * members.time + waits.out * data_out;
    next->sum = entry.sum + sum;
    if (sum == INFINITY || (fill->sum_room > 0 && next->sum > fill->sum_room))
        return false;
    next->budget -= fill->basis ? closing_slack(fill, u, members.count, sum) : 0;
    return next->budget >= fill->reserve;
}
