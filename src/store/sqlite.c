/* The SQLite driver. One connection reads, writes and checkpoints: before 3.51.3, a checkpoint
 * that races another connection's write can corrupt the file. */
#include "store/driver.h"
#include "store/schema.h"
#include "store/sqlite_room.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { GROWTH_BYTES = 64 << 10 };

struct sqlite {
    struct driver driver;
    int log;
    int directory; /* Holds the lock. */
    sqlite3 *db;
    sqlite3_stmt *prepared[STATEMENTS];
    int version; /* Of its format. It lags for as long as there is no room to migrate. */
    int64_t page_bytes;
    int64_t committed_bytes; /* The size of the database, with what is in the log. */
    int64_t file_bytes;      /* The disk space that it is known to have. */
    int64_t changes;         /* SQLite's count of them when the transaction began. */
};

static enum store_fault fault_of(int code)
{
    switch (code) {
    case SQLITE_FULL:
    case SQLITE_IOERR_WRITE: /* How SQLite reports a quota, or a limit on the size of files. */
    case SQLITE_IOERR_SHMSIZE:
        return STORE_NO_ROOM;
    case SQLITE_TOOBIG:
        return STORE_TOO_LARGE;
    default:
        return STORE_UNAVAILABLE;
    }
}

static bool check(struct sqlite *sqlite, int code)
{
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return true;
    char message[STORE_ERROR_SIZE];
    int cause = sqlite3_system_errno(sqlite->db);
    if ((code & 0xff) == SQLITE_IOERR && cause)
        snprintf(message, sizeof message, "%s (%s)", sqlite3_errstr(code), strerror(cause));
    else
        snprintf(message, sizeof message, "%s", sqlite3_errmsg(sqlite->db));
    driver_fail_as(&sqlite->driver, fault_of(code), message);
    return false;
}

static int bind_value(sqlite3_stmt *prepared, int index, const struct sql_value *value)
{
    if (value->null)
        return sqlite3_bind_null(prepared, index);
    if (value->type == SQL_INTEGER)
        return sqlite3_bind_int64(prepared, index, value->integer);
    if (value->type == SQL_TEXT)
        return sqlite3_bind_text(prepared, index, value->data, (int)value->length, SQLITE_STATIC);
    return sqlite3_bind_blob64(prepared, index, value->data, value->length, SQLITE_STATIC);
}

static bool deliver_row(sqlite3_stmt *prepared, struct sql_sink sink)
{
    struct sql_value columns[SQL_MAX_VALUES] = {0};
    for (int i = 0; i < sqlite3_column_count(prepared); i++) {
        int type = sqlite3_column_type(prepared, i);
        if (type == SQLITE_NULL) {
            columns[i].null = true;
        } else if (type == SQLITE_INTEGER) {
            columns[i].integer = sqlite3_column_int64(prepared, i);
        } else {
            const char *data = sqlite3_column_blob(prepared, i);
            size_t length = (size_t)sqlite3_column_bytes(prepared, i);
            if (!data && length > 0)
                return false;
            columns[i] = sql_bytes(data ? data : "", length);
        }
    }
    return sink.row(sink.context, columns);
}

static void run(struct driver *driver, enum statement statement, const struct sql_value *values,
                size_t count, struct sql_sink sink)
{
    struct sqlite *sqlite = (struct sqlite *)driver;
    sqlite3_stmt *prepared = sqlite->prepared[statement];
    if (driver->failed || !prepared)
        return;
    driver->statements++;
    int code = SQLITE_OK;
    int used = sqlite3_bind_parameter_count(prepared);
    for (int i = 0; i < used && (size_t)i < count && code == SQLITE_OK; i++)
        code = bind_value(prepared, i + 1, &values[i]);
    if (code == SQLITE_OK)
        while ((code = sqlite3_step(prepared)) == SQLITE_ROW)
            if (sink.row && !deliver_row(prepared, sink))
                driver_fail(driver, "out of memory");
    if (check(sqlite, code) && sink.changed)
        *sink.changed += sqlite3_changes(sqlite->db);
    sqlite3_reset(prepared);
    sqlite3_clear_bindings(prepared);
}

static bool execute(struct sqlite *sqlite, const char *script)
{
    return check(sqlite, sqlite3_exec(sqlite->db, script, NULL, NULL, NULL));
}

static int read_number(void *context, int count, char **values, char **names)
{
    (void)count;
    (void)names;
    *(int64_t *)context = strtoll(values[0], NULL, 10);
    return 0;
}

/* 0 if the transaction has failed. */
static int64_t number_of(struct sqlite *sqlite, const char *query)
{
    int64_t number = 0;
    if (!sqlite->driver.failed)
        check(sqlite, sqlite3_exec(sqlite->db, query, read_number, &number, NULL));
    return number;
}

static int64_t database_bytes(struct sqlite *sqlite)
{
    return number_of(sqlite, "PRAGMA page_count") * sqlite->page_bytes;
}

static void grow(struct sqlite *sqlite, int64_t bytes)
{
    if (sqlite->driver.failed || bytes <= sqlite->file_bytes)
        return;
    bytes = roundup(bytes, GROWTH_BYTES);
    if (room_grow_database(sqlite->db, bytes))
        sqlite->file_bytes = bytes;
    else
        driver_fail_as(&sqlite->driver, STORE_NO_ROOM, "the disk is full: jobs.db cannot grow");
}

static void keep_free(struct driver *driver, int64_t bytes)
{
    struct sqlite *sqlite = (struct sqlite *)driver;
    int64_t free_bytes = number_of(sqlite, "PRAGMA freelist_count") * sqlite->page_bytes;
    grow(sqlite, database_bytes(sqlite) - free_bytes + bytes);
    /* Or a new job's name and labels would go to the stand-ins, and be lost. */
    if (sqlite->version < SCHEMA_VERSION)
        driver_fail_as(driver, STORE_NO_ROOM, "the disk is full: jobs.db cannot be migrated");
}

static void roll_back(struct sqlite *sqlite)
{
    if (!sqlite3_get_autocommit(sqlite->db))
        sqlite3_exec(sqlite->db, "ROLLBACK", NULL, NULL, NULL);
    if (sqlite->driver.fault == STORE_NO_ROOM)
        room_empty_log(sqlite->db, sqlite->log);
}

static bool take_step(struct sqlite *sqlite)
{
    char ending[64];
    snprintf(ending, sizeof ending, "PRAGMA user_version = %d; COMMIT", sqlite->version + 1);
    if (execute(sqlite, "BEGIN IMMEDIATE") &&
        execute(sqlite, schema_steps[sqlite->version][DIALECT_SQLITE]))
        grow(sqlite, database_bytes(sqlite));
    if (!sqlite->driver.failed && execute(sqlite, ending))
        return true;
    roll_back(sqlite);
    return false;
}

/* Takes the steps that there is room for. False on any other failure. */
static bool migrate(struct sqlite *sqlite)
{
    struct driver *driver = &sqlite->driver;
    if (!execute(sqlite, schema_drop_stand_ins))
        return false;
    while (sqlite->version < SCHEMA_VERSION && take_step(sqlite))
        sqlite->version++;
    if (sqlite->version == SCHEMA_VERSION)
        return true;
    if (execute(sqlite, schema_add_stand_ins) && driver->fault == STORE_NO_ROOM &&
        sqlite->version >= SCHEMA_OLDEST_USABLE)
        driver->failed = false;
    return !driver->failed;
}

static void begin(struct driver *driver, bool writes)
{
    struct sqlite *sqlite = (struct sqlite *)driver;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    driver->now = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    driver->failed = false;
    if (writes && sqlite->version < SCHEMA_VERSION)
        migrate(sqlite);
    sqlite->changes = sqlite3_total_changes(sqlite->db);
    run(driver, writes ? SQL_BEGIN_WRITING : SQL_BEGIN, NULL, 0, (struct sql_sink){0});
}

static void flush(struct driver *driver)
{
    (void)driver; /* Nothing is put off. */
}

static void commit(struct driver *driver)
{
    struct sqlite *sqlite = (struct sqlite *)driver;
    bool wrote = sqlite3_total_changes(sqlite->db) != sqlite->changes;
    int64_t bytes = wrote ? database_bytes(sqlite) : 0;
    if (bytes > sqlite->committed_bytes)
        grow(sqlite, bytes);
    run(driver, SQL_COMMIT, NULL, 0, (struct sql_sink){0});
    if (driver->failed)
        roll_back(sqlite);
    else if (wrote)
        sqlite->committed_bytes = bytes;
    /* Either may have led to a checkpoint. */
    if ((wrote || driver->failed) && !room_grow_database(sqlite->db, sqlite->file_bytes))
        sqlite->file_bytes = 0;
}

static void close_driver(struct driver *driver)
{
    struct sqlite *sqlite = (struct sqlite *)driver;
    for (size_t i = 0; i < STATEMENTS; i++)
        sqlite3_finalize(sqlite->prepared[i]);
    sqlite3_close(sqlite->db);
    if (sqlite->log >= 0) {
        room_reserve_log(sqlite->log); /* Closing has emptied it. */
        close(sqlite->log);
    }
    if (sqlite->directory >= 0)
        close(sqlite->directory);
    free(sqlite);
}

static const struct driver_methods methods = {.begin = begin,
                                              .run = run,
                                              .flush = flush,
                                              .keep_free = keep_free,
                                              .commit = commit,
                                              .close = close_driver};

static bool make_directories(const char *directory)
{
    char path[PATH_MAX];
    size_t length = (size_t)snprintf(path, sizeof path, "%s/", directory);
    if (length >= sizeof path) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (size_t i = 1; i < length; i++) {
        if (path[i] != '/')
            continue;
        path[i] = '\0';
        if (access(path, F_OK) != 0 && mkdir(path, 0700) != 0 && errno != EEXIST)
            return false;
        path[i] = '/';
    }
    return true;
}

static bool lock_directory(struct sqlite *sqlite, const char *directory, bool create)
{
    if (!create || make_directories(directory))
        sqlite->directory = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (sqlite->directory >= 0 && flock(sqlite->directory, LOCK_EX | LOCK_NB) == 0)
        return true;
    driver_fail(&sqlite->driver, "%s",
                errno == EWOULDBLOCK ? "it is in use by another placerd" : strerror(errno));
    return false;
}

static void now_ms(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    (void)arguments;
    const struct driver *driver = sqlite3_user_data(context);
    sqlite3_result_int64(context, driver->now);
}

static bool open_database(struct sqlite *sqlite, const char *directory, bool create)
{
    struct stat status;
    sqlite->driver.was_blank =
        fstatat(sqlite->directory, "jobs.db", &status, 0) == 0 && status.st_size == 0;
    /* SQLite would let everyone read the file, and gives its logs the same mode. */
    int file =
        openat(sqlite->directory, "jobs.db", O_RDWR | (create ? O_CREAT : 0) | O_CLOEXEC, 0600);
    if (file < 0) {
        driver_fail(&sqlite->driver, "jobs.db: %s", strerror(errno));
        return false;
    }
    close(file);
    char path[PATH_MAX + sizeof "/jobs.db"];
    snprintf(path, sizeof path, "%s/jobs.db", directory);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    /* Deterministic within a statement, which lets an index use it as a bound. */
    return check(sqlite, sqlite3_open_v2(path, &sqlite->db, flags, NULL)) &&
           check(sqlite, sqlite3_extended_result_codes(sqlite->db, true)) &&
           check(sqlite, sqlite3_busy_timeout(sqlite->db, 1000)) &&
           check(sqlite, sqlite3_create_function(sqlite->db, "now_ms", 0,
                                                 SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                                 &sqlite->driver, now_ms, NULL, NULL));
}

static bool read_format(struct sqlite *sqlite)
{
    sqlite->version = (int)number_of(sqlite, "PRAGMA user_version");
    if (sqlite->version < 0 || sqlite->version > SCHEMA_VERSION)
        driver_fail(&sqlite->driver, SCHEMA_TOO_NEW, sqlite->version, SCHEMA_VERSION);
    return !sqlite->driver.failed;
}

static bool configure(struct sqlite *sqlite)
{
    if (!execute(sqlite, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                         "PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY;"
                         "PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432;"
                         "PRAGMA cache_size = -6000"))
        return false;
    /* The log's files outlast a stop, since the disk may have no room for them at the next start.
     */
    int persist = 1;
    sqlite3_file_control(sqlite->db, "main", SQLITE_FCNTL_PERSIST_WAL, &persist);
    sqlite->page_bytes = number_of(sqlite, "PRAGMA page_size");
    sqlite->committed_bytes = database_bytes(sqlite);
    sqlite->log = room_open_log(sqlite->directory);
    room_reserve_log(sqlite->log);
    return !sqlite->driver.failed;
}

static int read_secret(void *context, int count, char **values, char **names)
{
    (void)count;
    (void)names;
    snprintf(context, SECRET_SIZE, "%s", values[0] ? values[0] : "");
    return 0;
}

static bool load_secret(struct sqlite *sqlite)
{
    /* Until a start finds room for a secret, cursors last for one run. */
    const char *query =
        sqlite->version >= 2 ? "SELECT secret FROM placer_usage" : "SELECT hex(randomblob(16))";
    return check(sqlite, sqlite3_exec(sqlite->db, query, read_secret, sqlite->driver.secret, NULL));
}

static bool prepare_statements(struct sqlite *sqlite)
{
    for (enum statement statement = 0; statement < STATEMENTS; statement++) {
        char text[STATEMENT_SIZE];
        if (statement_text(statement, DIALECT_SQLITE, text) &&
            !check(sqlite, sqlite3_prepare_v3(sqlite->db, text, -1, SQLITE_PREPARE_PERSISTENT,
                                              &sqlite->prepared[statement], NULL)))
            return false;
    }
    return true;
}

struct driver *sqlite_open(const char *directory, bool create, char error[STORE_ERROR_SIZE])
{
    struct sqlite *sqlite = calloc(1, sizeof *sqlite);
    if (!sqlite) {
        snprintf(error, STORE_ERROR_SIZE, "out of memory");
        return NULL;
    }
    sqlite->driver.methods = &methods;
    sqlite->directory = sqlite->log = -1;
    if (lock_directory(sqlite, directory, create) && open_database(sqlite, directory, create) &&
        read_format(sqlite) && configure(sqlite) && migrate(sqlite) && load_secret(sqlite) &&
        prepare_statements(sqlite))
        return &sqlite->driver;
    snprintf(error, STORE_ERROR_SIZE, "cannot open the store in %.200s: %.250s", directory,
             sqlite->driver.error);
    close_driver(&sqlite->driver);
    return NULL;
}
