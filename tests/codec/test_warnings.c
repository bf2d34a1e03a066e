#include "codec/decoding.h"
#include "solve/result.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHAIN "objective=latency&processors=edge,cloud"
#define UNEVEN CHAIN ":8"
#define LINKED CHAIN "&links=0,1,0"
#define HEADER "name,selectivity,cost\n"
#define BATCHED "name,selectivity,call time,batch size\na,1,80,100\n"
#define COUNTERS "name,rows in,rows out,time\n"
#define BYTES "name,rows in,rows out,time,bytes in (kB),bytes out (kB)\n"

/* Frees the text. */
static json_t *warnings_in(struct codec_text text)
{
    json_t *answer = json_loadb(text.data, text.length, 0, NULL);
    json_t *warnings = json_incref(json_object_get(answer, "warnings"));
    ck_assert(json_is_array(warnings));
    json_decref(answer);
    codec_text_release(&text);
    return warnings;
}

static const char *member(json_t *warnings, size_t index, const char *key)
{
    return json_string_value(json_object_get(json_array_get(warnings, index), key));
}

/* The warnings of a table's validation, which its stored form must give again once solved. */
static json_t *warnings_of(const char *table, const char *query, size_t services)
{
    struct decoded decoded = decode_table(table, query);
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    ck_assert_uint_eq(placer_service_count(decoded.request.instance), services);
    struct decoded stored = decode_bytes(decoded.request.json, CODEC_JSON, NULL, &codec_no_limits);
    ck_assert_msg(stored.is_valid, "%s", stored.error.detail);
    json_t *warnings = warnings_in(codec_encode_validation(&decoded.request));
    json_t *later = warnings_in(solved(&stored.request));
    ck_assert(json_equal(warnings, later));
    json_decref(later);
    decoded_release(&stored);
    decoded_release(&decoded);
    return warnings;
}

static const struct {
    const char *table, *query;
    size_t services;
    const char *code, *detail; /* Of its one warning; NULL if it has none. */
} tables[] = {
    {HEADER "a,1,1\n", CHAIN, 1, NULL, NULL},
    {BATCHED, "objective=latency", 1, "batch_never_full",
     "batches of 100 rows, but a data set has at most 1,"},
    {BATCHED, "objective=latency&input_size=100", 1, NULL, NULL},
    {"name,selectivity,work\na,1,1\n", "objective=cost", 1, "no_prices", "every plan costs 0"},
    {"name,selectivity,work,price\na,1,1,2\n", "objective=cost", 1, NULL, NULL},
    {"sep=,\n```\n" HEADER ",%,ms\n---,---\na,1,1\n(1 row)\n```\n", CHAIN, 1, NULL, NULL},
    {"Last night\n" HEADER "a,1,1\n", CHAIN, 1, "row_left_out", "row 1 ('Last night') is left out"},
    {HEADER ",ask,me\na,1,1\n", CHAIN, 1, "row_left_out", "row 2 ('ask')"},
    {HEADER "a,1,1\n# b,soon\n", CHAIN, 1, "row_left_out", "row 3 ('# b')"},
    {HEADER "a,1,1\n" HEADER, CHAIN, 1, "row_left_out", "repeats the header"},
    {HEADER "a,1,1\n\nspam check\n", CHAIN, 1, "row_left_out", "row 4 ('spam check')"},
    {HEADER "a,1,3.1\nb,1,4.1\nSum,1,7.25\n", CHAIN, 2, "row_left_out", "row 4 ('Sum')"},
    {HEADER "a,1,3\nb,1,4\nTotal,1,9\n", CHAIN, 3, "total_as_service", "row 4 ('Total')"},
    {HEADER "a,1,3\nSubtotal,1,3\nb,1,4\n", CHAIN, 3, "total_as_service", "row 3 ('Subtotal')"},
    {"name,selectivity,cost,note\na,1,1,\"\nb,1,2,\"\n", CHAIN, 1, "rows_in_cell", "row 2 ('a')"},
    {"name,selectivity,cost,note\na,1,1,\"x,\ny, z\"\n", CHAIN, 1, NULL, NULL},
    {"note,name,selectivity,cost\n\",a,1,1\n\",b,1,2\n", CHAIN, 1, "rows_in_cell", "row 2 ('b')"},
    {"name,selectivity,cost,note,after\na,1,1,\"\nb,1,2,\"\n", CHAIN, 1, "rows_in_cell", "row 2"},
    {HEADER "a,0.5,3\nb,0.5,4\nsum,1,90\n", CHAIN, 3, "total_as_service", "row 4 ('sum')"},
    {HEADER ",%,cycles\na,1,1\n", CHAIN, 1, "row_left_out", "row 2 ('cycles')"},
    {"name,selectivity,edge,cloud\na,1,2 s,500\n", CHAIN, 1, "unit_assumed",
     "'cloud' has no unit, so it is taken to be in s, as 'edge' is"},
    {"name,rows in,rows out,time,bytes in,bytes out (MB)\na,200,1,1,5000000,1\n", CHAIN, 1,
     "unit_assumed", "'bytes in' has no unit, so it is taken to be in MB"},
    {"layer,time\na,3\nb,4\n", CHAIN, 2, "no_selectivity", "every selectivity is 1"},
    {HEADER "caf\xE9,1,1\n", CHAIN, 1, "encoding_assumed", "Windows-1252"},
    {HEADER "a,1,1\n", CHAIN "&base={'warnings':[{'code':'old','pointer':'','detail':''}]}", 1,
     NULL, NULL},
    /* Counters chain in any order, nearly, from one sample, and through an expansion. */
    {COUNTERS "a,900,100,1\nc,30,3,1\nb,102,30,1\nd,900,7,1\n", CHAIN, 4, NULL, NULL},
    {COUNTERS "a,40,900,1\nb,900,5,1\n", CHAIN, 2, NULL, NULL},
    {COUNTERS "a,900,800,1\nb,36,0,1\nc,800,9,1\n", CHAIN, 3, "counters_do_not_chain",
     "'b' saw 4% of the rows (36 of 900)"},
    {COUNTERS "a,900,800,1\nb,90,90,1\n", CHAIN, 2, "counters_do_not_chain", "'b' saw 10%"},
    {"name,rows in,rows out,time,selectivity,cost\na,900,800,1\nb,,,,0.1,1\nc,80,9,1\n", CHAIN, 3,
     NULL, NULL},
    {BYTES "a,200,100,1,600,70\n", LINKED, 1, "links_count_rows", "'a' read 3000 bytes a row"},
    {BYTES "a,200,100,1,600,70\n", LINKED "&row_size=3000", 1, NULL, NULL},
    {BYTES "a,200,100,1,600,70\n", CHAIN, 1, NULL, NULL},
    {BYTES "a,2000,100,1,2,1\n", LINKED, 1, NULL, NULL},
    {HEADER "a,0.2,1\nb,50,1\n", CHAIN, 2, "selectivity_like_percent",
     "'b' has a selectivity of 50, which makes 50 rows of each one; if it keeps 50% of them, write "
     "0.5"},
    {HEADER "a,0.2,1\nb,50%,1\nc,3,1\nd,500,1\n", CHAIN, 4, NULL, NULL},
    {COUNTERS "a,12,3,1\n", CHAIN, 1, "few_rows", "'a' was measured on only 12 rows"},
    {HEADER "a,1,1\n", CHAIN "&time_unit=ms&row_size=1kB&links=5ms,5ms,0", 1, "unit_assumed",
     "for each byte"},
    {COUNTERS "a,1.5,0.3,1\n", CHAIN, 1, NULL, NULL},
    {COUNTERS "a,900,90,1\nb,90,9,1\n", UNEVEN, 2, "measured_on_missing", "'a', like others, does"},
    {"name,rows in,rows out,time,on\na,900,90,1,edge\n", UNEVEN, 1, NULL, NULL},
    {HEADER "a,1,1\n", CHAIN "&links=0,2e6,0", 1, "links_out_of_scale",
     "the services hardly count"},
    {HEADER "a,1,1\n", CHAIN "&links=0,5e-7,0", 1, "links_out_of_scale", "the links hardly count"},
    {HEADER "a,1,1\n", CHAIN "&links=1e-9,5e-7,0&row_size=1000", 1, NULL, NULL},
    {"name,selectivity,work,call time\na,1,1e-7,9\n", LINKED, 1, NULL, NULL},
    {"name,selectivity,edge (ms),cloud (s)\na,1,1,1\n", CHAIN, 1, "units_converted",
     "converted to ms"},
    {HEADER "a,1,1 s\nb,1,2 us\n", CHAIN, 2, "units_converted", "converted to us"},
    {"name,selectivity,edge (ms),cloud (s)\na,1,1,1\n", CHAIN "&time_unit=us", 1, NULL, NULL},
    {"name,selectivity,work (s),memory\na,1,1,512\n",
     "objective=latency&processors=[{'name':'p','memory':'4GiB'}]", 1, "unit_assumed",
     "512 has no unit, so it is taken to be bytes"},
};

START_TEST(what_is_probably_not_meant_is_said_once)
{
    json_t *warnings = warnings_of(tables[_i].table, tables[_i].query, tables[_i].services);
    ck_assert_pstr_eq(member(warnings, 0, "code"), tables[_i].code);
    ck_assert_pstr_eq(member(warnings, 1, "code"), NULL);
    if (tables[_i].detail)
        assert_holds(member(warnings, 0, "detail"), tables[_i].detail);
    json_decref(warnings);
}
END_TEST

/* A cheap filter keeps so many of the sample's rows for a dear one. */
static const struct {
    int rows, kept;
    const char *detail;
} samples[] = {{1000, 300, NULL},
               {1000, 10, "latency has a standard error of 29%"},
               {1000, 0, NULL},
               {20, 1, "with a sample of 20 rows"},
               {10, 10, "10 rows says little"}};

static json_t *warnings_of_plan(const char *instance)
{
    struct decoded decoded = decode_json(instance, NULL);
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    json_t *warnings = warnings_in(solved(&decoded.request));
    decoded_release(&decoded);
    return warnings;
}

START_TEST(a_value_that_rests_on_few_rows_is_doubted)
{
    char passes[1001] = "", instance[1300];
    memset(passes, '0', (size_t)samples[_i].rows);
    memset(passes, '1', (size_t)samples[_i].kept);
    snprintf(instance, sizeof instance,
             "{'objective': 'latency', 'services': [{'name': 'a', 'work': 1, 'passes': '%s'}, "
             "{'name': 'b', 'work': 1000, 'selectivity': 1}]}",
             passes);
    json_t *warnings = warnings_of_plan(instance);
    ck_assert_pstr_eq(member(warnings, 0, "code"), samples[_i].detail ? "sample_too_small" : NULL);
    if (samples[_i].detail)
        assert_holds(member(warnings, 0, "detail"), samples[_i].detail);
    json_decref(warnings);
}
END_TEST

/* Every row costs the same, so the standard error is 0. */
START_TEST(a_service_that_no_row_of_the_sample_reaches_is_named)
{
    json_t *warnings = warnings_of_plan(
        "{'objective': 'latency', 'services': [{'name': 'a', 'work': 0, 'passes': '1100'}, "
        "{'name': 'b', 'work': 0, 'passes': '0011'}, {'name': 'c', 'work': 9, 'selectivity': 1}]}");
    assert_holds(member(warnings, 0, "detail"), "reaches 'c' in this plan, so the 100%");
    json_decref(warnings);
}
END_TEST

START_TEST(each_kind_stops_at_ten)
{
    char table[4000];
    char *at = stpcpy(table, COUNTERS "a,1e6,1e6,1\n");
    for (int i = 1; i <= 70; i++)
        at += sprintf(at, "# remark\ns%d,%d,0,1\n", i, i);
    json_t *warnings = warnings_of(table, CHAIN, 71);
    ck_assert_uint_eq(json_array_size(warnings), 10 + 1 + 10 + 10); /* Some counts are few, too. */
    assert_holds(member(warnings, 10, "detail"), "70 rows in all");
    ck_assert_str_eq(member(warnings, 11, "pointer"), "/services/1/measured/rows_in");
    json_decref(warnings);
}
END_TEST

#define CARRYING "{'objective':'period','services':[],'processors':[{'name':'p'}],'warnings':["

static bool may_carry(int count, int detail_bytes)
{
    char text[4000];
    char *at = stpcpy(text, CARRYING);
    for (int k = 0; k < count; k++)
        at += sprintf(at, "{'code':'c','pointer':'','detail':'%0*d'},", detail_bytes, 0);
    stpcpy(at - 1, "]}");
    struct decoded decoded = decode_json(text, NULL);
    bool is_valid = decoded.is_valid;
    decoded_release(&decoded);
    return is_valid;
}

START_TEST(an_instance_carries_only_so_many_warnings)
{
    ck_assert(may_carry(50, 1));
    ck_assert(!may_carry(51, 1));
    ck_assert(may_carry(1, 500));
    ck_assert(!may_carry(1, 501));
    struct decoded decoded = decode_json(CARRYING "{'code':'c','pointer':''}]}", NULL);
    assert_holds(decoded.error.detail, "/warnings/0/detail: is required");
    decoded_release(&decoded);
}
END_TEST

START_TEST(a_discarded_proof_is_the_first_warning)
{
    struct decoded decoded = decode_table("Title\n" HEADER "a,1,1\n", CHAIN);
    placer_result *result;
    ck_assert_int_eq(placer_solve(decoded.request.instance, NULL, &result), PLACER_OK);
    result->defect = strdup("a false bound");
    struct codec_text text = codec_encode_answer(&decoded.request, result, SIZE_MAX);
    assert_holds(text.data, "'warnings':[{'code':'proof_discarded','pointer':'',"
                            "'detail':'a false bound'},{'code':'row_left_out'");
    codec_text_release(&text);
    placer_result_free(result);
    decoded_release(&decoded);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("warnings");
    tcase_add_loop_test(tests, what_is_probably_not_meant_is_said_once, 0, COUNT(tables));
    tcase_add_test(tests, each_kind_stops_at_ten);
    tcase_add_loop_test(tests, a_value_that_rests_on_few_rows_is_doubted, 0, COUNT(samples));
    tcase_add_test(tests, a_service_that_no_row_of_the_sample_reaches_is_named);
    tcase_add_test(tests, an_instance_carries_only_so_many_warnings);
    tcase_add_test(tests, a_discarded_proof_is_the_first_warning);
    Suite *suite = suite_create("warnings");
    suite_add_tcase(suite, tests);
    return suite;
}
