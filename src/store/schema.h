/* The store's format. Step k takes a store from version k to version k + 1.
 *
 * A released step is never edited: add another, and a fixture to tests/store/fixtures. */
#ifndef STORE_SCHEMA_H
#define STORE_SCHEMA_H

#include "store/statements.h"

enum {
    SCHEMA_VERSION = 3,
    /* With the stand-ins, the statements work from this version on, so a full disk need not hold up
     * a start. */
    SCHEMA_OLDEST_USABLE = 1
};

extern const char *const schema_steps[SCHEMA_VERSION][DIALECTS];

/* For SQLite: empty tables in memory, in place of those that an older store lacks. */
extern const char schema_add_stand_ins[], schema_drop_stand_ins[];

#define SCHEMA_TOO_NEW                                                                             \
    "it has format %d, from a newer version of placerd; this one reads up to format %d"

#endif
