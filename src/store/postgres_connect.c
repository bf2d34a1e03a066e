#include "store/postgres_connect.h"

#include "store/schema.h"

#include <stdio.h>
#include <stdlib.h>

/* libpq's messages quote the parts of a URL that it cannot use. A password with a bare @ or / in it
 * spills into the host, port or database, so such URLs are refused here without being quoted. */
static bool is_well_formed(const char *url)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool sound = options != NULL;
    for (const PQconninfoOption *option = options; sound && option->keyword; option++) {
        const char *value = option->val;
        if (!value)
            continue;
        if (strcmp(option->keyword, "port") == 0)
            sound = value[strspn(value, "0123456789,")] == '\0';
        else if (strcmp(option->keyword, "host") == 0 || strcmp(option->keyword, "dbname") == 0)
            sound = !strchr(value, '@');
    }
    PQconninfoFree(options);
    return sound;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

/* `number`, unless NULL, receives the first value of the script's last statement. */
static bool execute(struct driver *driver, PGconn *connection, const char *script, int *number)
{
    PGresult *result = PQexec(connection, script);
    ExecStatusType status = PQresultStatus(result);
    bool done = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
    if (!done)
        driver_fail(driver, "%s", PQerrorMessage(connection));
    else if (number && PQntuples(result) > 0)
        *number = (int)strtol(PQgetvalue(result, 0, 0), NULL, 10);
    PQclear(result);
    return done;
}

/* The lock makes nodes that start together take turns, so the first one does the work. */
static bool migrate(struct driver *driver, PGconn *connection)
{
    int exists = 0;
    int version = 0;
    if (!execute(driver, connection,
                 "BEGIN ISOLATION LEVEL READ COMMITTED;"
                 "SET LOCAL idle_in_transaction_session_timeout = '10s';"
                 "SELECT pg_advisory_xact_lock(1886151011, 1);"
                 "SELECT count(*) FROM pg_class "
                 "WHERE relname = 'placer_schema' AND pg_table_is_visible(oid)",
                 &exists) ||
        !execute(driver, connection,
                 exists ? "SELECT version FROM placer_schema"
                        : "CREATE TABLE placer_schema (version integer NOT NULL);"
                          "INSERT INTO placer_schema VALUES (0)",
                 &version))
        return false;
    if (version < 0 || version > SCHEMA_VERSION) {
        driver_fail(driver, SCHEMA_TOO_NEW, version, SCHEMA_VERSION);
        return false;
    }
    for (; version < SCHEMA_VERSION; version++)
        if (!execute(driver, connection, schema_steps[version][DIALECT_POSTGRES], NULL) ||
            !execute(driver, connection, "UPDATE placer_schema SET version = version + 1", NULL))
            return false;
    return execute(driver, connection, "COMMIT", NULL);
}

PGconn *postgres_connect(struct driver *driver, const char *url)
{
    if (!is_well_formed(url)) {
        driver_fail(driver, "the URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/"
                            "DATABASE?NAME=VALUE; write @ / %% in a password as %%40 %%2F %%25");
        return NULL;
    }
    /* The URL comes last, so it may override the rest. */
    const char *keywords[] = {"connect_timeout", "tcp_user_timeout", "fallback_application_name",
                              "client_encoding", "dbname",           NULL};
    const char *values[] = {"3", "10000", "placerd", "UTF8", url, NULL};
    PGconn *connection = PQconnectdbParams(keywords, values, 1);
    if (PQstatus(connection) == CONNECTION_OK) {
        PQsetNoticeProcessor(connection, ignore_notice, NULL);
        if (migrate(driver, connection) && execute(driver, connection, "LISTEN placer_jobs", NULL))
            return connection;
    }
    driver_fail(driver, "%s", connection ? PQerrorMessage(connection) : "out of memory");
    PQfinish(connection);
    return NULL;
}
