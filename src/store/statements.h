/* Every statement of the store, written once for both databases. */
#ifndef STORE_STATEMENTS_H
#define STORE_STATEMENTS_H

#include <stdbool.h>

enum dialect { DIALECT_SQLITE, DIALECT_POSTGRES, DIALECTS };

enum statement {
    SQL_BEGIN,
    SQL_BEGIN_WRITING,
    SQL_CLOCK,
    SQL_COMMIT,
    SQL_LOCK_QUEUE,
    SQL_LAST_POSITION,
    SQL_COUNT_NEWCOMERS,
    SQL_COUNT_QUEUED,
    SQL_COUNT_BY_OWNER,
    SQL_INSERT,
    SQL_INSERT_BODY,
    SQL_INSERT_DETAILS,
    SQL_INSERT_LABEL,
    SQL_ANNOUNCE,
    SQL_FIND_KEY,
    SQL_READ,
    SQL_READ_BODY,
    SQL_LIST,
    SQL_LIST_SUCCEEDED,
    SQL_LIST_STATE,
    SQL_LIST_LABEL,
    SQL_LIST_PREFIX,
    SQL_COUNT_LABEL,
    SQL_CLAIM,
    SQL_CLAIM_DUE,
    SQL_NEXT_DEADLINE,
    SQL_RENEW,
    SQL_CHECKPOINT,
    SQL_RELEASE,
    SQL_FINISH,
    SQL_CANCEL,
    SQL_DELETE,
    SQL_EVICT_FROZEN,
    SQL_RECOVER,
    SQL_EXPIRE,
    SQL_TRIM,
    SQL_USAGE,
    SQL_PROBE,
    SQL_EXPORT,
    SQL_EXPORT_LABELS,
    SQL_IMPORT,
    STATEMENTS
};

/* The columns of the statements that give jobs. The last two are not in all of them. */
enum column {
    COLUMN_ID,
    COLUMN_STATE,
    COLUMN_ERROR,
    COLUMN_ATTEMPTS,
    COLUMN_CREATED_AT,
    COLUMN_STARTED_AT,
    COLUMN_FINISHED_AT,
    COLUMN_EXPIRES_AT,
    COLUMN_POSITION,
    COLUMN_CANCEL_REQUESTED,
    COLUMN_SPENT_MS,
    COLUMN_DEADLINE_MS,
    COLUMN_ABOUT,
    COLUMN_REQUEST_ID,
    COLUMN_TRACEPARENT,
    COLUMN_RESULT,
    COLUMN_EXTRA /* The body; for SQL_FIND_KEY, whether it is the same. */
};

enum { STATEMENT_SIZE = 2048, EXPORT_COLUMNS = 23 };

/* False if this database has no need of the statement. */
bool statement_text(enum statement statement, enum dialect dialect, char text[STATEMENT_SIZE]);

#endif
