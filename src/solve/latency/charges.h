/* What the rules' multipliers charge a path through the lattice. For a valid plan, the time that it
 * is charged and these charges add up to at most its latency. */
#ifndef PLACER_SOLVE_LATENCY_CHARGES_H
#define PLACER_SOLVE_LATENCY_CHARGES_H

#include "solve/latency/node.h"

struct processor_charges {
    double memory, time; /* What it has: the time is for its computing and its links' data. */
    double per_memory, per_time; /* The second is on top of the time itself. */
    double refund;               /* What all that it has is worth. */
    double per_service;          /* At most 0. */
    double for_size;             /* On each service here, for each unit of its log_size. */
};

/* The relaxation chooses the size of a row on each link, within the range that the node allows. */
struct link_charges {
    double least_size, most_size; /* As logarithms. */
    double per_size;              /* Paid back for each unit of the choice. */
    double refund;                /* The most that this can come to. */
    double per_unit; /* Of data, with the charges on the time of the processors that it occupies. */
};

/* Starts zeroed. */
struct charges {
    const struct slots *slots;
    struct processor_charges *processor;
    struct link_charges *link; /* m + 1 */
};

/* Finds the ranges of sizes. False if out of memory. */
bool charges_prepare(struct charges *charges, struct scope *scope, const struct slots *slots,
                     const struct node *node);
/* Returns the sum of the refunds, and adds to *mass the most that all the charges can come to. */
double charges_set(struct charges *charges, const double *multiplier, double *mass);

/* For taking a slot of a service, whatever the volume. */
static inline double toll_for(const struct charges *charges, const struct slot *slot)
{
    const struct processor_charges *processor = &charges->processor[slot->processor];
    return processor->per_memory * charges->slots->search->model->services[slot->service].memory +
           processor->per_service + processor->for_size * charges->slots->log_size[slot->service];
}

/* The time for each unit of data for which a link keeps processor u from computing. */
static inline double occupied_for(const struct model *model, int link, int u)
{
    return model->overlap ? 0 : link_seen_from(model, link, u).per_unit;
}

/* The size that the relaxation chooses at this volume, and what the link then costs: at least 0,
 * and concave in the volume. */
struct link_choice {
    double log_size, cost;
};

struct link_choice choose_size(const struct link_charges *link, double volume);

/* Adds that cost to `count` cells. Their volumes are `drift` times those listed from entry `from`
 * on, which rise by the factor e^spacing. */
void add_link_costs(const struct link_charges *link, const double *volumes, double drift,
                    double spacing, int from, int count, double *cells);

#endif
