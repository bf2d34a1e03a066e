/* An instance with units is the same instance as one with plain numbers. */
#include "codec/decoding.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#define MS "'time_unit': 'ms', "
#define ROW "'row_size': '2kB', "
#define SERVICE(fields) "'services': [{'name': 'a', 'selectivity': 0.5, " fields "}]"
#define PLAIN SERVICE("'work': 1")
#define REMOTE(fields) SERVICE("'remote': {'call_time': 5, " fields "}")
#define LINK(link) "'links': [" link ", 0], " PLAIN

static struct decoded decode_fields(const char *fields)
{
    char text[1000];
    snprintf(text, sizeof text, "{'objective': 'period', 'input_size': 100, %s}", fields);
    return decode_json(text, NULL);
}

/* The result, with nothing that tells how the instance was written. It releases the request. */
static json_t *figures_of(struct decoded decoded)
{
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    struct codec_text text = solved(&decoded.request);
    json_t *result = json_loadb(text.data, text.length, 0, NULL);
    json_object_del(result, "solve_ms");
    json_object_del(result, "warnings");
    json_object_del(result, "time_unit");
    codec_text_release(&text);
    decoded_release(&decoded);
    return result;
}

static void expect_same(struct decoded written, struct decoded plain)
{
    json_t *a = figures_of(written), *b = figures_of(plain);
    ck_assert_msg(json_equal(a, b), "%.700s is not %.700s", json_dumps(a, 0), json_dumps(b, 0));
    json_decref(a);
    json_decref(b);
}

static const char *const same[][2] = {
    {MS SERVICE("'work': '80ms'"), SERVICE("'work': 80")},
    {MS SERVICE("'work': ' 1.5 s '"), SERVICE("'work': 1500")},
    {MS SERVICE("'work': '250µs/row'"), SERVICE("'work': 0.25")},
    {MS SERVICE("'costs': ['2e3 NS']"), SERVICE("'costs': [0.002]")},
    {"'time_unit': 'min', " SERVICE("'work': '2 hours'"), SERVICE("'work': 120")},
    {MS "'services': [{'name': 'a', 'measured': {'rows_in': 8, 'rows_out': 4, 'time': '2s', "
        "'bytes_in': '2MB', 'bytes_out': '2Mb'}}]",
     SERVICE("'work': 250, 'size_factor': 0.25")},
    {MS SERVICE("'remote': {'call_time': '0.5s'}"), SERVICE("'remote': {'call_time': 500}")},
    {MS REMOTE("'max_rate': '3000/min'"), REMOTE("'max_rate': 0.05")},
    {MS REMOTE("'max_rate': '50 calls per second'"), REMOTE("'max_rate': 0.05")},
    {MS REMOTE("'max_rate': '50rps'"), REMOTE("'max_rate': 0.05")},
    {MS REMOTE("'max_rate': '3000 RPM'"), REMOTE("'max_rate': 0.05")},
    {MS "'quotas': {'q': '86400 tokens/day'}, " REMOTE("'uses': {'q': '3 tokens'}"),
     "'quotas': {'q': 0.001}, " REMOTE("'uses': {'q': 3}")},
    {MS "'quotas': {'q': '1MB/s'}, " REMOTE("'uses': {'q': '8kB'}"),
     "'quotas': {'q': 1000}, " REMOTE("'uses': {'q': 8000}")},
    {MS ROW LINK("'100Mbit/s'"), "'row_size': 2000, " LINK("{'bandwidth': 12500}")},
    {MS ROW LINK("'100 Mbps'"), "'row_size': 2000, " LINK("{'bandwidth': 12500}")},
    {MS ROW LINK("{'bandwidth': '100MBps', 'delay': '1s', 'price': '2/GB'}"),
     "'row_size': 2000, " LINK("{'bandwidth': 1e5, 'delay': 1000, 'price': 2e-9}")},
    {MS ROW LINK("'500 rows/s'"), "'row_size': 2000, " LINK("{'bandwidth': 1000}")},
    {MS LINK("'500 rows/s'"), LINK("{'bandwidth': 0.5}")},
    {MS ROW LINK("'4ms/row'"), "'row_size': 2000, " LINK("0.002")},
    {MS ROW LINK("'2s/MB'"), "'row_size': 2000, " LINK("0.002")},
    {MS LINK("'2s'"), LINK("2000")},
    {MS "'arrival_rate': '20/s', 'processors': [{'name': 'p', 'price': '7.2/h'}], " PLAIN,
     "'arrival_rate': 0.02, 'processors': [{'name': 'p', 'price': 2e-6}], " PLAIN},
    {MS "'max_latency': '0.05s', " PLAIN, "'max_latency': 50, " PLAIN},
    {MS "'max_period': '0.05s', " PLAIN, "'max_period': 50, " PLAIN},
    {MS "'processors': [{'name': 'p', 'memory': '4GB'}], " SERVICE("'work': 1, 'memory': '4GiB'"),
     "'processors': [{'name': 'p', 'memory': 4e9}], " SERVICE("'work': 1, 'memory': 4294967296")},
};

START_TEST(a_quantity_is_its_plain_number)
{
    expect_same(decode_fields(same[_i][0]), decode_fields(same[_i][1]));
}
END_TEST

static const char *const refused[][3] = {
    {SERVICE("'work': '80ms'"), "/services/0/work", "add 'time_unit': 'ms'"},
    {MS LINK("'100Mbit/s'"), "/links/0", "add one such as 'row_size'"},
    {MS LINK("{'price': '1/GB'}"), "/links/0/price", "add one such as 'row_size'"},
    {"'time_unit': 'sec', " SERVICE("'work': '80ms'"), "/time_unit", "'min' or 'h', not"},
    {"'time_unit': 1, " PLAIN, "/time_unit", "not a number"},
    {MS SERVICE("'work': '80'"), "/services/0/work", "such as '80ms'"},
    {MS SERVICE("'work': '80MB'"), "/services/0/work", "such as '80ms'"},
    {MS SERVICE("'work': '1,5s'"), "/services/0/work", "such as '80ms'"},
    {MS SERVICE("'work': '5m'"), "/services/0/work", "such as '80ms'"},
    {MS SERVICE("'work': '1min 30s'"), "/services/0/work", "such as '80ms'"},
    {MS SERVICE("'work': '0x10s'"), "/services/0/work", "such as '80ms'"},
    {MS SERVICE("'work': 'inf s'"), "/services/0/work", "such as '80ms'"},
    {MS SERVICE("'work': '-1s'"), "/services/0/work", "-1000"},
    {MS SERVICE("'work': 1, 'memory': '4mb'"), "/services/0/memory", "such as '4GiB'"},
    {MS SERVICE("'work': 1, 'price': '2ms'"), "/services/0/price", "must be a number"},
    {MS REMOTE("'max_rate': '3k/min'"), "/services/0/remote/max_rate", "such as '3000/min'"},
    {MS REMOTE("'max_rate': '600 rows/min'"), "/services/0/remote/max_rate", "is a quota"},
    {MS "'arrival_rate': '10 tokens/s', " PLAIN, "/arrival_rate", "a rate of rows"},
    {MS ROW LINK("'8Mib/s'"), "/links/0", "such as '100Mbit/s'"},
    {MS ROW LINK("'8MBPS'"), "/links/0", "such as '100Mbit/s'"},
    {MS REMOTE("'max_rate': '3000/'"), "/services/0/remote/max_rate", "such as '3000/min'"},
    {MS REMOTE("'max_rate': '3MB/s'"), "/services/0/remote/max_rate", "such as '3000/min'"},
    {MS LINK("{'bandwidth': '100/s'}"), "/links/0/bandwidth", "such as '100Mbit/s'"},
    {MS "'processors': [{'name': 'p', 'price': '$1/h'}], " PLAIN, "/processors/0/price",
     "no currency"},
    {MS "'row_size': '2ms', " LINK("'100Mbit/s'"), "/row_size", "such as '4GiB'"},
};

START_TEST(a_doubtful_quantity_is_refused_once)
{
    struct decoded decoded = decode_fields(refused[_i][0]);
    ck_assert(!decoded.is_valid);
    ck_assert_msg(decoded.error.fault_count == 1, "%s", decoded.error.detail);
    ck_assert_str_eq(decoded.error.faults[0].pointer, refused[_i][1]);
    assert_holds(decoded.error.faults[0].detail, refused[_i][2]);
    decoded_release(&decoded);
}
END_TEST

#define QUERY "objective=period&input_size=100"
#define TWO QUERY "&processors=edge,cloud"

static const struct {
    const char *table, *query, *plain, *plain_query, *time_unit;
} tables[] = {
    {"name,selectivity,cost\na,1,1 s\nb,1,250 ms\n", QUERY,
     "name,selectivity,cost\na,1,1000\nb,1,250\n", QUERY, "ms"},
    {"name,selectivity,cost (s)\na,1,250 ms\n", QUERY, "name,selectivity,cost\na,1,0.25\n", QUERY,
     "s"},
    {"name,selectivity,cost\na,1,1 s\nb,1,250 ms\nTotal,,1.25 s\n", QUERY,
     "name,selectivity,cost\na,1,1000\nb,1,250\n", QUERY, "ms"},
    {"name,selectivity,edge (ms),cloud (s)\na,1,5000,2\n", TWO,
     "name,selectivity,edge,cloud\na,1,5000,2000\n", TWO, "ms"},
    {"name,selectivity,edge (ms),cloud\na,1,5000,2\n", TWO "&time_unit=s",
     "name,selectivity,edge,cloud\na,1,5,2\n", TWO, "s"},
    {"name,selectivity,cost (µs)\na,1,5\n", QUERY "&max_period=0.1ms",
     "name,selectivity,cost\na,1,5\n", QUERY "&max_period=100", "us"},
    {"name,selectivity,call time (s),rate\na,1,0.01,5/s\nb,1,0.01,120/min\n", QUERY,
     "name,selectivity,call time,rate\na,1,0.01,5\nb,1,0.01,2\n", QUERY, "s"},
    {"name,selectivity,call time,rate\na,1,10,120/min\n", QUERY "&time_unit=ms",
     "name,selectivity,call time,rate\na,1,10,0.002\n", QUERY, "ms"},
    {"name,time (s),bytes in (GB),bytes out (Gb)\na,1,1,1\n", QUERY "&links=0,1",
     "name,time,bytes in,bytes out\na,1,8,1\n", QUERY "&links=0,1", "s"},
    {"name,selectivity,cost (s)\na,1,1\n",
     TWO "&row_size=1kB&links=0,8kbit/s,0&occupies=both,sender,both",
     "name,selectivity,cost\na,1,1\n",
     TWO "&links=0,0.001,0&row_size=1000&occupies=both,sender,both", "s"},
    /* The first fits and the second does not. A bare memory is in the column's unit. */
    {"name,selectivity,cost (s),memory (MB)\na,1,1,900\n",
     QUERY "&processors=[{'name':'p','memory':1000}]", "name,selectivity,cost\na,1,1\n",
     QUERY "&processors=p", "s"},
    {"name,selectivity,cost (s),memory (MB)\na,1,1,1100\n",
     QUERY "&processors=[{'name':'p','memory':'1GB'}]",
     "name,selectivity,cost,memory\na,1,1,11e8\n", QUERY "&processors=[{'name':'p','memory':1e9}]",
     "s"},
};

START_TEST(a_table_is_converted)
{
    struct decoded decoded = decode_table(tables[_i].table, tables[_i].query);
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    struct decoded stored = decode_bytes(decoded.request.json, CODEC_JSON, NULL, &codec_no_limits);
    ck_assert_pstr_eq(stored.request.time_unit, tables[_i].time_unit);
    expect_same(stored, decode_table(tables[_i].plain, tables[_i].plain_query));
    decoded_release(&decoded);
}
END_TEST

/* A submission with an idempotency key may be tried again across an upgrade. */
START_TEST(a_tables_own_unit_follows_what_the_first_release_stored)
{
    struct decoded with = decode_table("name,selectivity,cost (ms)\na,1,5\n", QUERY);
    struct decoded without = decode_table("name,selectivity,cost\na,1,5\n", QUERY);
    ck_assert_uint_eq(with.request.warnings_at, without.request.json.length - 1);
    ck_assert_mem_eq(with.request.json.data, without.request.json.data, with.request.warnings_at);
    decoded_release(&with);
    decoded_release(&without);
}
END_TEST

START_TEST(what_would_change_the_meaning_of_bare_numbers_is_refused)
{
    struct decoded cases[] = {decode_json("{'objective': 'period', " MS PLAIN "}", "time_unit=s"),
                              decode_table("name,selectivity,cost\na,1,5\n",
                                           QUERY "&time_unit=s&base={'time_unit':'ms'}"),
                              decode_table("name,selectivity,cost,memory\na,1,5,2MB\nb,1,5,9kB\n",
                                           QUERY "&processors=[{'name':'p','memory':64}]")};
    for (int k = 0; k < COUNT(cases); k++) {
        assert_holds(cases[k].error.detail, k < 2 ? "cannot be overridden" : "needs one too");
        decoded_release(&cases[k]);
    }
}
END_TEST

START_TEST(every_answer_repeats_the_time_unit)
{
    struct decoded decoded =
        decode_fields(MS "'current_plan': [{'processor': 'local', 'services': ['a']}], " PLAIN);
    struct codec_text texts[4] = {solved(&decoded.request),
                                  codec_encode_validation(&decoded.request)};
    texts[2] = codec_summarize_result(texts[0].data, texts[0].length);
    ck_assert(codec_evaluate(&decoded.request, &texts[3], &decoded.error));
    for (int k = 0; k < COUNT(texts); k++) {
        assert_holds(texts[k].data, "'time_unit':'ms'");
        codec_text_release(&texts[k]);
    }
    decoded_release(&decoded);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("units");
    TCase *tests = tcase_create("units");
    tcase_add_loop_test(tests, a_quantity_is_its_plain_number, 0, COUNT(same));
    tcase_add_loop_test(tests, a_doubtful_quantity_is_refused_once, 0, COUNT(refused));
    tcase_add_loop_test(tests, a_table_is_converted, 0, COUNT(tables));
    tcase_add_test(tests, a_tables_own_unit_follows_what_the_first_release_stored);
    tcase_add_test(tests, what_would_change_the_meaning_of_bare_numbers_is_refused);
    tcase_add_test(tests, every_answer_repeats_the_time_unit);
    suite_add_tcase(suite, tests);
    return suite;
}
