/* What one heading of a table means, however it is spelt. */
#ifndef CODEC_TABLE_HEADING_H
#define CODEC_TABLE_HEADING_H

#include "codec/table/names.h"
#include "codec/units.h"

enum { LONGEST_HEADING = 256 };

enum role {
    ROLE_NAME,
    ROLE_SELECTIVITY, /* From here to ROLE_BYTES_OUT, cells are numbers. */
    ROLE_WORK,
    ROLE_SIZE_FACTOR,
    ROLE_MEMORY,
    ROLE_MAX_REPLICAS,
    ROLE_PRICE,
    ROLE_CALL_TIME, /* From here to ROLE_MAX_RATE, they go into `remote`. */
    ROLE_BATCH_SIZE,
    ROLE_CONCURRENCY,
    ROLE_MAX_RATE,
    ROLE_ROWS_IN, /* From here to ROLE_MEASURED_ON, they go into `measured`. */
    ROLE_ROWS_OUT,
    ROLE_TIME,
    ROLE_BYTES_IN,
    ROLE_BYTES_OUT,
    ROLE_MEASURED_ON,
    ROLE_PASSES,
    ROLE_AFTER,
    ROLE_ONLY_ON,
    ROLE_CURRENT,
    ROLE_COST, /* On one processor. Only from here on may several columns share a role. */
    ROLE_USES, /* Of one quota. */
    ROLE_REMARK,
    ROLE_UNTITLED,
    ROLE_MONEY,      /* But no price for a row. */
    ROLE_OTHER_RATE, /* A rate limit in something else than calls. */
    ROLE_RATE,       /* A time's heading with a unit such as "rows/s". */
    ROLE_UNKNOWN
};

struct column {
    enum role role;
    const struct unit *unit; /* From its heading, the row of units or all its cells; or NULL. */
    bool has_several_units;  /* In its cells, and none in its heading. */
};

struct heading {
    struct column column;
    const char *target; /* The processor of ROLE_COST or the quota of ROLE_USES, in `text`. */
    char text[LONGEST_HEADING];
};

/* The role's field in a service or in its `measured`. */
const char *role_field(enum role role);

static inline bool role_is_ratio(enum role role)
{
    return role == ROLE_SELECTIVITY || role == ROLE_SIZE_FACTOR;
}

static inline bool role_is_number(enum role role)
{
    return (role >= ROLE_SELECTIVITY && role <= ROLE_BYTES_OUT) || role == ROLE_COST ||
           role == ROLE_USES;
}

enum quantity role_quantity(enum role role);

/* `below` is the column's cell in a row of units, or "". */
void heading_read(struct heading *heading, const char *cell, const char *below,
                  const struct known_names *processors);
/* NULL if no known heading is near. */
const char *heading_nearest(const char *text);

/* The unit that a cell in a row of units names, or NULL. */
const struct unit *heading_unit_below(const char *cell);
/* The unit of "/s", " calls per minute" and the like, or NULL. */
const struct unit *heading_rate_unit(const char *text);
/* The "edge" of "cost edge", "cost on edge", "Cost (edge)" or "edge_cost"; else NULL. */
char *heading_cost_target(char *heading);

/* "Total" and the like, at the head of a row. */
bool heading_is_total(const char *text);

#endif
