/* A beam search over the processors in turn. What a prefix has spent in reduced cost, counting the
 * time it leaves idle, says how much room it leaves for the rest. So each level keeps the prefixes
 * that have spent least. */
#include "solve/period/beam.h"

bool period_beam_init(struct beam *beam, struct scope *scope, struct lp *lp)
{
    size_t m = (size_t)lp->problem->m;
    *beam = (struct beam){.lp = lp, .basis = basis_new(&lp->simplex)};
    ALLOCATE(scope, beam->least_volume, m);
    if (fill_suits(lp->problem->model) && fill_init(&beam->fill, scope, lp->problem, NULL, true)) {
        ALLOCATE(scope, beam->prefixes, m * BEAM_WIDEST);
        ALLOCATE(scope, beam->sets, m * BEAM_WIDEST * beam->fill.words);
        ALLOCATE(scope, beam->count, m);
    }
    return !scope->failed;
}

static struct prefix *prefixes_at(const struct beam *beam, int u)
{
    return &beam->prefixes[cell(BEAM_WIDEST, u, 0)];
}

static uint64_t *set_of(const struct beam *beam, int u, const struct prefix *prefix)
{
    return &beam->sets[cell(BEAM_WIDEST, u, prefix->set) * beam->fill.words];
}

static size_t set_bytes(const struct beam *beam)
{
    return beam->fill.words * sizeof(uint64_t);
}

/* Solves the relaxation within narrow windows round the plan's drops, where chords are
 * exact enough to show what time on each processor is worth. Returns the excess. */
static double solve_relaxation_near(struct beam *beam)
{
    const int *host = beam->host;
    struct lp *lp = beam->lp;
    const struct problem *problem = lp->problem;
    double reach = 0;
    for (int i = 0; i < problem->n; i++)
        reach += PERIOD_BEAM_WINDOW_SERVICES * fabs(lp->drop[i]) / problem->n;
    reach = larger(reach, beam->reach);
    double drop = 0;
    for (int u = 0; u < problem->m; u++) {
        double peak_drop = drop;
        for (int i = 0; i < problem->n; i++) {
            peak_drop += host[i] == u ? larger(lp->drop[i], 0) : 0;
            drop += host[i] == u ? lp->drop[i] : 0;
        }
        beam->least_volume[u] = problem->model->input_size * exp(-peak_drop - reach);
    }
    lp_set_period(lp, beam->period);
    struct basis *basis = beam->basis;
    if (!lp_start(lp, basis, beam->least_volume))
        return INFINITY;
    for (int u = 0; u < problem->m; u++)
        basis->least_drop[u] = larger(basis->least_drop[u], basis->most_drop[u] - 2 * reach);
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
    fill->meter.spent += 20 + 6 * (uint64_t)(count - at);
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

/* A depth-first search finds the cheap sets only if little reduced cost is allowed, so the
 * allowance starts small and doubles until the level is full, or has something and the work is
 * spent. */
static bool fill_level(struct beam *beam)
{
    struct fill *fill = &beam->fill;
    const struct problem *problem = beam->lp->problem;
    int *found = &beam->count[beam->level + 1];
    double budget = prefixes_at(beam, beam->level)->entry.budget;
    double allowed = PERIOD_BEAM_FIRST_ALLOWANCE * fill->budget / problem->m;
    uint64_t end = fill->meter.spent + beam->level_work;
    for (*found = 0; *found < beam->width && search_spend(problem->search, 0); allowed *= 2) {
        bool whole = extend_all(beam, larger(budget - allowed, 0), end);
        if (allowed >= budget || (!whole && *found))
            break;
        if (!whole)
            end = fill->meter.spent + beam->level_work / 2;
    }
    beam->level++;
    return *found > 0;
}

static void read_hosts(const struct beam *beam, int *host)
{
    const struct problem *problem = beam->lp->problem;
    const struct prefix *prefix = prefixes_at(beam, problem->m - 1);
    for (int i = 0; i < problem->n; i++)
        host[i] = problem->m - 1;
    for (int u = problem->m - 1; u > 0; u--) {
        const uint64_t *set = set_of(beam, u, prefix);
        for (int i = 0; i < problem->n; i++)
            host[i] -= bitset_has(set, i);
        prefix = &prefixes_at(beam, u - 1)[prefix->parent];
    }
}

void period_beam_start(struct beam *beam, int *host, double period, uint64_t work)
{
    beam->host = host;
    beam->period = period;
    beam->level = -1;
    beam->level_work = work / (uint64_t)beam->lp->problem->m;
    beam->width =
        (int)smaller(PERIOD_BEAM_NARROWEST + (double)beam->level_work / PERIOD_BEAM_WORK_PER_PREFIX,
                     BEAM_WIDEST);
}

static void begin_levels(struct beam *beam, double excess)
{
    fill_prepare_dual(&beam->fill, beam->lp, beam->basis, PERIOD_BEAM_OVERDRAFT * excess - 1e-3);
    beam->prefixes[0] = (struct prefix){first_entry(&beam->fill), 0, 0};
    beam->count[0] = 1;
    beam->level = 0;
    beam->fill.collect = collect;
    beam->fill.context = beam;
}

/* While the relaxation has many services' worth of time to spare, or with too many services to
 * fill, putting each in its home is as good as packing, and far quicker. */
static enum verdict start_from_relaxation(struct beam *beam)
{
    const struct problem *problem = beam->lp->problem;
    double borrowed = beam->lp->period;
    double excess = solve_relaxation_near(beam);
    enum verdict verdict = UNDECIDED;
    beam->reach =
        smaller(larger(-excess, 0) * PERIOD_BEAM_REACH_PER_EXCESS, PERIOD_BEAM_FURTHEST_REACH);
    if (excess > 0) {
        verdict = REFUTED;
    } else if (!fill_suits(problem->model) || -excess > PERIOD_BEAM_LOOSE_GRAINS * grain(problem)) {
        memcpy(beam->host, beam->basis->home, (size_t)problem->n * sizeof *beam->host);
        verdict = FOUND;
    } else {
        begin_levels(beam, excess);
    }
    lp_set_period(beam->lp, borrowed);
    return verdict;
}

enum verdict period_beam_advance(struct beam *beam, uint64_t work)
{
    uint64_t end = beam->lp->work + beam->fill.meter.spent + work;
    enum verdict verdict = beam->level < 0 ? start_from_relaxation(beam) : UNDECIDED;
    if (verdict != UNDECIDED)
        return verdict;
    while (beam->level + 1 < beam->lp->problem->m) {
        if (beam->lp->work + beam->fill.meter.spent >= end)
            return UNDECIDED;
        if (!fill_level(beam))
            return REFUTED;
    }
    read_hosts(beam, beam->host);
    return FOUND;
}
