#include "codec/decoding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHAIN "'objective':'latency','processors':[{'name':'edge'},{'name':'cloud','speed':8}]"
#define WITH(members) "{" CHAIN ",'services':[]," members "}"
#define SERVICE(members) "{" CHAIN ",'services':[{'name':'a'," members "}]}"
#define PROCESSOR(members)                                                                         \
    "{'objective':'period','services':[],'processors':[{'name':'p'," members "}]}"
#define PLAIN "'selectivity':1,'work':1"
#define REMOTE(members) SERVICE("'selectivity':1,'remote':{'call_time':1," members "}")

static const char example[] = "{" CHAIN ",\r\n'links':[0,10,1],'services':[\r\n"
                              "{'name':'géofence 🌍','selectivity':0.2,'work':4},\r\n"
                              "{'name':'classify','selectivity':0.5,'costs':[null,6]}]}\r\n";

static const struct {
    const char *json, *pointer, *detail;
} faults[] = {
    {"[]", "", "must be an object, not an array"},
    {"{" CHAIN "}", "/services", "is required"},
    {"{'objective':'speed','services':[],'processors':[{'name':'p'}]}", "/objective",
     "'latency', 'period' or 'cost', not the text 'speed'"},
    {"{'objective':'period','services':[],'processors':[]}", "/processors", "at least one"},
    {"{" CHAIN ",'services':[7]}", "/services/0", "must be an object, not a number"},
    {"{" CHAIN ",'services':[{" PLAIN "}]}", "/services/0/name", "is required"},
    {WITH("'ordering':true"), "/ordering", "'free' or 'fixed'"},
    {WITH("'max_perod':1"), "/max_perod", "did you mean 'max_period'?"},
    {WITH("'a/b~':1"), "/a~1b~0", "unknown field"},
    {WITH("'links':[0,{'bandwidth':1,'rtt':1},0]"), "/links/1/rtt", "here are bandwidth, delay"},
    {WITH("'max_period':null"), "/max_period", "or a time such as '80ms', not null"},
    {WITH("'overlap':1"), "/overlap", "true or false"},
    {WITH("'metadata':[]"), "/metadata", "an object"},
    {WITH("'time_limit_ms':5"), "/time_limit_ms", "belongs inside 'options'"},
    {WITH("'links':[]"), "/links", "one entry more"},
    {WITH("'links':[0,1]"), "/links", "3 entries"},
    {WITH("'links':[0,'1',0]"), "/links/1",
     "a number, {bandwidth, delay, price}, or text such as '100Mbit/s'"},
    {WITH("'links':[0,{'bandwidth':0},0]"), "/links/1/bandwidth", "above 0"},
    {WITH("'links':[0,{'price':-1},0]"), "/links/1/price", "0 or more"},
    {WITH("'links':[0,{'price':'1'},0]"), "/links/1/price", "must be a number"},
    {WITH("'quotas':[]"), "/quotas", "a number for each quota"},
    {WITH("'quotas':{'a/b~':0}"), "/quotas/a~1b~0", "above 0"},
    {WITH("'quotas':{'a/b~':'1'}"), "/quotas/a~1b~0", "must be a number"},
    {WITH("'arrival_rate':0"), "/arrival_rate", "above 0"},
    {WITH("'options':{'frontier_against':'money'}"), "/options/frontier_against", "or 'cost'"},
    {WITH("'options':{'frontier_against':'latency'}"), "/options/frontier_against",
     "other than the objective"},
    {WITH("'links':[0,{'bandwidth':1,'dealy':1},0]"), "/links/1/dealy", "'delay'?"},
    {WITH("'current_plan':[]"), "/current_plan", "at least one"},
    {WITH("'current_plan':[{'processor':'edge'}]"), "/current_plan/0/services", "is required"},
    {WITH("'current_plan':[{'processor':'egde','services':[]}]"), "/current_plan/0/processor",
     "'edge'?"},
    {WITH("'options':{'gap':2}"), "/options/gap", "from 0 to 1"},
    {WITH("'options':{'seed':1.5}"), "/options/seed", "whole number"},
    {WITH("'options':{'priority':1e10}"), "/options/priority", "whole number"},
    {WITH("'options':{'time_limit_ms':300001}"), "/options/time_limit_ms", "at most 300000"},
    {WITH("'options':{'timelimit':1}"), "/options/timelimit", "'time_limit_ms'?"},
    {SERVICE("'work':1"), "/services/0/selectivity", "is required"},
    {SERVICE("'selectivity':'0.5','work':1"), "/services/0/selectivity", "not the text '0.5'"},
    {SERVICE("'selectivity':-1,'work':1"), "/services/0/selectivity", "0 or more"},
    {SERVICE("'selectivity':1,'work':1e200"), "/services/0/work", "1e150"},
    {SERVICE("'selectivity':1,'costs':3"), "/services/0/costs", "an array"},
    {SERVICE("'selectivity':1,'costs':[1,false]"), "/services/0/costs/1", "not false"},
    {SERVICE(PLAIN ",'after':'b'"), "/services/0/after", "an array of names"},
    {SERVICE(PLAIN ",'after':[1]"), "/services/0/after/0", "a string"},
    {SERVICE(PLAIN ",'only_on':['clod']"), "/services/0/only_on/0", "'cloud'?"},
    {SERVICE("'work':1,'passes':[1,0]"), "/services/0/passes", "a string with a 0 or a 1"},
    {SERVICE("'work':1,'passes':101"), "/services/0/passes", "a string with a 0 or a 1"},
    {SERVICE("'work':1,'passes':'1,0'"), "/services/0/passes", "character 2"},
    {SERVICE("'work':1,'passes':''"), "/services/0/passes", "from 1 to 1000000 rows"},
    {SERVICE(PLAIN ",'passes':'10'"), "/services/0/passes", "not both"},
    {SERVICE(PLAIN ",'price':-1"), "/services/0/price", "0 or more"},
    {SERVICE("'selectivity':1,'remote':true"), "/services/0/remote", "an object"},
    {SERVICE("'selectivity':1,'remote':{}"), "/services/0/remote/call_time", "is required"},
    {REMOTE("'batch_size':0"), "/services/0/remote/batch_size", "whole number from 1"},
    {REMOTE("'concurrency':1.5"), "/services/0/remote/concurrency", "whole number from 1"},
    {REMOTE("'max_rat':1"), "/services/0/remote/max_rat", "'max_rate'?"},
    {REMOTE("'uses':['q']"), "/services/0/remote/uses", "a number for each quota"},
    {REMOTE("'uses':{'a/b':1}"), "/services/0/remote/uses/a~1b", "no quota is named 'a/b'"},
    {PROCESSOR("'replicas':'2'"), "/processors/0/replicas", "a number or {min, max}"},
    {PROCESSOR("'replicas':[1,2]"), "/processors/0/replicas", "a number or {min, max}"},
    {PROCESSOR("'replicas':{}"), "/processors/0/replicas/max", "is required"},
    {PROCESSOR("'replicas':{'min':2}"), "/processors/0/replicas/max", "is required"},
    {PROCESSOR("'replicas':{'min':3,'max':2}"), "/processors/0/replicas/max", "at least min"},
    {PROCESSOR("'replicas':{'min':0,'max':2}"), "/processors/0/replicas/min",
     "whole number from 1"},
    {PROCESSOR("'replicas':{'min':3,'max':'4'}"), "/processors/0/replicas/max", "must be a number"},
    {PROCESSOR("'replicas':{'mim':1,'max':2}"), "/processors/0/replicas/mim", "'min'?"},
    {PROCESSOR("'split':1"), "/processors/0/split", "true or false"},
    {WITH("'max_replicas':0"), "/max_replicas", "whole number from 1"},
    {WITH("'links':[0,{'occupies':'source'},0]"), "/links/1/occupies", "'sender' or 'receiver'"},
    {WITH("'current_plan':[{'processor':'edge','services':[],'replicas':{'max':2}}]"),
     "/current_plan/0/replicas", "must be a number"},
    {SERVICE(PLAIN ",'max_replicas':1.5"), "/services/0/max_replicas", "whole number from 1"},
    {SERVICE("'measured':1"), "/services/0/measured", "an object"},
    {SERVICE("'measured':{'rows_out':1,'time':1}"), "/services/0/measured/rows_in", "is required"},
    {SERVICE("'measured':{'rows_in':0,'rows_out':0,'time':1}"), "/services/0/measured/rows_in",
     "above 0"},
};

START_TEST(one_mistake_gives_one_fault)
{
    struct decoded decoded = decode_json(faults[_i].json, NULL);
    ck_assert_int_eq(decoded.error.failure, CODEC_INVALID_INSTANCE);
    ck_assert_ptr_null(decoded.request.instance);
    ck_assert_msg(decoded.error.fault_count == 1, "%s", decoded.error.detail);
    ck_assert_str_eq(decoded.error.faults[0].pointer, faults[_i].pointer);
    assert_holds(decoded.error.faults[0].detail, faults[_i].detail);
    decoded_release(&decoded);
}
END_TEST

START_TEST(faults_of_shape_and_value_come_together)
{
    struct decoded decoded = decode_json("{" CHAIN ",'services':[null,"
                                         "{'name':'b','selectivity':-1,'work':'x','after':['c']},"
                                         "{'name':'c'," PLAIN ",'after':['b'],'colour':1}]}",
                                         NULL);
    struct codec_text problem = codec_encode_error(&decoded.error);
    ck_assert_uint_eq(decoded.error.fault_count, 5);
    assert_holds(problem.data, "'status':422,'code':'invalid_instance'");
    assert_holds(problem.data, "'errors':[{'pointer':'/services/0',");
    assert_holds(problem.data, "'/services/1/selectivity'");
    assert_holds(problem.data, "'/services/1/work'");
    assert_holds(problem.data, "'/services/2/colour'");
    assert_holds(problem.data, "cycle");
    codec_text_release(&problem);
    decoded_release(&decoded);
}
END_TEST

START_TEST(faults_stop_at_a_thousand)
{
    char text[12000];
    char *at = stpcpy(text, "{" CHAIN ",'services':[");
    for (int k = 0; k < 3000; k++)
        at = stpcpy(at, "{},");
    stpcpy(at, "{}]}");
    struct decoded decoded = decode_json(text, NULL);
    ck_assert_uint_eq(decoded.error.fault_count, 1000);
    decoded_release(&decoded);
}
END_TEST

static const struct {
    const char *text;
    size_t line, column;
    const char *cause;
} malformed[] = {
    {"", 1, 1, "empty"},
    {"{\n'a': NaN}", 2, 8, "NaN"},
    {"{'a':1e999}", 1, 10, "overflow"},
    {"{'a':1,'a':2}", 1, 10, "duplicate"},
    {"{'a':'\xE9'}", 1, 6, "UTF-8"},
    {"{'a':'\\u0000'}", 1, 13, "\\u0000"},
    {"{'a':'\\", 1, 7, "escape"},
    {"\xEF\xBB\xBF{\n'a':'\xE9'}", 2, 1, "not UTF-8"},
    {"\xFF\xFE{", 1, 1, "UTF-16"},
};

START_TEST(malformed_text_is_located)
{
    struct decoded decoded = decode_json(malformed[_i].text, NULL);
    ck_assert_str_eq(codec_error_code(&decoded.error), "invalid_json");
    ck_assert_int_eq(codec_error_status(&decoded.error), 400);
    ck_assert_uint_eq(decoded.error.line, malformed[_i].line);
    ck_assert_uint_eq(decoded.error.column, malformed[_i].column);
    assert_holds(decoded.error.detail, malformed[_i].cause);
    decoded_release(&decoded);
}
END_TEST

static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"};

START_TEST(every_encoding_gives_the_same_plan)
{
    const char *encoding = encodings[_i / 2];
    bool is_marked = _i % 2 == 0;
    char *plain = quoted(example);
    char text[512];
    snprintf(text, sizeof text, "%s%s", is_marked ? "\xEF\xBB\xBF" : "", plain);
    struct codec_text body = encoded_as(encoding, text);
    struct decoded decoded = decode_bytes(body, CODEC_JSON, NULL, &codec_default_limits);
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    ck_assert_pstr_eq(decoded.request.json.data, _i == 1 ? NULL : plain);
    struct codec_text result = solved(&decoded.request);
    assert_holds(result.data, "'processor':'edge','services':['géofence 🌍']");
    codec_text_release(&result);
    decoded_release(&decoded);
    codec_text_release(&body);
    free(plain);
}
END_TEST

#define LIMIT(member, needed)                                                                      \
    {                                                                                              \
#member, offsetof(struct codec_limits, member), needed                                     \
    }

/* What the example needs: 27 values and names besides its 9 containers, which count twice. */
static const struct {
    const char *name;
    size_t offset, needed;
} limits[] = {
    LIMIT(max_body_bytes, sizeof example - 1),
    LIMIT(max_json_tokens, 45),
    LIMIT(max_json_depth, 4),
    LIMIT(max_services, 2),
    LIMIT(max_processors, 2),
};

START_TEST(a_limit_admits_its_value_and_names_itself_past_it)
{
    struct codec_text body = {quoted(example), strlen(example)};
    struct codec_limits tight = codec_default_limits;
    size_t *limit = (size_t *)((char *)&tight + limits[_i].offset);
    *limit = limits[_i].needed;
    struct decoded within = decode_bytes(body, CODEC_JSON, NULL, &tight);
    ck_assert_msg(within.is_valid, "%s", within.error.detail);
    --*limit;
    body.data[body.length - 3] = ' '; /* No longer JSON, which only parsing would notice. */
    struct decoded past = decode_bytes(body, CODEC_JSON, NULL, &tight);
    ck_assert_int_eq(codec_error_status(&past.error), 413);
    ck_assert_str_eq(past.error.limit, limits[_i].name);
    ck_assert_uint_eq(past.error.maximum, *limit);
    decoded_release(&past);
    decoded_release(&within);
    codec_text_release(&body);
}
END_TEST

START_TEST(brackets_in_strings_are_not_depth)
{
    struct decoded decoded = decode_json(
        WITH("'metadata':{'a':'\\'[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[\\\\','n':1e30}"), NULL);
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    decoded_release(&decoded);
}
END_TEST

START_TEST(options_reach_the_request_within_the_servers_limits)
{
    static const char text[] = WITH("'options':{'priority':-3,'deadline_ms':40,'threads':64,"
                                    "'work_limit':100000000000000000000}");
    struct codec_text body = {quoted(text), strlen(text)};
    struct codec_limits small = codec_default_limits;
    small.max_time_limit_ms = 200;
    small.max_threads = 2;
    struct decoded decoded = decode_bytes(body, CODEC_JSON, NULL, &small);
    ck_assert_int_eq(decoded.request.priority, -3);
    ck_assert_double_eq(decoded.request.deadline_ms, 40);
    ck_assert_double_eq(placer_options_get(decoded.request.options, PLACER_THREADS), 2);
    ck_assert_double_eq(placer_options_get(decoded.request.options, PLACER_TIME_LIMIT_MS), 200);
    ck_assert_double_eq(placer_options_get(decoded.request.options, PLACER_WORK_LIMIT), 1e20);
    decoded_release(&decoded);
    codec_text_release(&body);
}
END_TEST

START_TEST(parameters_lie_over_the_body_and_base_under_it)
{
    struct decoded decoded =
        decode_json("{'objective':'latency','services':[],'options':{'gap':0.5,'seed':1}}",
                    "objective=period&seed=2&explain&processors=a:b:2, c&links=0, 1e-3,2&"
                    "base={'objective':'x','input_size':9,'options':{'gap':0,'priority':4}}");
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    assert_holds(decoded.request.json.data,
                 "{'objective':'period','services':[],"
                 "'options':{'gap':0.5,'seed':2,'explain':true,'priority':4},"
                 "'processors':[{'name':'a:b','speed':2},{'name':'c'}],'links':[0,0.001,2],"
                 "'input_size':9}");
    decoded_release(&decoded);
}
END_TEST

#define LONG_NUMBERS                                                                               \
    "'metadata':{'1 \\\\':-2,'ids':[9007199254740993,'3',true,{'a':-18446744073709551617}],"       \
    "'pi':3.14159265358979323846}"

START_TEST(parameters_leave_long_numbers_as_they_were)
{
    struct decoded decoded =
        decode_json(WITH(LONG_NUMBERS ",'input_size':100000000000000000001"),
                    "seed=9007199254740992&work_limit=9007199254740993&"
                    "processors=[{'name':'p','metadata':{'id':9007199254740995}}]");
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    assert_holds(decoded.request.json.data, LONG_NUMBERS);
    assert_holds(decoded.request.json.data, "'id':9007199254740995");
    assert_holds(decoded.request.json.data, "'work_limit':9007199254740993");
    ck_assert_double_eq(placer_options_get(decoded.request.options, PLACER_SEED), 0x1p53);
    decoded_release(&decoded);
}
END_TEST

START_TEST(a_seed_that_a_double_would_change_is_refused_unless_stored)
{
    static const char text[] = WITH("'options':{'seed':9007199254740993}");
    struct decoded decoded = decode_json(text, NULL);
    assert_holds(decoded.error.detail, "from 0 to 2^53, not 9007199254740993");
    decoded_release(&decoded);
    decoded = decode_json(example, "seed=9007199254740993");
    assert_holds(decoded.error.detail, "from 0 to 2^53, not 9007199254740993");
    decoded_release(&decoded);

    char *body = quoted(text);
    struct codec_input stored = {.body = body, .length = strlen(body), .is_stored = true};
    ck_assert(codec_decode(&stored, &codec_no_limits, &decoded.request, &decoded.error));
    decoded_release(&decoded);
    free(body);
}
END_TEST

START_TEST(a_charset_counts_for_json_that_is_not_utf8)
{
    struct decoded decoded = decode_json(WITH("'metadata':{'a':'\xE4\xE0'}"), "charset=cp1251");
    assert_holds(decoded.request.json.data, "'a':'да'");
    decoded_release(&decoded);
    decoded = decode_json(example, "charset=iso-8859-1");
    ck_assert_str_eq(placer_service_name(decoded.request.instance, 0), "géofence 🌍");
    ck_assert_ptr_null(decoded.request.json.data);
    decoded_release(&decoded);
}
END_TEST

static const char *const bad_parameters[][2] = {
    {"time_limit=5", "did you mean 'time_limit_ms'?"},
    {"wait=5", "did you mean 'wait_ms'?"},
    {"objective=throughput", "say 'period'"},
    {"processors=edge=1,cloud", "write NAME:SPEED"},
    {"processors=1,8", "write NAME:SPEED"},
    {"processors=edge:1;cloud:8", "write NAME:SPEED"},
    {"processors=edge: 1 cloud: 8", "write NAME:SPEED"},
    {"gap=small", "/options/gap: must be a number"},
    {"gap=nan", "/options/gap: must be a number"},
    {"processors=edge:fast,cloud", "/processors/0/speed"},
    {"links=0,,1", "/links/1"},
    {"links=[0,", "links: not JSON"},
    {"base=[]", "base: must be a JSON object"},
    {"decimal=dot", "point or comma"},
    {"objective=\xFF", "not UTF-8"},
};

START_TEST(a_bad_parameter_is_named)
{
    struct decoded decoded = decode_json(example, bad_parameters[_i][0]);
    ck_assert_int_eq(decoded.error.failure, CODEC_INVALID_INSTANCE);
    assert_holds(decoded.error.detail, bad_parameters[_i][1]);
    decoded_release(&decoded);
}
END_TEST

START_TEST(a_batch_judges_each_instance_alone)
{
    char *body = quoted("{'instances':[" SERVICE(PLAIN) "," SERVICE("'work':1") "]}");
    struct decoded item;
    struct codec_limits two = codec_default_limits;
    two.max_batch = 2;
    struct codec_batch *batch = codec_batch_new(body, strlen(body), NULL, &two, &item.error);
    ck_assert_uint_eq(codec_batch_count(batch), 2);
    ck_assert(codec_batch_decode(batch, 0, &item.request, &item.error));
    decoded_release(&item);
    ck_assert(!codec_batch_decode(batch, 1, &item.request, &item.error));
    ck_assert_str_eq(item.error.faults[0].pointer, "/services/0/selectivity");
    decoded_release(&item);
    codec_batch_free(batch);

    two.max_batch = 1;
    ck_assert_ptr_null(codec_batch_new(body, strlen(body), NULL, &two, &item.error));
    ck_assert_str_eq(item.error.limit, "max_batch");
    ck_assert_ptr_null(codec_batch_new("{}", 2, NULL, &two, &item.error));
    assert_holds(item.error.detail, "/instances: is required");
    decoded_release(&item);
    free(body);
}
END_TEST

START_TEST(an_objective_and_services_are_enough)
{
    struct decoded decoded =
        decode_json("{'objective':'cost','services':[{'name':'a'," PLAIN "}]}", NULL);
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    ck_assert_str_eq(placer_instance_problem(decoded.request.instance), "FPN-COST");
    ck_assert_str_eq(placer_processor_name(decoded.request.instance, 0), "local");
    decoded_release(&decoded);
}
END_TEST

START_TEST(the_limits_on_money_and_arrivals_are_parameters_too)
{
    struct decoded decoded =
        decode_json(example, "max_cost=3&arrival_rate=0.5&row_size=8&frontier_against=cost");
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    assert_holds(decoded.request.json.data, "'max_cost':3,'arrival_rate':0.5,'row_size':8");
    ck_assert_double_eq(placer_options_get(decoded.request.options, PLACER_FRONTIER_AGAINST),
                        PLACER_COST);
    decoded_release(&decoded);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("decode");
    tcase_add_loop_test(tests, one_mistake_gives_one_fault, 0, COUNT(faults));
    tcase_add_test(tests, faults_of_shape_and_value_come_together);
    tcase_add_test(tests, faults_stop_at_a_thousand);
    tcase_add_loop_test(tests, malformed_text_is_located, 0, COUNT(malformed));
    /* All but the last: UTF-32 needs its mark. */
    tcase_add_loop_test(tests, every_encoding_gives_the_same_plan, 0, 2 * COUNT(encodings) - 1);
    tcase_add_loop_test(tests, a_limit_admits_its_value_and_names_itself_past_it, 0, COUNT(limits));
    tcase_add_test(tests, brackets_in_strings_are_not_depth);
    tcase_add_test(tests, options_reach_the_request_within_the_servers_limits);
    tcase_add_test(tests, parameters_lie_over_the_body_and_base_under_it);
    tcase_add_test(tests, parameters_leave_long_numbers_as_they_were);
    tcase_add_test(tests, a_seed_that_a_double_would_change_is_refused_unless_stored);
    tcase_add_test(tests, a_charset_counts_for_json_that_is_not_utf8);
    tcase_add_loop_test(tests, a_bad_parameter_is_named, 0, COUNT(bad_parameters));
    tcase_add_test(tests, a_batch_judges_each_instance_alone);
    tcase_add_test(tests, an_objective_and_services_are_enough);
    tcase_add_test(tests, the_limits_on_money_and_arrivals_are_parameters_too);
    Suite *suite = suite_create("decode");
    suite_add_tcase(suite, tests);
    return suite;
}
