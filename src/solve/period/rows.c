/* A processor runs its filters and then its expanding services, so its volume falls to a least
 * value and rises again. Measured from that point outwards, its load is a convex function of the
 * shares of services that it has, and any tangent lies below it. The load must be at most time *
 * e^(peak drop), and within a window the chord lies above that. So "tangent <= chord" is a linear
 * row that every plan in the window keeps. docs/methods-period.md has the derivation. */
#include "solve/period/rows.h"

#include "solve/period/stages.h"

/* A wider one says nothing, and its slope would swamp the other rows. */
#define WIDEST_CHORD 12.0
/* A cut's row gives way long before the rows that it is tried against. */
#define CUT_GIVE 100.0
/* A window's hardly gives at all, which leaves z to measure the loads. */
#define WINDOW_GIVE 1e-4
/* Nor does a rule's. As a rule may have no slack in any plan, its row is loose by this much at z =
 * 0, and exact at the least z, which is -1. */
#define RULE_GIVE 1e-5

#define FIRM_TOLERANCE 1e-8
#define SUM_TOLERANCE 1e-3 /* Its tangents come ever nearer, and never arrive. */

/* ---- Loads ---- */

/* A processor's computing and some of its links, if its least volume is 1. */
struct load {
    double link[2];
    double total;
};

static struct load load_with(const struct relaxed_stage *stage, double in, double out)
{
    struct load load = {.link = {in * stage->data[FILTERING], out * stage->data[EXPANDING]}};
    load.total = (stage->compute[FILTERING] + load.link[FILTERING]) +
                 (stage->compute[EXPANDING] + load.link[EXPANDING]) + stage->credit;
    return load;
}

static struct load busy_load(const struct lp *lp, int u)
{
    struct room room = lp->log_size ? room_at(lp->problem->model, u, lp->period) : lp->room[u];
    return load_with(&lp->stage[u], room.in, room.out);
}

/* Walks through one side's users of the quota, and returns their load if the least volume is 1.
 * With `weight`, writes the tangent of a load of `whole`, and adds its value to *at_solution. */
static double walk_quota(const struct lp *lp, int u, int side, double whole, double *weight,
                         double *at_solution)
{
    const struct vendors *vendors = lp->vendors;
    int step = side == FILTERING ? -1 : 1;
    int end = side == FILTERING ? -1 : vendors->user_count;
    struct walk walk = {1, 0};
    for (int k = vendors->filters - (side == FILTERING); k != end; k += step) {
        int i = vendors->users[k];
        double cost = vendors->load[i].line.slope;
        double amount = amount_of(lp, i, u);
        if (amount > 0)
            walk_past(lp, &walk, i, cost, amount);
        if (weight) {
            weight[i] = tangent_weight(lp, i, cost, walk, whole);
            *at_solution += weight[i] * amount;
        }
    }
    return walk.load;
}

/* What processor u adds to the limited sum. For the quota it has an order of its own, in which the
 * other filters run first and the other expanding services last. */
static struct load sum_load(const struct lp *lp, int u)
{
    if (lp->vendors)
        return (struct load){.total = walk_quota(lp, u, FILTERING, 0, NULL, NULL) +
                                      walk_quota(lp, u, EXPANDING, 0, NULL, NULL)};
    struct latency_links links = latency_links_of(lp->problem->model, u);
    return load_with(&lp->stage[u], links.in, links.out);
}

static bool has_chord(const struct basis *basis, int u)
{
    return basis->most_drop[u] - basis->least_drop[u] <= WIDEST_CHORD;
}

/* The chord of e^(drop - least_drop) over the window is 1 + slope * (drop - least_drop). */
static double chord_slope(const struct basis *basis, int u)
{
    double width = basis->most_drop[u] - basis->least_drop[u];
    return width > 0 ? expm1(width) / width : 1;
}

double chord_error(const struct lp *lp, const struct basis *basis, int u)
{
    double along = smaller(lp->stage[u].drop, basis->most_drop[u]) - basis->least_drop[u];
    if (along <= 0)
        return 0;
    if (!has_chord(basis, u))
        return 1;
    return 1 - exp(along) / (1 + chord_slope(basis, u) * along);
}

double sum_error(const struct lp *lp, int u)
{
    const struct relaxed_stage *stage = &lp->stage[u];
    if (lp->sum_room == 0)
        return 0;
    double missing =
        sum_load(lp, u).total * volume_at(lp, stage->drop) - stage->sum_share * lp->sum_room;
    return clamp(missing / larger(lp->room[u].time, DBL_MIN) - 2 * RULE_GIVE, 0, 1);
}

double transfer_gain(const struct lp *lp, int u, int leader, int follower)
{
    int n = lp->problem->n;
    const int *place = &lp->transfers.place[cell(n, u, 0)];
    double amount = transfer_amount(&lp->transfers, u, leader, follower);
    double later = 0;
    double between = 0;
    for (int k = place[follower]; amount > 0 && k < lp->problem->filters[u]; k++) {
        int i = lp->transfers.order[cell(n, u, k)];
        *(k > place[leader] ? &later : &between) += lp->drop[i] * amount_of(lp, i, u);
    }
    /* The gain for each unit moved falls to nothing as the ranks meet. */
    return amount / 2 * volume_at(lp, lp->stage[u].drop - later) * expm1(between) /
           larger(lp->room[u].time, DBL_MIN);
}

bool is_overloaded(const struct lp *lp, int u)
{
    return busy_load(lp, u).total * volume_at(lp, lp->stage[u].drop) > lp->room[u].time;
}

/* load * per_load <= time + per_drop * (drop - least_drop) + per_share * share of the sum */
struct balance {
    struct load load;
    double per_load, time, per_drop, per_share;
    double scale, excess; /* The excess is a fraction of the scale. */
};

static struct balance weigh(struct balance balance, const struct lp *lp, const struct basis *basis,
                            int u)
{
    const struct relaxed_stage *stage = &lp->stage[u];
    double need = balance.load.total * balance.per_load;
    double have = balance.time + balance.per_drop * (stage->drop - basis->least_drop[u]) +
                  balance.per_share * stage->sum_share;
    balance.scale = larger(larger(need, have), larger(lp->room[u].time, DBL_MIN));
    balance.excess = (need - have) / balance.scale;
    return balance;
}

static struct balance busy_balance(const struct lp *lp, const struct basis *basis, int u)
{
    double time = lp->room[u].time;
    struct balance balance = {busy_load(lp, u), volume_at(lp, basis->least_drop[u]), time,
                              .per_drop = time * chord_slope(basis, u)};
    return weigh(balance, lp, basis, u);
}

/* The most that processor u can add to the latency: its time, less the links that count elsewhere.
 */
static double most_latency(const struct lp *lp, const struct basis *basis, int u)
{
    const struct model *model = lp->problem->model;
    struct latency_links links = latency_links_of(model, u);
    struct room room = lp->room[u];
    if (model->overlap)
        return room.time * (1 + (links.in > 0) + (links.out > 0));
    double in = u == 0 ? room.in * model->input_size : 0;
    double out = links.out > 0 ? 0 : room.out * volume_at(lp, basis->most_drop[u]);
    return larger(room.time - (in + out) * (1 - RELAXATION_ERROR), 0);
}

/* The load is at most the processor's part of the sum times the chord. McCormick's two planes lie
 * above that product: one is exact for an idle processor, and the other for a full one. */
static struct balance sum_balance(const struct lp *lp, const struct basis *basis, int u,
                                  bool is_full)
{
    double width = larger(basis->most_drop[u] - basis->least_drop[u], 0);
    struct balance balance = {sum_load(lp, u), .per_load = volume_at(lp, basis->least_drop[u])};
    double most = lp->vendors ? lp->sum_room : most_latency(lp, basis, u);
    balance.per_drop = is_full ? most * chord_slope(basis, u) : 0;
    balance.per_share = lp->sum_room * (is_full ? 1 : exp(width));
    return weigh(balance, lp, basis, u);
}

/* ---- Finding a broken row ---- */

/* A row that hardly gives is broken in earnest by any excess, and so gets no tolerance. */
static void keep_worse(struct breach *worst, struct breach breach)
{
    bool is_firm = breach.kind >= ROW_CAPACITY &&
                   breach.excess > (breach.kind == ROW_SUM ? SUM_TOLERANCE : FIRM_TOLERANCE);
    if (breach.excess > worst->excess || (is_firm && worst->kind == ROW_START))
        *worst = breach;
}

static double rule_give(const struct lp *lp)
{
    return RULE_GIVE * (1 + lp->simplex.z);
}

/* By the end of each processor, no more of a service has run than of its leader. */
static void find_overtaking(const struct lp *lp, const struct basis *basis, int i,
                            struct breach *worst)
{
    const struct problem *problem = lp->problem;
    struct service_list leaders = leaders_of(problem->model, i);
    for (int e = 0; e < leaders.count; e++) {
        int leader = leaders.items[e];
        if (!basis->shares[i] && !basis->shares[leader] && basis->home[leader] <= basis->home[i])
            continue;
        double ahead = 0;
        for (int u = 0; u + 1 < problem->m; u++) {
            ahead += amount_of(lp, i, u) - amount_of(lp, leader, u);
            keep_worse(worst, (struct breach){ROW_AFTER, u, ahead * grain(problem) - rule_give(lp),
                                              .leader = leader, .follower = i});
        }
    }
}

/* With overlap, on the link after processor u, which is not the last. */
static double most_data_after(const struct lp *lp, int u)
{
    const struct model *model = lp->problem->model;
    double most =
        smaller(room_at(model, u, lp->period).most_out, room_at(model, u + 1, lp->period).most_in);
    return larger(most, DBL_MIN);
}

/* As far as processor u has a remote service, its peak drop must be what that service needs. */
static void find_too_many_rows(const struct lp *lp, const struct basis *basis, int u,
                               struct breach *worst)
{
    for (int i = 0; i < lp->problem->n; i++) {
        if (lp->needed_drop[i] <= lp->stage[u].drop)
            continue;
        double least = basis->least_drop[u];
        double needed = least + (lp->needed_drop[i] - least) * amount_of(lp, i, u);
        if (needed > least)
            keep_worse(worst,
                       (struct breach){ROW_CALLS, u, needed - lp->stage[u].drop - rule_give(lp),
                                       .service = i});
    }
}

static void find_broken_rules(const struct lp *lp, const struct basis *basis, int u,
                              struct breach *worst)
{
    const struct model *model = lp->problem->model;
    const struct processor *processor = &model->processors[u];
    double give = rule_give(lp);
    /* With no memory, it has no service that needs any. */
    if (processor->memory > 0 && processor->memory < INFINITY) {
        double excess = lp->stage[u].memory / memory_ceiling(model, u) - 1;
        keep_worse(worst, (struct breach){ROW_CAPACITY, u, excess - give, .sign = 1});
    }
    if (processor->min_services > 0) {
        double excess = 1 - lp->stage[u].count / processor->min_services;
        keep_worse(worst, (struct breach){ROW_CAPACITY, u, excess - give, .sign = -1});
    }
    if (model->overlap && u + 1 < model->m && most_data_after(lp, u) < INFINITY) {
        double data = lp->stage[u].data[EXPANDING] * volume_at(lp, lp->stage[u].drop);
        double excess = log(data) - log(most_data_after(lp, u)) - LONG_PRODUCT_ERROR -
                        RULE_GIVE * lp->simplex.z;
        keep_worse(worst, (struct breach){ROW_LINK, u, .excess = excess});
    }
    if (lp->vendors)
        find_too_many_rows(lp, basis, u, worst);
    for (int sign = -1; sign <= 1 && lp->sum_room > 0 && has_chord(basis, u); sign += 2) {
        double excess = sum_balance(lp, basis, u, sign > 0).excess;
        keep_worse(worst, (struct breach){ROW_SUM, u, excess - give, .sign = sign});
    }
}

static struct breach edge_breach(const struct lp *lp, enum row_kind kind, struct cut cut)
{
    double excess = cut.sign * (lp->stage[cut.u].drop - cut.edge);
    double give = kind == ROW_CUT ? CUT_GIVE : WINDOW_GIVE;
    return (struct breach){kind, cut.u, excess - give * lp->simplex.z, cut.sign, .edge = cut.edge};
}

struct breach worst_breach(struct lp *lp, const struct basis *basis, struct cut cut,
                           double tolerance)
{
    const struct problem *problem = lp->problem;
    measure_stages(lp, basis);
    struct breach worst = {ROW_START, .excess = tolerance};
    for (int u = 0; u < problem->m; u++) {
        keep_worse(&worst, edge_breach(lp, ROW_WINDOW, (struct cut){u, 1, basis->most_drop[u]}));
        keep_worse(&worst, edge_breach(lp, ROW_WINDOW, (struct cut){u, -1, basis->least_drop[u]}));
        if (has_chord(basis, u)) {
            bool is_settled = u < basis->settled;
            double excess =
                busy_balance(lp, basis, u).excess - (is_settled ? RULE_GIVE : 1) * lp->simplex.z;
            keep_worse(&worst,
                       (struct breach){is_settled ? ROW_SETTLED : ROW_LOAD, u, .excess = excess});
        }
        if (rules_of(problem))
            find_broken_rules(lp, basis, u, &worst);
    }
    if (cut.u >= 0)
        keep_worse(&worst, edge_breach(lp, ROW_CUT, cut));
    for (int i = 0; rules_of(problem) & TRAIT_AFTER && i < problem->n; i++)
        find_overtaking(lp, basis, i, &worst);
    return worst;
}

/* ---- Writing it. Each of these fills in the weights, which start at 0. ---- */

/* Writes the tangent's weights for one side, and returns its value at the solution. */
static double write_tangent(const struct lp *lp, int u, int side, struct load load, double *weight)
{
    const struct problem *problem = lp->problem;
    int n = problem->n;
    const uint64_t *present = &lp->present[cell((int)bitset_words(n), u, 0)];
    int step = side == FILTERING ? -1 : 1;
    int end = side == FILTERING ? -1 : problem->allowed[u];
    double whole = lp->stage[u].compute[side] + load.link[side];
    struct walk walk = {1, 0};
    double at_solution = 0;
    for (int k = problem->filters[u] - (side == FILTERING); k != end; k += step) {
        int i = lp->transfers.order[cell(n, u, k)];
        double cost = lp->transfers.cost[cell(n, u, i)];
        bool has = bitset_has(present, k);
        double amount = has ? lp->amount[cell(n, u, k)] : 0;
        if (has)
            walk_past(lp, &walk, i, cost, amount);
        weight[i] = tangent_weight(lp, i, cost, walk, whole);
        at_solution += weight[i] * amount;
    }
    return at_solution;
}

/* Adds the tangent's weights for the size factors, and returns their value at the solution. Those
 * on earlier processors scale both links, and its own the link out. */
static double add_size_tangent(const struct lp *lp, int u, struct load load, double *weight)
{
    const struct relaxed_stage *stage = &lp->stage[u];
    for (int i = 0; i < lp->problem->n; i++)
        weight[i] += load.link[EXPANDING] * lp->log_size[i];
    return load.link[FILTERING] * stage->log_size[FILTERING] +
           load.link[EXPANDING] * stage->log_size[EXPANDING];
}

/* The balance's row, given its load's tangent: the weights, and this constant. */
static struct row write_with_tangent(const struct lp *lp, const struct basis *basis, int u,
                                     struct balance balance, double constant, double *weight)
{
    int n = lp->problem->n;
    double per_load = balance.per_load / balance.scale;
    double slope = -balance.per_drop / balance.scale;
    for (int i = 0; i < n; i++)
        weight[i] = weight[i] * per_load + slope * larger(lp->drop[i], 0);
    if (balance.per_share > 0)
        weight[n] = -balance.per_share / balance.scale;
    double limit = balance.time / balance.scale + slope * basis->least_drop[u];
    return (struct row){
        .slope = slope,
        .limit = limit - constant * per_load,
        .give = 1,
        .size_slope = lp->log_size
                          ? (balance.load.link[FILTERING] + balance.load.link[EXPANDING]) * per_load
                          : 0};
}

static struct row write_balance(const struct lp *lp, const struct basis *basis, int u,
                                struct balance balance, double *weight)
{
    int n = lp->problem->n;
    struct load load = balance.load;
    double at_solution = write_tangent(lp, u, FILTERING, load, weight) +
                         write_tangent(lp, u, EXPANDING, load, weight);
    double of_sizes = lp->log_size ? add_size_tangent(lp, u, load, weight) : 0;
    for (int i = 0; lp->transfers.credit && i < n; i++)
        weight[i] += lp->transfers.credit[cell(n, u, i)];
    at_solution += lp->stage[u].credit;
    double constant = load.total - at_solution - of_sizes -
                      RELAXATION_ERROR * (load.total + at_solution + fabs(of_sizes));
    return write_with_tangent(lp, basis, u, balance, constant, weight);
}

static struct row write_quota(const struct lp *lp, const struct basis *basis, int u,
                              struct balance balance, double *weight)
{
    double at_solution = 0;
    for (int side = FILTERING; side <= EXPANDING; side++)
        walk_quota(lp, u, side, walk_quota(lp, u, side, 0, NULL, NULL), weight, &at_solution);
    double total = balance.load.total;
    double constant = total - at_solution - RELAXATION_ERROR * (total + at_solution);
    return write_with_tangent(lp, basis, u, balance, constant, weight);
}

/* least + (needed - least) * the amount of the service <= drop */
static struct row write_calls(const struct lp *lp, const struct basis *basis, struct breach breach,
                              double *weight)
{
    double least = basis->least_drop[breach.u];
    for (int i = 0; i < lp->problem->n; i++)
        weight[i] = -larger(lp->drop[i], 0);
    weight[breach.service] += lp->needed_drop[breach.service] - least;
    return (struct row){.slope = -1, .limit = -least};
}

/* sign * drop <= sign * edge */
static struct row write_edge(const struct lp *lp, struct breach breach, double *weight)
{
    for (int i = 0; i < lp->problem->n; i++)
        weight[i] = breach.sign * larger(lp->drop[i], 0);
    return (struct row){.slope = breach.sign,
                        .limit = breach.sign * breach.edge,
                        .give = breach.kind == ROW_CUT ? CUT_GIVE : WINDOW_GIVE};
}

static struct row write_capacity(const struct lp *lp, struct breach breach, double *weight)
{
    const struct model *model = lp->problem->model;
    double ceiling = memory_ceiling(model, breach.u);
    for (int i = 0; i < model->n; i++) {
        /* A service that is larger than the memory cannot be here at all. */
        weight[i] = breach.sign > 0 ? smaller(model->services[i].memory / ceiling, 1)
                                    : -1.0 / model->processors[breach.u].min_services;
    }
    return (struct row){.limit = breach.sign};
}

/* The logarithm of the data that leaves processor u is a sum over the services so far. */
static struct row write_link(const struct lp *lp, int u, double *weight)
{
    for (int i = 0; i < lp->problem->n; i++)
        weight[i] = (lp->log_size ? lp->log_size[i] : 0) - lp->drop[i];
    double limit = log(most_data_after(lp, u)) - log(lp->problem->model->input_size);
    return (struct row){
        .slope = -1, .limit = limit + LONG_PRODUCT_ERROR, .size_slope = lp->log_size != NULL};
}

void write_row(const struct lp *lp, struct basis *basis, struct breach breach)
{
    double *weight = &basis->weight[cell(lp->simplex.n, basis->rows, 0)];
    memset(weight, 0, (size_t)lp->simplex.n * sizeof *weight);
    int u = breach.u;
    struct row row = {0};
    if (breach.kind == ROW_LOAD || breach.kind == ROW_SETTLED) {
        row = write_balance(lp, basis, u, busy_balance(lp, basis, u), weight);
    } else if (breach.kind == ROW_SUM) {
        struct balance balance = sum_balance(lp, basis, u, breach.sign > 0);
        row = (lp->vendors ? write_quota : write_balance)(lp, basis, u, balance, weight);
    } else if (breach.kind == ROW_CALLS) {
        row = write_calls(lp, basis, breach, weight);
    } else if (breach.kind == ROW_CAPACITY) {
        row = write_capacity(lp, breach, weight);
    } else if (breach.kind == ROW_LINK) {
        row = write_link(lp, u, weight);
    } else if (breach.kind == ROW_AFTER) {
        row = (struct row){.leader = breach.leader, .follower = breach.follower};
        weight[breach.follower] = grain(lp->problem);
        weight[breach.leader] = -grain(lp->problem);
    } else {
        row = write_edge(lp, breach, weight);
    }
    if (breach.kind >= ROW_CAPACITY) {
        row.give = RULE_GIVE;
        /* These two are of the period, which a trial sets only just below a plan's. */
        row.limit += breach.kind == ROW_SETTLED || breach.kind == ROW_LINK ? 0 : RULE_GIVE;
    }
    row.kind = breach.kind;
    row.u = u;
    basis->row[basis->rows] = row;
}
