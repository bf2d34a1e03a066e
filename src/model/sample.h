/* The sample: which of its rows each sampled service passes, and the volumes that follow.
 *
 * After a set S of services, the share of the rows that is left is
 *
 *     (rows that pass all of S + the product of their pass rates) / (rows + 1)
 *
 * The added row takes the services as independent, so no sample promises that nothing is left.
 *
 * Equal rows are merged. One that occurs 5 times is kept twice, with the weights 1 and 4, and all
 * rows of a word have the same weight: so rows can still be counted a word at a time. */
#ifndef PLACER_MODEL_SAMPLE_H
#define PLACER_MODEL_SAMPLE_H

#include "model/arena.h"
#include "model/model.h"
#include "util/popcount.h"

enum { MOST_SAMPLE_ROWS = 1000 * 1000 };
/* Fewer, in a sample or a counter, get a warning. */
enum { ENOUGH_ROWS = 30 };

struct sample {
    int rows, columns;
    size_t words;           /* In a column. A bit that stands for no row is 0 in every column. */
    const uint64_t *every;  /* The column of a service that passes every row. */
    const uint64_t *shifts; /* A row of word w weighs 2^shifts[w]. */
    intersect_fn *intersect;
};

/* Merges the equal rows of the services' columns, which so far have a bit for each of `rows` rows,
 * and sets their pass rates. NULL, which the arena records, if out of memory. */
const struct sample *sample_build(struct web_service *services, int n, int rows,
                                  struct arena *arena);

/* Sets `left`, which may be `before`, to those rows of `before` that are in the column, and counts
 * them. */
static inline double sample_filter(const struct sample *sample, uint64_t *left,
                                   const uint64_t *before, const uint64_t *column)
{
    return (double)sample->intersect(left, before, column, sample->shifts, sample->words);
}

/* What is left of the sample after a set of services. */
struct survivors {
    double count;
    double added_row; /* The product of the pass rates. */
};

static inline struct survivors whole_sample(const struct sample *sample)
{
    return (struct survivors){sample->rows, 1};
}

static inline double survivors_share(const struct sample *sample, struct survivors survivors)
{
    return (survivors.count + survivors.added_row) / (sample->rows + 1);
}

/* Moves on past a service that leaves `count` of the sample's rows, and returns the share that it
 * keeps. That is right even where the added row has become too small for a double. */
static inline double survivors_advance(struct survivors *survivors, double count, double pass_rate)
{
    struct survivors before = *survivors;
    *survivors = (struct survivors){count, volume_after(before.added_row, pass_rate)};
    return before.count > 0 ? (count + survivors->added_row) / (before.count + before.added_row)
                            : pass_rate;
}

/* Sets kept[k] to the share of its rows that the sample lets order[k] keep, behind those before it:
 * 1 if it has no column. `order` may be NULL for the services as listed. */
void sample_selectivities(const struct model *model, const int *order, int count, double *kept);

/* What is left after all the services. The model must have a sample. */
double sample_least_share(const struct model *model);

#endif
