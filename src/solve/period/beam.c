/* What a prefix has spent in regret, counting the time it leaves idle, says how much room it leaves
 * for the rest. So each level keeps the prefixes that have spent least. */
#include "solve/period/beam.h"

#include <string.h>

/* A window reaches this many services' depth to each side of the plan's valley. */
#define WINDOW_SERVICES 4
/* The beam may spend this many times the regret that a plan within the period can have. */
#define OVERDRAFT 3
/* Of a processor's share of that. */
#define FIRST_ALLOWANCE 0.004
/* Far from the optimum, windows are wider, so that the plan can travel. */
#define REACH_PER_EXCESS 3
#define FURTHEST_REACH 0.3
#define LOOSE_GRAINS 2
#define NARROWEST 4
#define WORK_PER_PREFIX 60000

bool period_beam_init(struct beam *beam, struct lp *lp)
{
    struct search *search = lp->roster->search;
    size_t m = (size_t)lp->roster->m;
    *beam = (struct beam){.lp = lp};
    beam->basis = basis_new(&lp->simplex);
    beam->valley = search_alloc(search, m, sizeof(double));
    if (!beam->basis || !beam->valley)
        return false;
    if (!fill_suits(search->model))
        return true;
    if (!fill_init(&beam->fill, lp->roster))
        return false;
    beam->prefixes = search_alloc(search, m * BEAM_WIDEST, sizeof(struct prefix));
    beam->sets = search_alloc(search, m * BEAM_WIDEST * (size_t)beam->fill.words, sizeof(uint64_t));
    beam->count = search_alloc(search, m, sizeof(int));
    return beam->prefixes && beam->sets && beam->count;
}

void period_beam_release(struct beam *beam)
{
    void *blocks[] = {beam->basis, beam->prefixes, beam->sets, beam->count, beam->valley};
    for (size_t k = 0; beam->lp && k < sizeof blocks / sizeof *blocks; k++)
        search_free(beam->lp->roster->search, blocks[k]);
    fill_release(&beam->fill);
}

static struct prefix *prefixes_at(const struct beam *beam, int u)
{
    return &beam->prefixes[cell(BEAM_WIDEST, u, 0)];
}

static uint64_t *set_of(const struct beam *beam, int u, const struct prefix *prefix)
{
    return &beam->sets[cell(BEAM_WIDEST, u, prefix->set) * (size_t)beam->fill.words];
}

static size_t set_bytes(const struct beam *beam)
{
    return (size_t)beam->fill.words * sizeof(uint64_t);
}

/* Prices the placings within narrow windows round the plan's valleys, where chords are exact
 * enough to show what time on each processor is worth. Returns the excess. */
static double price_near(struct beam *beam)
{
    const int *host = beam->host;
    struct lp *lp = beam->lp;
    const struct roster *roster = lp->roster;
    double reach = 0;
    for (int i = 0; i < roster->n; i++)
        reach += WINDOW_SERVICES * fabs(lp->depth[i]) / roster->n;
    reach = larger(reach, beam->reach);
    double depth = 0;
    for (int u = 0; u < roster->m; u++) {
        double valley = depth;
        for (int i = 0; i < roster->n; i++) {
            valley += host[i] == u ? larger(lp->depth[i], 0) : 0;
            depth += host[i] == u ? lp->depth[i] : 0;
        }
        beam->valley[u] = roster->model->input_size * exp(-valley - reach);
    }
    lp_set_period(lp, beam->period);
    struct basis *basis = beam->basis;
    if (!lp_start(lp, basis, beam->valley))
        return INFINITY;
    for (int u = 0; u < roster->m; u++)
        basis->shallowest[u] = larger(basis->shallowest[u], basis->deepest[u] - 2 * reach);
    return lp_solve(lp, basis);
}

static void collect(void *context, struct entry entry)
{
    struct beam *beam = context;
    struct fill *fill = &beam->fill;
    int u = beam->level + 1;
    struct prefix *prefixes = prefixes_at(beam, u);
    int count = beam->count[u];
    int at = count;
    while (at > 0 && prefixes[at - 1].entry.budget < entry.budget + 1e-12) {
        if (!memcmp(set_of(beam, u, &prefixes[--at]), fill->placed, set_bytes(beam)))
            return;
    }
    fill->work += 20 + 6 * (uint64_t)(count - at);
    if (at == beam->width)
        return;
    int set = count < beam->width ? beam->count[u]++ : prefixes[--count].set;
    memmove(&prefixes[at + 1], &prefixes[at], (size_t)(count - at) * sizeof *prefixes);
    prefixes[at] = (struct prefix){entry, beam->parent, set};
    memcpy(set_of(beam, u, &prefixes[at]), fill->placed, set_bytes(beam));
    if (beam->count[u] == beam->width)
        fill->reserve = larger(fill->reserve, prefixes[beam->width - 1].entry.budget);
}

/* Fills the next processor after every prefix, in each way that leaves `reserve` of the budget.
 * False if it was cut short. */
static bool extend_all(struct beam *beam, double reserve, uint64_t work_end)
{
    struct fill *fill = &beam->fill;
    int u = beam->level;
    const struct prefix *prefixes = prefixes_at(beam, u);
    fill->reserve = reserve;
    for (int k = 0; k < beam->count[u] && prefixes[k].entry.budget >= fill->reserve; k++) {
        beam->parent = k;
        memcpy(fill->placed, set_of(beam, u, &prefixes[k]), set_bytes(beam));
        if (!fill_one(fill, u, prefixes[k].entry, work_end))
            return false;
    }
    return true;
}

/* A search depth first finds the cheap sets only if little regret is allowed, so the allowance
 * starts small and doubles until the level is full, or has something and the work is spent. */
static bool fill_level(struct beam *beam)
{
    struct fill *fill = &beam->fill;
    const struct roster *roster = beam->lp->roster;
    int *found = &beam->count[beam->level + 1];
    double budget = prefixes_at(beam, beam->level)->entry.budget;
    double allowed = FIRST_ALLOWANCE * fill->budget / roster->m;
    uint64_t end = fill->work + beam->level_work;
    for (*found = 0; *found < beam->width && search_spend(roster->search, 0); allowed *= 2) {
        bool whole = extend_all(beam, larger(budget - allowed, 0), end);
        if (allowed >= budget || (!whole && *found))
            break;
        if (!whole)
            end = fill->work + beam->level_work / 2;
    }
    beam->level++;
    return *found > 0;
}

static void read_hosts(const struct beam *beam, int *host)
{
    const struct roster *roster = beam->lp->roster;
    const struct prefix *prefix = prefixes_at(beam, roster->m - 1);
    for (int i = 0; i < roster->n; i++)
        host[i] = roster->m - 1;
    for (int u = roster->m - 1; u > 0; u--) {
        const uint64_t *set = set_of(beam, u, prefix);
        for (int i = 0; i < roster->n; i++)
            host[i] -= (int)(set[i / 64] >> (i % 64) & 1);
        prefix = &prefixes_at(beam, u - 1)[prefix->parent];
    }
}

void period_beam_start(struct beam *beam, int *host, double period, uint64_t work)
{
    beam->host = host;
    beam->period = period;
    beam->level = -1;
    beam->level_work = work / (uint64_t)beam->lp->roster->m;
    beam->width = (int)smaller(NARROWEST + (double)beam->level_work / WORK_PER_PREFIX, BEAM_WIDEST);
}

static void begin_levels(struct beam *beam, double excess)
{
    fill_prepare_priced(&beam->fill, beam->lp, beam->basis, OVERDRAFT * excess - 1e-3);
    struct entry entry = {beam->lp->roster->model->input_size, 0, beam->fill.budget};
    beam->prefixes[0] = (struct prefix){entry, 0, 0};
    beam->count[0] = 1;
    beam->level = 0;
    beam->fill.collect = collect;
    beam->fill.context = beam;
}

/* While the relaxation has many services' worth of time to spare, or with too many services to
 * fill, putting each in its home is as good as packing, and far quicker. */
static enum verdict price(struct beam *beam)
{
    const struct roster *roster = beam->lp->roster;
    double borrowed = beam->lp->period;
    double excess = price_near(beam);
    enum verdict verdict = UNDECIDED;
    beam->reach = smaller(larger(-excess, 0) * REACH_PER_EXCESS, FURTHEST_REACH);
    if (excess > 0) {
        verdict = NO_PLAN;
    } else if (!fill_suits(roster->model) || -excess > LOOSE_GRAINS * grain(roster)) {
        memcpy(beam->host, beam->basis->home, (size_t)roster->n * sizeof *beam->host);
        verdict = PLAN_FOUND;
    } else {
        begin_levels(beam, excess);
    }
    lp_set_period(beam->lp, borrowed);
    return verdict;
}

enum verdict period_beam_advance(struct beam *beam, uint64_t work)
{
    uint64_t end = beam->lp->work + beam->fill.work + work;
    enum verdict verdict = beam->level < 0 ? price(beam) : UNDECIDED;
    if (verdict != UNDECIDED)
        return verdict;
    while (beam->level + 1 < beam->lp->roster->m) {
        if (beam->lp->work + beam->fill.work >= end)
            return UNDECIDED;
        if (!fill_level(beam))
            return NO_PLAN;
    }
    read_hosts(beam, beam->host);
    return PLAN_FOUND;
}
