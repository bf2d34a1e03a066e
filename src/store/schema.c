#include "store/schema.h"

/* Times are milliseconds since 1970. placer_usage adds up to the bytes of the ended jobs.
 * body_bytes is what store_request_charge() gave, which may be more than the body's length. */
#define COLUMNS                                                                                    \
    "id text NOT NULL UNIQUE, owner text NOT NULL, state integer NOT NULL, "                       \
    "error integer NOT NULL, lane integer NOT NULL, priority bigint NOT NULL, "                    \
    "attempts integer NOT NULL, crashes integer NOT NULL DEFAULT 0, "                              \
    "cancel_requested integer NOT NULL DEFAULT 0, spent_ms bigint NOT NULL DEFAULT 0, "            \
    "created_at bigint NOT NULL, started_at bigint, finished_at bigint, expires_at bigint, "       \
    "deadline_at bigint, lease_until bigint, body_bytes bigint NOT NULL, "

/* A job that is stored already ended enters only the first three. */
#define INDEXES                                                                                    \
    "CREATE INDEX placer_by_owner ON placer_jobs (owner, seq);"                                    \
    "CREATE INDEX placer_by_expiry ON placer_jobs (expires_at) WHERE expires_at IS NOT NULL;"      \
    "CREATE UNIQUE INDEX placer_by_key ON placer_jobs (idempotency_key, owner) "                   \
    "WHERE idempotency_key IS NOT NULL;"                                                           \
    "CREATE INDEX placer_by_state ON placer_jobs (state, owner, seq) WHERE state <> 2;"            \
    "CREATE INDEX placer_queue ON placer_jobs (lane, priority DESC, seq) WHERE state = 0;"         \
    "CREATE INDEX placer_queue_by_owner ON placer_jobs (owner) WHERE state = 0;"                   \
    "CREATE INDEX placer_queue_by_deadline ON placer_jobs (deadline_at) "                          \
    "WHERE state = 0 AND deadline_at IS NOT NULL;"                                                 \
    "CREATE INDEX placer_running ON placer_jobs (seq) WHERE state = 1;"

static const char sqlite_1[] =
    "CREATE TABLE placer_jobs (seq integer PRIMARY KEY AUTOINCREMENT, " COLUMNS
    "idempotency_key blob, result blob);"
    "CREATE TABLE placer_bodies (job integer PRIMARY KEY, body blob NOT NULL);"
    "CREATE TABLE placer_usage (bytes bigint NOT NULL, probe blob);"
    "INSERT INTO placer_usage VALUES (0, NULL);" INDEXES
    "CREATE TRIGGER placer_stored AFTER INSERT ON placer_jobs WHEN new.state > 1 BEGIN "
    "UPDATE placer_usage SET probe = NULL, "
    "bytes = bytes + new.body_bytes + coalesce(length(new.result), 0); END;"
    "CREATE TRIGGER placer_ended AFTER UPDATE OF state ON placer_jobs "
    "WHEN old.state < 2 AND new.state > 1 BEGIN UPDATE placer_usage SET probe = NULL, "
    "bytes = bytes + new.body_bytes + coalesce(length(new.result), 0); END;"
    "CREATE TRIGGER placer_removed AFTER DELETE ON placer_jobs BEGIN "
    "DELETE FROM placer_bodies WHERE job = old.seq; UPDATE placer_usage SET probe = NULL, "
    "bytes = bytes - old.body_bytes - coalesce(length(old.result), 0) WHERE old.state > 1; END;";

/* Usage is spread over a row for each connection, so that nodes do not queue for one counter.
 * Small jobs are kept whole and uncompressed, and a queue needs vacuuming by count, not share. */
static const char postgres_1[] =
    "CREATE TABLE placer_jobs (seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, " COLUMNS
    "idempotency_key bytea, result bytea, body bytea NOT NULL) WITH (toast_tuple_target = 8160, "
    "autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 5000);"
    "CREATE TABLE placer_usage (slot integer PRIMARY KEY, bytes bigint NOT NULL);" INDEXES
    "CREATE FUNCTION placer_count_bytes() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
    "INSERT INTO placer_usage AS u VALUES (pg_backend_pid() % 4096, "
    "coalesce(new.body_bytes + coalesce(length(new.result), 0), "
    "-old.body_bytes - coalesce(length(old.result), 0))) "
    "ON CONFLICT (slot) DO UPDATE SET bytes = u.bytes + excluded.bytes; RETURN NULL; END $$;"
    "CREATE TRIGGER placer_stored AFTER INSERT ON placer_jobs FOR EACH ROW "
    "WHEN (new.state > 1) EXECUTE FUNCTION placer_count_bytes();"
    "CREATE TRIGGER placer_ended AFTER UPDATE OF state ON placer_jobs FOR EACH ROW "
    "WHEN (old.state < 2 AND new.state > 1) EXECUTE FUNCTION placer_count_bytes();"
    "CREATE TRIGGER placer_removed AFTER DELETE ON placer_jobs FOR EACH ROW "
    "WHEN (old.state > 1) EXECUTE FUNCTION placer_count_bytes();";

/* The secret encrypts list cursors. */
static const char sqlite_2[] = "ALTER TABLE placer_usage ADD secret text;"
                               "UPDATE placer_usage SET secret = hex(randomblob(16));";

/* A table that is published for logical replication cannot be updated without a key. */
static const char postgres_2[] =
    "ALTER TABLE placer_schema ADD PRIMARY KEY (version), ADD secret text;"
    "UPDATE placer_schema SET secret = replace(gen_random_uuid()::text, '-', '');";

/* The index is partial so that only a search by label, which repeats the condition, can use it. */
#define LABEL_INDEX                                                                                \
    "CREATE INDEX placer_by_label ON placer_labels (owner, label, job) WHERE job > 0;"

/* A job's name, labels and origin. No job is rewritten, so a store of any size migrates at once. */
static const char sqlite_3[] =
    "CREATE TABLE placer_details (job integer PRIMARY KEY, about blob, request_id text, "
    "traceparent text);"
    "CREATE TABLE placer_labels (job integer, label blob, owner text NOT NULL, "
    "PRIMARY KEY (job, label)) WITHOUT ROWID;" LABEL_INDEX
    "CREATE TRIGGER placer_details_removed AFTER DELETE ON placer_jobs BEGIN "
    "DELETE FROM placer_details WHERE job = old.seq; "
    "DELETE FROM placer_labels WHERE job = old.seq; END;";

/* Nodes of earlier releases go on working beside this, and their deletes remove labels too. */
static const char postgres_3[] =
    "ALTER TABLE placer_jobs ADD about bytea, ADD request_id text, ADD traceparent text;"
    "CREATE TABLE placer_labels (job bigint REFERENCES placer_jobs ON DELETE CASCADE, "
    "label bytea, owner text NOT NULL, PRIMARY KEY (job, label));" LABEL_INDEX;

const char *const schema_steps[SCHEMA_VERSION][DIALECTS] = {
    {sqlite_1, postgres_1}, {sqlite_2, postgres_2}, {sqlite_3, postgres_3}};

const char schema_add_stand_ins[] =
    "CREATE TEMP TABLE placer_details (job, about, request_id, traceparent);"
    "CREATE TEMP TABLE placer_labels (job, label, owner);";

const char schema_drop_stand_ins[] =
    "DROP TABLE IF EXISTS temp.placer_details; DROP TABLE IF EXISTS temp.placer_labels;";
