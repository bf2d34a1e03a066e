/* Follows the shortest path of a solved lattice. */
#include "solve/latency/lattice.h"

#define MOST_EXCESS 1e6 /* Keeps the products of slopes finite. */

/* Where the two ends of a line disagree, the path follows the nearer one. */
static bool path_takes(const struct lattice *lattice, int t, int position, double drift)
{
    const struct node *node = lattice->node;
    const struct row *row = &lattice->rows[t];
    if (!row->transfer.may_skip)
        return true;
    if (position == node->floor)
        return row->transfer.multiplier > 0;
    int cell = position - lattice_first_cell(lattice, t);
    int end = 2 * drift > row->drift.least + row->drift.most ? GROUP : 0;
    return lattice->choices[row->choices_at + (size_t)cell / GROUP] >> (cell % GROUP + end) & 1;
}

/* Counts a step that the path takes at this volume in path->excess, and returns what it costs.
 * `log_size` is that of a row so far. */
static double take_by_rules(const struct lattice *lattice, int t, double volume, double *log_size,
                            struct path *path)
{
    const struct slots *slots = lattice->slots;
    const struct model *model = slots->search->model;
    const struct slot *slot = &slots->items[lattice->node->steps[t].slot];
    int u = slot->processor;
    if (slot->service != NO_SERVICE) {
        path->hosts[slot->service] |= (uint64_t)1 << u;
        *log_size += slots->log_size[slot->service];
        path->excess[rule_multiplier(slots, ON_MEMORY, u)] += model->services[slot->service].memory;
        path->excess[rule_multiplier(slots, ON_COUNT, u)]++;
        path->excess[rule_multiplier(slots, ON_TIME, u)] += volume * slot->cost;
        return volume * slot->cost * (1 + lattice->charges.processor[u].per_time);
    }
    const struct link_charges *link = &lattice->charges.link[u];
    struct link_choice choice = choose_size(link, volume);
    for (int v = int_max(u - 1, 0); v <= int_min(u, slots->m - 1); v++)
        path->excess[rule_multiplier(slots, ON_TIME, v)] +=
            occupied_for(model, u, v) * volume * exp(choice.log_size);
    if (u < slots->m && link->least_size < link->most_size)
        path->excess[rule_multiplier(slots, ON_SIZE, u)] = *log_size - choice.log_size;
    return choice.cost;
}

/* Turns what the path uses of each processor into how far it breaks each rule, as a fraction. */
static void compare_with_limits(const struct lattice *lattice, struct path *path)
{
    const struct slots *slots = lattice->slots;
    const struct model *model = slots->search->model;
    for (int u = 0; u < slots->m; u++) {
        const struct processor_charges *processor = &lattice->charges.processor[u];
        double *memory = &path->excess[rule_multiplier(slots, ON_MEMORY, u)];
        double *time = &path->excess[rule_multiplier(slots, ON_TIME, u)];
        double *count = &path->excess[rule_multiplier(slots, ON_COUNT, u)];
        *count = 1 - *count / int_max(model->processors[u].min_services, 1);
        double period = larger(model->max_period * model->processors[u].replicas, DBL_MIN);
        *memory = processor->memory < INFINITY
                      ? smaller(*memory / processor->memory - 1, MOST_EXCESS)
                      : 0;
        *time = period < INFINITY ? clamp((*time - processor->time) / period, -1, MOST_EXCESS) : 0;
    }
}

void lattice_trace(const struct lattice *lattice, struct path *path)
{
    const struct node *node = lattice->node;
    memset(path->takes, 0, (size_t)lattice->slots->n * sizeof *path->takes);
    const struct slots *slots = lattice->slots;
    for (int i = 0; slots->rules && i < slots->n; i++)
        path->hosts[i] = 0;
    for (int k = slots->n; k < slots->multipliers; k++)
        path->excess[k] = 0;
    double drift = 1, time = 0, paid = 0, log_size = 0;
    int position = 0, checkpoint = 0;
    for (int t = 0; t < node->count; t++) {
        const struct step *step = &node->steps[t];
        for (; checkpoint < CHECKPOINTS && lattice->checkpoint_step[checkpoint] == t;
             checkpoint++) {
            path->outline.position[checkpoint] = position;
            path->outline.rest[checkpoint] = time;
        }
        if (!path_takes(lattice, t, position, drift))
            continue;
        double volume =
            position > node->floor ? drift * lattice->volumes[position - lattice->lowest] : 0;
        time +=
            slots->rules ? take_by_rules(lattice, t, volume, &log_size, path) : step->cost * volume;
        position = position_after(node, position, step);
        drift *= step->drift;
        if (step->service != NO_SERVICE) {
            paid += lattice->rows[t].transfer.multiplier;
            if (path->takes[step->service]++ == 0)
                path->slot[step->service] = step->slot;
        }
    }
    for (checkpoint = 0; checkpoint < CHECKPOINTS; checkpoint++)
        path->outline.rest[checkpoint] = time - path->outline.rest[checkpoint];
    if (slots->rules)
        compare_with_limits(lattice, path);
    path->outline.rounding_loss =
        time - paid + lattice->multiplier_sum + lattice->slots->delay - lattice->bound;
    search_spend(lattice->slots->search, 6 * (uint64_t)node->count);
}
