/* Empty stores for tests: a temporary folder, or a schema on a PostgreSQL of their own. */
#ifndef TESTS_STORE_PLACES_H
#define TESTS_STORE_PLACES_H

#include <stdbool.h>

/* For all the tests of a case. */
void postgres_start(void);
void postgres_stop(void);

struct place {
    char directory[64];
    char url[256]; /* Empty for SQLite. */
};

/* On PostgreSQL if one is running. Exits if it cannot. */
struct place place_new(void);
void place_remove(const struct place *place);

#endif
