/* A page of the list. It walks the index that promises the fewest jobs, and checks the other
 * filters on each. */
#include "store/cursor.h"
#include "store/internal.h"
#include "store/labels.h"

#include <assert.h>
#include <stdlib.h>

/* Counting a label's jobs stops here, and it is taken to be common. */
enum { COMMON_LABEL_JOBS = 2000 };

/* The parameters of the statements, in order. KEY is the label or the prefix that is looked up. */
enum { OWNER, BEFORE, LIMIT, HEAD, STATE, LABEL_COUNT, KEY, LABELS };
enum { PARAMETERS = LABELS + STORE_MOST_LABELS };

_Static_assert(PARAMETERS == 23 && JOB_STATES == 5, "statements.c spells these out");

/* Makes it the KEY, and returns how many jobs have it. */
static int64_t choose_rarest_label(struct driver *driver, struct sql_value *values, size_t count)
{
    int64_t jobs[STORE_MOST_LABELS] = {0};
    values[LIMIT] = sql_integer(COMMON_LABEL_JOBS);
    for (size_t k = 0; k < count; k++) {
        values[KEY] = values[LABELS + k];
        driver->methods->run(driver, SQL_COUNT_LABEL, values, KEY + 1, integer_sink(&jobs[k]));
    }
    driver->methods->flush(driver);
    size_t rarest = 0;
    for (size_t k = 1; k < count; k++)
        rarest = jobs[k] < jobs[rarest] ? k : rarest;
    values[KEY] = values[LABELS + rarest];
    return jobs[rarest];
}

/* Sets the KEY that the statement needs. */
static enum statement choose_statement(struct driver *driver, const struct store_request *request,
                                       struct sql_value *values)
{
    if (request->id_prefix) {
        values[KEY] = sql_text(request->id_prefix);
        return SQL_LIST_PREFIX;
    }
    bool has_index = request->state != JOB_STATES && request->state != JOB_SUCCEEDED;
    if (request->label_count > 0) {
        int64_t jobs = choose_rarest_label(driver, values, request->label_count);
        if (jobs < COMMON_LABEL_JOBS || !has_index)
            return SQL_LIST_LABEL;
    }
    if (has_index)
        return SQL_LIST_STATE;
    return request->state == JOB_SUCCEEDED ? SQL_LIST_SUCCEEDED : SQL_LIST;
}

void listing_send(struct driver *driver, struct store_request *request, struct sql_sink jobs)
{
    int64_t before = INT64_MAX;
    if (request->cursor && !cursor_read(driver->secret, request->cursor, &before)) {
        request->reply.outcome = STORE_BAD_CURSOR;
        return;
    }
    struct sql_value values[PARAMETERS] = {[OWNER] = sql_text(request->owner),
                                           [BEFORE] = sql_integer(before),
                                           [HEAD] = sql_integer(STORE_RESULT_HEAD),
                                           [STATE] = sql_integer(request->state),
                                           [LABEL_COUNT] =
                                               sql_integer((int64_t)request->label_count),
                                           [KEY] = sql_blob(NULL)};
    struct label_hash hashes[STORE_MOST_LABELS];
    for (size_t k = 0; k < STORE_MOST_LABELS; k++)
        values[LABELS + k] = k < request->label_count
                                 ? label_hashed(driver, request->labels[k], &hashes[k])
                                 : sql_blob(NULL);
    enum statement statement = choose_statement(driver, request, values);
    /* One job more than a page, to learn whether another page follows. */
    values[LIMIT] = sql_integer(request->limit + 1);
    driver->methods->run(driver, statement, values, PARAMETERS, jobs);
}

void listing_conclude(const struct driver *driver, struct store_request *request)
{
    struct store_reply *reply = &request->reply;
    reply->more = reply->count > (size_t)request->limit;
    if (!reply->more)
        return;
    assert(request->limit > 0);
    struct job *extra = &reply->rows[--reply->count].job;
    free(extra->result);
    free(extra->about);
    int64_t position = reply->rows[reply->count - 1].job.position;
    if (!cursor_write(driver->secret, position, reply->next_cursor))
        reply->outcome = STORE_FAILED;
}
