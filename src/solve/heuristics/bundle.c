#include "solve/heuristics/bundle.h"

#include "model/model.h"

#include <string.h>

enum { MOST_EXCHANGES = 200, MOST_LIFTS = 30, EXCHANGES_PER_LIFT = 12 };

/* The weights need only be good enough to predict the gain to within this fraction. */
#define TOLERANCE 0.02

static double dot(const double *a, const double *b, int size)
{
    double sums[4] = {0};
    int k = 0;
    for (; k + 4 <= size; k += 4) {
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += a[k + lane] * b[k + lane];
    }
    for (; k < size; k++)
        sums[0] += a[k] * b[k];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static int make_room(struct bundle *bundle)
{
    if (bundle->count < MOST_PLANES)
        return bundle->count++;
    int worst = 0;
    for (int k = 1; k < MOST_PLANES; k++) {
        if (bundle->weight[k] < bundle->weight[worst] ||
            (bundle->weight[k] == bundle->weight[worst] && bundle->idle[k] > bundle->idle[worst]))
            worst = k;
    }
    double remaining = 1 - bundle->weight[worst];
    for (int k = 0; k < MOST_PLANES; k++)
        bundle->weight[k] /= remaining;
    return worst;
}

int bundle_add(struct bundle *bundle, const double *slope, double height)
{
    int size = bundle->size, place = make_room(bundle);
    memcpy(bundle->slopes + place * size, slope, (size_t)size * sizeof *slope);
    bundle->height[place] = larger(height, 0);
    bundle->weight[place] = bundle->count == 1;
    bundle->idle[place] = 0;
    for (int k = 0; k < bundle->count; k++) {
        bundle->product[place][k] = bundle->product[k][place] =
            dot(slope, bundle->slopes + k * size, size);
    }
    return place;
}

/* Each plane's height above the best value, at the trial point that the weights give. */
static void find_levels(const struct bundle *bundle, double step_size, double *level)
{
    int free = bundle->size - bundle->bounded;
    for (int k = 0; k < bundle->count; k++)
        level[k] =
            bundle->height[k] + step_size * dot(bundle->product[k], bundle->weight, bundle->count) +
            dot(bundle->slopes + k * bundle->size + free, bundle->lift + free, bundle->bounded);
}

/* Lifts each bounded coordinate to its least move, where the weights would take it lower, and
 * corrects the levels. */
static void lift_to_bounds(struct bundle *bundle, double step_size, double *level)
{
    for (int i = bundle->size - bundle->bounded; i < bundle->size; i++) {
        double move = 0;
        for (int k = 0; k < bundle->count; k++)
            move += bundle->weight[k] * bundle->slopes[k * bundle->size + i];
        double lift = larger(bundle->least_move[i] - step_size * move, 0);
        for (int k = 0; k < bundle->count; k++)
            level[k] += (lift - bundle->lift[i]) * bundle->slopes[k * bundle->size + i];
        bundle->lift[i] = lift;
    }
}

/* Moves weight from the highest plane that has any to the lowest; false once they are level. */
static bool exchange(struct bundle *bundle, double step_size, double *level)
{
    int low = 0, high = 0;
    double highest = -INFINITY;
    for (int k = 0; k < bundle->count; k++) {
        low = level[k] < level[low] ? k : low;
        if (bundle->weight[k] > 0 && level[k] > highest) {
            high = k;
            highest = level[k];
        }
    }
    double difference = highest - level[low];
    if (!(difference > TOLERANCE * highest) || low == high)
        return false;
    const double *gaining = bundle->product[low], *losing = bundle->product[high];
    double curvature = step_size * (gaining[low] + losing[high] - 2 * gaining[high]);
    double amount = bundle->weight[high];
    if (curvature * amount > difference)
        amount = difference / curvature;
    bundle->weight[low] += amount;
    bundle->weight[high] -= amount;
    for (int k = 0; k < bundle->count; k++)
        level[k] += step_size * amount * (gaining[k] - losing[k]);
    return true;
}

double bundle_propose(struct bundle *bundle, double step_size, double *move, unsigned long *work)
{
    double level[MOST_PLANES] = {0};
    find_levels(bundle, step_size, level);
    int exchanges = 0;
    lift_to_bounds(bundle, step_size, level);
    /* The weights and the lifts are each made best for the other, in turn. */
    for (int lifts = 0; lifts < (bundle->bounded ? MOST_LIFTS : 1); lifts++) {
        int before = exchanges;
        int most = bundle->bounded ? before + EXCHANGES_PER_LIFT : MOST_EXCHANGES;
        while (exchanges < most && exchange(bundle, step_size, level))
            exchanges++;
        if (exchanges == before)
            break;
        lift_to_bounds(bundle, step_size, level);
        *work += (unsigned long)(bundle->count * bundle->bounded);
    }
    for (int i = 0; i < bundle->size; i++)
        move[i] = i < bundle->size - bundle->bounded ? 0 : bundle->lift[i];
    for (int k = 0; k < bundle->count; k++) {
        bundle->idle[k] = bundle->weight[k] > 0 ? 0 : bundle->idle[k] + 1;
        if (bundle->idle[k] > 0)
            continue;
        const double *slope = bundle->slopes + k * bundle->size;
        double share = step_size * bundle->weight[k];
        for (int i = 0; i < bundle->size; i++)
            move[i] += share * slope[i];
    }
    *work += (unsigned long)bundle->count * (unsigned long)(3 * exchanges + bundle->size / 2 + 20);
    return dot(level, bundle->weight, bundle->count);
}

void bundle_accept(struct bundle *bundle, double step_size, double gain)
{
    double level[MOST_PLANES];
    find_levels(bundle, step_size, level);
    for (int k = 0; k < bundle->count; k++)
        bundle->height[k] = larger(level[k] - gain, 0);
}
