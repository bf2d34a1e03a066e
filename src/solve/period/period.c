/* The primal heuristics lower the best period, and trials raise the bound: each trial picks a
 * period between the two and searches until it has ruled that period out or found a plan.
 * docs/methods-period.md explains the whole. */
#include "solve/period/period.h"

#include "solve/fixed/fixed.h"
#include "solve/period/fluid.h"
#include "solve/period/workers.h"
#include "solve/search/target.h"

/* With no plan this much better than the best, the best is optimal up to rounding. */
#define HAIR (1 - PROOF_ROUNDING)

struct period_solver {
    struct search *search;
    struct fluid fluid;
    struct problem problem;
    struct vendors vendors;
    struct worker_pool workers;

    uint64_t work, work_at_best; /* Of each worker, in all and when it last gained much. */
    struct trials trials;
    uint64_t plain_credit, plain_length; /* A plain search cannot pause, so it is saved up for. */
};

static uint64_t cells(const struct period_solver *solver)
{
    return cell(solver->problem.n, solver->problem.m, 0);
}

/* Searches without the relaxation, and acts on the verdict. */
static enum verdict search_plainly(struct period_solver *solver, double period, uint64_t work)
{
    struct fill *fill = &solver->workers.worker[0].fill;
    enum verdict verdict = REFUTED;
    if (fluid_allows(&solver->fluid, period)) {
        fill_prepare_plain(fill, period, solver->fluid.least_volume);
        verdict = fill_search(fill, work);
    }
    if (verdict == REFUTED)
        search_raise_bound(solver->search, period);
    if (verdict == FOUND && !fill_offer(fill))
        return UNDECIDED;
    return verdict;
}

/* The caller has a better plan elsewhere, so a proof is likelier here than a plan that beats it. */
static bool is_outdone(const struct search *search)
{
    return search->cutoff < search_value(search);
}

/* With few services, or filters so strong that the first few decide everything, short plain
 * searches settle the matter. Halving the gap alternates with trying for the proof. */
static void try_quick_searches(struct period_solver *solver)
{
    struct search *search = solver->search;
    uint64_t work = 10000 + 60 * cells(solver);
    for (int k = 0; k < PERIOD_QUICK_SEARCHES && search_spend(search, 0); k++) {
        double best = search_value(search);
        double halfway = target_between(search_bound(search), best, 1e-3);
        if (search_plainly(solver, k % 3 == 2 ? best * HAIR : halfway, work) == UNDECIDED)
            return;
    }
}

static void begin_trial(struct period_solver *solver, double period)
{
    struct worker_pool *workers = &solver->workers;
    trials_begin(&solver->trials, period, search_bound(solver->search));
    if (!fluid_allows(&solver->fluid, period))
        search_raise_bound(solver->search, period);
    else if (workers->has_tree)
        workers_start(workers, period, solver->fluid.least_volume);
}

/* The first trial is of the goal itself, and lasts at least until its root is split: the windows
 * found there hold for every later trial. */
static void review_trial(struct period_solver *solver)
{
    struct search *search = solver->search;
    struct worker_pool *workers = &solver->workers;
    struct trials *trials = &solver->trials;
    bool rooting = workers->has_tree && !workers->worker[0].tree.has_root;
    bool is_open = !workers->has_tree;
    double closed = 0;
    for (int k = 0; k < workers->count; k++) {
        is_open |= workers->worker[k].tree.length > 0;
        closed += workers->worker[k].tree.closed;
    }
    if (!is_open)
        search_raise_bound(search, trials->period);
    if (search_is_settled(search))
        return;
    double bound = search_bound(search);
    if (trials->period == 0 || (rooting && bound >= trials->period)) {
        begin_trial(solver, search_goal(search));
    } else if (bound >= trials->period) {
        begin_trial(solver, trials_after_proof(trials, bound, search_goal(search)));
    } else if (workers->is_stuck || (!rooting && trials_is_hopeless(trials, closed))) {
        begin_trial(solver, trials_after_giving_up(trials, bound, search_goal(search)));
    } else if (search_goal(search) < trials->period) {
        trials->period = search_goal(search);
        for (int k = 0; workers->has_tree && k < workers->count; k++)
            lp_set_period(&workers->worker[k].tree.lp, trials->period);
    }
    if (rooting)
        trials_excuse(trials);
}

static void save_for_plain_search(struct period_solver *solver, uint64_t work)
{
    solver->plain_credit += work;
    if (!solver->workers.has_fill || solver->plain_credit < solver->plain_length)
        return;
    const struct fill *fill = &solver->workers.worker[0].fill;
    uint64_t before = fill->meter.spent;
    if (search_plainly(solver, solver->trials.period, solver->plain_length) == UNDECIDED)
        solver->plain_length *= 2;
    uint64_t spent = fill->meter.spent - before;
    solver->plain_credit -= spent < solver->plain_credit ? spent : solver->plain_credit;
    solver->trials.work += solver->workers.has_tree ? 0 : spent;
}

/* The primal heuristics have their first turns to themselves, and then half the time until they
 * stop finding much. */
static double proof_share(const struct period_solver *solver)
{
    const struct primal *primal = &solver->workers.worker[0].primal;
    int turns_ended = primal->turns - (primal->task != PRIMAL_IDLE);
    if (solver->workers.vendors)
        return 1;
    if (is_outdone(solver->search))
        return 0.9;
    if (turns_ended < 1 + primal->has_beam && !solver->search->settings.no_shortcuts)
        return 0;
    return solver->work > 3 * solver->work_at_best || !primal->has_beam ? 0.8 : 0.5;
}

/* False if there is no use in another. */
static bool run_round(struct period_solver *solver)
{
    struct search *search = solver->search;
    struct worker_pool *workers = &solver->workers;
    /* Short rounds answer a quick search at once; long ones pay for starting threads. */
    bool long_search = solver->work / 8 > PERIOD_LONGEST_ROUND;
    if (long_search)
        workers_add_all(workers);
    uint64_t round = 20 * cells(solver) + (long_search ? PERIOD_LONGEST_ROUND
                                                       : PERIOD_SHORTEST_ROUND + solver->work / 8);
    /* A round ends with its slowest worker, and one step of the tree can outlast a short one. */
    round *= workers->count > 1 ? 4 : 1;
    double share = proof_share(solver);
    if (share > 0)
        review_trial(solver);
    double best = search_value(search);
    solver->trials.work += workers_run(workers, round, share);
    if (share > 0 && !(search->settings.no_shortcuts && workers->has_tree) &&
        solver->trials.period < search_value(search))
        save_for_plain_search(solver, workers->has_tree ? round / 32 : 2 * round);
    solver->work += round;
    if (search_value(search) < best * (1 - 1e-4))
        solver->work_at_best = solver->work;
    if (workers->is_stuck && search_bound(search) > solver->trials.period * (1 - PERIOD_STUCK_GAP))
        return false;
    /* With no memory for a proof, there is nothing to wait for once the plans stop coming. */
    return !workers->is_short_of_memory ||
           solver->work <= 4 * solver->work_at_best + solver->plain_length;
}

static bool searches_quickly(const struct period_solver *solver)
{
    return solver->workers.has_fill && !solver->search->settings.no_shortcuts &&
           !is_outdone(solver->search);
}

bool period_takes_rules(const struct search *search)
{
    const struct model *model = search->model;
    return model->objective == PLACER_PERIOD && search->traits & PERIOD_RULES && model->m > 1 &&
           fill_suits(model) && lp_suits(model);
}

bool period_takes_calls(const struct search *search)
{
    unsigned others = TRAIT_SAMPLE | SIZING_TRAITS | TRAIT_MAX_COST | TRAIT_MAX_LATENCY;
    return search->traits & TRAIT_REMOTE && !(search->traits & others) &&
           period_takes_rules(search);
}

struct period_solver *period_open(struct scope *scope)
{
    struct search *search = scope->search;
    struct period_solver *solver;
    bool has_calls = search->traits & TRAIT_REMOTE;
    assert(search_has_plan(search));
    if (!ALLOCATE(scope, solver, 1))
        return NULL;
    solver->search = search;
    if (!problem_compile(&solver->problem, search, PART_VOLUMES | PART_SPEEDS) ||
        !fluid_init(&solver->fluid, scope, &solver->problem))
        return NULL;
    fluid_raise_bound(&solver->fluid);
    if (!search->settings.no_shortcuts && !(search->traits & TRAIT_AFTER) && !has_calls &&
        search_spend(search, 0) && fixed_best_cuts(search, solver->fluid.order))
        fluid_raise_bound(&solver->fluid);
    if (!search_spend(search, 0) ||
        !problem_compile(&solver->problem, search,
                         PART_RANKS | PART_SYMMETRY | (has_calls ? PART_RANGES : 0)) ||
        (has_calls && !vendors_init(&solver->vendors, scope, &solver->problem)) ||
        !workers_init(&solver->workers, scope, &solver->problem,
                      has_calls ? &solver->vendors : NULL))
        return NULL;
    if (has_calls)
        search_raise_bound(search, least_vendor_load(&solver->problem));
    solver->plain_length = 100000 + 200 * cells(solver);
    solver->trials.small_work = TRIAL_SMALL_WORK_PER_CELL * (double)cells(solver);
    if (searches_quickly(solver))
        try_quick_searches(solver);
    return solver;
}

bool period_advance(struct period_solver *solver, uint64_t work)
{
    struct search *search = solver->search;
    bool going = true;
    for (uint64_t start = solver->work; going && solver->work - start < work;)
        going = search_spend(search, 0) && run_round(solver);
    /* A gap of exactly 0 reads better than 1e-6, where it is nearly free. */
    if (searches_quickly(solver) && search_is_settled(search) &&
        search_bound(search) < search_value(search))
        search_plainly(solver, search_value(search) * HAIR, 5000);
    return going;
}

void period_close(struct period_solver *solver)
{
    if (solver)
        workers_release(&solver->workers);
}

void solve_period(struct search *search)
{
    SCOPED struct scope scope = {.search = search};
    search->algorithm = PERIOD_ALGORITHM;
    struct period_solver *solver = search_has_plan(search) ? period_open(&scope) : NULL;
    if (solver)
        period_advance(solver, UINT64_MAX);
    period_close(solver);
}
