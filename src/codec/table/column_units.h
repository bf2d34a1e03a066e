/* Brings the columns of a table to the instance's units. */
#ifndef CODEC_TABLE_COLUMN_UNITS_H
#define CODEC_TABLE_COLUMN_UNITS_H

#include "codec/table/columns.h"

/* Times go to the document's time_unit, or else to the smallest unit that any has. A
 * column with no unit takes that of the others. */
bool columns_settle_units(struct columns *columns, const struct grid *grid, json_t *document,
                          struct codec_error *error);

/* A finite number of the column, as the instance has it. */
json_t *column_value(const struct columns *columns, struct column column, double number);

#endif
