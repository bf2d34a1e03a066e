/* Take the block of least rank. Moving it forward past a block that it need not follow costs
 * nothing, so some best order runs it first or straight after one of its leaders (Horn, 1972). With
 * one leader the two become one block. The same holds from the other end, for the block of greatest
 * rank and its followers. Where both have several, each leader is tried in turn. */
#include "solve/rank/ordering.h"

#include "solve/problem/rank_key.h"
#include "solve/rank/blocks.h"

enum { MOST_LINKED = 64, MOST_DEPTH = 12, MOST_ORDERS = 500 };
enum { ABSENT = -1, UNLINKED = -2 };

/* The members that have a leader or a follower among the members. */
struct linked {
    uint64_t open; /* The blocks that have no place yet. */
    int placed_count, tail_count;
    unsigned char placed[MOST_LINKED]; /* The others: from the front, by rising rank, */
    unsigned char tail[MOST_LINKED];   /* and from the back. */
    uint64_t leaders[MOST_LINKED];     /* Direct or not. */
    struct block blocks[MOST_LINKED];
};

struct task {
    struct ordering *ordering;
    const double *cost;
    int service[MOST_LINKED];
    int linked_count, other_count;
    int orders; /* Tried so far. */
    double least_time;
};

bool ordering_init(struct ordering *ordering, struct scope *scope, const struct problem *problem)
{
    *ordering = (struct ordering){.problem = problem};
    if (!ALLOCATE(scope, ordering->members, problem->n + 1) ||
        !(problem->search->traits & TRAIT_AFTER))
        return ordering->members;
    ALLOCATE(scope, ordering->order, problem->n);
    ALLOCATE(scope, ordering->trial, problem->n);
    ALLOCATE(scope, ordering->others, problem->n);
    if (!ALLOCATE(scope, ordering->number, problem->n))
        return false;
    memset(ordering->number, ABSENT, (size_t)problem->n * sizeof *ordering->number);
    return true;
}

static uint64_t bit(int b)
{
    return (uint64_t)1 << b;
}

/* Merges the blocks with the other members by rank, and keeps that order if it is the best yet. */
static void try_order(struct task *task, const struct linked *linked)
{
    struct ordering *ordering = task->ordering;
    const double *selectivity = ordering->problem->selectivity;
    int count = 0;
    for (int k = 0, next = 0; k < task->other_count || next < linked->placed_count;) {
        int b = next < linked->placed_count ? linked->placed[next] : -1;
        if (b < 0 || (k < task->other_count && ordering->others[k].key <= linked->blocks[b].rank)) {
            ordering->trial[count++] = ordering->others[k++].item;
            continue;
        }
        for (next++; b >= 0; b = linked->blocks[b].next)
            ordering->trial[count++] = task->service[b];
    }
    double time = 0;
    for (int k = count - 1; k >= 0; k--)
        time = task->cost[ordering->trial[k]] + selectivity[ordering->trial[k]] * time;
    if (task->orders++ == 0 || time < task->least_time) {
        task->least_time = time;
        memcpy(ordering->order, ordering->trial, (size_t)count * sizeof *ordering->order);
    }
    ordering->work += 5 * (uint64_t)count + 50 * (uint64_t)task->linked_count;
}

static int extreme_block(const struct linked *linked, bool is_least)
{
    int found = __builtin_ctzll(linked->open);
    for (uint64_t left = linked->open; left; left &= left - 1) {
        int b = __builtin_ctzll(left);
        found = (linked->blocks[b].rank < linked->blocks[found].rank) == is_least ? b : found;
    }
    return found;
}

/* The open leaders of block b that no other leader of b must follow. */
static uint64_t last_leaders(const struct linked *linked, int b)
{
    uint64_t last = linked->leaders[b] & linked->open;
    for (uint64_t left = last; left; left &= left - 1)
        last &= ~linked->leaders[__builtin_ctzll(left)];
    return last;
}

static void join(struct linked *linked, int leader, int b)
{
    block_append(linked->blocks, leader, b);
    linked->open &= ~bit(b);
    linked->leaders[leader] |= linked->leaders[b] & ~bit(leader);
    for (uint64_t left = linked->open; left; left &= left - 1) {
        uint64_t *leaders = &linked->leaders[__builtin_ctzll(left)];
        *leaders |= *leaders & bit(leader) ? linked->leaders[leader] : 0;
    }
}

/* The open followers of block b that follow no other follower of b. */
static uint64_t first_followers(const struct linked *linked, int b)
{
    uint64_t followers = 0;
    uint64_t first = 0;
    for (uint64_t left = linked->open; left; left &= left - 1)
        followers |= linked->leaders[__builtin_ctzll(left)] & bit(b) ? left & -left : 0;
    for (uint64_t left = followers; left; left &= left - 1)
        first |= linked->leaders[__builtin_ctzll(left)] & followers ? 0 : left & -left;
    return first;
}

/* Places or joins the block of greatest rank. False if it has several followers to choose from. */
static bool settle_from_back(struct linked *linked)
{
    int b = extreme_block(linked, false);
    uint64_t first = first_followers(linked, b);
    if (first & (first - 1))
        return false;
    if (first) {
        join(linked, b, __builtin_ctzll(first));
    } else {
        linked->tail[linked->tail_count++] = (unsigned char)b;
        linked->open &= ~bit(b);
    }
    return true;
}

/* False if there are too many orders to try. */
static bool try_orders(struct task *task, struct linked *linked, int depth)
{
    while (linked->open) {
        int b = extreme_block(linked, true);
        uint64_t last = last_leaders(linked, b);
        if (!last) {
            linked->placed[linked->placed_count++] = (unsigned char)b;
            linked->open &= ~bit(b);
            continue;
        }
        if (last & (last - 1) && settle_from_back(linked))
            continue;
        for (; last & (last - 1); last &= last - 1) {
            struct linked copy = *linked;
            join(&copy, __builtin_ctzll(last), b);
            if (depth == MOST_DEPTH || task->orders > MOST_ORDERS ||
                !try_orders(task, &copy, depth + 1))
                return false;
        }
        join(linked, __builtin_ctzll(last), b);
    }
    while (linked->tail_count > 0)
        linked->placed[linked->placed_count++] = linked->tail[--linked->tail_count];
    try_order(task, linked);
    return true;
}

static bool lists_a_member(struct service_list list, const int *number)
{
    for (int e = 0; e < list.count; e++) {
        if (number[list.items[e]] != ABSENT)
            return true;
    }
    return false;
}

/* Numbers the linked members, and lists the others. False if too many are linked. */
static bool separate(struct task *task, struct linked *linked, int count)
{
    struct ordering *ordering = task->ordering;
    const struct problem *problem = ordering->problem;
    for (int k = 0; k < count; k++)
        ordering->number[ordering->members[k]] = UNLINKED;
    for (int k = 0; k < count; k++) {
        int i = ordering->members[k];
        struct service_list leaders = leaders_of(problem->model, i);
        struct service_list followers = followers_of(problem->model, i);
        ordering->work += 30 + (uint64_t)leaders.count + (uint64_t)followers.count;
        if (!lists_a_member(leaders, ordering->number) &&
            !lists_a_member(followers, ordering->number)) {
            ordering->others[task->other_count++] =
                (struct keyed){rank_key(problem->selectivity[i], task->cost[i]), i};
            continue;
        }
        if (task->linked_count == MOST_LINKED)
            return false;
        int b = ordering->number[i] = task->linked_count++;
        task->service[b] = i;
        linked->open |= bit(b);
        block_init(linked->blocks, b, problem->selectivity[i], task->cost[i]);
    }
    return true;
}

/* Warshall's transitive closure. */
static void find_leaders(const struct task *task, struct linked *linked)
{
    for (int b = 0; b < task->linked_count; b++) {
        struct service_list leaders = leaders_of(task->ordering->problem->model, task->service[b]);
        linked->leaders[b] = 0;
        for (int e = 0; e < leaders.count; e++) {
            int leader = task->ordering->number[leaders.items[e]];
            linked->leaders[b] |= leader >= 0 ? bit(leader) : 0;
        }
    }
    for (int via = 0; via < task->linked_count; via++) {
        for (int b = 0; b < task->linked_count; b++)
            linked->leaders[b] |= linked->leaders[b] & bit(via) ? linked->leaders[via] : 0;
    }
}

double find_best_order(struct ordering *ordering, int u, int count)
{
    const struct problem *problem = ordering->problem;
    struct task task = {ordering, .cost = &problem->cost[cell(problem->n, u, 0)]};
    struct linked linked; /* Too large to clear at each call. */
    linked.open = 0;
    linked.placed_count = linked.tail_count = 0;
    ordering->work = 0;
    bool is_exact = separate(&task, &linked, count);
    if (is_exact)
        find_leaders(&task, &linked);
    for (int k = 0; k < count; k++)
        ordering->number[ordering->members[k]] = ABSENT;
    return is_exact && try_orders(&task, &linked, 0) ? task.least_time : NAN;
}

bool offer_in_best_order(struct ordering *ordering, const int *host)
{
    const struct problem *problem = ordering->problem;
    if (!(problem->search->traits & TRAIT_AFTER))
        return problem_offer_hosts(problem, host);
    SCOPED struct scope scope = {.search = problem->search};
    int n = problem->n;
    int *wish;
    if (!ALLOCATE(&scope, wish, 3 * n))
        return false;
    bool keeps_after = true;
    for (int u = 0, done = 0; u < problem->m; u++) {
        int count = 0;
        for (int k = 0; k < n; k++) {
            ordering->members[count] = problem->order[cell(n, u, k)];
            count += host[ordering->members[count]] == u;
        }
        bool is_best = !isnan(find_best_order(ordering, u, count));
        memcpy(wish + done, is_best ? ordering->order : ordering->members,
               (size_t)count * sizeof *wish);
        done += count;
        keeps_after &= is_best;
        search_spend(problem->search, ordering->work + 3 * (uint64_t)n);
    }
    if (!keeps_after)
        precedence_order(problem->model, wish, wish + n, wish + 2 * n);
    return search_offer_hosts(problem->search, keeps_after ? wish : wish + n, host);
}
