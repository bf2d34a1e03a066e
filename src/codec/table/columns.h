/* Finds a table's header and what each of its columns means. */
#ifndef CODEC_TABLE_COLUMNS_H
#define CODEC_TABLE_COLUMNS_H

#include "codec/table/grid.h"

#include <jansson.h>

enum role {
    ROLE_NAME,
    ROLE_SELECTIVITY, /* From here to ROLE_BYTES_OUT, cells are numbers. */
    ROLE_WORK,
    ROLE_SIZE_FACTOR,
    ROLE_MEMORY,
    ROLE_ROWS_IN, /* From here to ROLE_MEASURED_ON, they go into `measured`. */
    ROLE_ROWS_OUT,
    ROLE_TIME,
    ROLE_BYTES_IN,
    ROLE_BYTES_OUT,
    ROLE_MEASURED_ON,
    ROLE_AFTER,
    ROLE_ONLY_ON,
    ROLE_CURRENT,
    ROLE_COST, /* On one processor. Only from here on may several columns share a role. */
    ROLE_REMARK,
    ROLE_UNTITLED,
    ROLE_UNKNOWN
};

struct column {
    enum role role;
    const char *unit; /* As its heading gives it, in one spelling; or NULL. */
};

/* A place is a column's number from 1, or 0 for none. */
struct columns {
    size_t header; /* A row of the grid. */
    size_t body;   /* The first row below it and its units. */
    struct column *list;
    size_t count;
    size_t place[ROLE_COST];
    size_t *cost_place; /* For each processor, or NULL if there are no such columns. */
    size_t processors;
};

/* The role's field in a service or in its `measured`. */
const char *role_field(enum role role);

static inline bool role_is_number(enum role role)
{
    return (role >= ROLE_SELECTIVITY && role <= ROLE_BYTES_OUT) || role == ROLE_COST;
}

/* Finds the row near the top with the most known headings, and returns how many it has. */
size_t columns_find_header(const struct grid *grid, size_t *header);

/* Cost columns refer to the document's `processors`, and make that list if there is none. Release
 * the columns whatever the outcome. */
bool columns_read(struct columns *columns, const struct grid *grid, json_t *document,
                  const struct codec_limits *limits, struct codec_error *error);
void columns_release(struct columns *columns);

/* "" if the processor has none. */
const char *columns_processor_name(json_t *processors, size_t u);

/* Equal but for case, spaces and punctuation. */
bool columns_same_words(const char *a, const char *b);

#endif
