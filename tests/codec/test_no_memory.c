/* Fails the first allocation, then the second, until a run meets no failure. The linker sends the
 * codec's and the library's allocations here; jansson's come here when it builds a table's tree,
 * but not when it parses, which it cannot survive. */
#include "codec/decoding.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
static long countdown; /* The allocation that brings this to 0 fails. */

#define FAILING(type, name, parameters, arguments)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return --countdown ? __real_##name arguments : NULL;                                       \
    }

FAILING(void *, malloc, (size_t size), (size))
FAILING(void *, calloc, (size_t count, size_t size), (count, size))
FAILING(void *, realloc, (void *old, size_t size), (old, size))
FAILING(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size))
FAILING(char *, strdup, (const char *text), (text))
/* NOLINTEND(bugprone-reserved-identifier) */

static const struct {
    enum codec_format format;
    const char *body, *sample;
} bodies[] = {
    {CODEC_JSON,
     .body = "\xEF\xBB\xBF{\"services\":[{\"name\":\"a\",\"selectivity\":1,\"costs\":[1,2]}]}"},
    {CODEC_JSON, .body = "{\"services\":[{\"name\":\"a\",\"selectivty\":1,\"work\":-1}]}"},
    {CODEC_JSON, .body = "{\"quotas\":{\"q\":1},\"services\":[{\"name\":\"a\",\"passes\":\"01\","
                         "\"remote\":{\"call_time\":1,\"uses\":{\"q\":2}}}]}"},
    {CODEC_JSON, .body = "{\"quotas\":{\"a/b\":0},\"services\":[{\"name\":\"a\",\"passes\":\"0x\","
                         "\"remote\":{\"uses\":{\"~\":2}}}]}"},
    {CODEC_JSON,
     .body = "{\"services\":[{\"name\":\"a\",\"selectivity\":1,\"work\":1,\"max_replicas\":2}],"
             "\"current_plan\":[{\"processor\":\"edge\",\"services\":[\"a\"],\"replicas\":3}]}"},
    {CODEC_TABLE, .body = "name,rows in,rows out,time,edge,cloud,after,current\n"
                          "caf\xE9,4,2,1,,,,edge\nb,4,1,,1,2,,edge\nc,2,1,1,,,b;caf\xE9,cloud\n"},
    {CODEC_TABLE, .body = "Title\nlayer|time|bytes in|bytes out\na|1|8|2\n"},
    {CODEC_TABLE, .body = "name,selectivity,cost,current\na,x,-1,fog\n"},
    {CODEC_TABLE, .body = "name,price,call time,uses t,after\na,$1,2,3,\nb,,1,,a\n",
     .sample = "a,b,text\n1,,x\n0,,y\n"},
};

/* What the daemon would answer; no text if memory ran out. */
static struct codec_text answer(int index)
{
    static const struct codec_parameter parameters[] = {
        {"objective", "period"}, {"processors", "edge,cloud:2"},
        {"links", "0,1,0"},      {"gap", "0"},
        {"name", "n"},           {"label", "a=b"},
        {"quotas", "t:1"}};
    struct codec_input input = {bodies[index].body, strlen(bodies[index].body),
                                bodies[index].format, parameters,
                                .parameter_count = COUNT(parameters)};
    input.sample = bodies[index].sample;
    input.sample_length = input.sample ? strlen(input.sample) : 0;
    struct decoded decoded;
    struct codec_text text = {0};
    if (codec_decode(&input, &codec_default_limits, &decoded.request, &decoded.error))
        text = codec_encode_validation(&decoded.request);
    else if (decoded.error.failure != CODEC_NO_MEMORY)
        text = codec_encode_error(&decoded.error);
    decoded_release(&decoded);
    return text;
}

START_TEST(a_failed_allocation_never_changes_the_answer)
{
    if (bodies[_i].format == CODEC_TABLE)
        json_set_alloc_funcs(__wrap_malloc, free);
    struct codec_text right = answer(_i);
    ck_assert_ptr_nonnull(right.data);
    int refusals = 0;
    for (long failing = 1, left = 0; left <= 0; failing++) {
        countdown = failing;
        struct codec_text text = answer(_i);
        left = countdown;
        countdown = 0;
        refusals += !text.data;
        if (text.data || left > 0)
            ck_assert_pstr_eq(text.data, right.data);
        codec_text_release(&text);
    }
    ck_assert_int_gt(refusals, 10);
    codec_text_release(&right);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("no_memory");
    tcase_add_loop_test(tests, a_failed_allocation_never_changes_the_answer, 0, COUNT(bodies));
    Suite *suite = suite_create("no_memory");
    suite_add_tcase(suite, tests);
    return suite;
}
