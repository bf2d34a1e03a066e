/* Puts the programs of chain.h together, for either objective and either limit.
 *
 * The least period is found by bisection over trial periods: first with the greedy trial, for a
 * ceiling that tightens the bands, then with the exact one. Each success moves the top of the
 * interval down to the period achieved and may tighten the bands again, so most trials take
 * O(n). */
#include "solve/fixed/fixed.h"

#include "solve/fixed/chain.h"
#include "solve/search/target.h"

#include <string.h>

/* Covers the difference between the programs' sums and the evaluator's. */
#define SUM_SLACK (1 + LONG_SUM_ERROR)

struct cutter {
    struct chain chain;
    bool proves; /* Every valid plan has this order, so what holds for it holds for the search. */
    bool kept;
    int *best_cuts; /* Of the least period so far. */
    int successes;  /* Of dear trials. */
};

/* No cuts meet a period below `low`; those in `best_cuts` meet `high`. */
struct interval {
    double low, high;
};

struct trial {
    enum verdict (*run)(struct chain *chain, double period);
    bool is_exact;
    double first_step; /* The share of the ceiling to try first. */
    double resolution; /* The bisection ends when nothing is this much better. */
};

static enum verdict cut_within_both_limits(struct chain *chain, double period);

/* The exact resolutions lie well inside TIE. */
static const struct trial greedy_trial = {cut_greedily, false, 0.25, 1e-3};
static const struct trial exact_trial = {cut_within_period, true, 0.998, 1e-13};
static const struct trial latency_trial = {cut_within_both_limits, true, 0.75, 1e-13};

static bool offer(struct cutter *cutter)
{
    bool kept = search_offer(cutter->chain.search, &cutter->chain.plan);
    cutter->kept |= kept;
    return kept;
}

static double latency_of(struct chain *chain)
{
    meter_spend(&chain->meter, 4 * ((uint64_t)chain->model->n + (uint64_t)chain->model->m));
    return plan_measure(chain->model, &chain->plan, NULL).latency;
}

static void prove(struct cutter *cutter, double bound)
{
    if (cutter->proves)
        search_raise_bound(cutter->chain.search, bound);
}

/* The programs add in another order than the evaluator, so they may find no cuts although a plan
 * keeps a limit to within rounding. No plan then keeps it with more to spare. */
static bool best_is_on_a_limit(const struct search *search)
{
    const struct model *model = search->model;
    return search_has_plan(search) &&
           (search->measures.period * SUM_SLACK > model->max_period * LIMIT_SLACK ||
            search->measures.latency * SUM_SLACK > model->max_latency * LIMIT_SLACK);
}

/* If there are limits, the diagnosis finds out whether they are to blame. */
static void conclude_no_cuts(struct cutter *cutter)
{
    struct search *search = cutter->chain.search;
    if (!cutter->proves) /* As a heuristic it may run beside threads that change the best plan. */
        return;
    if (best_is_on_a_limit(search))
        prove(cutter, search_value(search));
    else if (search->traits & (TRAIT_MAX_PERIOD | TRAIT_MAX_LATENCY))
        prove(cutter, INFINITY);
    else if (chain_add_cells(&cutter->chain))
        refute_cuts(&cutter->chain);
}

static void copy_cuts(const struct chain *chain, int *to, const int *from)
{
    memcpy(to, from, ((size_t)chain->model->m + 1) * sizeof *to);
}

static enum verdict try_period(struct cutter *cutter, const struct trial *trial, double period,
                               struct interval *interval)
{
    struct chain *chain = &cutter->chain;
    uint64_t work_before = chain->meter.spent;
    enum verdict verdict = trial->run(chain, period);
    uint64_t work = chain->meter.spent - work_before;
    if (verdict == REFUTED)
        interval->low = period;
    if (verdict != FOUND)
        return verdict;
    copy_cuts(chain, cutter->best_cuts, chain->plan.start);
    interval->high = smaller(period, chain_period(chain));
    if (work <= FIXED_CHEAP_STEPS * (uint64_t)chain->model->n)
        return FOUND;
    /* Tightening costs two trials, and some bands never shrink: so ever more seldom. */
    cutter->successes++;
    bool thorough = (cutter->successes & (cutter->successes - 1)) == 0;
    verdict = (thorough ? tighten_bands : tighten_bands_roughly)(chain, interval->high * SUM_SLACK);
    return verdict == UNDECIDED ? UNDECIDED : FOUND;
}

/* Tries `ceiling`, then closes the interval. Leaves the best cuts, if any, in the chain's plan. */
static enum verdict bisect(struct cutter *cutter, const struct trial *trial, double ceiling,
                           bool ceiling_is_likely, struct interval *interval)
{
    interval->high = INFINITY;
    double low = interval->low;
    enum verdict verdict = try_period(cutter, trial, ceiling, interval);
    if (interval->high == INFINITY) {
        interval->low = low;
        return verdict;
    }
    /* Failures in a row suggest that `high` is the answer, which one trial just below can show. */
    int failures = ceiling_is_likely ? 2 : 0;
    double shrink = trial->first_step;
    while (verdict != UNDECIDED && interval->high > 0) {
        double just_below =
            smaller(interval->high * (1 - trial->resolution), nextafter(interval->high, 0));
        if (interval->low >= just_below)
            break;
        double period = target_between(interval->low, interval->high, shrink);
        shrink *= interval->low == 0 ? shrink * shrink : 1;
        if ((failures >= 2 && trial->is_exact) || period <= interval->low || period > just_below)
            period = just_below;
        verdict = try_period(cutter, trial, period, interval);
        failures = verdict == REFUTED ? failures + 1 : 0;
    }
    copy_cuts(&cutter->chain, cutter->chain.plan.start, cutter->best_cuts);
    if (verdict == UNDECIDED)
        return UNDECIDED;
    interval->low = interval->high;
    return FOUND;
}

static enum verdict cut_within_both_limits(struct chain *chain, double period)
{
    enum verdict verdict = cut_for_latency_within_period(chain, period);
    if (verdict == FOUND && latency_of(chain) > chain->model->max_latency * LIMIT_SLACK)
        return REFUTED;
    return verdict;
}

/* The least latency under every rule but max_latency. */
static enum verdict cut_for_least_latency(struct chain *chain, double period)
{
    enum verdict verdict = cut_for_latency(chain);
    if (verdict != FOUND ||
        (period == INFINITY && !(chain->search->traits & (TRAIT_MEMORY | TRAIT_MIN_SERVICES))))
        return verdict;
    if (!chain_add_cells(chain))
        return UNDECIDED;
    verdict = tighten_bands_roughly(chain, period * SUM_SLACK);
    return verdict == FOUND ? cut_for_latency_within_period(chain, period) : verdict;
}

static void minimise_latency(struct cutter *cutter)
{
    struct chain *chain = &cutter->chain;
    enum verdict verdict = cut_for_least_latency(chain, chain->model->max_period * LIMIT_SLACK);
    if (verdict == REFUTED)
        conclude_no_cuts(cutter);
    if (verdict != FOUND)
        return;
    double latency = offer(cutter) ? search_value(chain->search) : latency_of(chain);
    if (latency > chain->model->max_latency * LIMIT_SLACK)
        conclude_no_cuts(cutter);
    else
        prove(cutter, latency);
}

/* After a bisection: offers the least latency among the equals of its cuts, or failing that
 * those. */
static void offer_least_period(struct cutter *cutter, enum verdict verdict,
                               struct interval interval)
{
    struct chain *chain = &cutter->chain;
    bool kept = false;
    if (verdict == FOUND) {
        double tie = larger(interval.high, chain_period(chain)) * (1 + TIE / 2);
        kept = tighten_bands_roughly(chain, tie * SUM_SLACK) == FOUND &&
               cut_for_latency_within_period(chain, tie) == FOUND && offer(cutter);
    }
    if (!kept && interval.high < INFINITY) {
        copy_cuts(chain, chain->plan.start, cutter->best_cuts);
        offer(cutter);
    }
    prove(cutter, interval.low);
}

/* A period up to `ceiling` that the cuts left in `best_cuts` meet; INFINITY if greed finds none. */
static double guess_period(struct cutter *cutter, double ceiling)
{
    struct trial near = greedy_trial;
    near.first_step = 0.9;
    struct interval guess = {0, INFINITY};
    double estimate = 1.15 * estimate_period(&cutter->chain);
    if (estimate < ceiling)
        bisect(cutter, &near, estimate, false, &guess);
    if (guess.high == INFINITY)
        bisect(cutter, &greedy_trial, ceiling, false, &guess);
    return guess.high;
}

/* The least period up to `ceiling`, heedless of max_latency. */
static enum verdict find_least_period(struct cutter *cutter, double ceiling,
                                      struct interval *interval)
{
    double guess = guess_period(cutter, ceiling);
    ceiling = smaller(ceiling, guess * SUM_SLACK);
    *interval = (struct interval){0, guess};
    enum verdict verdict = tighten_bands_roughly(&cutter->chain, ceiling * SUM_SLACK);
    struct trial trial = exact_trial;
    if (ceiling == INFINITY)
        trial.first_step = 0.5;
    if (verdict == FOUND)
        verdict = bisect(cutter, &trial, ceiling, false, interval);
    if (interval->high == INFINITY)
        interval->high = guess;
    return verdict;
}

static void minimise_period(struct cutter *cutter)
{
    struct chain *chain = &cutter->chain;
    struct search *search = chain->search;
    bool warm = search_has_plan(search);
    double ceiling =
        smaller(search_value(search) * SUM_SLACK + DBL_MIN, chain->model->max_period * LIMIT_SLACK);
    struct interval interval;
    enum verdict verdict = find_least_period(cutter, ceiling, &interval);
    offer_least_period(cutter, verdict, interval);
    if (verdict == REFUTED)
        conclude_no_cuts(cutter);
    if (verdict != FOUND || chain->model->max_latency == INFINITY ||
        search_value(search) <= interval.high * SUM_SLACK)
        return;

    /* The least period breaks max_latency. The least latency falls as the period rises, so bisect
     * again above it, with the dearer trial. */
    ceiling = smaller(ceiling, search_value(search) * SUM_SLACK + DBL_MIN);
    chain_reset_bands(chain);
    if (tighten_bands(chain, ceiling * SUM_SLACK) == UNDECIDED)
        return;
    interval.low *= 1 - TIE;
    verdict = bisect(cutter, &latency_trial, ceiling, warm, &interval);
    if (verdict == REFUTED)
        conclude_no_cuts(cutter);
    else
        offer_least_period(cutter, verdict, interval);
}

static bool cut(struct search *search, const int *order, bool proves)
{
    struct cutter cutter = {.proves = proves};
    struct chain *chain = &cutter.chain;
    if (chain_init(chain, search, order) &&
        ALLOCATE(&chain->scope, cutter.best_cuts, search->model->m + 1)) {
        chain->known = proves ? search->known : NULL;
        if (search->model->objective == PLACER_LATENCY)
            minimise_latency(&cutter);
        else if (chain_add_cells(chain))
            minimise_period(&cutter);
    }
    meter_flush(&chain->meter);
    scope_release(&chain->scope);
    return cutter.kept;
}

void solve_fixed(struct search *search)
{
    assert(!(search->traits & TRAIT_MANY_ORDERS));
    search->algorithm = search->model->objective == PLACER_LATENCY ? "fixed-order shortest path"
                                                                   : "fixed-order period sweep";
    cut(search, search->model->precedence.sorted, true);
}

bool fixed_best_cuts(struct search *search, const int *order)
{
    return !search->settings.exact_only && cut(search, order, false);
}
