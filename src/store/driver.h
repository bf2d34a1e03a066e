/* What the store needs from a database: numbered statements, run in transactions.
 *
 * A driver may put off a statement until the next flush or commit, so that a whole batch costs one
 * round trip. After a failure it passes over everything up to the commit, which reports it. */
#ifndef STORE_DRIVER_H
#define STORE_DRIVER_H

#include "store/statements.h"
#include "store/store.h"

#include <string.h>

enum { SQL_MAX_VALUES = 24 }; /* Parameters of a statement, or columns of a row. */

struct sql_value {
    enum sql_type { SQL_INTEGER, SQL_TEXT, SQL_BYTES } type;
    bool null;
    int64_t integer; /* 0 if null. */
    const char *data;
    size_t length;
};

static inline struct sql_value sql_integer(int64_t integer)
{
    return (struct sql_value){.type = SQL_INTEGER, .integer = integer};
}

static inline struct sql_value sql_bytes(const char *data, size_t length)
{
    return (struct sql_value){.type = SQL_BYTES, .null = !data, .data = data, .length = length};
}

/* A user's text goes as bytes, which a database of any encoding keeps as they are. */
static inline struct sql_value sql_blob(const char *text)
{
    return sql_bytes(text, text ? strlen(text) : 0);
}

static inline struct sql_value sql_text(const char *text)
{
    return (struct sql_value){
        .type = SQL_TEXT, .null = !text, .data = text, .length = text ? strlen(text) : 0};
}

/* Where a statement's results go; any member may be NULL. */
struct sql_sink {
    /* `columns` is lent. False means that memory ran out, and fails the transaction. */
    bool (*row)(void *context, const struct sql_value *columns);
    void *context;
    int64_t *changed; /* The number of rows written is added to it. */
};

/* Sets `*target` to a statement's first value. Leaves it alone if there is no row. */
struct sql_sink integer_sink(int64_t *target);

enum { SECRET_SIZE = 33 }; /* 32 random hexadecimal digits, and a NUL. */

struct driver {
    const struct driver_methods *methods;
    int64_t now; /* The clock of the transaction, known once it has been flushed. */
    uint64_t statements;
    char secret[SECRET_SIZE]; /* The store's own; known within a transaction that has not failed. */
    bool pooled, was_blank;   /* As in store_status. */
    bool failed;
    enum store_fault fault; /* Once failed. */
    bool disconnected;
    bool lock_timed_out;
    bool in_doubt; /* It failed here, but the server may have committed it. */
    char error[STORE_ERROR_SIZE];
};

struct driver_methods {
    void (*begin)(struct driver *driver, bool writes);
    /* Is done with `values` when it returns. */
    void (*run)(struct driver *driver, enum statement statement, const struct sql_value *values,
                size_t count, struct sql_sink sink);
    void (*flush)(struct driver *driver);
    /* Fails the transaction unless it leaves this much free. NULL where that cannot be known. */
    void (*keep_free)(struct driver *driver, int64_t bytes);
    /* Rolls back instead if the transaction has failed. */
    void (*commit)(struct driver *driver);
    void (*close)(struct driver *driver);
    /* NULL where no other node can use the database. */
    int (*notification_fd)(const struct driver *driver);
    bool (*take_notification)(struct driver *driver, enum store_notification *kind,
                              char id[JOB_ID_SIZE]);
};

/* Fails the transaction, as STORE_UNAVAILABLE. The first message is kept, on one line. */
__attribute__((format(printf, 2, 3))) void driver_fail(struct driver *driver, const char *format,
                                                       ...);

void driver_fail_as(struct driver *driver, enum store_fault fault, const char *message);

#define SQL_RUN(driver, statement, sink, ...)                                                      \
    do {                                                                                           \
        const struct sql_value sql_values[] = {__VA_ARGS__};                                       \
        (driver)->methods->run(driver, statement, sql_values,                                      \
                               sizeof sql_values / sizeof *sql_values, sink);                      \
    } while (0)

struct driver *sqlite_open(const char *directory, bool create, char error[STORE_ERROR_SIZE]);
/* If the server is unavailable, gives a driver that is `disconnected`. */
struct driver *postgres_open(const char *url, char error[STORE_ERROR_SIZE]);

#endif
