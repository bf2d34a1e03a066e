/* The windows, and the loop that pivots in the rows of rows.c until none is broken. */
#include "solve/period/lp.h"

#include "solve/period/rows.h"

enum { MOST_PROCESSORS = 128, MOST_CELLS = 500000 };

bool lp_suits(const struct model *model)
{
    return has_moderate_volumes(model) && model->m <= MOST_PROCESSORS &&
           cell(model->n, model->m, 0) <= MOST_CELLS;
}

bool lp_init(struct lp *lp, struct scope *scope, const struct problem *problem,
             const struct vendors *vendors)
{
    size_t n = (size_t)problem->n;
    size_t m = (size_t)problem->m;
    unsigned rules = rules_of(problem);
    *lp = (struct lp){.problem = problem, .vendors = vendors};
    lp->sum_room = sum_room_at(problem, vendors, search_value(problem->search));
    if (vendors)
        ALLOCATE(scope, lp->needed_drop, n);
    ALLOCATE(scope, lp->room, m);
    ALLOCATE(scope, lp->stage, m);
    ALLOCATE(scope, lp->drop, n + 1);
    if (rules & TRAIT_SIZE_FACTOR)
        ALLOCATE(scope, lp->log_size, n + 1);
    ALLOCATE(scope, lp->growth, n);
    ALLOCATE(scope, lp->spread, n);
    ALLOCATE(scope, lp->amount, n * m);
    ALLOCATE(scope, lp->present, m * bitset_words(problem->n));
    int columns = problem->n + (lp->sum_room > 0);
    int rows = (rules ? 8 : 4) * problem->m + 8;
    if (!transfers_init(&lp->transfers, scope, problem) ||
        !simplex_init(&lp->simplex, scope, columns, rows, lp->drop, lp->log_size))
        return false;
    for (size_t i = 0; i < n; i++) {
        double sigma = problem->selectivity[i];
        lp->drop[i] = -log(sigma);
        lp->growth[i] = sigma > 1 ? sigma : 1 / sigma;
        lp->spread[i] = sigma == 1 ? 1 : lp->drop[i] / (1 - sigma);
        if (lp->log_size)
            lp->log_size[i] = log(size_factor(&problem->model->services[i]));
    }
    return true;
}

static bool spend(struct lp *lp, uint64_t work)
{
    lp->work += work;
    return search_spend(lp->problem->search, work);
}

static bool is_oversized(const struct lp *lp, int i, int u, double least_volume)
{
    const struct problem *problem = lp->problem;
    struct room room = lp->room[u];
    double cost = problem->cost[cell(problem->n, u, i)];
    double growth = lp->growth[i];
    double load = problem->selectivity[i] <= 1 ? (room.in + cost) * growth + room.out
                                               : room.in + cost + room.out * growth;
    return !(load * least_volume <= room.time);
}

bool lp_forbid_oversized(struct lp *lp, struct basis *basis, int u)
{
    double least_volume = volume_at(lp, basis->most_drop[u]);
    for (int i = 0; i < lp->problem->n; i++) {
        bool sees_too_many = lp->vendors && lp->needed_drop[i] > basis->most_drop[u];
        if (lp_allows(lp, basis, i, u) && (sees_too_many || is_oversized(lp, i, u, least_volume)) &&
            !basis_forbid(&lp->simplex, basis, i, u))
            return false;
    }
    return true;
}

/* The least volume on processor u, given the least that can enter: no filters
 * do better in its time than those of lowest rank, the last taken in part, and one must fit
 * whole. */
static double least_volume_of(struct lp *lp, const struct basis *basis, int u, double entering)
{
    const struct problem *problem = lp->problem;
    int n = problem->n;
    double time = lp->room[u].time - lp->room[u].in * entering;
    double volume = entering;
    double left = time;
    bool one_fits = false;
    for (int k = 0; k < problem->filters[u] && (left >= 0 || !one_fits); k++) {
        int i = problem->order[cell(n, u, k)];
        if (!lp_allows(lp, basis, i, u))
            continue;
        double cost = problem->cost[cell(n, u, i)];
        double need = cost * volume;
        one_fits |= cost * entering <= time;
        double undone = need <= left ? 0 : left > 0 ? 1 - left / need : 1;
        volume *= problem->selectivity[i] + (1 - problem->selectivity[i]) * undone;
        left -= need;
    }
    return one_fits ? volume : entering;
}

/* Keeps service i off each processor that lies beyond all those where its neighbour can run, in the
 * direction `step`. False if it then has nowhere to run. */
static bool keep_behind(struct lp *lp, struct basis *basis, int i, int neighbour, int step)
{
    int m = lp->problem->m;
    for (int u = step > 0 ? m - 1 : 0; !lp_allows(lp, basis, neighbour, u); u -= step) {
        if (lp_allows(lp, basis, i, u) && !basis_forbid(&lp->simplex, basis, i, u))
            return false;
    }
    return true;
}

static bool follow_after(struct lp *lp, struct basis *basis)
{
    const struct model *model = lp->problem->model;
    bool open = true;
    for (int step = -1; step <= 1; step += 2) {
        for (int k = 0; open && k < model->n; k++) {
            int i = service_in_order(model, step < 0 ? k : model->n - 1 - k);
            struct service_list neighbours =
                step < 0 ? leaders_of(model, i) : followers_of(model, i);
            for (int e = 0; open && e < neighbours.count; e++)
                open = keep_behind(lp, basis, i, neighbours.items[e], step);
        }
    }
    return open;
}

bool lp_propagate(struct lp *lp, struct basis *basis)
{
    if (rules_of(lp->problem) & TRAIT_AFTER && !follow_after(lp, basis))
        return false;
    double input = lp->problem->model->input_size;
    double entering = input;
    for (int u = 0; u < lp->problem->m; u++) {
        double most_drop =
            log(input / least_volume_of(lp, basis, u, entering)) + LONG_PRODUCT_ERROR;
        if (most_drop < basis->most_drop[u]) {
            basis->most_drop[u] = most_drop;
            if (most_drop < basis->least_drop[u] || !lp_forbid_oversized(lp, basis, u))
                return false;
        }
        entering = volume_at(lp, basis->most_drop[u]);
    }
    spend(lp, 2 * cell(lp->problem->n, lp->problem->m, 0));
    return true;
}

void lp_set_period(struct lp *lp, double period)
{
    const struct model *model = lp->problem->model;
    lp->period = period;
    for (int u = 0; u < lp->problem->m; u++)
        lp->room[u] = room_for_volumes(lp->problem, u, period);
    lp->sum_room = sum_room_at(lp->problem, lp->vendors, period);
    /* A filter's own drop comes after the rows that it sees. */
    for (int i = 0; lp->vendors && i < model->n; i++)
        lp->needed_drop[i] = log(model->input_size) -
                             log(most_rows_within(&model->web[i], period)) +
                             larger(lp->drop[i], 0) - LONG_PRODUCT_ERROR;
}

bool lp_start(struct lp *lp, struct basis *basis, const double *least_volume)
{
    const struct problem *problem = lp->problem;
    double input = problem->model->input_size;
    double rise = 0;
    double total = 0;
    for (int i = 0; i < problem->n; i++) {
        rise += smaller(lp->drop[i], 0);
        total += lp->drop[i];
    }
    bool open = true;
    for (int u = 0; u < problem->m; u++) {
        struct room room = lp->room[u];
        double least = u + 1 == problem->m ? total : u == 0 ? 0 : rise;
        least = larger(least, log(input / smaller(room.most_in, room.most_out)));
        basis->least_drop[u] = least - LONG_PRODUCT_ERROR;
        basis->most_drop[u] = log(input / least_volume[u]) + LONG_PRODUCT_ERROR;
        open &= basis->least_drop[u] <= basis->most_drop[u];
    }
    memset(basis->allow, true, cell(lp->simplex.n, problem->m, 0));
    basis->settled = 0;
    basis_start(&lp->simplex, basis);
    for (int u = 0; open && u < problem->m; u++)
        open = lp_forbid_oversized(lp, basis, u);
    spend(lp, 10 * cell(problem->n, problem->m, 0));
    return open;
}

static enum pivot pivot_once(struct lp *lp, struct basis *basis, struct cut cut, double tolerance)
{
    struct simplex *simplex = &lp->simplex;
    if (!simplex_solve_basis(simplex, basis))
        return PIVOT_FAILED;
    if (cut.u < 0 && simplex->z > 1e-6)
        return PIVOT_NOT_NEEDED;
    enum pivot outcome = simplex_mend_shares(simplex, basis);
    if (outcome != PIVOT_NOT_NEEDED)
        return outcome;
    struct breach breach = worst_breach(lp, basis, cut, larger(tolerance, 0.02 * -simplex->z));
    if (breach.kind == ROW_START || basis->rows == simplex->most_rows)
        return PIVOT_NOT_NEEDED;
    write_row(lp, basis, breach);
    return simplex_add_row(simplex, basis, breach.excess);
}

/* Any multipliers are good for a proof, so stopping early or failing only makes it weaker. */
static double optimise(struct lp *lp, struct basis *basis, struct cut cut, double tolerance)
{
    const struct problem *problem = lp->problem;
    enum pivot outcome = PIVOT_DONE;
    if (rules_of(problem) & TRAIT_AFTER)
        spend(lp, transfers_update(&lp->transfers, &lp->simplex, basis));
    for (int left = 200 + 60 * problem->m; outcome == PIVOT_DONE && left > 0; left--) {
        outcome = pivot_once(lp, basis, cut, tolerance);
        uint64_t rows = (uint64_t)basis->rows;
        if (!spend(lp, 3 * cell(problem->n, problem->m + 6, 0) + rows * rows * (rows + 40) / 8))
            break;
    }
    if (outcome == PIVOT_FAILED)
        basis_start(&lp->simplex, basis);
    return simplex_certify(&lp->simplex, basis);
}

static bool is_settled(const struct lp *lp, const struct basis *basis, int u)
{
    for (int i = 0; i < lp->problem->n; i++) {
        for (int v = u + 1; lp_allows(lp, basis, i, u) && v < lp->problem->m; v++) {
            if (lp_allows(lp, basis, i, v))
                return false;
        }
    }
    return true;
}

/* A processor with nothing left to choose may have the least slack of all. Its row would then take
 * all the multipliers, and they would say nothing of the rest. So its load counts as a rule from
 * then on. */
static void settle_processors(struct lp *lp, struct basis *basis)
{
    while (basis->settled + 1 < lp->problem->m && is_settled(lp, basis, basis->settled))
        basis->settled++;
    for (int r = 0; r < basis->rows; r++) {
        const struct row *row = &basis->row[r];
        if (row->kind == ROW_LOAD && row->u < basis->settled)
            basis_start(&lp->simplex, basis);
    }
}

double lp_solve(struct lp *lp, struct basis *basis)
{
    settle_processors(lp, basis);
    return optimise(lp, basis, (struct cut){.u = -1}, 1e-8);
}

bool lp_tighten(struct lp *lp, struct basis *basis, struct basis *scratch, int u, bool upper_end,
                double tolerance)
{
    double *edge = upper_end ? &basis->most_drop[u] : &basis->least_drop[u];
    struct cut cut = {u, upper_end ? -1 : 1, *edge};
    memcpy(scratch->least_drop, basis->least_drop, (size_t)lp->problem->m * sizeof(double));
    memcpy(scratch->most_drop, basis->most_drop, (size_t)lp->problem->m * sizeof(double));
    double excess = optimise(lp, scratch, cut, tolerance);
    /* A plan keeps the true rows, so all of the excess falls on the cut's. Those are then moved
     * to the far end of the window, where they are true, and the next cut starts from here. */
    double multiplier = 0;
    for (int r = 0; r < scratch->rows; r++) {
        struct row *row = &scratch->row[r];
        if (row->kind == ROW_CUT) {
            multiplier += row->multiplier;
            row->kind = ROW_WINDOW;
            row->limit = cut.sign * (upper_end ? basis->least_drop[u] : basis->most_drop[u]);
        }
    }
    if (excess <= 0 || multiplier == 0)
        return excess <= 0;
    *edge += cut.sign * excess / multiplier / (1 + RELAXATION_ERROR);
    return basis->least_drop[u] <= basis->most_drop[u] &&
           (!upper_end || lp_forbid_oversized(lp, basis, u));
}

bool lp_holds_known(const struct lp *lp, const struct basis *basis)
{
    const struct problem *problem = lp->problem;
    const struct known_solution *known = search_known_below(problem->search, lp->period);
    double drop = 0;
    for (int u = 0; known && u < problem->m; u++) {
        double least_volume = drop;
        for (int k = known->plan.start[u]; k < known->plan.start[u + 1]; k++) {
            int i = known->plan.order[k];
            if (!lp_allows(lp, basis, i, u))
                return false;
            least_volume += larger(lp->drop[i], 0);
            drop += lp->drop[i];
        }
        if (least_volume < basis->least_drop[u] - SHORT_SUM_ERROR ||
            least_volume > basis->most_drop[u] + SHORT_SUM_ERROR)
            return false;
    }
    return known;
}
