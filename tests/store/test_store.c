/* The store's contract. Every test runs on SQLite and on PostgreSQL. */
#include "store/faults.h"
#include "store/labels.h"
#include "store/places.h"
#include "store/store.h"
#include "support/suite.h"

#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct place place;
static struct store_config config;
static struct store *store;
static struct store_request last; /* Holds the reply of ask(). */

static struct store *open_another(void)
{
    char error[STORE_ERROR_SIZE];
    struct store *opened = store_open(&config, error);
    ck_assert_msg(opened, "%s", error);
    return opened;
}

static void reopen(void)
{
    store_close(store);
    store = open_another();
}

static void set_up(void)
{
    place = place_new();
    config = (struct store_config){.directory = place.directory,
                                   .url = place.url,
                                   .queue_limit = 100,
                                   .owner_queue_limit = 100,
                                   .result_ttl_ms = 3600000,
                                   .result_bytes = 1 << 30,
                                   .lease_ms = 3600000,
                                   .max_crashes = 4};
    store = open_another();
}

static void tear_down(void)
{
    store_reply_release(&last.reply);
    store_close(store);
    place_remove(&place);
}

static void pause_ms(int milliseconds)
{
    poll(NULL, 0, milliseconds);
}

static struct store_reply *ask(struct store_request request)
{
    store_reply_release(&last.reply);
    last = request;
    store_apply(store, &last);
    return &last.reply;
}

#define ASK(kind, ...) ask((struct store_request){.action = (kind), __VA_ARGS__})
#define WITH_RESULT(text) .result = (text), .result_length = strlen(text)

static struct store_request insertion(const char *id, const char *owner, enum job_state state)
{
    return (struct store_request){.action = STORE_INSERT,
                                  .id = id,
                                  .owner = owner,
                                  .state = state,
                                  .lane = LANE_LONG,
                                  .body = "body",
                                  .body_length = 4,
                                  .deadline_ms = STORE_NO_DEADLINE};
}

static void insert(const char *id, enum job_state state)
{
    ck_assert_int_eq(ask(insertion(id, "", state))->outcome, STORE_DONE);
}

static const struct job *read_job(const char *id)
{
    const struct store_reply *reply = ASK(STORE_READ, .id = id, .owner = "");
    ck_assert_int_ne(reply->outcome, STORE_FAILED);
    return reply->count ? &reply->rows[0].job : NULL;
}

static struct store_reply *claim(enum lane lane)
{
    return ASK(STORE_CLAIM, .lane = lane, .limit = 1, .priority = INT64_MIN);
}

/* The first letters of the ids. */
static const char *ids_in(const struct store_reply *reply)
{
    static char ids[16];
    ck_assert_int_eq(reply->outcome, STORE_DONE);
    memset(ids, 0, sizeof ids);
    for (size_t i = 0; i < reply->count; i++)
        ids[i] = reply->rows[i].job.id[0];
    return ids;
}

START_TEST(an_insert_answers_with_what_a_read_finds)
{
    for (enum job_state state = JOB_QUEUED; state <= JOB_SUCCEEDED; state++) {
        const char id[] = {(char)('a' + state), '\0'};
        struct store_request request = insertion(id, "", state);
        request.age_ms = 50;
        request.spent_ms = 20;
        struct job said = ask(request)->rows[0].job;
        reopen();
        const struct job *found = read_job(id);
        ck_assert_int_eq(found->state, state);
        ck_assert_int_eq(found->attempts, said.attempts);
        ck_assert_int_eq(found->created_at, said.created_at);
        ck_assert_int_eq(found->started_at, said.started_at);
        ck_assert_int_eq(found->finished_at, said.finished_at);
        ck_assert_int_eq(found->expires_at, said.expires_at);
    }
}
END_TEST

START_TEST(a_large_body_comes_back_byte_for_byte)
{
    enum { SIZE = 3 << 20 };
    static char body[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        body[i] = (char)(i * i >> 7);
    struct store_request request = insertion("a", "", JOB_QUEUED);
    request.body = body;
    request.body_length = SIZE;
    ask(request);
    ck_assert_uint_eq(ASK(STORE_READ_BODY, .id = "a", .owner = "")->rows[0].body_length, SIZE);
    ck_assert(memcmp(last.reply.rows[0].body, body, SIZE) == 0);
    ck_assert(memcmp(claim(LANE_LONG)->rows[0].body, body, SIZE) == 0);
}
END_TEST

START_TEST(owners_see_only_their_own_jobs)
{
    const char *owner = "o'; DROP TABLE placer_jobs; --";
    ask(insertion("a", owner, JOB_QUEUED));
    const enum store_action actions[] = {STORE_READ, STORE_READ_BODY, STORE_CANCEL, STORE_DELETE};
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++) {
        ck_assert_int_eq(ASK(actions[i], .id = "a", .owner = "o")->outcome, STORE_MISSING);
        ck_assert_int_eq(ASK(actions[i], .id = "a", .owner = owner)->outcome, STORE_DONE);
    }
}
END_TEST

START_TEST(a_key_makes_one_job_for_each_owner)
{
    config.queue_limit = 2;
    reopen();
    struct store_request batch[] = {
        insertion("a", "x", JOB_QUEUED), insertion("b", "y", JOB_QUEUED),
        insertion("c", "x", JOB_QUEUED), insertion("d", "x", JOB_SUCCEEDED)};
    const enum store_outcome outcomes[] = {STORE_DONE, STORE_DONE, STORE_REPLAYED,
                                           STORE_KEY_REUSED};
    batch[3].body = "BODY";
    for (size_t i = 0; i < 4; i++) {
        batch[i].key = "\xff key";
        batch[i].next = i < 3 ? &batch[i + 1] : NULL;
    }
    store_apply(store, batch);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_int_eq(batch[i].reply.outcome, outcomes[i]);
        ck_assert_str_eq(batch[i].reply.rows[0].job.id, i == 1 ? "b" : "a");
        store_reply_release(&batch[i].reply);
    }
}
END_TEST

START_TEST(the_limit_and_the_quotas_are_exact)
{
    config.queue_limit = 6;
    config.owner_queue_limit = 2;
    reopen();
    const char *owners[] = {"x", "x", "x", "", "", "", "y", "y"};
    const char *ids[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    struct store_request requests[8];
    bool together = _i;
    for (size_t i = 0; i < 8; i++) {
        requests[i] = insertion(ids[i], owners[i], JOB_QUEUED);
        requests[i].next = together && i < 7 ? &requests[i + 1] : NULL;
    }
    for (size_t i = 0; i < 8; i++) {
        if (!together || i == 0)
            store_apply(store, &requests[i]);
        ck_assert_int_eq(requests[i].reply.outcome, i == 2   ? STORE_QUOTA_FULL
                                                    : i == 7 ? STORE_QUEUE_FULL
                                                             : STORE_DONE);
        store_reply_release(&requests[i].reply);
    }
    ck_assert_int_eq(ASK(STORE_COUNT, .limit = 0)->total, 6);
    claim(LANE_LONG);
    ck_assert_int_eq(ask(insertion("i", "x", JOB_QUEUED))->outcome, STORE_DONE);
}
END_TEST

START_TEST(the_queue_and_each_share_are_limited_in_bytes)
{
    static const char body[200];
    static const struct {
        const char *id, *owner;
        size_t bytes;
        enum store_outcome outcome;
    } jobs[] = {{"a", "x", 30, STORE_DONE},          {"b", "x", 21, STORE_QUOTA_BYTES_FULL},
                {"c", "x", 20, STORE_DONE},          {"d", "y", 51, STORE_QUEUE_BYTES_FULL},
                {"e", "", 49, STORE_DONE},           {"f", "y", 1, STORE_DONE},
                {"g", "", 1, STORE_QUEUE_BYTES_FULL}};
    enum { JOBS = sizeof jobs / sizeof *jobs };
    config.queue_bytes = 100;
    reopen();
    struct store *other = place.url[0] ? open_another() : store;
    struct store_request requests[JOBS];
    bool together = _i;
    for (size_t i = 0; i < JOBS; i++) {
        requests[i] = insertion(jobs[i].id, jobs[i].owner, JOB_QUEUED);
        requests[i].body = body;
        requests[i].body_length = jobs[i].bytes;
        requests[i].next = together && i + 1 < JOBS ? &requests[i + 1] : NULL;
    }
    for (size_t i = 0; i < JOBS; i++) {
        if (!together || i == 0)
            store_apply(i % 2 ? other : store, &requests[i]);
        ck_assert_int_eq(requests[i].reply.outcome, jobs[i].outcome);
        store_reply_release(&requests[i].reply);
    }
    if (other != store)
        store_close(other);
    ck_assert_uint_eq(ASK(STORE_CLAIM, .lane = LANE_LONG, .limit = 9)->count, 4);
    struct store_request large = insertion("h", "x", JOB_QUEUED);
    large.body = body;
    large.body_length = sizeof body;
    ck_assert_int_eq(ask(large)->outcome, STORE_DONE);
    ck_assert_int_eq(ask(insertion("i", "", JOB_QUEUED))->outcome, STORE_QUEUE_BYTES_FULL);
}
END_TEST

START_TEST(a_result_that_can_never_fit_is_no_outage)
{
    insert("a", JOB_RUNNING);
    ASK(STORE_FINISH, .id = "a", .attempt = 1, .state = JOB_SUCCEEDED, .result = "never read",
        .result_length = STORE_MOST_BYTES + 1);
    ck_assert_int_eq(last.reply.outcome, STORE_FAILED);
    ck_assert_int_eq(last.reply.fault, STORE_TOO_LARGE);
    ck_assert(store_status(store)->healthy);
    ASK(STORE_FINISH, .id = "a", .attempt = 1, .state = JOB_FAILED, .error = JOB_RESULT_NOT_STORED);
    ck_assert_int_eq(read_job("a")->error, JOB_RESULT_NOT_STORED);
}
END_TEST

START_TEST(claims_follow_lane_priority_and_age)
{
    const char *ids[] = {"a", "b", "c", "d", "e"};
    const int priorities[] = {0, 7, INT_MIN, 7, 9};
    for (size_t i = 0; i < 5; i++) {
        struct store_request request = insertion(ids[i], "", JOB_QUEUED);
        request.priority = priorities[i];
        request.lane = i == 4 ? LANE_QUICK : LANE_LONG;
        ask(request);
    }
    ck_assert_str_eq(ids_in(ASK(STORE_CLAIM, .lane = LANE_LONG, .limit = 9, .priority = 8)), "");
    const char *order[] = {"b", "d", "a", "c", ""};
    for (size_t i = 0; i < 5; i++)
        ck_assert_str_eq(ids_in(claim(LANE_LONG)), order[i]);
    ck_assert_str_eq(ids_in(claim(LANE_QUICK)), "e");
}
END_TEST

START_TEST(due_jobs_can_be_claimed_out_of_turn)
{
    insert("a", JOB_QUEUED);
    struct store_request soon = insertion("b", "", JOB_QUEUED);
    struct store_request late = insertion("c", "", JOB_QUEUED);
    soon.deadline_ms = 3;
    late.deadline_ms = 3600000;
    ask(soon);
    ask(late);
    static const char large[STORE_SMALL_BODY + 1];
    soon.id = "d";
    soon.body = large;
    soon.body_length = sizeof large;
    ask(soon);
    ck_assert_str_eq(ids_in(ASK(STORE_CLAIM_DUE, .deadline_ms = 5, .large_limit = 9)), "d");
    ck_assert_str_eq(ids_in(ASK(STORE_CLAIM_DUE, .deadline_ms = 5, .limit = 9)), "b");
    ck_assert_int_le(last.reply.rows[0].deadline_ms, 3);
    ck_assert(last.reply.next_deadline_ms > 3000000 && last.reply.next_deadline_ms <= 3600000);
}
END_TEST

START_TEST(only_the_holding_attempt_writes_and_an_end_is_final)
{
    insert("a", JOB_RUNNING);
    ASK(STORE_RENEW, .id = "a", .attempt = 1, .spent_ms = 5, WITH_RESULT("first"));
    ASK(STORE_RELEASE, .id = "a", .attempt = 1, .spent_ms = 40);
    const struct store_row *row = &claim(LANE_LONG)->rows[0];
    ck_assert_int_eq(row->job.attempts, 2);
    ck_assert_int_eq(row->spent_ms, 40);
    ck_assert_str_eq(row->job.result, "first");
    for (int attempt = 1; attempt <= 2; attempt++) {
        for (enum store_action action = STORE_RENEW; action <= STORE_FINISH; action++) {
            ASK(action, .id = "a", .attempt = attempt, .state = JOB_FAILED, WITH_RESULT("late"));
            ck_assert_int_eq(last.reply.outcome, STORE_MISSING);
        }
        ASK(STORE_FINISH, .id = "a", .attempt = 2, .state = JOB_SUCCEEDED, WITH_RESULT("best"));
    }
    ck_assert_int_eq(ASK(STORE_CANCEL, .id = "a", .owner = "")->outcome, STORE_MISSING);
    ck_assert_int_eq(read_job("a")->state, JOB_SUCCEEDED);
    ck_assert_str_eq(read_job("a")->result, "best");
    ASK(STORE_READ, .id = "a", .owner = "", .limit = 2);
    ck_assert_str_eq(last.reply.rows[0].job.result, "be");
}
END_TEST

START_TEST(a_cancel_holds_however_the_attempt_ends)
{
    const enum store_action endings[] = {STORE_FINISH, STORE_RELEASE, STORE_RECOVER};
    config.lease_ms = 1;
    reopen();
    insert("a", JOB_RUNNING);
    ck_assert_int_eq(ASK(STORE_CANCEL, .id = "a", .owner = "")->rows[0].job.state, JOB_RUNNING);
    ASK(STORE_RENEW, .id = "a", .attempt = 1, WITH_RESULT("best"));
    ck_assert(last.reply.rows[0].cancel_requested);
    pause_ms(3);
    ASK(endings[_i], .id = "a", .attempt = 1, .state = JOB_SUCCEEDED);
    const struct job *job = read_job("a");
    ck_assert_int_eq(job->state, JOB_CANCELLED);
    ck_assert_int_eq(job->expires_at, job->finished_at + config.result_ttl_ms);
    ck_assert_str_eq(job->result, "best");
}
END_TEST

START_TEST(lapsed_leases_make_suspects_and_then_failures)
{
    config.lease_ms = 1;
    reopen();
    insert("a", JOB_QUEUED);
    for (int crashes = 0; crashes < 4; crashes++) {
        ck_assert_str_eq(ids_in(claim(crashes < 2 ? LANE_LONG : LANE_SUSPECT)), "a");
        pause_ms(3);
        ck_assert_str_eq(ids_in(ASK(STORE_RECOVER, .limit = 0)), "a");
    }
    ck_assert_int_eq(read_job("a")->state, JOB_FAILED);
    ck_assert_int_eq(read_job("a")->error, JOB_CRASHED);
}
END_TEST

START_TEST(a_live_lease_is_left_alone)
{
    insert("a", JOB_RUNNING);
    pause_ms(3);
    ck_assert_str_eq(ids_in(ASK(STORE_RECOVER, .limit = 0)), "");
}
END_TEST

static const char *list(enum job_state state, const char *cursor, int64_t limit)
{
    return ids_in(ASK(STORE_LIST, .owner = "", .state = state, .cursor = cursor, .limit = limit));
}

START_TEST(lists_page_from_the_newest)
{
    insert("a", JOB_QUEUED);
    insert("b", JOB_SUCCEEDED);
    ask(insertion("c", "other", JOB_QUEUED));
    insert("d", JOB_RUNNING);
    insert("e", JOB_QUEUED);
    ck_assert_str_eq(list(JOB_STATES, NULL, 2), "ed");
    char cursor[STORE_CURSOR_SIZE];
    memcpy(cursor, last.reply.next_cursor, sizeof cursor);
    reopen();
    ck_assert_str_eq(list(JOB_STATES, cursor, 2), "ba");
    ck_assert(!last.reply.more);
    cursor[0] = cursor[0] == '0' ? '1' : '0';
    ASK(STORE_LIST, .owner = "", .state = JOB_STATES, .cursor = cursor, .limit = 9);
    ck_assert_int_eq(last.reply.outcome, STORE_BAD_CURSOR);
    ck_assert_str_eq(list(JOB_QUEUED, NULL, 9), "ea");
    ck_assert_str_eq(list(JOB_SUCCEEDED, NULL, 9), "b");
}
END_TEST

static void insert_labelled(const char *id, enum job_state state, char *const *labels, size_t count)
{
    struct store_request request = insertion(id, "", state);
    request.about = "about";
    request.labels = labels;
    request.label_count = count;
    ck_assert_int_eq(ask(request)->outcome, STORE_DONE);
}

/* So many that the list stops counting them, and prefers the index of states. */
static void insert_common_label(char *const *label)
{
    enum { JOBS = 2000 };
    static char ids[JOBS][8];
    struct store_request *requests = calloc(JOBS, sizeof *requests);
    for (int i = 0; i < JOBS; i++) {
        snprintf(ids[i], sizeof ids[i], "9%u", (unsigned)i % 10000);
        requests[i] = insertion(ids[i], "", JOB_SUCCEEDED);
        requests[i].labels = label;
        requests[i].label_count = 1;
        requests[i].next = i + 1 < JOBS ? &requests[i + 1] : NULL;
    }
    store_apply(store, requests);
    for (int i = 0; i < JOBS; i++)
        store_reply_release(&requests[i].reply);
    free(requests);
}

#define FILTERED(...) ids_in(ASK(STORE_LIST, .owner = "", .limit = 4, __VA_ARGS__))

START_TEST(every_filter_holds_whichever_index_is_walked)
{
    char *const labels[] = {"common", "rare"};
    insert_common_label(labels);
    insert_labelled("a", JOB_FAILED, labels, 2);
    insert_labelled("b", JOB_FAILED, labels, 1);
    insert_labelled("c", JOB_FAILED, labels + 1, 1);
    insert_labelled("d", JOB_SUCCEEDED, labels, 2);
    ck_assert_str_eq(FILTERED(.state = JOB_STATES, .labels = labels, .label_count = 1), "dba9");
    ck_assert_str_eq(last.reply.rows[0].job.about, "about");
    ck_assert_str_eq(FILTERED(.state = JOB_STATES, .labels = labels, .label_count = 2), "da");
    ck_assert_str_eq(FILTERED(.state = JOB_FAILED, .labels = labels, .label_count = 1), "ba");
    ck_assert_str_eq(FILTERED(.state = JOB_FAILED, .labels = labels, .label_count = 2), "a");
    ck_assert_str_eq(FILTERED(.state = JOB_FAILED, .id_prefix = "c"), "c");
    ck_assert_str_eq(FILTERED(.state = JOB_FAILED, .id_prefix = "d"), "");
    ck_assert_str_eq(
        FILTERED(.state = JOB_STATES, .id_prefix = "c", .labels = labels, .label_count = 1), "");
    /* A label that outlived its job would take up the page. */
    ASK(STORE_DELETE, .id = "d", .owner = "");
    ck_assert_str_eq(FILTERED(.state = JOB_STATES, .labels = labels, .label_count = 1), "ba99");
    ck_assert(last.reply.more);
}
END_TEST

START_TEST(names_and_labels_count_against_both_caps)
{
    char *const labels[] = {"a=1", "b=2"};
    struct store_request request = insertion("b", "", JOB_QUEUED);
    int64_t charge = (int64_t)(request.body_length + strlen("about")) + 2L * LABEL_INDEX_BYTES;
    config.queue_bytes = 2 * charge - 1;
    reopen();
    insert_labelled("a", JOB_QUEUED, labels, 2);
    request.about = "about";
    request.labels = labels;
    request.label_count = 2;
    ck_assert_int_eq(ask(request)->outcome, STORE_QUEUE_BYTES_FULL);
    ASK(STORE_CANCEL, .id = "a", .owner = "");
    ck_assert_int_eq(ASK(STORE_EXPIRE, .limit = 0)->total, charge);
    ASK(STORE_DELETE, .id = "a", .owner = "");
    ck_assert_int_eq(ASK(STORE_EXPIRE, .limit = 0)->total, 0);
}
END_TEST

START_TEST(a_replay_is_judged_by_the_body_and_not_by_the_charge)
{
    ASK(STORE_INSERT, .id = "a", .owner = "", .key = "k", .about = "about", .body = "{1}",
        .body_length = 3);
    ASK(STORE_INSERT, .id = "b", .owner = "", .key = "k", .body = "{1,2}", .body_length = 5,
        .warnings_at = 2);
    ck_assert_int_eq(last.reply.outcome, STORE_REPLAYED);
}
END_TEST

START_TEST(only_ended_jobs_expire)
{
    config.result_ttl_ms = 1;
    reopen();
    insert("a", JOB_QUEUED);
    insert("b", JOB_RUNNING);
    insert("c", JOB_SUCCEEDED);
    pause_ms(3);
    ck_assert_int_eq(ASK(STORE_EXPIRE, .limit = 0)->changed, 1);
    ck_assert_int_eq(last.reply.total, 0);
    ck_assert_str_eq(list(JOB_STATES, NULL, 9), "ba");
}
END_TEST

START_TEST(the_size_cap_takes_the_oldest_but_no_fresh_result)
{
    config.result_bytes = 25;
    reopen();
    const char *ids[] = {"a", "b", "c", "d", "e"};
    for (size_t i = 0; i < 5; i++) {
        insert(ids[i], JOB_RUNNING);
        ASK(STORE_FINISH, .id = ids[i], .attempt = 1, .state = JOB_SUCCEEDED,
            WITH_RESULT("result"));
        pause_ms(2);
    }
    ASK(STORE_DELETE, .id = "d", .owner = "");
    ASK(STORE_EXPIRE, .limit = 0);
    ck_assert_int_eq(last.reply.total, 40 - 10 * last.reply.changed);
    ck_assert_ptr_nonnull(read_job("e"));
    pause_ms(2010);
    ck_assert_int_eq(ASK(STORE_EXPIRE, .limit = 0)->total, 20);
    ck_assert_str_eq(list(JOB_STATES, NULL, 9), "ec");
}
END_TEST

static void await_health(void)
{
    while (ASK(STORE_PROBE, .limit = 0)->outcome != STORE_DONE)
        pause_ms(10);
    ck_assert(store_status(store)->healthy);
}

START_TEST(whatever_fails_a_reply_tells_the_truth)
{
    enum fault fault = _i % FAULTS;
    for (long calls = 0;; calls++) {
        char running[JOB_ID_SIZE], added[JOB_ID_SIZE];
        snprintf(running, sizeof running, "r%ld", calls);
        snprintf(added, sizeof added, "a%ld", calls);
        insert(running, JOB_RUNNING);
        struct store_request add = insertion(added, "", JOB_QUEUED);
        struct store_request look = {.action = STORE_READ, .id = running, .owner = ""};
        add.next = &look;
        struct store_request end = {.action = STORE_FINISH,
                                    .id = running,
                                    .attempt = 1,
                                    .state = JOB_SUCCEEDED,
                                    WITH_RESULT("result"),
                                    .next = &add};
        fault_arm(fault, calls, _i < FAULTS ? 1 : LONG_MAX);
        store_apply(store, &end);
        fault_disarm(fault);
        bool ended = end.reply.outcome == STORE_DONE;
        bool stored = add.reply.outcome == STORE_DONE;
        bool seen = look.reply.outcome == STORE_DONE;
        store_reply_release(&look.reply);
        store_reply_release(&end.reply);
        store_reply_release(&add.reply);
        ck_assert_int_eq(store_status(store)->healthy, ended && stored && seen);
        if (place.url[0] && fault == FAULT_STATEMENT && calls > 0)
            reopen(); /* Quicker than the pause between reconnections. */
        await_health();
        bool may_be_in_doubt = place.url[0] && fault == FAULT_ALLOCATION;
        if (ended || !may_be_in_doubt)
            ck_assert_int_eq(read_job(running)->state, ended ? JOB_SUCCEEDED : JOB_RUNNING);
        if (stored || !may_be_in_doubt)
            ck_assert_int_eq(read_job(added) != NULL, stored);
        if (!fault_has_struck(fault)) {
            ck_assert(calls > 2 && ended && stored && seen);
            break;
        }
    }
}
END_TEST

static void *commit_soon(void *db)
{
    pause_ms(100);
    sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
    return NULL;
}

START_TEST(a_write_waits_for_another_connection_and_a_read_does_not)
{
    insert("a", JOB_QUEUED);
    char path[96];
    snprintf(path, sizeof path, "%s/jobs.db", place.directory);
    sqlite3 *db;
    ck_assert_int_eq(sqlite3_open(path, &db), SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(db, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    ck_assert_ptr_nonnull(read_job("a"));
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, commit_soon, db), 0);
    insert("b", JOB_QUEUED); /* Counts the queue before it writes. */
    pthread_join(thread, NULL);
    sqlite3_close(db);
}
END_TEST

static void expect_notification(struct store *listener, enum store_notification expected,
                                const char *expected_id)
{
    enum store_notification kind;
    char id[JOB_ID_SIZE];
    struct pollfd source = {.fd = store_notification_fd(listener), .events = POLLIN};
    while (!store_take_notification(listener, &kind, id))
        ck_assert_int_eq(poll(&source, 1, 60000), 1);
    ck_assert_int_eq(kind, expected);
    ck_assert_str_eq(id, expected_id);
}

START_TEST(other_nodes_hear_of_each_change)
{
    struct store *listener = open_another();
    insert("a", JOB_QUEUED);
    expect_notification(listener, STORE_NOTIFY_WORK, "2");
    claim(LANE_LONG);
    expect_notification(listener, STORE_NOTIFY_STATE, "a");
    ASK(STORE_RENEW, .id = "a", .attempt = 1, WITH_RESULT("best"));
    expect_notification(listener, STORE_NOTIFY_PLAN, "a");
    ASK(STORE_CANCEL, .id = "a", .owner = "");
    expect_notification(listener, STORE_NOTIFY_STOP, "a");
    ASK(STORE_FINISH, .id = "a", .attempt = 1, .state = JOB_SUCCEEDED);
    expect_notification(listener, STORE_NOTIFY_STATE, "a");
    store_close(listener);
}
END_TEST

static TCase *contract(const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, an_insert_answers_with_what_a_read_finds);
    tcase_add_test(tests, a_large_body_comes_back_byte_for_byte);
    tcase_add_test(tests, owners_see_only_their_own_jobs);
    tcase_add_test(tests, a_key_makes_one_job_for_each_owner);
    tcase_add_loop_test(tests, the_limit_and_the_quotas_are_exact, 0, 2);
    tcase_add_loop_test(tests, the_queue_and_each_share_are_limited_in_bytes, 0, 2);
    tcase_add_test(tests, a_result_that_can_never_fit_is_no_outage);
    tcase_add_test(tests, claims_follow_lane_priority_and_age);
    tcase_add_test(tests, due_jobs_can_be_claimed_out_of_turn);
    tcase_add_test(tests, only_the_holding_attempt_writes_and_an_end_is_final);
    tcase_add_loop_test(tests, a_cancel_holds_however_the_attempt_ends, 0, 3);
    tcase_add_test(tests, lapsed_leases_make_suspects_and_then_failures);
    tcase_add_test(tests, a_live_lease_is_left_alone);
    tcase_add_test(tests, lists_page_from_the_newest);
    tcase_add_test(tests, every_filter_holds_whichever_index_is_walked);
    tcase_add_test(tests, names_and_labels_count_against_both_caps);
    tcase_add_test(tests, a_replay_is_judged_by_the_body_and_not_by_the_charge);
    tcase_add_test(tests, only_ended_jobs_expire);
    tcase_add_test(tests, the_size_cap_takes_the_oldest_but_no_fresh_result);
    tcase_add_loop_test(tests, whatever_fails_a_reply_tells_the_truth, 0, 2 * FAULTS);
    return tests;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("store");
    TCase *sqlite = contract("sqlite");
    tcase_add_test(sqlite, a_write_waits_for_another_connection_and_a_read_does_not);
    suite_add_tcase(suite, sqlite);
    TCase *postgres = contract("postgres");
    tcase_add_unchecked_fixture(postgres, postgres_start, postgres_stop);
    tcase_add_test(postgres, other_nodes_hear_of_each_change);
    suite_add_tcase(suite, postgres);
    return suite;
}
