/* The bound is that of taking offers in fractions. Where sizes are much alike, that always gains a
 * part of one offer too many; then each offer pays a toll, refunded for as many as can fit at once
 * (Martello and Toth). */
#include "solve/makespan/knapsack.h"

#include "model/model.h"

enum { MOST_NODES = 2000, NODE_WORK = 10, TOLL_ROUNDS = 8 };

struct knapsack {
    struct offer *offers;
    int count;
    double margin;
    double toll;
    double best;
    int nodes_left;
    int64_t work;
};

/* Of the offers from k on, less their tolls. Adds how many of them that takes to *taken. */
static double fractional_worth(const struct knapsack *knapsack, int k, double room, double *taken)
{
    double worth = 0;
    int first = k;
    for (; k < knapsack->count && knapsack->offers[k].density > 0; k++) {
        const struct offer *offer = &knapsack->offers[k];
        if (offer->size > room) {
            if (taken)
                *taken += room / offer->size;
            worth += room * offer->density;
            break;
        }
        room -= offer->size;
        worth += offer->worth - knapsack->toll;
    }
    if (taken)
        *taken += k - first;
    return worth;
}

/* A choice among the offers before some k. */
struct choice {
    double room, worth;
    double refund; /* For the offers that could still be added. */
};

static double bound_from(const struct knapsack *knapsack, int k, struct choice choice)
{
    return choice.worth + choice.refund + fractional_worth(knapsack, k, choice.room, NULL);
}

/* Returns an upper bound for all the ways to go on from offer k. */
static double explore(struct knapsack *knapsack, int k, struct choice choice, double bound)
{
    struct offer *offers = knapsack->offers;
    int first = k;
    while (k < knapsack->count && offers[k].size > choice.room)
        k++;
    if (k == knapsack->count) {
        bound = choice.worth;
        for (int j = 0; bound > knapsack->best && j < k; j++)
            offers[j].chosen = offers[j].trying;
        knapsack->best = larger(knapsack->best, bound);
    } else if (k > first || bound == INFINITY) {
        bound = bound_from(knapsack, k, choice);
    }
    bool open = k < knapsack->count && bound > knapsack->best * (1 + 1e-13) - knapsack->margin;
    if (open && --knapsack->nodes_left > 0) {
        struct offer *offer = &offers[k];
        struct choice more = {choice.room - offer->size, choice.worth + offer->worth,
                              choice.refund - knapsack->toll};
        offer->trying = true;
        double with = explore(knapsack, k + 1, more, offer->density > 0 ? bound : INFINITY);
        offer->trying = false;
        double without = explore(knapsack, k + 1, choice, INFINITY);
        offer->with = larger(offer->with, with);
        offer->without = larger(offer->without, without);
        bound = larger(with, without);
    } else {
        for (int j = k; open && j < knapsack->count; j++) {
            offers[j].with = larger(offers[j].with, bound);
            offers[j].without = larger(offers[j].without, bound);
        }
    }
    for (int j = first; j < k && knapsack->margin > 0; j++)
        offers[j].without = larger(offers[j].without, bound);
    return bound;
}

/* By insertion, since they come nearly sorted from the last time. */
static void sort_offers(struct knapsack *knapsack)
{
    struct offer *offers = knapsack->offers;
    for (int k = 0; k < knapsack->count; k++) {
        struct offer offer = offers[k];
        offer.density = (offer.worth - knapsack->toll) / offer.size;
        offer.with = offer.without = 0;
        int place = k;
        for (; place > 0 && offers[place - 1].density < offer.density; place--)
            offers[place] = offers[place - 1];
        offers[place] = offer;
        knapsack->work += 5 + 2 * (k - place);
    }
}

static int most_that_fit(struct knapsack *knapsack, double room)
{
    struct offer *offers = knapsack->offers;
    int taken = 0;
    for (room *= 1 + 1e-13; taken < knapsack->count; taken++) {
        struct offer *smallest = NULL;
        for (int k = 0; k < knapsack->count; k++) {
            if (!offers[k].trying && (!smallest || offers[k].size < smallest->size))
                smallest = &offers[k];
        }
        if (!smallest || smallest->size > room)
            break;
        smallest->trying = true;
        room -= smallest->size;
    }
    for (int k = 0; k < knapsack->count; k++)
        offers[k].trying = false;
    knapsack->work += (int64_t)knapsack->count * (taken + 1);
    return taken;
}

/* The bound is convex in the toll: this closes in on the least by crossing tangents. */
static void set_toll(struct knapsack *knapsack, double room, int most)
{
    struct tangent {
        double at_zero, slope;
    } falling = {0, 0}, rising = {0, most};
    for (int round = 0; round < TOLL_ROUNDS; round++) {
        double taken = 0;
        double worth = fractional_worth(knapsack, 0, room, &taken);
        if (taken == most || (round == 0 && taken < most))
            return;
        *(taken > most ? &falling : &rising) =
            (struct tangent){worth + knapsack->toll * taken, most - taken};
        double toll = (falling.at_zero - rising.at_zero) / (rising.slope - falling.slope);
        if (!(toll > 0) || fabs(toll - knapsack->toll) < toll * 1e-4)
            return;
        knapsack->toll = toll;
        sort_offers(knapsack);
    }
}

static double search_choices(struct knapsack *knapsack, struct choice empty, int nodes)
{
    knapsack->nodes_left = nodes;
    double bound = explore(knapsack, 0, empty, INFINITY);
    knapsack->work += (int64_t)(nodes - knapsack->nodes_left) * (NODE_WORK + knapsack->count / 3);
    return bound;
}

double solve_knapsack(struct offer *offers, int count, const double *worths, double room,
                      double margin, int64_t *work)
{
    /* The last choice is a good one to beat. */
    struct knapsack knapsack = {.offers = offers, .count = count, .margin = margin};
    double used = 0;
    for (int k = 0; k < count; k++) {
        struct offer *offer = &offers[k];
        offer->worth = worths[offer->job];
        offer->chosen = offer->chosen && used + offer->size <= room;
        used += offer->chosen ? offer->size : 0;
        knapsack.best += offer->chosen ? offer->worth : 0;
    }
    sort_offers(&knapsack);
    struct choice empty = {.room = room};
    double bound = search_choices(&knapsack, empty, (margin > 0 ? 12 : 3) * count + 2);
    if (knapsack.nodes_left <= 0) {
        int most = most_that_fit(&knapsack, room);
        sort_offers(&knapsack);
        set_toll(&knapsack, room, most);
        empty.refund = knapsack.toll * most;
        bound = search_choices(&knapsack, empty, MOST_NODES);
    }
    /* What was pruned lies below this. */
    double pruned = knapsack.best * (1 + 1e-13) - margin;
    for (int k = 0; k < count && margin > 0; k++) {
        offers[k].with = larger(offers[k].with, pruned);
        offers[k].without = larger(offers[k].without, pruned);
    }
    *work += knapsack.work;
    return larger(bound, knapsack.best);
}
