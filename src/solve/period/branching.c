#include "solve/period/branching.h"

#include "solve/period/rows.h"

bool branching_init(struct branching *branching, struct scope *scope, struct lp *lp)
{
    *branching = (struct branching){.lp = lp};
    return ALLOCATE(scope, branching->chord_gain, lp->problem->m) &&
           ALLOCATE(scope, branching->pseudo_cost,
                    cell(lp->problem->n, lp->problem->m, 0) * BRANCH_KINDS) &&
           ALLOCATE(scope, branching->multiplier, lp->problem->m);
}

double branching_weigh_chords(struct branching *branching, const struct basis *basis)
{
    const struct lp *lp = branching->lp;
    int m = lp->problem->m;
    for (int u = 0; u < m; u++) {
        branching->multiplier[u] = BRANCH_IDLE_MULTIPLIER / m;
        branching->chord_gain[u] = 0;
    }
    for (int r = 0; r < basis->rows; r++) {
        const struct row *row = &basis->row[r];
        branching->multiplier[row->u] += row->kind == ROW_LOAD ? row->multiplier : 0;
        if (row->kind == ROW_SUM)
            branching->chord_gain[row->u] += row->multiplier * sum_error(lp, row->u);
    }
    double total = 0;
    for (int u = 0; u < m; u++) {
        branching->chord_gain[u] += branching->multiplier[u] * chord_error(lp, basis, u);
        total += branching->chord_gain[u];
    }
    return total;
}

static struct pseudo_cost *pseudo_cost_of(struct branching *branching, struct branch branch)
{
    return &branching
                ->pseudo_cost[cell(branching->lp->problem->n, branch.u, branch.i) * BRANCH_KINDS +
                              branch.kind];
}

/* Scores a branch by the product of what its sides are expected to gain. */
static void consider(struct branching *branching, struct branch *best, struct branch branch)
{
    const struct pseudo_cost *own = pseudo_cost_of(branching, branch);
    const struct pseudo_cost *all = &branching->of_kind[branch.kind];
    branch.score = 1;
    for (int side = 0; side < 2; side++) {
        double usual =
            (all->gain[side] + (branch.kind == BRANCH_PLACE ? 0.05 : 0.5)) / (all->count[side] + 1);
        branch.score *= branch.moved[side] * (own->gain[side] + usual) / (own->count[side] + 1);
    }
    if (branch.score > best->score)
        *best = branch;
}

static void consider_share(struct branching *branching, const struct basis *basis,
                           struct branch *best, int i, int u, double amount)
{
    if (amount < 1e-6 || amount > 1 - 1e-6)
        return;
    const struct simplex *simplex = &branching->lp->simplex;
    double size = 0;
    for (int r = 0; r < basis->rows; r++) {
        const struct row *row = &basis->row[r];
        if (row->u == u && (row->kind == ROW_LOAD || row->kind >= ROW_CAPACITY))
            size += row->multiplier * fabs(basis->weight[cell(simplex->n, r, i)] -
                                           row->slope * larger(simplex->drop[i], 0));
    }
    size += 1e-9;
    size *= pow(BRANCH_LATER_WEIGHT, u - basis->settled);
    consider(branching, best,
             (struct branch){BRANCH_PLACE, i, u, 0, {size * amount, size * (1 - amount)}, 0});
}

static int places_of(const struct branching *branching, const struct basis *basis, int i)
{
    int places = 0;
    for (int u = 0; u < branching->lp->problem->m; u++)
        places += lp_allows(branching->lp, basis, i, u);
    return places;
}

/* A window that any one undecided service would cross is better split by a place. */
static double narrowest_window(const struct branching *branching, const struct basis *basis)
{
    double least = INFINITY;
    for (int i = 0; i < branching->lp->problem->n; i++) {
        double drop = fabs(branching->lp->drop[i]);
        if (drop > 0 && drop < least && places_of(branching, basis, i) > 1)
            least = drop;
    }
    return larger(least, BRANCH_NARROWEST_WINDOW);
}

/* Of a leader whose followers at home would rather run before it. */
static void consider_leader(struct branching *branching, const struct basis *basis,
                            struct branch *best, int i)
{
    const struct lp *lp = branching->lp;
    struct service_list followers = followers_of(lp->problem->model, i);
    int u = basis->home[i];
    double gain = 0;
    for (int e = 0; e < followers.count; e++)
        gain +=
            basis->home[followers.items[e]] == u ? transfer_gain(lp, u, i, followers.items[e]) : 0;
    gain *= BRANCH_LEADER_WEIGHT * branching->multiplier[u];
    if (gain > 0 && may_run_before(&lp->simplex, basis, i, u) &&
        filters_run_first(lp->problem, &lp->simplex, basis, u))
        consider(branching, best, (struct branch){BRANCH_LEADER, i, u, 0, {gain, gain}, 0});
}

struct branch branching_choose(struct branching *branching, const struct basis *basis)
{
    const struct problem *problem = branching->lp->problem;
    struct branch best = {.u = -1, .score = 1e-30};
    for (int k = 0; k < basis->rows - 1; k++) {
        struct share share = basis->share[k];
        if (share.i == problem->n || places_of(branching, basis, share.i) == 1)
            continue;
        consider_share(branching, basis, &best, share.i, share.u, share.amount);
        if (basis->shares[share.i] == 1)
            consider_share(branching, basis, &best, share.i, basis->home[share.i],
                           1 - share.amount);
    }
    double narrowest = narrowest_window(branching, basis);
    for (int u = 0; u < problem->m; u++) {
        double width = basis->most_drop[u] - basis->least_drop[u];
        double drop = branching->lp->stage[u].drop;
        drop = smaller(larger(drop, basis->least_drop[u] + width / 5),
                       basis->most_drop[u] - width / 5);
        double moved = branching->chord_gain[u];
        if (width > narrowest &&
            (is_overloaded(branching->lp, u) || sum_error(branching->lp, u) > 0))
            consider(branching, &best,
                     (struct branch){BRANCH_WINDOW, 0, u, drop, {moved, moved}, 0});
    }
    for (int i = 0; rules_of(problem) & TRAIT_AFTER && i < problem->n; i++)
        consider_leader(branching, basis, &best, i);
    for (int i = 0; best.u < 0 && i < problem->n; i++) {
        if (places_of(branching, basis, i) > 1)
            best = (struct branch){BRANCH_PLACE, .i = i, .u = basis->home[i]};
    }
    return best;
}

bool branch_apply(struct lp *lp, struct basis *basis, struct branch branch, int side)
{
    const struct simplex *simplex = &lp->simplex;
    if (branch.kind == BRANCH_WINDOW) {
        (side ? basis->least_drop : basis->most_drop)[branch.u] = branch.drop;
        return side || lp_forbid_oversized(lp, basis, branch.u);
    }
    bool open = true;
    for (int u = 0; open && u < simplex->m; u++) {
        bool holds = branch.kind == BRANCH_PLACE ? u == branch.u : u >= branch.u;
        if (lp_allows(lp, basis, branch.i, u) && holds != side)
            open = basis_forbid(simplex, basis, branch.i, u);
    }
    return open;
}

void branching_learn(struct branching *branching, struct branch branch, int side, double gain)
{
    if (!(branch.moved[side] > 0 && isfinite(gain)))
        return;
    struct pseudo_cost *records[] = {pseudo_cost_of(branching, branch),
                                     &branching->of_kind[branch.kind]};
    for (int k = 0; k < 2; k++) {
        records[k]->gain[side] += smaller(larger(gain, 0) / branch.moved[side], 2);
        records[k]->count[side]++;
    }
}
