#include "codec/decoding.h"

#include <stdlib.h>
#include <string.h>

#define HEADER "café,geo-code,near\n"
#define RECORDS "1,1,0\n0,1,1\n1,0,\n"

static const char instance[] =
    "{'objective':'latency','services':[{'name':'café','selectivity':0.5,'work':1},"
    "{'name':'geo-code','work':2},{'name':'parse','selectivity':1,'work':1,'after':['geo-code']},"
    "{'name':'near','work':3,'after':['parse']}]}";

static struct decoded with_sample(const char *body, struct codec_text sample)
{
    static const struct codec_parameter objective = {"objective", "latency"};
    char *text = quoted(body);
    struct codec_input input = {
        text, strlen(text),          *text == '{' ? CODEC_JSON : CODEC_TABLE, &objective,
        1,    .sample = sample.data, .sample_length = sample.length};
    struct decoded decoded;
    decoded.is_valid = codec_decode(&input, &codec_no_limits, &decoded.request, &decoded.error);
    free(text);
    return decoded;
}

static struct codec_text text_of(const char *text)
{
    return (struct codec_text){(char *)text, strlen(text)};
}

static void assert_usual_passes(const struct decoded *decoded)
{
    ck_assert_msg(decoded->is_valid, "%s", decoded->error.detail);
    assert_holds(decoded->request.json.data,
                 "[{'name':'café','work':1,'passes':'101'},"
                 "{'name':'geo-code','work':2,'passes':'110'},"
                 "{'name':'parse','selectivity':1,'work':1,'after':['geo-code']},"
                 "{'name':'near','work':3,'after':['parse'],'passes':'010'}]");
}

/* The same sample as it gets saved, and the warning that it is read with. */
static const char *const forms[][2] = {
    {HEADER RECORDS},
    {"\xEF\xBB\xBF"
     "café,geo-code,near\r\n1,1,0\r\n\r\n0,1,1\r\n,,\r\n1,0"},
    {"near;Geo Code;café\nFALSE;TRUE;True\ntrue;true;false\nNA;false;true\n"},
    {"café\tgeo_code\tnear\nyes\tY\tNo\nn\tYES\tyes\n\"yes\"\t no \t-\n"},
    {",café,geo-code,near\n0,1,1,0.0\n1,0,1,1.0\n2,1,0,\n"},
    {"ID,# flagged," HEADER "7,1,1,1,0\n8,0,0,1,1\n9,1,1,0,\n"},
    {" café | geo-code | near\n---+---+---\n t | t | f\n f | t | t\n t | f |\n(3 rows)\n"},
    {"text," HEADER "\"a,\nb\",1,1,0\n1,0,1,1\n,1,0,\n", "are left out: \\'text\\'"},
    {"Monday; all of it\n" HEADER RECORDS, "row 1 of the sample is left out"},
    {HEADER "1,1,0\n" HEADER "0,1,1\n#later\n1,0,\nSource: the log\n", "(3 such in all)"},
    {"id," HEADER "a,1,1,0\nb,,,\nc,0,1,1\nd,1,0,\n", "row 3 of the sample is left out"},
    {HEADER "1,1,\n,1,1\n1,0,\n", "row 3 of the sample is blank for \\'café\\'"},
    {HEADER "1,1,\n0,1,1\n1,,\n", "dropped the row (2 such in all)"},
    {"caf\xE9,geo-code,near\n" RECORDS, "the sample is not UTF-8"},
};

START_TEST(every_form_gives_the_same_passes)
{
    struct decoded decoded = with_sample(instance, text_of(forms[_i][0]));
    assert_usual_passes(&decoded);
    if (forms[_i][1])
        assert_holds(decoded.request.warnings.data, forms[_i][1]);
    else
        ck_assert_pstr_eq(decoded.request.warnings.data, NULL);
    decoded_release(&decoded);
}
END_TEST

START_TEST(a_sample_may_be_in_utf16)
{
    struct codec_text sample = encoded_as("UTF-16", HEADER RECORDS);
    struct decoded decoded = with_sample(instance, sample);
    assert_usual_passes(&decoded);
    decoded_release(&decoded);
    codec_text_release(&sample);
}
END_TEST

static const struct {
    const char *sample;
    size_t row, column;
    const char *cause;
} refusals[] = {
    {"", 1, 0, "no column is headed with the name of a service"},
    {RECORDS, 1, 0, "no column is headed with the name of a service"},
    {HEADER, 1, 0, "no records"},
    {"café,geocode,near\n" RECORDS, 1, 2, "named 'geocode'; did you mean 'geo-code'?"},
    {"café,geo-code,,near\n1,1,1,1\n", 1, 3, "no service is named ''."},
    {"near,geo-code,Near\n" RECORDS, 1, 3, "has an earlier column"},
    {HEADER "1,1,0\n\n1,maybe,0\n", 4, 2,
     "row 4, column B: 'maybe' does not say whether 'geo-code'"},
    {HEADER "1,1,0.5\n", 2, 3, "'0.5' does not say"},
    {HEADER "1,2,0\n", 2, 2, "'2' does not say"},
    {HEADER "a,1,1,0\n", 2, 4, "under no heading"},
    {HEADER "1,\"1,0\n0,1,1\n", 2, 2, "never ends"},
    {"text," HEADER "\"a\" b,1,1,0\nc \"d\",0,1,1\n", 2, 1, "never ends"},
    {HEADER "\x81", 0, 0, "the sample is not text"},
};

START_TEST(a_refusal_names_row_column_and_cause)
{
    struct decoded decoded = with_sample(instance, text_of(refusals[_i].sample));
    ck_assert_msg(decoded.error.fault_count == 1, "%s", decoded.error.detail);
    ck_assert(decoded.error.is_in_sample);
    assert_holds(decoded.error.faults[0].detail, refusals[_i].cause);
    ck_assert_uint_eq(decoded.error.faults[0].row, refusals[_i].row);
    ck_assert_uint_eq(decoded.error.faults[0].column, refusals[_i].column);
    decoded_release(&decoded);
}
END_TEST

START_TEST(a_table_takes_its_selectivities_from_the_sample)
{
    struct decoded decoded = with_sample("name,cost\na,1\nb,2\n", text_of("b,a\n1,0\n1,1\n"));
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    assert_holds(decoded.request.json.data,
                 "[{'name':'a','work':1,'passes':'01'},{'name':'b','work':2,'passes':'11'}]}");
    decoded_release(&decoded);
}
END_TEST

static const struct {
    const char *body, *cause;
    bool is_in_sample;
} mismatches[] = {
    {"name,cost\na,1\nb,2\n", "row 3 (selectivity): the sample has no column headed 'b'", false},
    {"name,cost\na,x\n", "row 2, column B (cost): 'x' is not a number", false},
    {"name,rows in,rows out,time\na,2,1,1\n", "'a' has measured counters", true},
    {"{'services':[{'selectivity':1,'work':1}]}", "/services/0/name", false},
    {"{'services':[{'name':'a','selectivity':1,'work':1}],'warnings':1}", "/warnings", false},
};

START_TEST(a_fault_is_laid_to_the_right_file)
{
    struct decoded decoded = with_sample(mismatches[_i].body, text_of("a,other\n1,x\n"));
    ck_assert_msg(decoded.error.fault_count == 1, "%s", decoded.error.detail);
    assert_holds(decoded.error.detail, mismatches[_i].cause);
    ck_assert_int_eq(decoded.error.is_in_sample, mismatches[_i].is_in_sample);
    decoded_release(&decoded);
}
END_TEST

#define AS_SAMPLE                                                                                  \
    "table=sample&base={'objective':'latency','services':[{'name':'a','work':1},{'name':'b','"     \
    "work':1}]}"

START_TEST(the_body_may_be_the_sample)
{
    struct decoded decoded = decode_table("b;a\nyes;0\n0;1\n1;1\n", AS_SAMPLE);
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    assert_holds(decoded.request.json.data, "{'name':'a','work':1,'passes':'011'}");
    decoded_release(&decoded);

    char text[] = "a,b\n1\n1\n1\n1\n1\n1\n1\n1\n1\n1\n1\n1\n";
    struct codec_limits limits = codec_default_limits;
    limits.max_body_bytes = sizeof text;
    decoded = decode_bytes(
        (struct codec_text){text, sizeof text - 1}, CODEC_TABLE,
        "table=sample&base={'services':[{'name':'a'},{'name':'b'},{'name':'c'}]}", &limits);
    ck_assert_int_eq(decoded.error.failure, CODEC_LIMIT_EXCEEDED);
    decoded_release(&decoded);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("sample");
    tcase_add_loop_test(tests, every_form_gives_the_same_passes, 0, COUNT(forms));
    tcase_add_test(tests, a_sample_may_be_in_utf16);
    tcase_add_loop_test(tests, a_refusal_names_row_column_and_cause, 0, COUNT(refusals));
    tcase_add_test(tests, a_table_takes_its_selectivities_from_the_sample);
    tcase_add_loop_test(tests, a_fault_is_laid_to_the_right_file, 0, COUNT(mismatches));
    Suite *suite = suite_create("sample");
    tcase_add_test(tests, the_body_may_be_the_sample);
    suite_add_tcase(suite, tests);
    return suite;
}
