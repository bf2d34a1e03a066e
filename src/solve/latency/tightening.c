/* Leaves out the cells and steps that only bad plans use.
 *
 * A choice's reduced cost is the least by which its line lies above the line of its cell. A plan's
 * latency is at least the lattice's bound plus the reduced costs of its choices, so a forward pass
 * that finds the least reduced cost on the way to each cell bounds every plan through that cell. */
#include "solve/latency/lattice.h"

struct front {
    const struct kernel *kernel;
    double slack;         /* A reduced cost this large reaches the cutoff. */
    double left_out;      /* The least reduced cost of anything left out. */
    double *reduced_cost; /* For each position in the current step's band, from `base`. */
    int base;
    double *if_taken, *if_skipped;
};

static bool leaves_out(struct front *front, double reduced_cost)
{
    if (!(reduced_cost >= front->slack))
        return false;
    front->left_out = smaller(front->left_out, reduced_cost);
    return true;
}

/* Fills if_taken and if_skipped for the step's band. */
static void weigh_choices(const struct lattice *lattice, int t, struct front *front)
{
    const struct step *step = &lattice->node->steps[t];
    const double *reduced_cost = front->reduced_cost + (step->low - front->base);
    int floored = step->low == lattice->node->floor;
    if (floored) {
        const struct transfer *transfer = &lattice->rows[t].transfer;
        front->if_taken[0] = reduced_cost[0] + larger(-transfer->multiplier, 0);
        front->if_skipped[0] =
            transfer->may_skip ? reduced_cost[0] + larger(transfer->multiplier, 0) : UNREACHABLE;
    }
    if (charged_link(lattice, t)) { /* There is no choice, and the kernel does not know the cost. */
        for (int k = 0; k <= step->high - step->low; k++) {
            front->if_taken[k] = reduced_cost[k];
            front->if_skipped[k] = UNREACHABLE;
        }
    } else if (step->low + floored <= step->high) {
        struct cell_run run = lattice_run(lattice, t, step->low + floored, step->high);
        lattice->kernel->reduced_cost(&run, reduced_cost + floored, front->if_taken + floored,
                                      front->if_skipped + floored);
    }
}

/* Lowers the reduced costs in the band of `next` by those of the cells `low` to `high`, once
 * shifted. */
static void arrive(struct front *front, const struct step *next, const double *from, int low,
                   int high, int shift)
{
    int first = int_max(low + shift, next->low), last = int_min(high + shift, next->high);
    if (first <= last)
        front->kernel->lower(front->reduced_cost + (first - next->low),
                             from + (first - shift - low), last - first + 1);
}

static void advance(const struct node *node, const struct step *step, struct front *front)
{
    const struct step *next = step + 1;
    front->base = next->low;
    for (int k = 0; k < next->high - next->low + GROUP; k++)
        front->reduced_cost[k] = UNREACHABLE;
    int floored = step->low == node->floor;
    arrive(front, next, front->if_skipped, step->low, step->high, 0);
    arrive(front, next, front->if_taken + floored, step->low + floored, step->high, step->shift);
    if (next->low == node->floor) {
        int last = int_min(int_max(node->floor - step->shift, node->floor), step->high);
        double to_floor = front->kernel->least(front->if_taken, last - step->low + 1);
        front->reduced_cost[0] = smaller(front->reduced_cost[0], to_floor);
    }
}

static void trim_band(struct step *step, struct front *front)
{
    const double *reduced_cost = front->reduced_cost + (step->low - front->base);
    int count = step->high - step->low + 1, first = 0, end = count;
    while (first < end && reduced_cost[first] >= front->slack)
        first++;
    while (first < end && reduced_cost[end - 1] >= front->slack)
        end--;
    if (first > 0)
        leaves_out(front, front->kernel->least(reduced_cost, first));
    if (end < count)
        leaves_out(front, front->kernel->least(reduced_cost + end, count - end));
    step->high = step->low + end - 1;
    step->low += first;
}

static void judge_step(struct step *step, struct front *front)
{
    int count = step->high - step->low + 1;
    if (step->service == NO_SERVICE)
        return;
    if (leaves_out(front, front->kernel->least(front->if_taken, count)))
        step->fixing = MUST_SKIP;
    else if (leaves_out(front, front->kernel->least(front->if_skipped, count)))
        step->fixing = MUST_TAKE;
}

bool lattice_tighten(struct lattice *lattice, struct node *node, double cutoff, double *left_out)
{
    struct search *search = lattice->slots->search;
    size_t widest = (size_t)lattice->widest;
    SCOPED struct scope scope = {.search = search};
    double *memory;
    if (!ALLOCATE(&scope, memory, 3 * widest))
        return false;
    /* The second allowance covers the rounding of the reduced costs. */
    double bound = lattice->bound - lattice->allowance;
    struct front front = {.kernel = lattice->kernel,
                          .slack = cutoff - bound,
                          .left_out = INFINITY,
                          .reduced_cost = memory,
                          .if_taken = memory + widest,
                          .if_skipped = memory + 2 * widest};
    bool going = true;
    for (int t = 0; going && t < node->count; t++) {
        struct step *step = &node->steps[t];
        going = lattice_open(lattice, t);
        if (!going)
            break;
        trim_band(step, &front);
        if (step->low > step->high)
            break;
        weigh_choices(lattice, t, &front);
        judge_step(step, &front);
        advance(node, step, &front);
        going = search_spend(search, 90 + (uint64_t)(step->high - step->low));
    }
    *left_out = smaller(*left_out, larger(bound + front.left_out, cutoff));
    return going;
}
