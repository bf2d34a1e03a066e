/* A proximal bundle method: climbs a concave function that is known only by its tangent planes.
 *
 * Each trial point is the top of the planes' lower envelope, less a penalty for straying from the
 * best point so far. The planes' weights at that top also say how the relaxation mixes its paths,
 * which is what the search branches on. */
#ifndef PLACER_SOLVE_HEURISTICS_BUNDLE_H
#define PLACER_SOLVE_HEURISTICS_BUNDLE_H

enum { MOST_PLANES = 40 };

struct bundle {
    int size;       /* Of a slope. */
    double *slopes; /* Room for MOST_PLANES of them, lent by the caller. */
    /* The last `bounded` coordinates can move no lower than least_move[], which is at most 0. The
     * caller lends that and `lift`, both as long as a slope. */
    int bounded;
    double *least_move, *lift;
    int count;
    double height[MOST_PLANES]; /* Above the function, at the best point. */
    double weight[MOST_PLANES];
    int idle[MOST_PLANES]; /* Trials since it last had weight. */
    double product[MOST_PLANES][MOST_PLANES];
};

/* Adds a plane, in place of the least useful one if there is no room, and returns its place. */
int bundle_add(struct bundle *bundle, const double *slope, double height);

/* Fills in the move from the best point to the next trial, and returns the gain that the planes
 * predict for it. A longer `step_size` strays further. Adds the steps it took to *work. */
double bundle_propose(struct bundle *bundle, double step_size, double *move, unsigned long *work);

/* Makes the last trial, which gained this much, the best point. */
void bundle_accept(struct bundle *bundle, double step_size, double gain);

#endif
