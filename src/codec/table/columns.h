/* Finds a table's header and what each of its columns means. */
#ifndef CODEC_TABLE_COLUMNS_H
#define CODEC_TABLE_COLUMNS_H

#include "codec/table/grid.h"
#include "codec/table/heading.h"

enum { LOWEST_HEADER = 50 };

/* A place is a column's number from 1, or 0 for none. */
struct columns {
    size_t header; /* A row of the grid. */
    size_t body;   /* The first row below it and its units. */
    struct column *list;
    size_t count;
    size_t place[ROLE_COST];
    size_t *cost_place; /* For each processor, or NULL if there are no such columns. */
    struct known_names processors;
    size_t *quota_place;
    struct known_names quotas;    /* Those that have a column. */
    const struct unit *time_unit; /* That every time is converted to, or NULL. */
    bool memory_needs_unit;       /* The processors' memory has one. */
};

/* Finds the row near the top with the most known headings, and returns how many it has. */
size_t columns_find_header(const struct grid *grid, size_t *header);

/* Cost columns refer to the document's `processors`, and make that list if there is none. With
 * neither, there is the one processor "local". Release the columns whatever the outcome. */
bool columns_read(struct columns *columns, const struct grid *grid, json_t *document,
                  const struct codec_limits *limits, struct codec_error *error);
void columns_release(struct columns *columns);

#endif
