/* A node's Lagrangian relaxation: a shortest path through its bands that may take a service any
 * number of times, is paid its multiplier each time, and must end where every real plan ends.
 *
 * Row t has a line for each position before step t. At any drift that a plan of the node can have
 * there, the line is at most the plan's remaining time less the multipliers of its remaining
 * services. */
#ifndef PLACER_SOLVE_LATENCY_LATTICE_H
#define PLACER_SOLVE_LATENCY_LATTICE_H

#include "solve/latency/charges.h"
#include "solve/latency/descent.h"
#include "solve/latency/kernel.h"
#include "solve/latency/node.h"

enum { CHECKPOINTS = 48 };

struct row {
    struct transfer transfer;
    struct drift_range drift;
    int from, width;   /* The positions stored: its band, and all that the row before reads. */
    bool starts_block; /* It is always stored. */
    size_t lines_at, choices_at;
};

/* Starts zeroed but for `scope`, `slots` and `kernel`. */
struct lattice {
    struct scope *scope;
    const struct slots *slots;
    const struct kernel *kernel;
    int threads; /* That it may use, from the next lattice_prepare(). */
    int strips;  /* That it does use. */
    const struct node *node;
    size_t cells;
    int widest;
    int checkpoint_step[CHECKPOINTS]; /* The first step at or after each of some evenly spread
                                         slots. */

    /* Of the last lattice_solve(). */
    double bound;          /* No plan of the node is below it. */
    double allowance;      /* What was taken off it for rounding. */
    double multiplier_sum; /* The sum over the free services, with the rules' constant charges. */
    struct charges charges;

    struct row *rows;
    double *lines, *volumes;
    uint16_t *choices;
    int lowest; /* The position of volumes[0]. */
    bool one_block;
    bool all_kept; /* Every row of the last solve is stored. */
    size_t spare_at;
    void *line_memory, *volume_memory, *strip_memory; /* Before alignment. */
};

/* Lays out the rows for a propagated node, which it borrows. False if out of memory. */
bool lattice_prepare(struct lattice *lattice, const struct node *node);

/* Room in *memory for `count` doubles from the start of a cache line. NULL if out of memory. */
double *lattice_scratch(struct lattice *lattice, void **memory, size_t count);

/* Works out the bound for these multipliers. `keep` says that the rows are likely to be opened.
 * False if the search stopped it. */
bool lattice_solve(struct lattice *lattice, const double *multiplier, bool keep);

/* Makes rows t and t + 1 of the last solve readable. Call it for each t in turn, from 0. False if
 * the search stopped it. */
bool lattice_open(struct lattice *lattice, int t);

static inline struct lines lattice_lines(const struct lattice *lattice, int t, int position)
{
    const struct row *row = &lattice->rows[t];
    double *least = lattice->lines + row->lines_at + (position - row->from);
    return (struct lines){least, least + row->width};
}

/* With rules, a link's step has its cost from the charges. NULL for any other step. */
static inline const struct link_charges *charged_link(const struct lattice *lattice, int t)
{
    const struct slot *slot = &lattice->slots->items[lattice->node->steps[t].slot];
    return lattice->slots->rules && slot->service == NO_SERVICE
               ? &lattice->charges.link[slot->processor]
               : NULL;
}

/* Groups start at multiples of GROUP, so that all but the shifted loads are aligned. */
static inline int group_start(int position)
{
    return position - (position % GROUP + GROUP) % GROUP;
}

/* Where row t's first group starts: at or below its lowest position that is not floored. */
static inline int lattice_first_cell(const struct lattice *lattice, int t)
{
    return group_start(int_max(lattice->node->steps[t].low, lattice->node->floor + 1));
}

/* Works out from `next` the groups of row t that hold `low` to `high`, and the cells outside its
 * band. `own`, `next` and `choices` point at whole rows. Returns the work it took. */
uint64_t lattice_solve_cells(const struct lattice *lattice, int t, int low, int high,
                             struct lines own, struct lines next, uint16_t *choices);

/* The cells of an open row from `low` to `high`, which must lie above the floor. */
struct cell_run lattice_run(const struct lattice *lattice, int t, int low, int high);

/* An outline of a path through the lattice. */
struct outline {
    int position[CHECKPOINTS]; /* At some evenly spread slots. */
    double rest[CHECKPOINTS];  /* The time spent from each of them on. */
    double rounding_loss;      /* Its value with true volumes, less the bound that it came from. */
};

/* A shortest path. */
struct path {
    int *takes; /* For each service, how often it is taken. */
    int *slot;  /* For each service that is taken, one of the places. */
    uint64_t
        *hosts; /* With rules, for each service, a bit for each processor that it is taken on. */
    double *
        excess; /* With rules, how fast its value rises with each multiplier after the services'. */
    struct outline outline;
};

void lattice_trace(const struct lattice *lattice, struct path *path);

/* Tightens the bands, and gives verdicts on steps, so as to leave out only plans that the last
 * solve shows to be no better than `cutoff`. Lowers *left_out to a bound on those plans. Call
 * node_propagate() afterwards. False if it was cut short. */
bool lattice_tighten(struct lattice *lattice, struct node *node, double cutoff, double *left_out);

/* Keeps at most `width` partial plans at a time, offers the best plan it finds, and returns a
 * bound on the node's plans: at least `cutoff` if the width was enough, and 0 if it was cut
 * short. The lattice must be solved. `descent` is scratch space. */
double beam_search(struct lattice *lattice, struct descent *descent, int width, double cutoff);

/* How many threads the lattice, which has been laid out, can keep busy. */
int strips_worth_cutting(const struct lattice *lattice);

/* Works out rows `end` - 1 down to `first` from the stored row `end`, to the same bits as one
 * thread would. Stores those that start a block, or all with `keep`. False if cut short. */
bool strips_solve(struct lattice *lattice, int first, int end, bool keep);

#endif
