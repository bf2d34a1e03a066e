/* Every fault that placer_instance_finish() reports, with its code and its pointer. */
#include "describing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum owner { INSTANCE, SERVICE, COUNTERS, PROCESSOR, LINK };

static const struct number_field {
    enum owner owner;
    int field;
    const char *pointer;
    bool may_be_zero, may_be_fraction;
} number_fields[] = {
    {INSTANCE, PLACER_INPUT_SIZE, "/input_size", false, true},
    {INSTANCE, PLACER_OVERLAP, "/overlap", true, false},
    {INSTANCE, PLACER_MAX_PERIOD, "/max_period", true, true},
    {INSTANCE, PLACER_MAX_LATENCY, "/max_latency", true, true},
    {INSTANCE, PLACER_MAX_COST, "/max_cost", true, true},
    {INSTANCE, PLACER_ARRIVAL_RATE, "/arrival_rate", false, true},
    {INSTANCE, PLACER_ROW_SIZE, "/row_size", false, true},
    {SERVICE, PLACER_SERVICE_SELECTIVITY, "/services/0/selectivity", true, true},
    {SERVICE, PLACER_SERVICE_WORK, "/services/0/work", true, true},
    {SERVICE, PLACER_SERVICE_SIZE_FACTOR, "/services/0/size_factor", true, true},
    {SERVICE, PLACER_SERVICE_MEMORY, "/services/0/memory", true, true},
    {SERVICE, PLACER_SERVICE_PRICE, "/services/0/price", true, true},
    {SERVICE, PLACER_SERVICE_CALL_TIME, "/services/0/remote/call_time", true, true},
    {SERVICE, PLACER_SERVICE_BATCH_SIZE, "/services/0/remote/batch_size", false, false},
    {SERVICE, PLACER_SERVICE_CONCURRENCY, "/services/0/remote/concurrency", false, false},
    {SERVICE, PLACER_SERVICE_MAX_RATE, "/services/0/remote/max_rate", false, true},
    {COUNTERS, PLACER_SERVICE_ROWS_IN, "/services/1/measured/rows_in", false, true},
    {COUNTERS, PLACER_SERVICE_ROWS_OUT, "/services/1/measured/rows_out", true, true},
    {COUNTERS, PLACER_SERVICE_TIME, "/services/1/measured/time", true, true},
    {COUNTERS, PLACER_SERVICE_BYTES_IN, "/services/1/measured/bytes_in", false, true},
    {COUNTERS, PLACER_SERVICE_BYTES_OUT, "/services/1/measured/bytes_out", true, true},
    {PROCESSOR, PLACER_PROCESSOR_SPEED, "/processors/1/speed", false, true},
    {PROCESSOR, PLACER_PROCESSOR_MEMORY, "/processors/1/memory", true, true},
    {PROCESSOR, PLACER_PROCESSOR_REPLICAS, "/processors/1/replicas", false, false},
    {PROCESSOR, PLACER_PROCESSOR_MIN_SERVICES, "/processors/1/min_services", true, false},
    {PROCESSOR, PLACER_PROCESSOR_PRICE, "/processors/1/price", true, true},
    {LINK, PLACER_LINK_PRICE, "/links/2/price", true, true},
};

static void try_number(const struct number_field *row, double value, bool accepted)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    add_service(instance, "stated", 0.5, 1);
    size_t counted = add_measured(instance, "counted", 10, 5, 2);
    placer_service_set(instance, counted, PLACER_SERVICE_BYTES_IN, 100);
    placer_service_set(instance, counted, PLACER_SERVICE_BYTES_OUT, 10);
    if (row->owner == SERVICE && row->field > PLACER_SERVICE_CALL_TIME)
        placer_service_set(instance, 0, PLACER_SERVICE_CALL_TIME, 1);
    add_links(instance, 0, 0, 0);
    if (row->owner == LINK)
        placer_link_set(instance, 2, row->field, value);
    else if (row->owner == INSTANCE)
        placer_instance_set(instance, row->field, value);
    else if (row->owner == PROCESSOR)
        placer_processor_set(instance, CLOUD, row->field, value);
    else
        placer_service_set(instance, row->owner == COUNTERS ? counted : 0, row->field, value);
    char fault[100];
    snprintf(fault, sizeof fault, "out_of_range %s", row->pointer);
    expect_faults(instance, accepted ? "" : fault);
}

START_TEST(each_number_keeps_to_its_range)
{
    const struct number_field *row = &number_fields[_i];
    try_number(row, 1, true);
    try_number(row, 0, row->may_be_zero);
    try_number(row, -0.0, row->may_be_zero);
    try_number(row, 0.5, row->may_be_fraction);
    try_number(row, 1.5, row->may_be_fraction);
    try_number(row, -1, false);
    try_number(row, NAN, false);
    try_number(row, INFINITY, false);
}
END_TEST

START_TEST(a_fault_says_what_was_wanted_and_what_came)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    add_service(instance, "a", -0.25, 1);
    expect_only_detail(instance, "must be 0 or more, not -0.25");

    instance = two_tiers(PLACER_FREE);
    placer_processor_set(instance, EDGE, PLACER_PROCESSOR_REPLICAS, 3e9);
    expect_only_detail(instance, "must be a whole number from 1 to 1e9, not 3000000000");
}
END_TEST

START_TEST(services_may_be_absent_and_so_may_processors)
{
    expect_valid(two_tiers(PLACER_FREE));
    placer_instance *instance = placer_instance_new(PLACER_COST, PLACER_FIXED);
    placer_service_set_only_on(instance, add_service(instance, "a", 1, 1), NAMES("local"));
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_OK);
    ck_assert_uint_eq(placer_processor_count(instance), 1);
    ck_assert_str_eq(placer_processor_name(instance, 0), "local");
    ck_assert_str_eq(placer_instance_problem(instance), "OPN-COST");
    placer_instance_free(instance);

    instance = placer_instance_new(PLACER_PERIOD, PLACER_FIXED);
    add_links(instance, 0, 0, 0);
    expect_faults(instance, "wrong_length /links");
}
END_TEST

START_TEST(every_fault_is_reported_at_once)
{
    placer_instance *instance = placer_instance_new(7, 7);
    placer_add_processor(instance, "p");
    placer_add_processor(instance, "p");
    placer_add_service(instance, "a");
    placer_service_set_after(instance, add_service(instance, "a", 1, 1), NAMES("b"));
    placer_service_set_after(instance, add_service(instance, "c", 1, 1), NAMES("c"));
    placer_add_link(instance, 1);
    expect_faults(instance, "out_of_range /objective; out_of_range /ordering; "
                            "duplicate_name /processors/1/name; duplicate_name /services/1/name; "
                            "missing /services/0/selectivity; missing /services/0/work; "
                            "unknown_name /services/1/after/0; wrong_length /links; "
                            "cycle /services/2/after");
}
END_TEST

START_TEST(costs_are_checked_one_by_one)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    for (size_t i = 0; i < 4; i++) {
        placer_add_service(instance, (const char *[]){"a", "b", "c", "d"}[i]);
        placer_service_set(instance, i, PLACER_SERVICE_SELECTIVITY, 1);
    }
    placer_service_set_costs(instance, 0, COSTS(INFINITY, 0));
    placer_service_set_costs(instance, 1, COSTS(NAN, -INFINITY));
    placer_service_set_costs(instance, 2, COSTS(1, 2, 3));
    placer_service_set_costs(instance, 3, NULL, 0);
    placer_service_set_costs(instance, add_service(instance, "e", 1, 1), COSTS(1, 1));
    expect_faults(instance, "out_of_range /services/1/costs/0; out_of_range /services/1/costs/1; "
                            "wrong_length /services/2/costs; wrong_length /services/3/costs; "
                            "conflict /services/4/costs");
}
END_TEST

START_TEST(links_are_checked_one_by_one)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_add_link(instance, -1);
    placer_add_bandwidth_link(instance, 0, -1);
    placer_add_link(instance, 0);
    placer_add_link(instance, NAN);
    expect_faults(instance, "wrong_length /links; out_of_range /links/0; "
                            "out_of_range /links/1/bandwidth; out_of_range /links/1/delay; "
                            "out_of_range /links/3");
}
END_TEST

START_TEST(counters_must_be_complete)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_service_set_measured_on(instance, placer_add_service(instance, "a"), "edge");
    placer_service_set(instance, add_measured(instance, "b", 1, 1, 1), PLACER_SERVICE_BYTES_IN, 1);
    placer_service_set(instance, add_measured(instance, "c", 1, 1, 1), PLACER_SERVICE_BYTES_OUT, 1);
    expect_faults(instance,
                  "missing /services/0/measured/rows_in; missing /services/0/measured/rows_out; "
                  "missing /services/0/measured/time; missing /services/1/measured/bytes_out; "
                  "missing /services/2/measured/bytes_in");
}
END_TEST

START_TEST(counters_exclude_what_follows_from_them)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    size_t a = add_measured(instance, "a", 1, 1, 1);
    for (int field = 0; field <= PLACER_SERVICE_BYTES_OUT; field++)
        placer_service_set(instance, a, field, 1);
    placer_service_set_costs(instance, a, COSTS(1, 1));
    expect_faults(instance, "conflict /services/0/selectivity; conflict /services/0/work; "
                            "conflict /services/0/costs; conflict /services/0/size_factor");
}
END_TEST

START_TEST(each_reference_must_name_something)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    size_t a = add_measured(instance, "a", 1, 1, 1);
    placer_service_set_measured_on(instance, a, "a");
    placer_service_set_after(instance, a, NAMES("later", "edge"));
    placer_service_set_only_on(instance, a, NAMES("cloud", "fog"));
    add_service(instance, "later", 1, 1);
    placer_add_current(instance, "edge", NAMES("a", "b"));
    placer_add_current(instance, "fog", NULL, 0);
    placer_add_current(instance, "edge", NULL, 0);
    expect_faults(instance,
                  "unknown_name /services/0/measured/on; unknown_name /services/0/after/1; "
                  "unknown_name /services/0/only_on/1; unknown_name /current_plan/1/processor; "
                  "duplicate_name /current_plan/2/processor");
}
END_TEST

static const char *const slips[][2] = {{"geofnce", "geofence"},
                                       {"GEOCODE", "geocode"},
                                       {"classify ", "classify"},
                                       {"grosse", "größe"}};

START_TEST(the_nearest_name_is_suggested)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    for (int k = 0; k < COUNT(slips); k++)
        add_service(instance, slips[k][1], 1, 1);
    placer_service_set_after(instance, add_service(instance, "last", 1, 1), NAMES(slips[_i][0]));
    char detail[100];
    snprintf(detail, sizeof detail, "no service is named \"%s\"; did you mean \"%s\"?",
             slips[_i][0], slips[_i][1]);
    expect_only_detail(instance, detail);
}
END_TEST

START_TEST(a_long_name_is_cut_between_characters)
{
    static char name[30003];
    memset(name, 'x', (size_t)_i);
    for (int k = 0; k < 10000; k++)
        memcpy(name + _i + 3 * k, "€", sizeof "€");
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_add_current(instance, name, NULL, 0);
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_INVALID);
    const char *detail = placer_fault_detail(placer_instance_fault(instance, 0));
    ck_assert_uint_lt(strlen(detail), 2000);
    ck_assert_str_eq(detail + strlen(detail) - strlen("€..."), "€...");
    placer_instance_free(instance);
}
END_TEST

START_TEST(at_most_a_thousand_faults_are_kept)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    add_many(instance, 1500, -1, false);
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_INVALID);
    ck_assert_str_eq(placer_fault_pointer(placer_instance_fault(instance, 999)),
                     "/services/999/selectivity");
    ck_assert_ptr_null(placer_instance_fault(instance, 1000));
    placer_instance_free(instance);
}
END_TEST

START_TEST(a_cycle_is_spelt_out_without_the_way_to_it)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_service_set_after(instance, add_service(instance, "outside", 1, 1), NAMES("a"));
    placer_service_set_after(instance, add_service(instance, "a", 1, 1), NAMES("b"));
    placer_service_set_after(instance, add_service(instance, "b", 1, 1), NAMES("a", "a"));
    expect_only_detail(instance, "no order can keep this cycle: \"a\" after \"b\" after \"a\"");
}
END_TEST

START_TEST(a_diamond_is_no_cycle)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_service_set_after(instance, add_service(instance, "d", 1, 1), NAMES("b", "c"));
    placer_service_set_after(instance, add_service(instance, "b", 1, 1), NAMES("a"));
    placer_service_set_after(instance, add_service(instance, "c", 1, 1), NAMES("a"));
    add_service(instance, "a", 1, 1);
    expect_valid(instance);
}
END_TEST

START_TEST(a_cycle_of_100000_is_found_and_shortened)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    add_many(instance, 100000, 0.5, true);
    placer_service_set_after(instance, 0, NAMES("s99999"));
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_INVALID);
    const char *detail = placer_fault_detail(placer_instance_fault(instance, 0));
    ck_assert_ptr_nonnull(strstr(detail, "\"s99981\" after 99980 more after \"s0\""));
    expect_faults(instance, "cycle /services/0/after");
}
END_TEST

START_TEST(misuse_is_a_fault_and_no_crash)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_service_set(instance, 0, PLACER_SERVICE_WORK, 1);
    placer_processor_set(instance, 2, PLACER_PROCESSOR_SPEED, 1);
    placer_instance_set(instance, 99, 1);
    size_t unnamed = add_service(instance, NULL, 1, 1);
    placer_service_set_after(instance, unnamed, NULL, (size_t)-1);
    expect_faults(instance, "misuse ; misuse ; misuse ; misuse ; misuse ");
}
END_TEST

START_TEST(a_finished_instance_is_frozen_and_owns_its_names)
{
    char name[] = "größe";
    placer_instance *instance = two_tiers(PLACER_FREE);
    add_service(instance, name, 1, 1);
    name[0] = 'X';
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_OK);
    ck_assert_uint_eq(add_service(instance, "late", -1, 1), PLACER_NOT_FOUND);
    ck_assert_uint_eq(placer_service_count(instance), 1);
    ck_assert_uint_eq(placer_processor_count(instance), 2);
    ck_assert_str_eq(placer_service_name(instance, 0), "größe");
    ck_assert_str_eq(placer_processor_name(instance, CLOUD), "cloud");
    ck_assert_ptr_null(placer_service_name(instance, 1));
    ck_assert_ptr_null(placer_processor_name(instance, 2));
    ck_assert_uint_eq(placer_service_find(instance, "größe"), 0);
    ck_assert_uint_eq(placer_service_find(instance, name), PLACER_NOT_FOUND);
    expect_valid(instance);
}
END_TEST

START_TEST(the_16_problems_are_named)
{
    static const char *const problems[] = {
        "FPN-LAT", "FPN-PER", "OPN-LAT", "OPN-PER", "FAN-LAT", "FAN-PER", "OAN-LAT", "OAN-PER",
        "FPC-LAT", "FPC-PER", "OPC-LAT", "OPC-PER", "FAC-LAT", "FAC-PER", "OAC-LAT", "OAC-PER"};
    placer_instance *instance = placer_instance_new(_i & 1 ? PLACER_PERIOD : PLACER_LATENCY,
                                                    _i & 2 ? PLACER_FIXED : PLACER_FREE);
    placer_add_processor(instance, "p");
    add_service(instance, "a", 1, 1);
    if (_i & 4) {
        size_t b = placer_add_service(instance, "b");
        placer_service_set(instance, b, PLACER_SERVICE_SELECTIVITY, 1);
        placer_service_set_costs(instance, b, COSTS(1));
    }
    for (int link = 0; _i & 8 && link < 2; link++)
        placer_add_link(instance, 0);
    ck_assert_int_eq(placer_instance_finish(instance), PLACER_OK);
    ck_assert_str_eq(placer_instance_problem(instance), problems[_i]);
    placer_instance_free(instance);
}
END_TEST

START_TEST(a_sample_is_zeros_and_ones_of_one_length)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    add_sampled(instance, "empty", "");
    add_sampled(instance, "first", "101");
    add_sampled(instance, "long", "1010");
    add_sampled(instance, "stray", "1 1");
    placer_service_set_passes(instance, add_service(instance, "both", 1, 1), "111", 3);
    placer_service_set_passes(instance, add_measured(instance, "counted", 1, 1, 1), "111", 3);
    expect_faults(instance, "conflict /services/4/passes; conflict /services/5/passes; "
                            "out_of_range /services/0/passes; wrong_length /services/2/passes; "
                            "out_of_range /services/3/passes");

    instance = two_tiers(PLACER_FREE);
    add_sampled(instance, "first", "101");
    add_sampled(instance, "short", "10");
    expect_only_detail(instance, "has 2 rows, but \"first\" has 3: all services share one sample");
}
END_TEST

START_TEST(a_stray_character_is_found_wherever_it_stands)
{
    enum { ROWS = 131 };
    static const char strays[] = {'2', '/', ' ', '\0', 'q', '\xB0', '\xB1'};
    for (int place = 0; place < ROWS; place++) {
        char passes[ROWS];
        memset(passes, '0' + place % 2, ROWS);
        passes[place] = strays[place % COUNT(strays)];
        placer_instance *instance = two_tiers(PLACER_FREE);
        placer_service_set_passes(instance, add_sampled(instance, "a", "1"), passes, ROWS);
        char detail[100];
        snprintf(detail, sizeof detail,
                 "must be a 0 or a 1 for each row of the sample, but character %d is neither",
                 place + 1);
        expect_only_detail(instance, detail);
    }
}
END_TEST

START_TEST(a_sample_may_have_a_million_rows_and_no_more)
{
    enum { MOST = 1000 * 1000 };
    char *passes = calloc(MOST + 2, 1);
    memset(passes, '1', MOST + 1);
    placer_instance *instance = two_tiers(PLACER_FREE);
    add_sampled(instance, "a", passes + 1);
    expect_valid(instance);
    instance = two_tiers(PLACER_FREE);
    add_sampled(instance, "a", passes);
    expect_only_detail(instance, "must have from 1 to 1000000 rows, not 1000001");
    free(passes);
}
END_TEST

START_TEST(only_a_remote_service_may_go_without_work_and_it_needs_a_call_time)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_add_quota(instance, "q", 1);
    add_remote(instance, "complete", 1);
    placer_service_set_passes(instance, placer_add_service(instance, "idle"), "1", 1);
    placer_service_set(instance, add_service(instance, "batched", 1, 1), PLACER_SERVICE_BATCH_SIZE,
                       2);
    placer_service_use_quota(instance, add_service(instance, "drawing", 1, 1), "q", 1);
    expect_faults(instance, "missing /services/1/work; missing /services/2/remote/call_time; "
                            "missing /services/3/remote/call_time");
}
END_TEST

START_TEST(quotas_are_checked_and_their_names_escaped_in_pointers)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_add_quota(instance, "a/b", 0);
    placer_add_quota(instance, "~1", 1);
    placer_add_quota(instance, "~1", 1);
    placer_service_use_quota(instance, add_remote(instance, "unknown", 1), "/~", 1);
    placer_service_use_quota(instance, add_remote(instance, "negative", 1), "~1", -1);
    size_t twice = add_remote(instance, "twice", 1);
    placer_service_use_quota(instance, twice, "~1", 0);
    placer_service_use_quota(instance, twice, "~1", 1);
    expect_faults(instance, "out_of_range /quotas/a~1b; duplicate_name /quotas/~01; "
                            "unknown_name /services/0/remote/uses/~1~0; "
                            "out_of_range /services/1/remote/uses/~01; "
                            "duplicate_name /services/2/remote/uses/~01");

    instance = two_tiers(PLACER_FREE);
    placer_add_quota(instance, "tokens", 1);
    placer_service_use_quota(instance, add_remote(instance, "a", 1), "token", 1);
    expect_only_detail(instance, "no quota is named \"token\"; did you mean \"tokens\"?");

    instance = two_tiers(PLACER_FREE);
    placer_service_use_quota(instance, add_remote(instance, "a", 1), "tokens", 1);
    expect_only_detail(instance, "no quota is named \"tokens\"");
}
END_TEST

static placer_instance *with_quotas(int count)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    size_t service = add_remote(instance, "a", 1);
    for (int q = 0; q < count; q++) {
        char name[16];
        snprintf(name, sizeof name, "q%d", q);
        placer_add_quota(instance, name, 1);
        placer_service_use_quota(instance, service, name, q);
    }
    placer_add_current(instance, "edge", NAMES("a"));
    return instance;
}

START_TEST(there_may_be_64_quotas_and_no_more)
{
    placer_plan *plan = evaluate(with_quotas(64));
    ck_assert_uint_eq(placer_plan_bottleneck(plan), 63);
    ck_assert_double_eq(placer_plan_period(plan), 63);
    placer_plan_free(plan);
    expect_faults(with_quotas(65), "too_large /quotas");
}
END_TEST

START_TEST(misusing_the_web_calls_is_a_fault_and_no_crash)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_service_set_passes(instance, 0, "1", 1);
    placer_service_use_quota(instance, 0, "q", 1);
    placer_link_set(instance, 0, PLACER_LINK_PRICE, 1);
    add_links(instance, 0, 0, 0);
    placer_link_set(instance, 0, PLACER_LINK_OCCUPIES + 1, 1);
    placer_add_quota(instance, NULL, 1);
    placer_service_use_quota(instance, add_remote(instance, "a", 1), NULL, 1);
    expect_faults(instance, "misuse ; misuse ; misuse ; misuse ; misuse ; misuse ");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("validation");
    tcase_add_loop_test(tests, each_number_keeps_to_its_range, 0, COUNT(number_fields));
    tcase_add_test(tests, a_fault_says_what_was_wanted_and_what_came);
    tcase_add_test(tests, services_may_be_absent_and_so_may_processors);
    tcase_add_test(tests, every_fault_is_reported_at_once);
    tcase_add_test(tests, costs_are_checked_one_by_one);
    tcase_add_test(tests, links_are_checked_one_by_one);
    tcase_add_test(tests, counters_must_be_complete);
    tcase_add_test(tests, counters_exclude_what_follows_from_them);
    tcase_add_test(tests, each_reference_must_name_something);
    tcase_add_loop_test(tests, the_nearest_name_is_suggested, 0, COUNT(slips));
    tcase_add_loop_test(tests, a_long_name_is_cut_between_characters, 0, 3);
    tcase_add_test(tests, at_most_a_thousand_faults_are_kept);
    tcase_add_test(tests, a_cycle_is_spelt_out_without_the_way_to_it);
    tcase_add_test(tests, a_diamond_is_no_cycle);
    tcase_add_test(tests, a_cycle_of_100000_is_found_and_shortened);
    tcase_add_test(tests, misuse_is_a_fault_and_no_crash);
    tcase_add_test(tests, a_finished_instance_is_frozen_and_owns_its_names);
    tcase_add_loop_test(tests, the_16_problems_are_named, 0, 16);
    tcase_add_test(tests, a_sample_is_zeros_and_ones_of_one_length);
    tcase_add_test(tests, a_stray_character_is_found_wherever_it_stands);
    tcase_add_test(tests, a_sample_may_have_a_million_rows_and_no_more);
    tcase_add_test(tests, only_a_remote_service_may_go_without_work_and_it_needs_a_call_time);
    tcase_add_test(tests, quotas_are_checked_and_their_names_escaped_in_pointers);
    tcase_add_test(tests, there_may_be_64_quotas_and_no_more);
    tcase_add_test(tests, misusing_the_web_calls_is_a_fault_and_no_crash);
    Suite *suite = suite_create("model");
    suite_add_tcase(suite, tests);
    return suite;
}
