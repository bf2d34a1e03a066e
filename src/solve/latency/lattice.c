/* Lays out and solves the shortest path of lattice.h. Rows are kept in blocks. Only the first row
 * of each block is stored for good; the others are worked out again when they are wanted, so memory
 * grows with the square root of their number. */
#include "solve/latency/lattice.h"

#include "solve/search/meter.h"

enum {
    LEAST_BLOCK = 40000, /* A block of this many cells fits a core's own cache. */
    MOST_IN_ONE_BLOCK = 300000,
    WORK_PER_ROW = 40,
    EXACT_VOLUME_EVERY = 16
};

/* Costs are capped so that no sum of them comes near UNREACHABLE; a lower cost keeps a bound. */
#define MOST_CELL_COST 1e240

double *lattice_scratch(struct lattice *lattice, void **memory, size_t count)
{
    enum { LINE = 64 };
    char *bytes = *memory =
        scope_scratch(lattice->scope, *memory, count * sizeof(double) + LINE, 1);
    return bytes ? (double *)(bytes + (LINE - (uintptr_t)bytes % LINE)) : NULL;
}

static void set_extents(struct lattice *lattice)
{
    const struct node *node = lattice->node;
    lattice->cells = 0;
    lattice->widest = 0;
    for (int t = 0; t <= node->count; t++) {
        const struct step *step = &node->steps[t];
        int from = step->low, to = step->high;
        if (t > 0 && step[-1].high > node->floor) {
            from = int_min(from, lattice_first_cell(lattice, t - 1) + int_min(step[-1].shift, 0));
            to = int_max(to, step[-1].high + int_max(step[-1].shift, 0));
        }
        struct row *row = &lattice->rows[t];
        row->from = group_start(from);
        row->width = group_start(to + 2 * GROUP - 2) - row->from;
        lattice->cells += (size_t)row->width;
        lattice->widest = int_max(lattice->widest, row->width);
    }
}

static bool set_storage(struct lattice *lattice)
{
    const struct node *node = lattice->node;
    size_t block = (size_t)larger(sqrt((double)lattice->cells * lattice->widest), LEAST_BLOCK);
    size_t starts = 0, filled = 0, choices = 0;
    lattice->one_block = lattice->cells <= block || lattice->cells <= MOST_IN_ONE_BLOCK;
    block = lattice->one_block ? lattice->cells : block - block % GROUP;
    for (int t = 0; t <= node->count; t++) {
        struct row *row = &lattice->rows[t];
        size_t width = (size_t)row->width;
        row->starts_block = t == 0 || t == node->count || filled + width > block;
        if (row->starts_block) {
            row->lines_at = 2 * (block + starts);
            starts += width;
            filled = 0;
        } else {
            row->lines_at = 2 * filled;
            filled += width;
        }
        row->choices_at = choices;
        choices += (size_t)(node->steps[t].high - node->steps[t].low) / GROUP + 2;
    }
    lattice->spare_at = 2 * (block + starts);
    lattice->lines = lattice_scratch(lattice, &lattice->line_memory,
                                     lattice->spare_at + 4 * (size_t)lattice->widest);
    lattice->choices = scope_scratch(lattice->scope, lattice->choices, choices, sizeof(uint16_t));
    return lattice->lines && lattice->choices;
}

static bool set_volumes(struct lattice *lattice)
{
    const struct node *node = lattice->node;
    int lowest = 0, highest = 0;
    for (int t = 0; t < node->count; t++) {
        lowest = int_min(lowest, node->steps[t].low);
        highest = int_max(highest, node->steps[t].high);
    }
    lowest = group_start(lowest);
    int count = highest - lowest + GROUP;
    struct search *search = lattice->slots->search;
    double *volumes = lattice_scratch(lattice, &lattice->volume_memory, (size_t)count);
    if (!volumes)
        return false;
    double ratio = exp(node->spacing), start = log(search->model->input_size);
    for (int k = 0; k < count; k++) {
        volumes[k] = k % EXACT_VOLUME_EVERY ? volumes[k - 1] * ratio
                                            : exp(start + (lowest + k) * node->spacing);
    }
    lattice->volumes = volumes;
    lattice->lowest = lowest;
    search_spend(search, 2 * (uint64_t)count);
    return true;
}

static struct transfer transfer_of(const struct lattice *lattice, int t, double cost)
{
    const struct step *step = &lattice->node->steps[t];
    struct drift_range now = lattice->rows[t].drift, next = lattice->rows[t + 1].drift;
    double per_range = 1 / (next.most - next.least);
    double most_volume = lattice->volumes[step->high - lattice->lowest] * now.most;
    cost = cost * most_volume > MOST_CELL_COST ? MOST_CELL_COST / most_volume : cost;
    return (struct transfer){.take_least = (now.least * step->drift - next.least) * per_range,
                             .take_most = (now.most * step->drift - next.most) * per_range,
                             .skip_least = (now.least - next.least) * per_range,
                             .skip_most = (now.most - next.most) * per_range,
                             .cost_least = cost * now.least,
                             .cost_most = cost * now.most,
                             .may_skip = step->service != NO_SERVICE,
                             .skip_moves = step->opens || step->closes};
}

static void set_transfers(struct lattice *lattice)
{
    const struct node *node = lattice->node;
    /* A range is never narrower than one step's drift, or a line through its ends would magnify
     * rounding errors. */
    double margin = exp(node->spacing / 4);
    lattice->rows[0].drift = (struct drift_range){1 / margin, margin};
    for (int t = 0; t < node->count; t++) {
        lattice->rows[t + 1].drift = drift_after(lattice->rows[t].drift, &node->steps[t]);
        lattice->rows[t].transfer =
            transfer_of(lattice, t, charged_link(lattice, t) ? 0 : node->steps[t].cost);
    }
}

static void set_checkpoints(struct lattice *lattice)
{
    const struct node *node = lattice->node;
    for (int checkpoint = 0, t = 0; checkpoint < CHECKPOINTS; checkpoint++) {
        int64_t slot = (int64_t)lattice->slots->count * (checkpoint + 1) / (CHECKPOINTS + 1);
        while (t < node->count - 1 && node->steps[t].slot < slot)
            t++;
        lattice->checkpoint_step[checkpoint] = t;
    }
}

bool lattice_prepare(struct lattice *lattice, const struct node *node)
{
    struct search *search = lattice->slots->search;
    lattice->node = node;
    lattice->rows =
        scope_scratch(lattice->scope, lattice->rows, (size_t)node->count + 1, sizeof(struct row));
    if (!lattice->rows)
        return false;
    if (lattice->slots->rules &&
        !charges_prepare(&lattice->charges, lattice->scope, lattice->slots, node))
        return false;
    set_extents(lattice);
    if (!set_storage(lattice) || !set_volumes(lattice))
        return false;
    set_transfers(lattice);
    set_checkpoints(lattice);
    lattice->strips = strips_worth_cutting(lattice);
    search_spend(search, 20 * (uint64_t)node->count);
    return true;
}

static struct lines offset(struct lines lines, int cells)
{
    return (struct lines){lines.least + cells, lines.most + cells};
}

static void fill(struct lines lines, int first, int end, double value)
{
    for (int k = first; k < end; k++)
        lines.least[k] = lines.most[k] = value;
}

/* A row's first cell: in its block if it is to be kept, else in one of two spare rows. */
static struct lines row_lines(const struct lattice *lattice, int t, bool keep)
{
    const struct row *row = &lattice->rows[t];
    if (keep || row->starts_block)
        return lattice_lines(lattice, t, row->from);
    double *least = lattice->lines + lattice->spare_at + t % 2 * 2 * lattice->widest;
    return (struct lines){least, least + row->width};
}

static struct cell_run run_between(const struct lattice *lattice, int t, int low, int high,
                                   struct lines own, struct lines next)
{
    const struct row *row = &lattice->rows[t];
    return (struct cell_run){.transfer = &row->transfer,
                             .volume = lattice->volumes + (low - lattice->lowest),
                             .taken =
                                 offset(next, low + lattice->node->steps[t].shift - row[1].from),
                             .skipped = offset(next, low - row[1].from),
                             .own = offset(own, low - row->from),
                             .count = high - low + 1};
}

struct cell_run lattice_run(const struct lattice *lattice, int t, int low, int high)
{
    return run_between(lattice, t, low, high, row_lines(lattice, t, true),
                       row_lines(lattice, t + 1, true));
}

/* Surrounds the band with cells that lead nowhere. Cells at and below the floor count no more
 * time. */
static void fence(const struct lattice *lattice, int t, struct lines own, double floored)
{
    const struct row *row = &lattice->rows[t];
    const struct step *step = &lattice->node->steps[t];
    if (step->low == lattice->node->floor)
        fill(own, 0, step->low - row->from + 1, floored);
    else
        fill(own, 0, step->low - row->from, UNREACHABLE);
    fill(own, step->high - row->from + 1, row->width, UNREACHABLE);
}

uint64_t lattice_solve_cells(const struct lattice *lattice, int t, int low, int high,
                             struct lines own, struct lines next, uint16_t *choices)
{
    const struct node *node = lattice->node;
    const struct step *step = &node->steps[t];
    const struct row *row = &lattice->rows[t];
    int first = lattice_first_cell(lattice, t), group = low > first ? (low - first) / GROUP : 0;
    low = first + group * GROUP;
    high = int_min(high, step->high);
    if (low <= high && step->high > node->floor) {
        struct cell_run run = run_between(lattice, t, low, high, own, next);
        lattice->kernel->relax(&run, choices + group);
        const struct link_charges *link = charged_link(lattice, t);
        if (link) {
            add_link_costs(link, lattice->volumes, row->drift.least, node->spacing,
                           low - lattice->lowest, run.count, run.own.least);
            add_link_costs(link, lattice->volumes, row->drift.most, node->spacing,
                           low - lattice->lowest, run.count, run.own.most);
        }
    }
    double floored = UNREACHABLE;
    if (step->low == node->floor && step[1].low == node->floor)
        floored = next.least[node->floor - row[1].from] - larger(row->transfer.multiplier, 0);
    fence(lattice, t, own, floored);
    /* The fence is a shift wide, which on a fine lattice can be far more than the band. */
    int fenced = row->width - (step->high - step->low + 1);
    return WORK_PER_ROW + (uint64_t)(int_max(high - low, 0) + fenced) * 2 / 3;
}

static void solve_last_row(struct lattice *lattice)
{
    const struct node *node = lattice->node;
    const struct row *row = &lattice->rows[node->count];
    struct lines own = row_lines(lattice, node->count, true);
    fill(own, 0, row->width, UNREACHABLE);
    if (node->end <= node->steps[node->count].high)
        fill(own, node->end - row->from, node->end - row->from + 1, 0);
    fence(lattice, node->count, own, 0);
    search_spend(lattice->slots->search, 2 * (uint64_t)row->width);
}

static bool solve_rows(struct lattice *lattice, int first, int end, bool keep)
{
    if (lattice->strips > 1)
        return strips_solve(lattice, first, end, keep);
    struct meter meter = {.search = lattice->slots->search, .end = UNLIMITED_WORK};
    for (int t = end - 1; t >= first && meter_left(&meter); t--) {
        const struct step *step = &lattice->node->steps[t];
        meter_spend(&meter, lattice_solve_cells(lattice, t, step->low, step->high,
                                                row_lines(lattice, t, keep),
                                                row_lines(lattice, t + 1, keep),
                                                lattice->choices + lattice->rows[t].choices_at));
    }
    meter_flush(&meter);
    return meter_left(&meter);
}

/* Along a plan that could matter, no figure exceeds the best latency plus a few times the sum of
 * the multipliers' magnitudes. Each step rounds a handful of times, and volumes are exponentials of
 * up to 700. */
static double rounding_allowance(const struct lattice *lattice, double multiplier_mass)
{
    double magnitude = search_value(lattice->slots->search) + 3 * multiplier_mass;
    double roundings = 8.0 * lattice->node->count * exp(2 * lattice->node->spacing);
    return DBL_EPSILON * magnitude * (roundings + 4.0 * lattice->slots->n + 2000);
}

/* Adds the rules' charges to the steps. A step that cannot be skipped has its toll in the sum. */
static void charge_steps(struct lattice *lattice, const double *multiplier, double *mass)
{
    const struct slots *slots = lattice->slots;
    const struct node *node = lattice->node;
    lattice->multiplier_sum -= charges_set(&lattice->charges, multiplier, mass);
    for (int t = 0; t < node->count; t++) {
        const struct slot *slot = &slots->items[node->steps[t].slot];
        if (slot->service == NO_SERVICE)
            continue;
        struct transfer *transfer = &lattice->rows[t].transfer;
        double paid = transfer->multiplier;
        double toll = toll_for(&lattice->charges, slot);
        if (slots->rules & TRAIT_MAX_PERIOD)
            *transfer = transfer_of(lattice, t,
                                    slot->cost *
                                        (1 + lattice->charges.processor[slot->processor].per_time));
        transfer->multiplier = transfer->may_skip ? paid - toll : 0;
        lattice->multiplier_sum += transfer->may_skip ? 0 : toll;
        *mass += fabs(toll);
    }
    search_spend(slots->search,
                 10 * (uint64_t)node->count + 3 * cell(lattice->widest, slots->m, 0));
}

bool lattice_solve(struct lattice *lattice, const double *multiplier, bool keep)
{
    const struct node *node = lattice->node;
    double multiplier_mass = 0;
    lattice->multiplier_sum = 0;
    for (int t = 0; t < node->count; t++) {
        const struct step *step = &node->steps[t];
        double paid = step->service == NO_SERVICE ? 0 : multiplier[step->service];
        lattice->rows[t].transfer.multiplier = paid;
        multiplier_mass += fabs(paid);
        lattice->multiplier_sum += step->opens ? paid : 0;
    }
    if (lattice->slots->rules)
        charge_steps(lattice, multiplier, &multiplier_mass);
    solve_last_row(lattice);
    /* Two rows in turn are quicker than a whole block, unless the block is small. */
    lattice->all_kept = lattice->one_block && (keep || lattice->cells <= LEAST_BLOCK);
    if (!solve_rows(lattice, 0, node->count, lattice->all_kept))
        return false;
    struct lines start = lattice_lines(lattice, 0, 0);
    struct drift_range drift = lattice->rows[0].drift;
    double along = (1 - drift.least) / (drift.most - drift.least);
    lattice->allowance = rounding_allowance(lattice, multiplier_mass);
    lattice->bound = *start.least + along * (*start.most - *start.least) + lattice->multiplier_sum +
                     lattice->slots->delay - lattice->allowance;
    return true;
}

bool lattice_open(struct lattice *lattice, int t)
{
    if (lattice->all_kept || !lattice->rows[t].starts_block)
        return true;
    int end = t + 1;
    while (!lattice->rows[end].starts_block)
        end++;
    bool solved = solve_rows(lattice, t + 1, end, true);
    lattice->all_kept = solved && lattice->one_block;
    return solved;
}
