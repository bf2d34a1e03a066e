/* Copies an SQLite store into PostgreSQL, a page of jobs to a transaction. */
#include "store/internal.h"

#include <stdio.h>

enum { PAGE_JOBS = 200 };

struct copy {
    struct driver *to;
    int64_t position;
    int64_t read;
    int64_t written;
};

static bool import_job(void *context, const struct sql_value *columns)
{
    /* A NULL comes without a type, and PostgreSQL wants one. The last column is the position. */
    static const enum sql_type types[EXPORT_COLUMNS - 1] = {
        [0] = SQL_TEXT,   [1] = SQL_TEXT,   [2] = SQL_BYTES, [15] = SQL_BYTES,
        [16] = SQL_BYTES, [18] = SQL_BYTES, [19] = SQL_TEXT, [20] = SQL_TEXT};
    struct copy *copy = context;
    struct sql_value values[EXPORT_COLUMNS - 1];
    for (size_t i = 0; i < EXPORT_COLUMNS - 1; i++) {
        values[i] = columns[i];
        values[i].type = types[i];
    }
    copy->to->methods->run(copy->to, SQL_IMPORT, values, EXPORT_COLUMNS - 1,
                           (struct sql_sink){.changed = &copy->written});
    copy->position = columns[EXPORT_COLUMNS - 1].integer;
    copy->read++;
    return true;
}

static bool import_label(void *context, const struct sql_value *columns)
{
    struct driver *to = context;
    struct sql_value id = columns[0];
    id.type = SQL_TEXT;
    SQL_RUN(to, SQL_INSERT_LABEL, (struct sql_sink){0}, id, columns[1]);
    return true;
}

bool store_copy(struct store *from, struct store *to, size_t *copied, size_t *skipped,
                char error[STORE_ERROR_SIZE])
{
    struct driver *source = from->driver;
    struct copy copy = {.to = to->driver};
    struct sql_sink sink = {.row = import_job, .context = &copy};
    struct sql_sink labels = {.row = import_label, .context = copy.to};
    *copied = *skipped = 0;
    do {
        copy.read = copy.written = 0;
        source->methods->begin(source, false);
        copy.to->methods->begin(copy.to, true);
        struct sql_value after = sql_integer(copy.position);
        SQL_RUN(source, SQL_EXPORT, sink, after, sql_integer(PAGE_JOBS));
        SQL_RUN(source, SQL_EXPORT_LABELS, labels, after, sql_integer(copy.position));
        source->methods->commit(source);
        copy.to->methods->commit(copy.to);
        if (source->failed || copy.to->failed) {
            snprintf(error, STORE_ERROR_SIZE, "the copy stopped after %zu jobs: %.450s", *copied,
                     source->failed ? source->error : copy.to->error);
            return false;
        }
        *copied += (size_t)copy.written;
        *skipped += (size_t)(copy.read - copy.written);
    } while (copy.read == PAGE_JOBS);
    return true;
}
