/* States are 0 queued, 1 running, 2 succeeded, 3 failed and 4 cancelled; lane 3 holds suspects.
 * They are spelt out because a partial index only serves a query that repeats its condition. */
#include "store/statements.h"

#include <assert.h>
#include <string.h>

#define NOTIFY(kind) ", pg_notify('placer_jobs', '" kind "' || id)"

#define DETAIL(column) "(SELECT " column " FROM placer_details WHERE job = seq)"

/* Where the dialects differ. */
static const struct {
    const char *mark;
    const char *text[DIALECTS];
} phrases[] = {
    {"$", {"?", "$"}},
    {"{now}", {"now_ms()", "(date_part('epoch', now()) * 1000)::bigint"}},
    /* SQLite rewrites a whole row at each update, so it keeps bodies and details apart. */
    {"{body}", {"(SELECT body FROM placer_bodies WHERE job = seq)", "body"}},
    {"{body length}", {"(SELECT length(body) FROM placer_bodies WHERE job = seq)", "length(body)"}},
    {"{details}",
     {DETAIL("about") ", " DETAIL("request_id") ", " DETAIL("traceparent"),
      "about, request_id, traceparent"}},
    {"{other columns}", {"", ", body, about, request_id, traceparent"}},
    {"{other values}", {"", ", $14, $15, $16, $17"}},
    /* Rows chosen once, passing over those that another node is working on. */
    {"{among}", {"IN (", "= ANY (ARRAY("}},
    {"{unlocked}", {")", "FOR UPDATE SKIP LOCKED))"}},
    {"{chosen}", {")", "))"}},
    /* Given an equality, PostgreSQL may walk every owner's jobs by position to find one's page. */
    {"{page}",
     {"owner = ?1 AND seq < ?2 ORDER BY seq DESC",
      "owner >= $1 AND (owner, seq) < ($1, $2) ORDER BY owner DESC, seq DESC"}},
    {"{label page}",
     {"label = ?7 AND job < ?2 ORDER BY job DESC",
      "label >= $7 AND (label, job) < ($7, $2) ORDER BY label DESC, job DESC"}},
    {"{tell state}", {"", NOTIFY("s")}},
    {"{tell stop}", {"", NOTIFY("c")}},
    {"{tell plan}", {"", NOTIFY("p")}},
    {"{tell work}", {"", ", pg_notify('placer_jobs', 'w')"}},
};

#define JOB                                                                                        \
    "id, state, error, attempts, created_at, started_at, finished_at, expires_at, seq, "           \
    "cancel_requested, spent_ms, deadline_at - {now}, {details}"

/* Adding nothing to a column keeps a planner that has no statistics yet on the index of ids. */
#define OWNED "id = $1 AND owner || '' = $2"
#define HELD "id = $1 AND attempts = $2 AND state + 0 = 1"

#define END_IF(condition, ttl)                                                                     \
    "finished_at = CASE WHEN " condition " THEN {now} END, "                                       \
    "expires_at = CASE WHEN " condition " THEN {now} + " ttl " END"
#define END_IF_CANCELLED END_IF("cancel_requested = 1", "$4")
#define END_IF_QUEUED END_IF("state = 0", "$3")
#define END_IF_GIVEN_UP END_IF("cancel_requested = 1 OR crashes + 1 >= $1", "$3")

/* The lists share their parameters, which listing.c describes. */
#define LISTED "SELECT " JOB ", substr(result, 1, CAST($4 AS integer)) FROM placer_jobs WHERE "
#define HAS_STATE(state) "($5 = 5 OR " state " + 0 = $5)"
#define HAS_LABELS(job)                                                                            \
    "($6 = 0 OR $6 = (SELECT count(*) FROM placer_labels own WHERE own.job = " job " AND "         \
    "own.label IN ($8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, "      \
    "$23)))"
#define LIST(condition) LISTED condition " {page} LIMIT $3"
#define LABELLED "SELECT job FROM placer_labels found WHERE job > 0 AND owner = $1 AND "
#define STATE_OF_FOUND "(SELECT state FROM placer_jobs WHERE seq = found.job)"

#define CLAIM(choice)                                                                              \
    "UPDATE placer_jobs SET state = 1, attempts = attempts + 1, lease_until = {now} + $1, "        \
    "started_at = coalesce(started_at, {now}) "                                                    \
    "WHERE seq {among} SELECT seq FROM placer_jobs WHERE state = 0 AND " choice " LIMIT $2 "       \
    "{unlocked} RETURNING " JOB ", result, {body} {tell state}"

#define LOAD "count(*), CAST(sum(body_bytes) AS bigint)"

#define COPIED                                                                                     \
    "id, owner, idempotency_key, error, lane, priority, attempts, crashes, cancel_requested, "     \
    "spent_ms, created_at, started_at, finished_at, expires_at, deadline_at, result"

/* A statement has one text for both databases, or its own for each that needs it. */
static const struct {
    const char *both, *sqlite, *postgres;
} statements[STATEMENTS] = {
    [SQL_BEGIN] = {.sqlite = "BEGIN", .postgres = "BEGIN ISOLATION LEVEL READ COMMITTED"},
    /* A transaction that has read does not wait for the write lock: it fails at once. */
    [SQL_BEGIN_WRITING] = {.sqlite = "BEGIN IMMEDIATE"},
    /* Settings last for the transaction, so they hold behind a pooler too. The timeouts keep a
     * frozen node's locks from stopping the others. The rest pins every plan to its index: a queue
     * changes size far faster than its statistics. */
    [SQL_CLOCK] = {.postgres = "SELECT {now}, set_config('lock_timeout', '4s', true), "
                               "set_config('idle_in_transaction_session_timeout', '3s', true), "
                               "set_config('plan_cache_mode', 'force_generic_plan', true), "
                               "set_config('enable_seqscan', 'off', true), "
                               "set_config('enable_bitmapscan', 'off', true), "
                               "set_config('enable_sort', 'off', true), "
                               "set_config('jit', 'off', true), "
                               "CASE WHEN current_setting('synchronous_commit') = 'off' "
                               "THEN set_config('synchronous_commit', 'on', true) END"},
    [SQL_COMMIT] = {.both = "COMMIT"},
    [SQL_LOCK_QUEUE] = {.postgres = "SELECT pg_advisory_xact_lock(1886151011, 2)"},
    [SQL_LAST_POSITION] = {.both = "SELECT max(seq) FROM placer_jobs"},
    [SQL_COUNT_QUEUED] = {.both = "SELECT count(*) FROM placer_jobs WHERE state = 0"},
    [SQL_COUNT_NEWCOMERS] = {.both = "SELECT " LOAD " FROM placer_jobs WHERE seq > $1 "
                                     "AND seq <= $1 + $2 AND state + 0 = 0"},
    [SQL_COUNT_BY_OWNER] = {.both = "SELECT " LOAD ", owner FROM placer_jobs WHERE state = 0 "
                                    "GROUP BY owner"},
    [SQL_INSERT] =
        {.both = "INSERT INTO placer_jobs (id, owner, idempotency_key, state, error, lane, "
                 "priority, attempts, created_at, started_at, finished_at, expires_at, "
                 "lease_until, deadline_at, body_bytes, result {other columns}) "
                 "VALUES ($1, $2, $3, $4, $5, $6, $7, CASE WHEN $4 > 0 THEN 1 ELSE 0 END, "
                 "{now} - $8, CASE WHEN $4 > 0 THEN {now} - $9 END, "
                 "CASE WHEN $4 > 1 THEN {now} END, CASE WHEN $4 > 1 THEN {now} + $10 END, "
                 "CASE WHEN $4 = 1 THEN {now} + $10 END, {now} + $11, $12, $13 {other values}) "
                 "ON CONFLICT DO NOTHING"},
    [SQL_INSERT_BODY] = {.sqlite = "INSERT INTO placer_bodies "
                                   "SELECT last_insert_rowid(), $1 WHERE changes() = 1"},
    [SQL_INSERT_DETAILS] = {.sqlite = "INSERT INTO placer_details "
                                      "SELECT last_insert_rowid(), $1, $2, $3 WHERE changes() = 1"},
    [SQL_INSERT_LABEL] = {.both = "INSERT INTO placer_labels SELECT seq, $2, owner "
                                  "FROM placer_jobs WHERE id = $1 ON CONFLICT DO NOTHING"},
    [SQL_ANNOUNCE] = {.postgres = "SELECT pg_notify('placer_jobs', $1)"},
    [SQL_FIND_KEY] = {.both = "SELECT " JOB ", NULL, CASE WHEN {body} = $4 THEN 1 "
                              "WHEN {body length} - 1 = $5 "
                              "AND substr({body}, 1, CAST($5 AS integer)) = "
                              "substr($4, 1, CAST($5 AS integer)) THEN 1 ELSE 0 END "
                              "FROM placer_jobs WHERE idempotency_key = $1 AND owner || '' = $2 "
                              "AND id <> $3"},
    [SQL_READ] = {.both = "SELECT " JOB ", substr(result, 1, CAST($3 AS integer)) "
                          "FROM placer_jobs WHERE " OWNED},
    [SQL_READ_BODY] = {.both = "SELECT " JOB ", NULL, {body} FROM placer_jobs WHERE " OWNED},
    [SQL_LIST] = {.both = LIST("")},
    [SQL_LIST_SUCCEEDED] = {.both = LIST("state = 2 AND")},
    [SQL_LIST_STATE] = {.both = LIST("state <> 2 AND state = $5 AND " HAS_LABELS("seq") " AND")},
    [SQL_LIST_LABEL] =
        {.both = LISTED "seq {among} " LABELLED HAS_LABELS("found.job") " AND " HAS_STATE(
             STATE_OF_FOUND) " AND {label page} LIMIT $3 {chosen} ORDER BY seq DESC"},
    [SQL_LIST_PREFIX] = {.both = LISTED
                         "seq {among} SELECT seq FROM placer_jobs "
                         "WHERE id >= $7 AND id < $7 || 'g' {chosen} AND owner || '' = $1 "
                         "AND seq + 0 < $2 AND " HAS_STATE("state") " AND " HAS_LABELS(
                             "seq") " ORDER BY seq DESC LIMIT $3"},
    [SQL_COUNT_LABEL] = {.both =
                             "SELECT count(*) FROM (" LABELLED "{label page} LIMIT $3) AS newest"},
    [SQL_CLAIM] = {.both = CLAIM("lane = $3 AND priority >= $4 ORDER BY priority DESC, seq")},
    [SQL_CLAIM_DUE] = {.both = CLAIM("lane <> 3 AND deadline_at <= {now} + $3 "
                                     "AND {body length} BETWEEN $4 AND $5 ORDER BY deadline_at")},
    [SQL_NEXT_DEADLINE] = {.both = "SELECT deadline_at - {now} FROM placer_jobs WHERE state = 0 "
                                   "AND lane <> 3 AND deadline_at IS NOT NULL "
                                   "ORDER BY deadline_at LIMIT 1"},
    [SQL_RENEW] = {.both = "UPDATE placer_jobs SET spent_ms = $3, lease_until = {now} + $4 "
                           "WHERE " HELD " RETURNING " JOB ", NULL"},
    [SQL_CHECKPOINT] = {.both = "UPDATE placer_jobs SET spent_ms = $3, lease_until = {now} + $4, "
                                "result = $5 WHERE " HELD " RETURNING " JOB ", NULL {tell plan}"},
    [SQL_RELEASE] = {.both = "UPDATE placer_jobs SET spent_ms = $3, result = coalesce($5, result), "
                             "state = CASE WHEN cancel_requested = 1 THEN 4 ELSE 0 END, "
                             "lease_until = NULL, " END_IF_CANCELLED " WHERE " HELD
                             " RETURNING " JOB ", NULL {tell state} {tell work}"},
    [SQL_FINISH] = {.both = "UPDATE placer_jobs SET result = coalesce($6, result), "
                            "state = CASE WHEN cancel_requested = 1 THEN 4 ELSE $3 END, "
                            "error = CASE WHEN cancel_requested = 1 THEN 0 ELSE $4 END, "
                            "lease_until = NULL, finished_at = {now}, expires_at = {now} + $5 "
                            "WHERE " HELD " RETURNING " JOB ", NULL {tell state}"},
    [SQL_CANCEL] = {.both = "UPDATE placer_jobs SET cancel_requested = 1, "
                            "state = CASE WHEN state = 0 THEN 4 ELSE state END, " END_IF_QUEUED
                            " WHERE " OWNED " AND state + 0 < 2 "
                            "RETURNING " JOB ", NULL {tell stop}"},
    [SQL_DELETE] = {.both = "DELETE FROM placer_jobs WHERE " OWNED " RETURNING " JOB
                            ", NULL {tell stop}"},
    /* The server's timeouts do not run in the middle of a pipeline, so a node that freezes there
     * would keep its locks for ever. Ends such sessions once they have been silent for $1. */
    [SQL_EVICT_FROZEN] = {.postgres = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity a "
                                      "WHERE usename = session_user AND state = 'active' "
                                      "AND datname = current_database() "
                                      "AND wait_event IN ('ClientRead', 'ClientWrite') "
                                      "AND query_start < now() - $1 * interval '1 ms' "
                                      "AND EXISTS (SELECT FROM pg_locks l WHERE l.pid = a.pid "
                                      "AND (locktype = 'advisory' AND classid = 1886151011 "
                                      "OR relation = 'placer_jobs'::regclass "
                                      "AND mode = 'RowExclusiveLock'))"},
    [SQL_RECOVER] = {.both =
                         "UPDATE placer_jobs SET crashes = crashes + 1, lease_until = NULL, "
                         "state = CASE WHEN cancel_requested = 1 THEN 4 "
                         "WHEN crashes + 1 >= $1 THEN 3 ELSE 0 END, "
                         "error = CASE WHEN cancel_requested = 0 AND crashes + 1 >= $1 "
                         "THEN 1 ELSE 0 END, "
                         "lane = CASE WHEN crashes + 1 >= $2 THEN 3 ELSE lane END, " END_IF_GIVEN_UP
                         " WHERE seq {among} SELECT seq FROM placer_jobs "
                         "WHERE state = 1 AND lease_until < {now} + $4 {unlocked} "
                         "RETURNING " JOB ", NULL {tell state} {tell work}"},
    [SQL_EXPIRE] = {.both = "DELETE FROM placer_jobs WHERE seq {among} SELECT seq FROM placer_jobs "
                            "WHERE expires_at <= {now} ORDER BY expires_at LIMIT $1 {unlocked}"},
    /* The oldest ended jobs whose sizes add up to $2, sparing those that ended within $3. */
    [SQL_TRIM] =
        {.both = "DELETE FROM placer_jobs WHERE seq {among} SELECT seq FROM placer_jobs "
                 "WHERE seq {among} SELECT seq FROM (SELECT seq, finished_at, "
                 "sum(size) OVER (ORDER BY expires_at ROWS UNBOUNDED PRECEDING) - size AS freed "
                 "FROM (SELECT seq, finished_at, expires_at, "
                 "body_bytes + coalesce(length(result), 0) AS size FROM placer_jobs "
                 "WHERE expires_at IS NOT NULL ORDER BY expires_at LIMIT $1) AS oldest) AS summed "
                 "WHERE freed < $2 AND finished_at < {now} - $3 {chosen} {unlocked}"},
    [SQL_USAGE] = {.both = "SELECT CAST(sum(bytes) AS bigint) FROM placer_usage"},
    [SQL_PROBE] = {.sqlite = "UPDATE placer_usage SET probe = randomblob(8)",
                   .postgres = "UPDATE placer_schema SET version = version"},
    [SQL_EXPORT] = {.sqlite = "SELECT " COPIED ", {body}, CASE WHEN state = 1 THEN 0 ELSE state "
                              "END, {details}, body_bytes, seq FROM placer_jobs WHERE seq > $1 "
                              "ORDER BY seq LIMIT $2"},
    [SQL_EXPORT_LABELS] = {.sqlite = "SELECT id, label FROM placer_jobs JOIN placer_labels "
                                     "ON job = seq WHERE seq > $1 AND seq <= $2"},
    [SQL_IMPORT] = {.postgres =
                        "INSERT INTO placer_jobs (" COPIED ", body, state, {details}, body_bytes) "
                        "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, "
                        "$14, $15, $16, $17, $18, $19, $20, $21, $22) "
                        "ON CONFLICT DO NOTHING"},
};

/* The text that stands for the start of `*source`, which moves past it. */
static const char *next_piece(const char **source, enum dialect dialect, size_t *length)
{
    for (size_t i = 0; i < sizeof phrases / sizeof *phrases; i++) {
        size_t mark_length = strlen(phrases[i].mark);
        if (strncmp(*source, phrases[i].mark, mark_length) == 0) {
            *source += mark_length;
            *length = strlen(phrases[i].text[dialect]);
            return phrases[i].text[dialect];
        }
    }
    const char *piece = *source;
    *length = 1 + strcspn(piece + 1, "${");
    *source += *length;
    return piece;
}

bool statement_text(enum statement statement, enum dialect dialect, char text[STATEMENT_SIZE])
{
    const char *source = statements[statement].both;
    if (!source)
        source = dialect == DIALECT_SQLITE ? statements[statement].sqlite
                                           : statements[statement].postgres;
    if (!source)
        return false;
    size_t used = 0;
    while (*source) {
        size_t length;
        const char *piece = next_piece(&source, dialect, &length);
        assert(used + length < STATEMENT_SIZE);
        memcpy(text + used, piece, length);
        used += length;
    }
    text[used] = '\0';
    return true;
}
