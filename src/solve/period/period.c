/* Annealing lowers the best period, and trials raise the bound: each trial picks a period between
 * the two and searches until it has ruled that period out or found a plan. A trial nearer the
 * optimum takes far longer, so the step towards it follows what the last trials cost. */
#include "solve/period/period.h"

#include "solve/first_plan.h"
#include "solve/fixed/fixed.h"
#include "solve/period/crew.h"
#include "solve/period/fluid.h"

/* With no plan this much better than the best, the best is optimal up to rounding. */
#define HAIR (1 - 1e-10)

enum { SHORTEST_ROUND = 30000, LONGEST_ROUND = 4000000, GLANCES = 60, SMALL_CELLS = 400 };

struct solver {
    struct search *search;
    struct fluid fluid;
    struct roster roster;
    struct crew crew;
    double *valley;

    double trial;        /* The period on trial. */
    double step;         /* How far into the gap the next one goes, as a fraction. */
    uint64_t trial_work; /* Spent on this one, */
    uint64_t proof_work; /* and on all before it. */
    uint64_t plain_credit, plain_length; /* A plain search cannot pause, so it is saved up for. */
};

static double goal(const struct search *search)
{
    return smaller(search_cutoff(search), search_value(search) * HAIR);
}

static void rule_out(struct search *search, double period)
{
    search_raise_bound(search, period >= search_value(search) * HAIR ? INFINITY : period);
}

static uint64_t cells(const struct solver *solver)
{
    return cell(solver->roster.n, solver->roster.m, 0);
}

/* Searches without the relaxation, and acts on the verdict. */
static enum verdict search_plainly(struct solver *solver, double period, uint64_t work)
{
    struct fill *fill = &solver->crew.worker[0].fill;
    enum verdict verdict = NO_PLAN;
    if (fluid_allows(&solver->fluid, period, solver->valley)) {
        fill_prepare_plain(fill, period, solver->valley);
        verdict = fill_search(fill, work);
    }
    if (verdict == NO_PLAN)
        rule_out(solver->search, period);
    if (verdict == PLAN_FOUND && !roster_offer(&solver->roster, fill->host, &solver->crew.plan))
        return UNDECIDED;
    return verdict;
}

/* With few services, or filters so strong that the first few decide everything, short plain
 * searches settle the matter. Halving the gap alternates with trying for the proof. */
static void glance(struct solver *solver)
{
    struct search *search = solver->search;
    uint64_t work = 10000 + (uint64_t)60 * cells(solver);
    for (int k = 0; k < GLANCES && search_spend(search, 0); k++) {
        double best = search_value(search);
        double halfway = sqrt(larger(search_bound(search), best * 1e-6)) * sqrt(best);
        if (search_plainly(solver, k % 3 == 2 ? best * HAIR : halfway, work) == UNDECIDED)
            return;
    }
}

static double next_trial(const struct solver *solver)
{
    double bound = search_bound(solver->search);
    double last = goal(solver->search);
    return solver->step > 0.75 ? last : bound + solver->step * (last - bound);
}

static void begin_trial(struct solver *solver, bool retreating)
{
    double period = next_trial(solver);
    solver->proof_work += solver->trial_work;
    solver->trial_work = 0;
    if (!fluid_allows(&solver->fluid, period, solver->valley)) {
        rule_out(solver->search, period);
    } else if (solver->crew.has_tree) {
        if (retreating && period <= solver->trial)
            crew_retreat(&solver->crew, period);
        else
            crew_start(&solver->crew, period, solver->valley);
    }
    solver->trial = period;
}

static void review_trial(struct solver *solver)
{
    struct search *search = solver->search;
    struct crew *crew = &solver->crew;
    if (crew->has_tree && search_bound(search) < solver->trial && crew_tree_is_closed(crew))
        rule_out(search, solver->trial);
    if (search_is_settled(search))
        return;
    double before = (double)solver->proof_work + 20000 * (double)cells(solver);
    double spent = (double)solver->trial_work;
    if (search_bound(search) >= solver->trial) {
        solver->step = smaller(solver->step * (spent < before / 8   ? 1.5
                                               : spent < before / 2 ? 1
                                                                    : 0.7),
                               1);
        begin_trial(solver, false);
    } else if (spent > before * (1 + 10 * crew_fraction_closed(crew))) {
        double reach =
            (solver->trial - search_bound(search)) / (goal(search) - search_bound(search));
        solver->step = smaller(reach, 1) / 2;
        begin_trial(solver, true);
    } else if (goal(search) < solver->trial) {
        solver->trial = goal(search);
        if (crew->has_tree)
            crew_shorten(crew, solver->trial);
    }
}

static void save_for_plain_search(struct solver *solver, uint64_t work)
{
    solver->plain_credit += work;
    if (!solver->crew.has_fill || solver->plain_credit < solver->plain_length)
        return;
    const struct fill *fill = &solver->crew.worker[0].fill;
    uint64_t before = fill->work;
    if (search_plainly(solver, solver->trial, solver->plain_length) == UNDECIDED)
        solver->plain_length *= 2;
    uint64_t spent = fill->work - before;
    solver->plain_credit -= spent < solver->plain_credit ? spent : solver->plain_credit;
    solver->trial_work += solver->crew.has_tree ? 0 : spent;
}

/* Annealing has the first run to itself, and then half the time until it stops finding anything. */
static double proof_share(const struct solver *solver, uint64_t work, uint64_t work_at_best)
{
    const struct annealer *annealer = &solver->crew.worker[0].annealer;
    if (solver->crew.runs <= 1 && annealer->done <= annealer->length - 1 &&
        !solver->search->no_shortcuts)
        return 0;
    return work > 3 * work_at_best || cells(solver) <= 200 ? 0.8 : 0.5;
}

static void work_in_rounds(struct solver *solver)
{
    struct search *search = solver->search;
    struct crew *crew = &solver->crew;
    uint64_t work = 0;
    uint64_t work_at_best = 0;
    solver->plain_length = 100000 + 200 * cells(solver);
    solver->step = cells(solver) <= SMALL_CELLS ? 1 : 0.5;
    while (search_spend(search, 0)) {
        uint64_t round = SHORTEST_ROUND + 20 * cells(solver) + work / 8;
        if (work / 8 > LONGEST_ROUND) {
            round = LONGEST_ROUND + 20 * cells(solver);
            crew_hire_all(crew);
        }
        double share = proof_share(solver, work, work_at_best);
        if (share > 0)
            review_trial(solver);
        double best = search_value(search);
        solver->trial_work += crew_work(crew, round, share);
        if (share > 0 && !(search->no_shortcuts && crew->has_tree) &&
            solver->trial < search_value(search))
            save_for_plain_search(solver, crew->has_tree ? round / 32 : 2 * round);
        work += round;
        if (search_value(search) < best * (1 - 1e-4))
            work_at_best = work;
    }
}

static void search_all(struct solver *solver)
{
    struct search *search = solver->search;
    bool quick = solver->crew.has_fill && !search->no_shortcuts;
    if (quick)
        glance(solver);
    work_in_rounds(solver);
    /* A gap of exactly 0 reads better than 1e-6, where it is nearly free. */
    if (quick && search_is_settled(search) && search_bound(search) < search_value(search))
        search_plainly(solver, search_value(search) * HAIR, 5000);
}

void solve_period(struct search *search)
{
    struct solver solver = {.search = search};
    search->algorithm = "annealing-and-branch-and-bound";
    solver.valley = search_alloc(search, (size_t)search->model->m, sizeof(double));
    if (fluid_init(&solver.fluid, search) && solver.valley) {
        if (!search_has_plan(search))
            offer_first_plan(search);
        fluid_raise_bound(&solver.fluid, solver.valley);
        if (!search->no_shortcuts && search_spend(search, 0) &&
            fixed_best_cuts(search, solver.fluid.order))
            fluid_raise_bound(&solver.fluid, solver.valley);
        if (search_has_plan(search) && roster_init(&solver.roster, search) &&
            crew_init(&solver.crew, &solver.roster))
            search_all(&solver);
    }
    crew_release(&solver.crew);
    roster_release(&solver.roster);
    fluid_release(&solver.fluid);
    search_free(search, solver.valley);
}
