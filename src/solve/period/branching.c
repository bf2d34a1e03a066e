#include "solve/period/branching.h"

/* A processor with no price may well gain one as the others' windows close. */
#define IDLE_PRICE 0.3
/* The chord of a narrower window is as good as exact. */
#define NARROWEST_SPLIT 0.01

bool branching_init(struct branching *branching, struct lp *lp)
{
    const struct roster *roster = lp->roster;
    *branching = (struct branching){
        .lp = lp,
        .chord_gain = search_alloc(roster->search, (size_t)roster->m, sizeof(double)),
        .history = search_alloc(roster->search, cell(roster->n + 1, roster->m, 0),
                                sizeof(struct history))};
    return branching->chord_gain && branching->history;
}

void branching_release(struct branching *branching)
{
    if (!branching->lp)
        return;
    search_free(branching->lp->roster->search, branching->chord_gain);
    search_free(branching->lp->roster->search, branching->history);
}

double branching_weigh_chords(struct branching *branching, const struct basis *basis)
{
    double total = 0;
    for (int u = 0; u < branching->lp->roster->m; u++)
        branching->chord_gain[u] = 0;
    for (int r = 0; r < basis->rows; r++) {
        const struct row *row = &basis->row[r];
        branching->chord_gain[row->u] += row->kind == ROW_LOAD ? row->price : 0;
    }
    for (int u = 0; u < branching->lp->roster->m; u++) {
        double price = branching->chord_gain[u] + IDLE_PRICE / branching->lp->roster->m;
        branching->chord_gain[u] = price * chord_error(basis, u, branching->lp->station[u].depth);
        total += branching->chord_gain[u];
    }
    return total;
}

static struct history *history_of(struct branching *branching, struct branch branch)
{
    return &branching->history[cell(branching->lp->roster->n + 1, branch.u, branch.i + 1)];
}

static struct history *history_of_kind(struct branching *branching, struct branch branch)
{
    return branch.i < 0 ? &branching->windows : &branching->services;
}

/* Scores a branch by the product of what its sides are expected to gain. */
static void consider(struct branching *branching, struct branch *best, struct branch branch)
{
    const struct history *own = history_of(branching, branch);
    const struct history *all = history_of_kind(branching, branch);
    branch.score = 1;
    for (int side = 0; side < 2; side++) {
        double usual = (all->gain[side] + (branch.i < 0 ? 0.5 : 0.05)) / (all->count[side] + 1);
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
        if (row->u == u && row->kind == ROW_LOAD)
            size += row->price * (basis->weight[cell(simplex->n, r, i)] -
                                  row->slope * larger(simplex->depth[i], 0));
    }
    size += 1e-9;
    consider(branching, best, (struct branch){i, u, 0, {size * amount, size * (1 - amount)}, 0});
}

static int places_of(const struct branching *branching, const struct basis *basis, int i)
{
    int places = 0;
    for (int u = 0; u < branching->lp->roster->m; u++)
        places += basis->allow[cell(branching->lp->roster->n, u, i)];
    return places;
}

struct branch branching_choose(struct branching *branching, const struct basis *basis)
{
    const struct roster *roster = branching->lp->roster;
    struct branch best = {.u = -1, .score = 1e-30};
    for (int k = 0; k < basis->rows - 1; k++) {
        struct share share = basis->share[k];
        if (places_of(branching, basis, share.i) == 1)
            continue;
        consider_share(branching, basis, &best, share.i, share.u, share.amount);
        if (basis->shares[share.i] == 1)
            consider_share(branching, basis, &best, share.i, basis->home[share.i],
                           1 - share.amount);
    }
    for (int u = 0; u < roster->m; u++) {
        double width = basis->deepest[u] - basis->shallowest[u];
        double depth = branching->lp->station[u].depth;
        depth =
            smaller(larger(depth, basis->shallowest[u] + width / 5), basis->deepest[u] - width / 5);
        double moved = branching->chord_gain[u];
        if (width > NARROWEST_SPLIT && lp_overloads(branching->lp, u))
            consider(branching, &best, (struct branch){-1, u, depth, {moved, moved}, 0});
    }
    for (int i = 0; best.u < 0 && i < roster->n; i++) {
        if (places_of(branching, basis, i) > 1)
            best = (struct branch){.i = i, .u = basis->home[i]};
    }
    return best;
}

bool branch_apply(struct lp *lp, struct basis *basis, struct branch branch, int side)
{
    const struct simplex *simplex = &lp->simplex;
    if (branch.i < 0) {
        (side ? basis->shallowest : basis->deepest)[branch.u] = branch.depth;
        return side || lp_forbid_oversized(lp, basis, branch.u);
    }
    bool open = true;
    for (int u = 0; open && u < simplex->m; u++) {
        if (basis->allow[cell(simplex->n, u, branch.i)] && (u == branch.u) != side)
            open = basis_forbid(simplex, basis, branch.i, u);
    }
    return open;
}

void branching_learn(struct branching *branching, struct branch branch, int side, double gain)
{
    if (!(branch.moved[side] > 0 && isfinite(gain)))
        return;
    struct history *histories[] = {history_of(branching, branch),
                                   history_of_kind(branching, branch)};
    for (int k = 0; k < 2; k++) {
        histories[k]->gain[side] += smaller(larger(gain, 0) / branch.moved[side], 2);
        histories[k]->count[side]++;
    }
}
