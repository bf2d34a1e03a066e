/* A table of services, as spreadsheets save it, turned into an instance's JSON form. */
#ifndef CODEC_TABLE_TABLE_H
#define CODEC_TABLE_TABLE_H

#include "codec/codec.h"

#include <jansson.h>

struct table;

/* Adds `services` to the object `document`, and `processors`, `current_plan` and `warnings` if the
 * table gives them. NULL, with an error, if its layout cannot be made out. Otherwise a faulty cell
 * is added to the error and stays in the document as text. */
struct table *table_read(const struct codec_input *input, const struct codec_limits *limits,
                         json_t *document, struct codec_error *error);

/* Gives each fault that points into the table's part of the document its row and column. */
void table_locate_faults(const struct table *table, struct codec_error *error);

/* What its times were converted to, as a time_unit; NULL if they have no unit. */
const char *table_time_unit(const struct table *table);

void table_free(struct table *table);

#endif
