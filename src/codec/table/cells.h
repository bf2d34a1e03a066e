/* Reads the numbers in a table's cells, by the decimal mark that the table as a whole uses. */
#ifndef CODEC_TABLE_CELLS_H
#define CODEC_TABLE_CELLS_H

#include "codec/errors.h"
#include "codec/table/columns.h"

struct notation {
    char decimal_mark; /* '.', ',' or 0 if the table does not say. */
    bool is_imposed;   /* By the caller; otherwise a cell that reads one way only is read so. */
};

/* Works out the decimal mark from the cells below the header, unless one is `imposed`. */
struct notation cells_notation(const struct grid *grid, const struct columns *columns,
                               char imposed);

/* A column with no unit takes the smallest of its cells', if all in these rows end with one. */
void cells_adopt_units(const struct grid *grid, const size_t *rows, size_t count,
                       struct columns *columns);

/* Empty, or one of the marks that stand for nothing: -, n/a, null, ... */
bool cell_is_blank(const char *cell);

/* The number that a cell shows, in a unit that is the same for its whole column; or NAN. */
double cell_figure(const char *cell, struct column column, struct notation notation);

/* The cell's value in its column's unit; or NAN, with the cause added as a fault at `path`. */
double cell_number(const char *cell, struct column column, struct notation notation,
                   const struct path *path, struct codec_error *error);

#endif
