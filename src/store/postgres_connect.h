/* Reaching a PostgreSQL store and bringing its schema up to date. */
#ifndef STORE_POSTGRES_CONNECT_H
#define STORE_POSTGRES_CONNECT_H

#include "store/driver.h"

#include <libpq-fe.h>

/* A connection that listens for news. On failure returns NULL and fails `driver` with a message
 * that holds no part of the password. */
PGconn *postgres_connect(struct driver *driver, const char *url);

#endif
