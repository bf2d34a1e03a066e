#include "solve/period/trials.h"

#include "model/model.h"

/* A search that has closed nothing yet is given the benefit of the doubt. */
#define CLOSED_AT_START 0.03
/* A trial may be expected to cost this many times all the work before it. */
#define PATIENCE 6
#define COST_GROWTH 2.2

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
    double expected = trials->work / (closed + CLOSED_AT_START);
    return trials->work > 4 * trials->proof_work + trials->small_work &&
           expected > PATIENCE * (trials->earlier_work + 8 * trials->small_work);
}

double trials_after_proof(struct trials *trials, double bound, double goal)
{
    double growth = (trials->work + trials->small_work) / (trials->proof_work + trials->small_work);
    double stride = trials->stride * larger(log(COST_GROWTH) / log(larger(growth, 1.4)), 0.25);
    trials->proof_work = trials->work;
    /* A period that was too hard still is, until proofs cost more than was spent on it. */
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
