/* An instance's name and labels. */
#include "codec/decoding.h"

#define REST "'objective':'period','services':[{'name':'a','selectivity':1,'work':1}]}"
#define X16 "xxxxxxxxxxxxxxxx"
#define X64 X16 X16 X16 X16
#define X256 X64 X64 X64 X64
#define FOUR(k) "'" k "1':'','" k "2':'','" k "3':'','" k "4':''"
#define SIXTEEN FOUR("a") "," FOUR("b") "," FOUR("c") "," FOUR("d")

static void assert_about(struct decoded decoded, const char *part)
{
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    struct codec_text about = codec_encode_about(&decoded.request);
    assert_holds(about.data, part);
    codec_text_release(&about);
    decoded_release(&decoded);
}

START_TEST(parameters_are_text_and_add_to_the_body)
{
    assert_about(decode_json("{" REST, NULL), "{'name':null,'labels':{},'problem':'FPN-PER',"
                                              "'size':{'services':1,'processors':1}}");
    assert_about(
        decode_json("{'name':'n','labels':{'a':'1','b':'2'}," REST, "name=007&label=b=true"),
        "'name':'007','labels':{'a':'1','b':'true'}");
    assert_about(decode_table("name,selectivity,work\na,1,1\n",
                              "objective=period&name=t&label=a=x=y&base={\"labels\":{\"b\":\"\"}}"),
                 "'name':'t','labels':{'a':'x=y','b':''}");
}
END_TEST

static const struct {
    const char *body, *query, *pointer;
} refusals[] = {
    {"{'name':1," REST, NULL, "/name"},
    {"{'name':'x" X256 "'," REST, NULL, "/name"},
    {"{'labels':['a']," REST, "label=a=b", "/labels"},
    {"{'labels':{'a/b':1}," REST, NULL, "/labels/a~1b"},
    {"{'labels':{'a':'x" X256 "'}," REST, NULL, "/labels/a"},
    {"{'labels':{'':''}," REST, NULL, "/labels/"},
    {"{'labels':{'a=b':''}," REST, NULL, "/labels/a=b"},
    {"{'labels':{'x" X64 "':''}," REST, NULL, "/labels/x" X64},
    {"{'labels':{" SIXTEEN "}," REST, "label=one=more", "/labels"},
    {"{" REST, "label=bare", ""},
};

START_TEST(what_passes_a_limit_is_refused)
{
    struct decoded decoded = decode_json(refusals[_i].body, refusals[_i].query);
    ck_assert_uint_eq(decoded.error.fault_count, 1);
    ck_assert_str_eq(decoded.error.faults[0].pointer, refusals[_i].pointer);
    decoded_release(&decoded);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("about");
    TCase *tests = tcase_create("about");
    tcase_add_test(tests, parameters_are_text_and_add_to_the_body);
    tcase_add_loop_test(tests, what_passes_a_limit_is_refused, 0, COUNT(refusals));
    suite_add_tcase(suite, tests);
    return suite;
}
