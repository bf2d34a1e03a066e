/* Memory, min_services and max_period are relaxed as usual: a plan pays for what it uses, and is
 * refunded all that there is.
 *
 * A link's time is its volume times the size of a row, and the lattice knows only the volume. So a
 * path may choose any size s, as a logarithm, and is paid back a multiplier times s. Each service
 * before the link pays that multiplier times its own log_size. With the true size the two cancel.
 */
#include "solve/latency/charges.h"

#include "solve/search/limits.h"

/* Keeps every charge far from overflow. Any lower multiplier gives a true bound too. */
#define MOST_RATE 1e30
#define MOST_LINK_COST 1e240

bool charges_prepare(struct charges *charges, struct scope *scope, const struct slots *slots,
                     const struct node *node)
{
    charges->slots = slots;
    if (!charges->link && !(ALLOCATE(scope, charges->processor, slots->m) &&
                            ALLOCATE(scope, charges->link, slots->m + 1)))
        return false;
    double least = 0, most = 0;
    for (int t = 0; t < node->count; t++) {
        const struct step *step = &node->steps[t];
        const struct slot *slot = &slots->items[step->slot];
        if (slot->service == NO_SERVICE) {
            charges->link[slot->processor].least_size = least;
            charges->link[slot->processor].most_size = larger(most, least);
            continue;
        }
        double down = smaller(slots->log_size[slot->service], 0),
               up = larger(slots->log_size[slot->service], 0);
        least += step->opens * down + step->closes * up;
        most += step->opens * up + step->closes * down;
    }
    return true;
}

static void charge_processor(struct charges *charges, int u, const double *multiplier)
{
    const struct slots *slots = charges->slots;
    const struct model *model = slots->search->model;
    struct processor_charges *processor = &charges->processor[u];
    double period = limit_ceiling(model->max_period) * model->processors[u].replicas;
    *processor = (struct processor_charges){memory_ceiling(model, u),
                                            .time = period - link_seen_from(model, u, u).delay -
                                                    link_seen_from(model, u + 1, u).delay};
    double on_memory = multiplier[rule_multiplier(slots, ON_MEMORY, u)];
    double on_time = multiplier[rule_multiplier(slots, ON_TIME, u)];
    double on_count = multiplier[rule_multiplier(slots, ON_COUNT, u)];
    assert(on_memory >= 0 && on_count >= 0 && on_time >= 0);
    if (processor->memory < INFINITY && isfinite(on_memory / processor->memory)) {
        processor->per_memory = on_memory / processor->memory;
        processor->refund += processor->per_memory * processor->memory;
    }
    if (model->processors[u].min_services > 0) {
        processor->per_service = -on_count / model->processors[u].min_services;
        processor->refund -= on_count;
    }
    if (period < INFINITY) {
        processor->per_time = smaller(on_time / period, MOST_RATE);
        processor->refund += processor->per_time * processor->time;
    }
}

double charges_set(struct charges *charges, const double *multiplier, double *mass)
{
    const struct slots *slots = charges->slots;
    const struct model *model = slots->search->model;
    double refunds = 0;
    for (int u = 0; u < slots->m; u++) {
        charge_processor(charges, u, multiplier);
        refunds += charges->processor[u].refund;
        for (enum rule_multiplier kind = ON_MEMORY; kind <= ON_TIME; kind++)
            *mass += multiplier[rule_multiplier(slots, kind, u)];
    }
    double for_size = 0;
    for (int u = slots->m; u >= 0; u--) {
        struct link_charges *link = &charges->link[u];
        /* A size that is known needs no multiplier. */
        bool is_open = u < slots->m && link->least_size < link->most_size;
        link->per_size = is_open ? multiplier[rule_multiplier(slots, ON_SIZE, u)] : 0;
        link->refund = larger(link->per_size * link->least_size, link->per_size * link->most_size);
        link->per_unit = model->links[u].per_unit;
        for (int v = int_max(u - 1, 0); v <= int_min(u, slots->m - 1); v++)
            link->per_unit += charges->processor[v].per_time * occupied_for(model, u, v);
        refunds += link->refund;
        *mass += fabs(link->per_size) * (1 + fabs(link->least_size) + fabs(link->most_size));
        for_size += link->per_size;
        if (u > 0)
            charges->processor[u - 1].for_size = for_size;
    }
    return refunds;
}

/* The best size, if it had no range. */
static double free_size(const struct link_charges *link, double volume)
{
    return link->per_size > 0 ? log(link->per_size) - log(link->per_unit) - log(volume) : -INFINITY;
}

static double link_cost(const struct link_charges *link, double time, double log_size)
{
    return smaller(time, MOST_LINK_COST) + (link->refund - link->per_size * log_size);
}

struct link_choice choose_size(const struct link_charges *link, double volume)
{
    double size = clamp(free_size(link, volume), link->least_size, link->most_size);
    return (struct link_choice){size, link_cost(link, link->per_unit * volume * exp(size), size)};
}

void add_link_costs(const struct link_charges *link, const double *volumes, double drift,
                    double spacing, int from, int count, double *cells)
{
    double first = free_size(link, volumes[0] * drift);
    double least = link->per_unit * drift * exp(link->least_size);
    double most = link->per_unit * drift * exp(link->most_size);
    for (int k = 0; k < count; k++) {
        double size = first - (from + k) * spacing;
        if (size <= link->least_size)
            cells[k] += link_cost(link, least * volumes[from + k], link->least_size);
        else if (size >= link->most_size)
            cells[k] += link_cost(link, most * volumes[from + k], link->most_size);
        else
            cells[k] += link_cost(link, link->per_size, size);
    }
}
