/* Runs every kind of call while the first allocation or statement fails, then the second, and so
 * on. Each call must be answered, no acknowledged job may be lost, and nothing may leak. */
#include "jobs/jobs.h"
#include "log/log.h"
#include "store/faults.h"
#include "store/places.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

#define INSTANCE(objective, options)                                                               \
    "{\"objective\":\"" objective "\",\"options\":{" options "},"                                  \
    "\"services\":[{\"name\":\"a\",\"selectivity\":0.5,\"work\":1},"                               \
    "{\"name\":\"b\",\"selectivity\":0.4,\"work\":2}],"                                            \
    "\"processors\":[{\"name\":\"p\"},{\"name\":\"q\"}]}"

/* An instant job, a long one that finds the worker free, and a long one that does not. */
enum { KINDS = 3 };
static const char *const bodies[KINDS] = {INSTANCE("latency", ""),
                                          INSTANCE("period", "\"frontier_points\":2"),
                                          INSTANCE("period", "\"frontier_points\":3")};

static uv_loop_t loop;
static struct jobs *jobs;
static struct place place;
static int unanswered;

struct reply {
    enum jobs_status status;
    char id[JOB_ID_SIZE];
    enum job_state state;
};

/* For use while a fault is armed: check's own assertions allocate even when they hold. */
static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fault_disarm(FAULT_ALLOCATION);
    ck_abort_msg("expected %s", what);
}

static void on_answer(void *context, const struct jobs_answer *answer)
{
    struct reply *reply = context;
    reply->status = answer->status;
    if (answer->job) {
        memcpy(reply->id, answer->job->id, JOB_ID_SIZE);
        reply->state = answer->job->state;
    }
    unanswered -= answer->last;
}

static const struct jobs_caller *caller_for(struct reply *reply)
{
    static struct jobs_caller caller = {.owner = "", .answer = on_answer};
    *reply = (struct reply){.status = JOBS_NO_MEMORY};
    caller.context = reply;
    return &caller;
}

static void expect(const struct jobs_call *call)
{
    unanswered += call != NULL;
}

static void await_answers(void)
{
    while (unanswered > 0)
        uv_run(&loop, UV_RUN_ONCE);
}

static void open_jobs(void)
{
    struct jobs_config config = jobs_default_config;
    config.state_dir = place.directory;
    char error[JOBS_ERROR_SIZE] = "";
    jobs = jobs_open(&loop, &config, error);
    require(jobs || error[0], "a message");
}

static void on_drained(void *context)
{
    (void)context;
    jobs_close(jobs);
}

static void close_jobs(void)
{
    if (jobs)
        jobs_drain(jobs, on_drained, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    require(unanswered == 0, "every call to be answered");
}

static void decode_all(struct codec_request requests[KINDS])
{
    for (size_t i = 0; i < KINDS; i++) {
        struct codec_input input = {.body = bodies[i], .length = strlen(bodies[i])};
        struct codec_error error;
        ck_assert(codec_decode(&input, &codec_default_limits, &requests[i], &error));
        requests[i].json = (struct codec_text){strdup(input.body), input.length};
        ck_assert_ptr_nonnull(requests[i].json.data);
    }
}

static void assert_honest(const struct reply *reply)
{
    require(reply->status == JOBS_OK || reply->status == JOBS_NO_MEMORY ||
                reply->status == JOBS_UNAVAILABLE,
            "success or a passing failure");
}

static void make_every_call(struct codec_request *submitted, struct codec_request *solved,
                            struct reply accepted[KINDS], long round)
{
    char key[24];
    snprintf(key, sizeof key, "%ld", round);
    for (size_t i = 0; i < KINDS; i++)
        expect(jobs_submit(jobs, caller_for(&accepted[i]), &submitted[i], i == 0 ? key : NULL,
                           i == 1));
    await_answers();

    struct reply replies[7];
    const char *id = accepted[KINDS - 1].id;
    expect(jobs_subscribe(jobs, caller_for(&replies[0]), id));
    expect(jobs_get(jobs, caller_for(&replies[1]), id, 60000));
    expect(jobs_instance(jobs, caller_for(&replies[2]), id));
    expect(jobs_cancel(jobs, caller_for(&replies[3]), id));
    expect(jobs_list(
        jobs, caller_for(&replies[4]),
        &(struct jobs_filter){.state = JOB_STATES, .labels = {"a=b"}, .label_count = 1}, 1, NULL));
    expect(jobs_solve(jobs, caller_for(&replies[5]), solved, KINDS));
    jobs_abandon(jobs_get(jobs, caller_for(&replies[6]), id, 60000));
    while (unanswered > 2) /* The two that wait may need the drain to end them. */
        uv_run(&loop, UV_RUN_ONCE);
    close_jobs();
    for (size_t i = id[0] ? 0 : 4; i < 6; i++)
        assert_honest(&replies[i]);
}

static void check_promises(const struct reply accepted[KINDS])
{
    open_jobs();
    ck_assert_ptr_nonnull(jobs);
    for (size_t i = 0; i < KINDS; i++) {
        assert_honest(&accepted[i]);
        if (accepted[i].status != JOBS_OK)
            continue;
        struct reply reply;
        expect(jobs_get(jobs, caller_for(&reply), accepted[i].id, 200000));
        await_answers();
        ck_assert_int_eq(reply.status, JOBS_OK);
        ck_assert_int_ge(reply.state, JOB_SUCCEEDED);
    }
    close_jobs();
}

START_TEST(each_failure_in_turn)
{
    enum fault fault = _i;
    log_set_level(LOG_LEVEL_ERROR);
    place = place_new();
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    long calls = 0;
    do {
        struct codec_request requests[2][KINDS];
        struct reply accepted[KINDS];
        decode_all(requests[0]);
        decode_all(requests[1]);
        /* The store tries a failed statement again, so it takes two to get past it. */
        fault_arm(fault, calls, fault == FAULT_STATEMENT ? 2 : 1);
        open_jobs();
        bool opened = jobs != NULL;
        if (opened)
            make_every_call(requests[0], requests[1], accepted, calls);
        else
            close_jobs();
        fault_disarm(fault);
        if (opened)
            check_promises(accepted);
        for (size_t i = 0; i < KINDS; i++) {
            codec_request_release(&requests[0][i]);
            codec_request_release(&requests[1][i]);
        }
        calls++;
    } while (fault_has_struck(fault));
    ck_assert_int_gt(calls, 20);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    place_remove(&place);
}
END_TEST

START_TEST(closing_without_a_drain_drops_the_calls_and_keeps_the_jobs)
{
    log_set_level(LOG_LEVEL_ERROR);
    place = place_new();
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    struct codec_request requests[KINDS];
    struct reply accepted[KINDS], dropped;
    decode_all(requests);
    open_jobs();
    for (size_t i = 0; i < KINDS; i++)
        expect(jobs_submit(jobs, caller_for(&accepted[i]), &requests[i], NULL, 0));
    await_answers();
    decode_all(requests);
    ck_assert_ptr_nonnull(jobs_solve(jobs, caller_for(&dropped), requests, KINDS));
    jobs_close(jobs);
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(unanswered, 0);
    for (size_t i = 0; i < KINDS; i++)
        ck_assert_int_eq(accepted[i].status, JOBS_OK);
    check_promises(accepted);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    place_remove(&place);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("jobs");
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, each_failure_in_turn, 0, FAULTS);
    tcase_add_test(tests, closing_without_a_drain_drops_the_calls_and_keeps_the_jobs);
    suite_add_tcase(suite, tests);
    return suite;
}
