#include "solve/search/target.h"

bool bisect_bound(struct search *search, double resolution,
                  enum verdict (*test)(void *context, double target), void *context)
{
    enum { MOST_TRIALS = 64 };
    double high = search_goal(search);
    double target = high;
    assert(search_has_plan(search));
    for (int k = 0; k < MOST_TRIALS && (k == 0 || search_bound(search) < high * (1 - resolution));
         k++) {
        enum verdict verdict = search_spend(search, 0) ? test(context, target) : UNDECIDED;
        if (verdict == UNDECIDED)
            return false;
        high = verdict == FOUND ? target : high;
        target = target_between(search_bound(search), high, 1.0 / 16);
    }
    return true;
}

void trials_excuse(struct trials *trials)
{
    trials->earlier_work += trials->work;
    trials->work = 0;
}

void trials_begin(struct trials *trials, double period, double bound)
{
    trials_excuse(trials);
    trials->period = period;
    trials->stride = period - bound;
}

bool trials_is_hopeless(const struct trials *trials, double closed)
{
    double expected = trials->work / (closed + TRIAL_CLOSED_AT_START);
    return trials->work > 4 * trials->proof_work + trials->small_work &&
           expected > TRIAL_PATIENCE * (trials->earlier_work + 8 * trials->small_work);
}

double trials_after_proof(struct trials *trials, double bound, double goal)
{
    double growth = (trials->work + trials->small_work) / (trials->proof_work + trials->small_work);
    double stride =
        trials->stride * larger(log(TRIAL_COST_GROWTH) / log(larger(growth, 1.4)), 0.25);
    trials->proof_work = trials->work;
    trials->hard_work -= trials->work / 2;
    /* A period that was too hard still is, until the proofs since have cost about as much. */
    if (trials->hard_period > bound && trials->work < 2 * trials->hard_work)
        stride = smaller(stride, (smaller(trials->hard_period, goal) - bound) / 2);
    stride = larger(stride, (goal - bound) / 16);
    return stride > 0.75 * (goal - bound) || goal - bound < 1e-5 * goal ? goal : bound + stride;
}

double trials_after_giving_up(struct trials *trials, double bound, double goal)
{
    trials->hard_period = smaller(trials->period, goal);
    trials->hard_work = trials->work;
    return bound + (trials->hard_period - bound) / 2;
}
