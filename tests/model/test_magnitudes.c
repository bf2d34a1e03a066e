/* Figures that a plan could push past what doubles carry are refused; all others are accepted. */
#include "describing.h"

static placer_instance *with_selectivities(placer_ordering ordering, double a, double b, double c)
{
    placer_instance *instance = two_tiers(ordering);
    add_service(instance, "a", a, 0);
    add_service(instance, "b", b, 0);
    add_service(instance, "c", c, 0);
    return instance;
}

START_TEST(a_volume_may_reach_1e150_but_not_pass_it)
{
    expect_valid(with_selectivities(PLACER_FREE, 1e150, 1, 1));
    expect_faults(with_selectivities(PLACER_FREE, 1e150, 1, 1.01),
                  "too_large /services/2/selectivity");
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_instance_set(instance, PLACER_INPUT_SIZE, 1e151);
    expect_faults(instance, "too_large /input_size");
}
END_TEST

START_TEST(a_filter_shields_only_in_a_fixed_order)
{
    expect_valid(with_selectivities(PLACER_FIXED, 1e100, 1e-100, 1e100));
    expect_faults(with_selectivities(PLACER_FREE, 1e100, 1e-100, 1e100),
                  "too_large /services/2/selectivity");
}
END_TEST

START_TEST(a_fixed_order_may_not_expand_after_underflowing)
{
    expect_faults(with_selectivities(PLACER_FIXED, 1e-200, 1e-200, 2),
                  "too_small /services/2/selectivity");
    expect_valid(with_selectivities(PLACER_FIXED, 1e-200, 1e-200, 1));
    expect_valid(with_selectivities(PLACER_FIXED, 1e-200, 0, 2)); /* A true 0 stays exact. */
    expect_valid(with_selectivities(PLACER_FREE, 1e-200, 1e-200, 2));
}
END_TEST

START_TEST(long_chains_of_strong_filters_are_ordinary)
{
    placer_instance *instance = two_tiers(_i ? PLACER_FIXED : PLACER_FREE);
    add_many(instance, 5000, 0.01, false);
    expect_valid(instance);
}
END_TEST

START_TEST(the_fault_points_at_the_field_that_was_given)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_service_set(instance, add_service(instance, "a", 1e10, 0), PLACER_SERVICE_SIZE_FACTOR,
                       1e300);
    expect_faults(instance, "too_large /services/0/size_factor");

    instance = two_tiers(PLACER_FREE);
    add_measured(instance, "a", 1e-300, 1e300, 0);
    expect_faults(instance, "too_large /services/0/measured");

    instance = two_tiers(PLACER_FREE);
    add_measured(instance, "a", 1e-300, 0, 1e300);
    expect_faults(instance, "too_large /services/0/measured");
}
END_TEST

START_TEST(times_are_judged_at_the_largest_volume_on_the_slowest_processor)
{
    placer_instance *instance = two_tiers(PLACER_FREE);
    placer_processor_set(instance, EDGE, PLACER_PROCESSOR_SPEED, 1e-30);
    add_service(instance, "too slow", 1, 1e30);
    add_service(instance, "just quick enough", 1, 1e19);
    add_service(instance, "never after itself", 1e100, 1e100);
    size_t listed = placer_add_service(instance, "listed");
    placer_service_set(instance, listed, PLACER_SERVICE_SELECTIVITY, 1);
    placer_service_set_costs(instance, listed, COSTS(INFINITY, 1e60));
    placer_service_set(instance, listed, PLACER_SERVICE_MEMORY, 1e200);
    expect_faults(instance, "too_large /services/0/work; too_large /services/3/costs; "
                            "too_large /services/3/memory");
}
END_TEST

START_TEST(the_first_link_carries_only_the_input)
{
    placer_instance *instance = with_selectivities(PLACER_FREE, 1e100, 1, 1);
    placer_add_link(instance, 1e60);
    placer_add_link(instance, 1e60);
    placer_add_bandwidth_link(instance, 1, 1e200);
    expect_faults(instance, "too_large /links/1; too_large /links/2");
}
END_TEST

START_TEST(a_current_plan_may_not_overflow_by_breaking_the_rules)
{
    placer_instance *instance = with_selectivities(PLACER_FREE, 1e100, 1, 1);
    placer_add_current(instance, "edge", NAMES("a", "a"));
    expect_faults(instance, "too_large /current_plan");

    instance = with_selectivities(PLACER_FIXED, 1e100, 1e-100, 1e100);
    placer_add_current(instance, "edge", NAMES("a", "c", "b"));
    expect_faults(instance, "too_large /current_plan");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("magnitudes");
    tcase_add_test(tests, a_volume_may_reach_1e150_but_not_pass_it);
    tcase_add_test(tests, a_filter_shields_only_in_a_fixed_order);
    tcase_add_test(tests, a_fixed_order_may_not_expand_after_underflowing);
    tcase_add_loop_test(tests, long_chains_of_strong_filters_are_ordinary, 0, 2);
    tcase_add_test(tests, the_fault_points_at_the_field_that_was_given);
    tcase_add_test(tests, times_are_judged_at_the_largest_volume_on_the_slowest_processor);
    tcase_add_test(tests, the_first_link_carries_only_the_input);
    tcase_add_test(tests, a_current_plan_may_not_overflow_by_breaking_the_rules);
    Suite *suite = suite_create("model");
    suite_add_tcase(suite, tests);
    return suite;
}
