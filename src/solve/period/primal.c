#include "solve/period/primal.h"

bool primal_init(struct primal *primal, struct scope *scope, const struct problem *problem,
                 struct lp *lp, uint64_t seed)
{
    *primal = (struct primal){.has_beam = lp, .aim = PRIMAL_FIRST_AIM * grain(problem)};
    return ALLOCATE(scope, primal->host, problem->n) &&
           annealer_init(&primal->annealer, scope, problem, seed) &&
           (!lp || period_beam_init(&primal->beam, scope, lp));
}

/* Turns grow longer, so that whenever the time is up, one of a fitting length has ended. */
static uint64_t turn_length(const struct problem *problem, int turn)
{
    double shortest = smaller(20.0 * problem->n * problem->n * problem->m + 2e4, 2e7);
    return (uint64_t)(shortest * pow(PRIMAL_TURN_GROWTH, smaller(turn, PRIMAL_GROWING_TURNS)));
}

static void start_annealing(struct primal *primal, double heat, uint64_t length)
{
    anneal_start(&primal->annealer, primal->host, heat, length);
    primal->task = PRIMAL_ANNEALING;
}

/* A hot turn explores, a cool one polishes the best plan, and the beam goes on while it wins. */
void primal_begin(struct primal *primal)
{
    const struct problem *problem = primal->annealer.layout.problem;
    bool beam_won = primal->target > 0 && primal->annealer.best_value <= primal->target;
    if (primal->target > 0)
        primal->aim *= beam_won ? PRIMAL_AIM_AFTER_WIN : PRIMAL_AIM_AFTER_LOSS;
    if (primal->aim < PRIMAL_LEAST_AIM * grain(problem))
        primal->aim = PRIMAL_FIRST_AIM * grain(problem) * random_unit(&primal->annealer.random);
    int turn = beam_won ? primal->turns - 1 : primal->turns++;
    primal->length = turn_length(problem, turn);
    primal->target = 0;
    search_best_hosts(problem->search, primal->host);
    if (turn % 2 && primal->has_beam) {
        primal->target = search_value(problem->search) * (1 - smaller(primal->aim, 0.5));
        primal->annealer.best_value = INFINITY;
        period_beam_start(&primal->beam, primal->host, primal->target, primal->length);
        primal->task = PRIMAL_BEAM;
    } else {
        start_annealing(primal, turn % 4 ? PRIMAL_POLISHING_HEAT : 1, primal->length);
    }
}

void primal_advance(struct primal *primal, uint64_t work)
{
    if (primal->task == PRIMAL_ANNEALING) {
        anneal_advance(&primal->annealer, work);
        if (primal->annealer.cooling.done >= primal->annealer.cooling.length)
            primal->task = PRIMAL_IDLE;
        return;
    }
    enum verdict verdict = period_beam_advance(&primal->beam, work);
    /* The beam leaves all that is over or short on the last processor: spread it. */
    if (verdict == FOUND)
        start_annealing(primal, 0, primal->length / 4);
    if (verdict == REFUTED)
        primal->task = PRIMAL_IDLE;
}
