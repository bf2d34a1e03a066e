#include "solve/latency/ascent.h"

#include "solve/search/limits.h"

bool ascent_init(struct ascent *ascent, struct scope *scope, struct lattice *lattice,
                 struct descent *descent)
{
    int n = lattice->slots->n;
    int all = lattice->slots->multipliers;
    *ascent = (struct ascent){.lattice = lattice, .descent = descent, .estimated_at = INFINITY};
    ALLOCATE(scope, ascent->index, all);
    ALLOCATE(scope, ascent->home, n);
    ALLOCATE(scope, ascent->path.takes, n);
    ALLOCATE(scope, ascent->path.slot, n);
    ALLOCATE(scope, ascent->scale, all);
    ALLOCATE(scope, ascent->trial, all);
    ALLOCATE(scope, ascent->move, all);
    ALLOCATE(scope, ascent->slope, all);
    ALLOCATE(scope, ascent->size, n);
    ALLOCATE(scope, ascent->bundle.slopes, (size_t)MOST_PLANES * all);
    ALLOCATE(scope, ascent->bundle.lift, all);
    if (lattice->slots->rules) {
        ALLOCATE(scope, ascent->bundle.least_move, all);
        annealer_init(&ascent->annealer, scope, &lattice->slots->problem,
                      scope->search->settings.seed);
        ALLOCATE(scope, ascent->coupling, cell(n, all - n, 0));
        ALLOCATE(scope, ascent->path.excess, all);
        ALLOCATE(scope, ascent->path.hosts, n);
        ALLOCATE(scope, ascent->hosts, (size_t)MOST_PLANES * n);
        ALLOCATE(scope, ascent->link_time, lattice->slots->m);
    }
    return !scope->failed;
}

/* A rule's multiplier makes the services that use it dearer, and theirs must rise to match. Moving
 * them together, as the best plan suggests, spares the bundle a long zigzag. */
static void couple_multipliers(struct ascent *ascent)
{
    const struct slots *slots = ascent->lattice->slots;
    const struct model *model = slots->search->model;
    const struct descent *descent = ascent->descent;
    for (int u = 0; u < slots->m; u++) {
        double *size = &ascent->coupling[cell(slots->n, ON_SIZE * slots->m + u, 0)];
        double *memory = &ascent->coupling[cell(slots->n, ON_MEMORY * slots->m + u, 0)];
        double *time = &ascent->coupling[cell(slots->n, ON_TIME * slots->m + u, 0)];
        double per_period = 1 / larger(model->max_period * model->processors[u].replicas, DBL_MIN);
        double later = descent->rest[slots->links[u + 1] + 1];
        for (int i = 0; i < slots->n; i++) {
            int s = ascent->home[i];
            const struct slot *slot = &slots->items[s];
            bool is_here = slot->processor == u;
            double behind = descent->rest[is_here ? s + 1 : slots->links[u]] - later;
            double busy =
                is_here * descent->volume[s] * slot->cost + (1 - 1 / slot->selectivity) * behind;
            size[i] = slot->processor < u ? slots->log_size[i] : 0;
            memory[i] = is_here ? model->services[i].memory / memory_ceiling(model, u) : 0;
            time[i] = slot->processor <= u ? clamp(busy * per_period, -1, 1) : 0;
        }
    }
}

static const double *coupling_of(const struct ascent *ascent, int coordinate)
{
    int n = ascent->lattice->slots->n;
    return &ascent->coupling[cell(n, ascent->index[coordinate] - n, 0)];
}

static void follow_best_plan(struct ascent *ascent)
{
    const struct slots *slots = ascent->lattice->slots;
    if (search_value(slots->search) >= ascent->estimated_at)
        return;
    ascent->estimated_at = search_value(slots->search);
    estimate_multipliers(ascent->descent, NULL, ascent->size);
    memcpy(ascent->home, ascent->descent->chosen, (size_t)slots->n * sizeof *ascent->home);
    for (int u = 0; slots->rules && u < slots->m; u++)
        ascent->link_time[u] = link_time(ascent->descent, u);
    if (slots->rules)
        couple_multipliers(ascent);
}

/* Services late in a filtering chain have tiny multipliers, which must move in tiny steps. */
static void choose_coordinates(struct ascent *ascent)
{
    const struct slots *slots = ascent->lattice->slots;
    int count = 0;
    ascent->unit = search_value(slots->search);
    for (int i = 0; i < slots->n; i++) {
        if (ascent->node->fixed[i] != NO_SLOT)
            continue;
        double size = (ascent->size[i] + fabs(ascent->node->multiplier[i])) / ascent->unit;
        ascent->index[count] = i;
        ascent->scale[count++] = sqrt(size + ASCENT_LEAST_SIZE);
    }
    ascent->free = count;
    for (int u = 1; slots->rules & TRAIT_SIZE_FACTOR && u < slots->m; u++) {
        int k = rule_multiplier(slots, ON_SIZE, u);
        const struct link_charges *link = &ascent->lattice->charges.link[u];
        double size = (ascent->link_time[u] + fabs(ascent->node->multiplier[k])) / ascent->unit;
        ascent->index[count] = k;
        ascent->scale[count] = sqrt(size + ASCENT_LEAST_SIZE);
        count += link->least_size < link->most_size;
    }
    int unbounded = count;
    for (int u = 0; slots->rules && u < slots->m; u++) {
        if (slots->rules & TRAIT_MEMORY && slots->search->model->processors[u].memory < INFINITY) {
            ascent->index[count] = rule_multiplier(slots, ON_MEMORY, u);
            ascent->scale[count++] = ASCENT_MEMORY_SCALE;
        }
        if (slots->search->model->processors[u].min_services > 0) {
            ascent->index[count] = rule_multiplier(slots, ON_COUNT, u);
            ascent->scale[count++] = ASCENT_COUNT_SCALE;
        }
        if (slots->rules & TRAIT_MAX_PERIOD) {
            ascent->index[count] = rule_multiplier(slots, ON_TIME, u);
            ascent->scale[count++] = ASCENT_TIME_SCALE;
        }
    }
    ascent->bundle.size = count;
    ascent->bundle.bounded = count - unbounded;
    ascent->bundle.count = 0;
}

/* Traces the lattice's path, and returns how fast its plane rises along the last move. */
static double read_slope(struct ascent *ascent)
{
    lattice_trace(ascent->lattice, &ascent->path);
    double rise = 0;
    for (int k = 0; k < ascent->bundle.size; k++) {
        int i = ascent->index[k];
        double slope = k < ascent->free ? 1 - ascent->path.takes[i] : ascent->path.excess[i];
        for (int j = 0; k >= ascent->free && j < ascent->free; j++)
            slope += coupling_of(ascent, k)[ascent->index[j]] *
                     (1 - ascent->path.takes[ascent->index[j]]);
        ascent->slope[k] = slope * ascent->scale[k];
        rise += ascent->slope[k] * ascent->move[k];
    }
    return rise;
}

static void add_plane(struct ascent *ascent, double height)
{
    int place = bundle_add(&ascent->bundle, ascent->slope, height);
    ascent->outline[place] = ascent->path.outline;
    int n = ascent->lattice->slots->n;
    if (ascent->hosts)
        memcpy(&ascent->hosts[cell(n, place, 0)], ascent->path.hosts,
               (size_t)n * sizeof *ascent->hosts);
}

static bool leads_anywhere(const struct lattice *lattice)
{
    return lattice->bound < UNREACHABLE / 2;
}

bool ascent_begin(struct ascent *ascent, struct node *node)
{
    ascent->node = node;
    follow_best_plan(ascent);
    choose_coordinates(ascent);
    if (!lattice_solve(ascent->lattice, node->multiplier, false))
        return false;
    ascent->best = ascent->lattice->bound;
    ascent->predicted = INFINITY;
    ascent->at_best = true;
    ascent->misses = 0;
    ascent->solves = 1;
    if (!leads_anywhere(ascent->lattice))
        return true;
    memset(ascent->move, 0, (size_t)ascent->bundle.size * sizeof *ascent->move);
    read_slope(ascent);
    add_plane(ascent, 0);
    if (node->step_size == 0) {
        double gap = smaller((ascent->unit - ascent->best) / ascent->unit, 1);
        node->step_size =
            ASCENT_FIRST_STEP * larger(gap, 1e-6) / larger(ascent->bundle.product[0][0], 1e-3);
    }
    return true;
}

/* Longer after a gain, the more so if the planes foretold it; shorter after repeated misses whose
 * planes say little about the neighbourhood of the best multipliers. */
static void adapt_step_size(struct ascent *ascent, double gain, double height, double predicted)
{
    double factor = 1;
    ascent->misses = gain > 0 ? 0 : ascent->misses + 1;
    if (gain > 0)
        factor = gain > predicted / 2 ? 2 : 1.1;
    else if (ascent->misses >= 2 && height > 0.3 * predicted)
        factor = 0.7;
    ascent->node->step_size =
        clamp(ascent->node->step_size * factor, ASCENT_LEAST_STEP, ASCENT_MOST_STEP);
}

bool ascent_step(struct ascent *ascent)
{
    struct node *node = ascent->node;
    struct search *search = ascent->lattice->slots->search;
    unsigned long work = 0;
    int unbounded = ascent->bundle.size - ascent->bundle.bounded;
    for (int k = unbounded; k < ascent->bundle.size; k++)
        ascent->bundle.least_move[k] =
            -node->multiplier[ascent->index[k]] / (ascent->scale[k] * ascent->unit);
    double predicted = bundle_propose(&ascent->bundle, node->step_size, ascent->move, &work);
    ascent->predicted = predicted * ascent->unit;
    for (int k = 0; k < ascent->bundle.size; k++) {
        int i = ascent->index[k];
        ascent->trial[i] = node->multiplier[i] + ascent->move[k] * ascent->scale[k] * ascent->unit;
        ascent->trial[i] = k < unbounded ? ascent->trial[i] : larger(ascent->trial[i], 0);
        for (int j = 0; k >= ascent->free && j < ascent->free; j++)
            ascent->trial[ascent->index[j]] +=
                coupling_of(ascent, k)[ascent->index[j]] * (ascent->trial[i] - node->multiplier[i]);
    }
    if (!search_spend(search, work) || !lattice_solve(ascent->lattice, ascent->trial, false))
        return false;
    ascent->solves++;
    double gain = (ascent->lattice->bound - ascent->best) / ascent->unit;
    double height = gain - read_slope(ascent);
    ascent->at_best = gain > 0;
    if (gain > 0) {
        bundle_accept(&ascent->bundle, node->step_size, gain);
        ascent->best = ascent->lattice->bound;
        for (int k = 0; k < ascent->bundle.size; k++)
            node->multiplier[ascent->index[k]] = ascent->trial[ascent->index[k]];
        height = 0;
    }
    adapt_step_size(ascent, gain, height, predicted);
    add_plane(ascent, height);
    return true;
}

bool ascent_finish(struct ascent *ascent)
{
    if (!ascent->at_best)
        ascent->at_best = lattice_solve(ascent->lattice, ascent->node->multiplier, true);
    return ascent->at_best;
}

void ascent_try_path(struct ascent *ascent)
{
    const int *fixed = ascent->node->fixed;
    for (int i = 0; i < ascent->lattice->slots->n; i++) {
        int traced = ascent->path.takes[i] > 0 ? ascent->path.slot[i] : ascent->home[i];
        ascent->descent->chosen[i] = fixed[i] != NO_SLOT ? fixed[i] : traced;
    }
    const struct slots *slots = ascent->lattice->slots;
    descent_keep_relaxed(ascent->descent, INFINITY);
    int *host = ascent->descent->target;
    for (int i = 0; slots->rules && i < slots->n; i++)
        host[i] = slots->items[ascent->descent->chosen[i]].processor;
    if (slots->rules)
        anneal_if_due(&ascent->annealer, host);
    descend(ascent->descent);
}

double ascent_rounding_loss(const struct ascent *ascent)
{
    double rounding_loss = 0;
    for (int k = 0; k < ascent->bundle.count; k++)
        rounding_loss += ascent->bundle.weight[k] * ascent->outline[k].rounding_loss;
    return rounding_loss;
}
