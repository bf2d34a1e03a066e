/* While filters run first, a follower sees no more rows than its leader passes. So where both are
 * on one processor, charging the follower t more for each row that it sees, and the leader t less
 * for each row that it passes, cannot raise the load. It brings their ranks together, and then the
 * order by rank gains nothing by breaking `after`. This is a Lagrangian relaxation of `after`.
 *
 * A follower must never pay without its leader, so the leader must be unable to run earlier. A
 * leader without its follower has saved at least t times the least volume, which its credit gives
 * back. */
#include "solve/period/transfers.h"

#include "solve/period/room.h"
#include "solve/problem/rank_key.h"

bool transfers_init(struct transfers *transfers, struct scope *scope, const struct problem *problem)
{
    *transfers =
        (struct transfers){problem, problem->cost, problem->order, .place = problem->place};
    size_t cells = cell(problem->n, problem->m, 0);
    if (!(rules_of(problem) & TRAIT_AFTER))
        return true;
    ALLOCATE(scope, transfers->cost, cells);
    ALLOCATE(scope, transfers->order, cells);
    ALLOCATE(scope, transfers->place, cells);
    ALLOCATE(scope, transfers->credit, cells);
    ALLOCATE(scope, transfers->is_changed, problem->m);
    ALLOCATE(scope, transfers->keys, 2 * problem->n);
    if (scope->failed)
        return false;
    memset(transfers->is_changed, true, (size_t)problem->m); /* So the first update fills them. */
    return true;
}

double transfer_amount(const struct transfers *transfers, int u, int leader, int follower)
{
    const struct problem *problem = transfers->problem;
    const double *cost = &transfers->cost[cell(problem->n, u, 0)];
    double first = problem->selectivity[leader];
    double second = problem->selectivity[follower];
    if (first > 1 || second >= 1)
        return 0;
    double amount =
        (cost[leader] * (1 - second) - cost[follower] * (1 - first)) / (1 - first * second);
    return isfinite(amount) ? clamp(amount, 0, cost[leader] / first) : 0;
}

bool may_run_before(const struct simplex *simplex, const struct basis *basis, int i, int u)
{
    for (int v = 0; v < u; v++) {
        if (basis->allow[cell(simplex->n, v, i)])
            return true;
    }
    return false;
}

bool filters_run_first(const struct problem *problem, const struct simplex *simplex,
                       const struct basis *basis, int u)
{
    for (int k = problem->filters[u]; k < problem->allowed[u]; k++) {
        int i = problem->order[cell(problem->n, u, k)];
        if (!basis->allow[cell(simplex->n, u, i)])
            continue;
        struct service_list followers = followers_of(problem->model, i);
        for (int e = 0; e < followers.count; e++) {
            if (problem->selectivity[followers.items[e]] <= 1 &&
                basis->allow[cell(simplex->n, u, followers.items[e])])
                return false;
        }
    }
    return true;
}

static void undo_transfers(struct transfers *transfers, int u)
{
    const struct problem *problem = transfers->problem;
    size_t n = (size_t)problem->n;
    size_t at = cell(problem->n, u, 0);
    memcpy(transfers->cost + at, problem->cost + at, n * sizeof *problem->cost);
    memcpy(transfers->order + at, problem->order + at, n * sizeof *problem->order);
    memcpy(transfers->place + at, problem->place + at, n * sizeof *problem->place);
    memset(transfers->credit + at, 0, n * sizeof *transfers->credit);
    transfers->is_changed[u] = false;
}

static void rank_filters(struct transfers *transfers, int u)
{
    const struct problem *problem = transfers->problem;
    size_t at = cell(problem->n, u, 0);
    for (int k = 0; k < problem->filters[u]; k++) {
        int i = problem->order[at + (size_t)k];
        transfers->keys[k] =
            (struct keyed){rank_key(problem->selectivity[i], transfers->cost[at + (size_t)i]), i};
    }
    sort_keyed(transfers->keys, transfers->keys + problem->n, problem->filters[u]);
    for (int k = 0; k < problem->filters[u]; k++) {
        transfers->order[at + (size_t)k] = transfers->keys[k].item;
        transfers->place[at + (size_t)transfers->keys[k].item] = k;
    }
}

/* Levels service i with each leader that shares its home. True if any cost moved. */
static bool level_ranks(struct transfers *transfers, const struct simplex *simplex,
                        const struct basis *basis, int i)
{
    const struct problem *problem = transfers->problem;
    int u = basis->home[i];
    double *cost = &transfers->cost[cell(problem->n, u, 0)];
    double *credit = &transfers->credit[cell(problem->n, u, 0)];
    struct service_list leaders = leaders_of(problem->model, i);
    bool has_moved = false;
    for (int e = 0; e < leaders.count; e++) {
        int leader = leaders.items[e];
        double amount = basis->home[leader] == u ? transfer_amount(transfers, u, leader, i) : 0;
        if (amount <= TRANSFER_LEAST * cost[leader] || may_run_before(simplex, basis, leader, u) ||
            !(transfers->is_changed[u] || filters_run_first(problem, simplex, basis, u)))
            continue;
        cost[leader] = larger(cost[leader] - amount * problem->selectivity[leader], 0);
        cost[i] += amount;
        credit[leader] += amount;
        credit[i] -= amount;
        has_moved = transfers->is_changed[u] = true;
    }
    return has_moved;
}

uint64_t transfers_update(struct transfers *transfers, const struct simplex *simplex,
                          const struct basis *basis)
{
    const struct problem *problem = transfers->problem;
    uint64_t work = 0;
    for (int u = 0; u < problem->m; u++) {
        if (transfers->is_changed[u])
            undo_transfers(transfers, u);
    }
    bool has_moved = true;
    for (int pass = 0; has_moved && pass < TRANSFER_PASSES; pass++) {
        has_moved = false;
        for (int k = problem->n - 1; k >= 0; k--) {
            int i = service_in_order(problem->model, k);
            has_moved |= level_ranks(transfers, simplex, basis, i);
            work += 4 + 6 * (uint64_t)leaders_of(problem->model, i).count;
        }
    }
    for (int u = 0; u < problem->m; u++) {
        if (transfers->is_changed[u])
            rank_filters(transfers, u);
        work += transfers->is_changed[u] ? 50 * (uint64_t)problem->n : 0;
    }
    return work;
}
