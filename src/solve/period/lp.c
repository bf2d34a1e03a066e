/* A processor runs its filters and then its expanding services, so its volume falls to a valley and
 * rises again. Measured from the valley outwards its load is a convex function of the shares of
 * services that it has, and any tangent lies below it. The load must be at most
 * time * e^(depth of the valley), and within a window the chord lies above that. So
 * "tangent <= chord" is a linear row that every plan in the window keeps. docs/methods-period.md
 * has the derivation. */
#include "solve/period/lp.h"

#include <string.h>

#define DEEPEST_CHAIN 300.0
/* A wider one says nothing, and its slope would swamp the other rows. */
#define WIDEST_CHORD 12.0
/* A probe's row gives way long before the rows that it is tried against. */
#define PROBE_GIVE 100.0
/* A window's hardly gives at all, which leaves z to measure the loads. */
#define WINDOW_GIVE 1e-4
#define DEPTH_ROUNDING 1e-9

enum { BEFORE_VALLEY, AFTER_VALLEY, WORD_BITS = 64, MOST_PROCESSORS = 128, MOST_CELLS = 500000 };

bool lp_suits(const struct model *model)
{
    double span = fabs(log(model->input_size));
    for (int i = 0; i < model->n; i++)
        span += fabs(log(model->services[i].selectivity));
    return span < DEEPEST_CHAIN && model->m <= MOST_PROCESSORS &&
           cell(model->n, model->m, 0) <= MOST_CELLS;
}

static int words_for(int n)
{
    return n / WORD_BITS + 1;
}

bool lp_init(struct lp *lp, const struct roster *roster)
{
    struct search *search = roster->search;
    size_t n = (size_t)roster->n;
    size_t m = (size_t)roster->m;
    *lp = (struct lp){.roster = roster,
                      .room = search_alloc(search, m, sizeof(struct room)),
                      .station = search_alloc(search, m, sizeof(struct station)),
                      .depth = search_alloc(search, n, sizeof(double)),
                      .growth = search_alloc(search, n, sizeof(double)),
                      .spread = search_alloc(search, n, sizeof(double)),
                      .amount = search_alloc(search, n * m, sizeof(double)),
                      .present =
                          search_alloc(search, m * (size_t)words_for(roster->n), sizeof(uint64_t))};
    if (!simplex_init(&lp->simplex, search, lp->depth) || !lp->room || !lp->station || !lp->depth ||
        !lp->growth || !lp->spread || !lp->amount || !lp->present)
        return false;
    for (size_t i = 0; i < n; i++) {
        double sigma = roster->sigma[i];
        lp->depth[i] = -log(sigma);
        lp->growth[i] = sigma > 1 ? sigma : 1 / sigma;
        lp->spread[i] = sigma == 1 ? 1 : lp->depth[i] / (1 - sigma);
    }
    return true;
}

void lp_release(struct lp *lp)
{
    if (!lp->roster)
        return;
    void *blocks[] = {lp->room,   lp->station, lp->depth,  lp->growth,
                      lp->spread, lp->amount,  lp->present};
    for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++)
        search_free(lp->roster->search, blocks[k]);
    simplex_release(&lp->simplex);
}

static bool spend(struct lp *lp, uint64_t work)
{
    lp->work += work;
    return search_spend(lp->roster->search, work);
}

static bool is_oversized(const struct lp *lp, int i, int u, double valley)
{
    const struct roster *roster = lp->roster;
    struct room room = lp->room[u];
    double cost = roster->cost[cell(roster->n, u, i)];
    double growth = lp->growth[i];
    double load = roster->sigma[i] <= 1 ? (room.in + cost) * growth + room.out
                                        : room.in + cost + room.out * growth;
    return !(load * valley <= room.time);
}

static double volume_at(const struct lp *lp, double depth)
{
    return lp->roster->model->input_size * exp(-depth);
}

bool lp_forbid_oversized(struct lp *lp, struct basis *basis, int u)
{
    int n = lp->roster->n;
    double valley = volume_at(lp, basis->deepest[u]);
    for (int i = 0; i < n; i++) {
        if (basis->allow[cell(n, u, i)] && is_oversized(lp, i, u, valley) &&
            !basis_forbid(&lp->simplex, basis, i, u))
            return false;
    }
    return true;
}

/* The least volume in the valley of processor u, given the least that can enter: no filters do
 * better in its time than those of lowest rank, the last taken in part, and one must fit whole. */
static double least_valley(struct lp *lp, const struct basis *basis, int u, double entering)
{
    const struct roster *roster = lp->roster;
    int n = roster->n;
    double time = lp->room[u].time - lp->room[u].in * entering;
    double volume = entering;
    double left = time;
    bool one_fits = false;
    for (int k = 0; k < roster->filters[u] && (left >= 0 || !one_fits); k++) {
        int i = roster->order[cell(n, u, k)];
        if (!basis->allow[cell(n, u, i)])
            continue;
        double cost = roster->cost[cell(n, u, i)];
        double need = cost * volume;
        one_fits |= cost * entering <= time;
        double undone = need <= left ? 0 : left > 0 ? 1 - left / need : 1;
        volume *= roster->sigma[i] + (1 - roster->sigma[i]) * undone;
        left -= need;
    }
    return one_fits ? volume : entering;
}

bool lp_propagate(struct lp *lp, struct basis *basis)
{
    double input = lp->roster->model->input_size;
    double entering = input;
    for (int u = 0; u < lp->roster->m; u++) {
        double deepest = log(input / least_valley(lp, basis, u, entering)) + DEPTH_ROUNDING;
        if (deepest < basis->deepest[u]) {
            basis->deepest[u] = deepest;
            if (deepest < basis->shallowest[u] || !lp_forbid_oversized(lp, basis, u))
                return false;
        }
        entering = volume_at(lp, basis->deepest[u]);
    }
    spend(lp, 2 * cell(lp->roster->n, lp->roster->m, 0));
    return true;
}

void lp_set_period(struct lp *lp, double period)
{
    lp->period = period;
    for (int u = 0; u < lp->roster->m; u++)
        lp->room[u] = room_at(lp->roster->model, u, period * ROUNDING);
}

bool lp_start(struct lp *lp, struct basis *basis, const double *valley)
{
    const struct roster *roster = lp->roster;
    double input = roster->model->input_size;
    double rise = 0;
    double total = 0;
    for (int i = 0; i < roster->n; i++) {
        rise += smaller(lp->depth[i], 0);
        total += lp->depth[i];
    }
    bool open = true;
    for (int u = 0; u < roster->m; u++) {
        struct room room = lp->room[u];
        double least = u + 1 == roster->m ? total : u == 0 ? 0 : rise;
        least = larger(least, log(input / smaller(room.most_in, room.most_out)));
        basis->shallowest[u] = least - DEPTH_ROUNDING;
        basis->deepest[u] = log(input / valley[u]) + DEPTH_ROUNDING;
        open &= basis->shallowest[u] <= basis->deepest[u];
    }
    memset(basis->allow, true, cell(roster->n, roster->m, 0));
    basis_start(&lp->simplex, basis);
    for (int u = 0; open && u < roster->m; u++)
        open = lp_forbid_oversized(lp, basis, u);
    spend(lp, 10 * cell(roster->n, roster->m, 0));
    return open;
}

static void note_amount(struct lp *lp, int i, int u, double amount)
{
    int n = lp->roster->n;
    int k = lp->roster->place[cell(n, u, i)];
    lp->amount[cell(n, u, k)] = amount;
    lp->present[cell(words_for(n), u, k / WORD_BITS)] |= (uint64_t)1 << (k % WORD_BITS);
}

/* A point that moves along one wing, from the valley outwards. */
struct walk {
    double volume; /* For 1 in the valley. */
    double load;   /* Between here and the valley. */
};

static void walk_past(const struct lp *lp, struct walk *walk, int i, double cost, double amount)
{
    double depth = fabs(lp->depth[i]);
    if (amount == 1) {
        double beyond = walk->volume * lp->growth[i];
        walk->load += cost * (lp->depth[i] > 0 ? beyond : walk->volume);
        walk->volume = beyond;
    } else {
        double rise = expm1(depth * amount);
        walk->load += cost * lp->spread[i] * walk->volume * (depth > 0 ? rise / depth : amount);
        walk->volume += walk->volume * rise;
    }
}

static void measure_station(struct lp *lp, int u, double *depth)
{
    const struct roster *roster = lp->roster;
    int n = roster->n;
    int words = words_for(n);
    const uint64_t *present = &lp->present[cell(words, u, 0)];
    struct station *station = &lp->station[u];
    struct walk wing[2] = {{1, 0}, {1, 0}};
    double rise = 0;
    for (int word = 0; word < words; word++) {
        for (uint64_t bits = present[word]; bits; bits &= bits - 1) {
            int k = word * WORD_BITS + __builtin_ctzll(bits);
            int i = roster->order[cell(n, u, k)];
            double amount = lp->amount[cell(n, u, k)];
            if (k < roster->filters[u] || k >= roster->allowed[u])
                continue;
            walk_past(lp, &wing[AFTER_VALLEY], i, roster->cost[cell(n, u, i)], amount);
            rise += lp->depth[i] * amount;
        }
    }
    for (int word = words - 1; word >= 0; word--) {
        for (uint64_t bits = present[word]; bits;) {
            int bit = WORD_BITS - 1 - __builtin_clzll(bits);
            int k = word * WORD_BITS + bit;
            bits ^= (uint64_t)1 << bit;
            int i = roster->order[cell(n, u, k)];
            double amount = lp->amount[cell(n, u, k)];
            if (k >= roster->filters[u])
                continue;
            walk_past(lp, &wing[BEFORE_VALLEY], i, roster->cost[cell(n, u, i)], amount);
            *depth += lp->depth[i] * amount;
        }
    }
    struct room room = lp->room[u];
    station->wing_load[BEFORE_VALLEY] =
        wing[BEFORE_VALLEY].load + room.in * wing[BEFORE_VALLEY].volume;
    station->wing_load[AFTER_VALLEY] =
        wing[AFTER_VALLEY].load + room.out * wing[AFTER_VALLEY].volume;
    station->load = station->wing_load[BEFORE_VALLEY] + station->wing_load[AFTER_VALLEY];
    station->depth = *depth;
    *depth += rise;
}

static void measure_stations(struct lp *lp, const struct basis *basis)
{
    const struct roster *roster = lp->roster;
    int n = roster->n;
    memset(lp->present, 0, cell(words_for(n), roster->m, 0) * sizeof(uint64_t));
    for (int i = 0; i < n; i++)
        note_amount(lp, i, basis->home[i], 1);
    for (int k = 0; k < basis->rows - 1; k++) {
        struct share share = basis->share[k];
        int home = basis->home[share.i];
        note_amount(lp, share.i, share.u, larger(share.amount, 0));
        double *left = &lp->amount[cell(n, home, roster->place[cell(n, home, share.i)])];
        *left = larger(*left - share.amount, 0);
    }
    double depth = 0;
    for (int u = 0; u < roster->m; u++)
        measure_station(lp, u, &depth);
}

/* The chord of e^(depth - shallowest) over the window is 1 + slope * (depth - shallowest). */
static double chord_slope(const struct basis *basis, int u)
{
    double width = basis->deepest[u] - basis->shallowest[u];
    return width > 0 ? expm1(width) / width : 1;
}

double chord_error(const struct basis *basis, int u, double depth)
{
    double along = smaller(depth, basis->deepest[u]) - basis->shallowest[u];
    if (along <= 0)
        return 0;
    if (basis->deepest[u] - basis->shallowest[u] > WIDEST_CHORD)
        return 1;
    return 1 - exp(along) / (1 + chord_slope(basis, u) * along);
}

bool lp_overloads(const struct lp *lp, int u)
{
    return lp->station[u].load * volume_at(lp, lp->station[u].depth) > lp->room[u].time;
}

/* Writes the tangent's weights for one wing, and returns its value at the solution. */
static double write_tangent(const struct lp *lp, int u, int wing, double *weight)
{
    const struct roster *roster = lp->roster;
    int n = roster->n;
    const uint64_t *present = &lp->present[cell(words_for(n), u, 0)];
    int step = wing == BEFORE_VALLEY ? -1 : 1;
    int end = wing == BEFORE_VALLEY ? -1 : roster->allowed[u];
    double whole = lp->station[u].wing_load[wing];
    struct walk walk = {1, 0};
    double at_solution = 0;
    for (int k = roster->filters[u] - (wing == BEFORE_VALLEY); k != end; k += step) {
        int i = roster->order[cell(n, u, k)];
        double cost = roster->cost[cell(n, u, i)];
        bool has = present[k / WORD_BITS] >> (k % WORD_BITS) & 1;
        double amount = has ? lp->amount[cell(n, u, k)] : 0;
        if (has)
            walk_past(lp, &walk, i, cost, amount);
        /* More of a service adds its own time, and scales up all that lies further out. */
        weight[i] = cost * lp->spread[i] * walk.volume + fabs(lp->depth[i]) * (whole - walk.load);
        at_solution += weight[i] * amount;
    }
    return at_solution;
}

struct balance {
    double need, have; /* In time: the load, and what the chord allows. */
    double per_load, per_depth;
};

static struct balance balance_at(const struct lp *lp, const struct basis *basis, int u)
{
    const struct station *station = &lp->station[u];
    double time = lp->room[u].time;
    struct balance balance = {.per_load = volume_at(lp, basis->shallowest[u]),
                              .per_depth = time * chord_slope(basis, u)};
    balance.need = station->load * balance.per_load;
    balance.have = time + balance.per_depth * (station->depth - basis->shallowest[u]);
    return balance;
}

static double balance_scale(const struct lp *lp, struct balance balance, int u)
{
    return larger(larger(balance.need, balance.have), larger(lp->room[u].time, DBL_MIN));
}

static void write_load_row(const struct lp *lp, struct basis *basis, int u)
{
    int n = lp->roster->n;
    double *weight = &basis->weight[cell(n, basis->rows, 0)];
    memset(weight, 0, (size_t)n * sizeof *weight);
    double at_solution =
        write_tangent(lp, u, BEFORE_VALLEY, weight) + write_tangent(lp, u, AFTER_VALLEY, weight);
    double load = lp->station[u].load;
    double constant = load - at_solution - (ROUNDING - 1) * (load + at_solution);
    struct balance balance = balance_at(lp, basis, u);
    double scale = balance_scale(lp, balance, u);
    double per_load = balance.per_load / scale;
    double slope = -balance.per_depth / scale;
    for (int i = 0; i < n; i++)
        weight[i] = weight[i] * per_load + slope * larger(lp->depth[i], 0);
    double limit = lp->room[u].time / scale + slope * basis->shallowest[u];
    basis->row[basis->rows] = (struct row){ROW_LOAD, u, slope, limit - constant * per_load, 1, 0};
}

/* sign * depth <= sign * edge */
static void write_depth_row(const struct lp *lp, struct basis *basis, enum row_kind kind, int u,
                            double sign, double edge)
{
    int n = lp->roster->n;
    double *weight = &basis->weight[cell(n, basis->rows, 0)];
    for (int i = 0; i < n; i++)
        weight[i] = sign * larger(lp->depth[i], 0);
    basis->row[basis->rows] =
        (struct row){kind, u, sign, sign * edge, kind == ROW_PROBE ? PROBE_GIVE : WINDOW_GIVE, 0};
}

/* A row that is not true, but is tried: that the valley lies at one end of its window. */
struct probe {
    int u; /* -1 for none. */
    double sign, edge;
};

struct breach {
    enum row_kind kind;
    int u;
    double sign, edge;
    double excess;
};

static void keep_worse(struct breach *worst, struct breach breach)
{
    if (breach.excess > worst->excess)
        *worst = breach;
}

static struct breach worst_breach(const struct lp *lp, const struct basis *basis,
                                  struct probe probe)
{
    double z = lp->simplex.z;
    struct breach worst = {.excess = 0};
    for (int u = 0; u < lp->roster->m; u++) {
        double depth = lp->station[u].depth;
        double shallowest = basis->shallowest[u];
        double deepest = basis->deepest[u];
        double give = WINDOW_GIVE * z;
        keep_worse(&worst, (struct breach){ROW_WINDOW, u, 1, deepest, depth - deepest - give});
        keep_worse(&worst,
                   (struct breach){ROW_WINDOW, u, -1, shallowest, shallowest - depth - give});
        if (deepest - shallowest > WIDEST_CHORD)
            continue;
        struct balance balance = balance_at(lp, basis, u);
        double excess = (balance.need - balance.have) / balance_scale(lp, balance, u);
        keep_worse(&worst, (struct breach){ROW_LOAD, u, 0, 0, excess - z});
    }
    if (probe.u >= 0) {
        double excess = probe.sign * (lp->station[probe.u].depth - probe.edge);
        keep_worse(&worst, (struct breach){ROW_PROBE, probe.u, probe.sign, probe.edge,
                                           excess - PROBE_GIVE * z});
    }
    return worst;
}

static enum pivot pivot_once(struct lp *lp, struct basis *basis, struct probe probe,
                             double tolerance)
{
    struct simplex *simplex = &lp->simplex;
    if (!simplex_solve_basis(simplex, basis))
        return PIVOT_FAILED;
    if (probe.u < 0 && simplex->z > 1e-6)
        return PIVOT_NOT_NEEDED;
    enum pivot outcome = simplex_mend_shares(simplex, basis);
    if (outcome != PIVOT_NOT_NEEDED)
        return outcome;
    measure_stations(lp, basis);
    struct breach breach = worst_breach(lp, basis, probe);
    if (breach.excess <= larger(tolerance, 0.02 * -simplex->z) || basis->rows == simplex->most_rows)
        return PIVOT_NOT_NEEDED;
    if (breach.kind == ROW_LOAD)
        write_load_row(lp, basis, breach.u);
    else
        write_depth_row(lp, basis, breach.kind, breach.u, breach.sign, breach.edge);
    return simplex_add_row(simplex, basis, breach.excess);
}

/* Any prices are good for a proof, so stopping early or failing only makes it weaker. */
static double optimise(struct lp *lp, struct basis *basis, struct probe probe, double tolerance)
{
    const struct roster *roster = lp->roster;
    enum pivot outcome = PIVOT_DONE;
    for (int left = 200 + 60 * roster->m; outcome == PIVOT_DONE && left > 0; left--) {
        outcome = pivot_once(lp, basis, probe, tolerance);
        uint64_t rows = (uint64_t)basis->rows;
        if (!spend(lp, 3 * cell(roster->n, roster->m + 6, 0) + rows * rows * (rows + 40) / 8))
            break;
    }
    if (outcome == PIVOT_FAILED)
        basis_start(&lp->simplex, basis);
    return simplex_certify(&lp->simplex, basis);
}

double lp_solve(struct lp *lp, struct basis *basis)
{
    return optimise(lp, basis, (struct probe){.u = -1}, 1e-8);
}

bool lp_narrow(struct lp *lp, struct basis *basis, struct basis *scratch, int u, bool deep_end,
               double tolerance)
{
    double *edge = deep_end ? &basis->deepest[u] : &basis->shallowest[u];
    struct probe probe = {u, deep_end ? -1 : 1, *edge};
    memcpy(scratch->shallowest, basis->shallowest, (size_t)lp->roster->m * sizeof(double));
    memcpy(scratch->deepest, basis->deepest, (size_t)lp->roster->m * sizeof(double));
    double excess = optimise(lp, scratch, probe, tolerance);
    /* A plan keeps the true rows, so all of the excess falls on the probe's. Those are then moved
     * to the far end of the window, where they are true, and the next probe starts from here. */
    double price = 0;
    for (int r = 0; r < scratch->rows; r++) {
        struct row *row = &scratch->row[r];
        if (row->kind == ROW_PROBE) {
            price += row->price;
            row->kind = ROW_WINDOW;
            row->limit = probe.sign * (deep_end ? basis->shallowest[u] : basis->deepest[u]);
        }
    }
    if (excess <= 0 || price == 0)
        return excess <= 0;
    *edge += probe.sign * excess / price / ROUNDING;
    return basis->shallowest[u] <= basis->deepest[u] &&
           (!deep_end || lp_forbid_oversized(lp, basis, u));
}
