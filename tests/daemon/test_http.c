/* The parsers of the HTTP layer. */
#include <string.h>

#include "http/fields.h"
#include "http/tokens.h"
#include "support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define SECRET "0123456789abcdef"

START_TEST(whole_numbers_saturate_and_take_nothing_else)
{
    uint64_t value;
    ck_assert(field_whole_number("18446744073709551614", &value) && value == UINT64_MAX - 1);
    ck_assert(field_whole_number("184467440737095516160", &value) && value == UINT64_MAX);
    const char *bad[] = {"", "-1", "+1", " 1", "1 ", "1.0", "1e3", "0x1"};
    for (int i = 0; i < COUNT(bad); i++)
        ck_assert_msg(!field_whole_number(bad[i], &value), "%s", bad[i]);
}
END_TEST

static const struct {
    const char *header;
    int seconds; /* -1 for none. */
} preferences[] = {
    {"wait=5", 5},
    {"respond-async, WAIT = \"7\"; x", 7},
    {"a=\"x\\\", wait=1\", wait=2", 2},
    {"waiting=3", -1},
    {"a; wait=3", -1},
    {"wait=3s", -1},
    {"wait=", -1},
    {"a=\"\\", -1},
};

START_TEST(prefer_wait)
{
    uint64_t seconds;
    bool found = field_prefer_wait(preferences[_i].header, &seconds);
    ck_assert_int_eq(found ? (int)seconds : -1, preferences[_i].seconds);
}
END_TEST

static const struct {
    const char *host;
    const char *names;
    bool trusted;
} hosts[] = {
    {"127.0.0.1:8642", "", true}, {"10.1.2.3", "", true},     {"[::1]:80", "", true},
    {"LocalHost", "", true},      {"b:1", "a, b", true},      {"any", "*", true},
    {"localhost.a", "", false},   {"127.0.0.1.a", "", false}, {"[a]", "", false},
    {"[::1", "", false},          {"[::1]x", "", false},      {"ab", "a,b", false},
    {"localhost:1@a", "", false}, {"", ",", false},           {"[", "", false},
};

START_TEST(trusted_hosts)
{
    ck_assert_int_eq(field_host_is_trusted(hosts[_i].host, hosts[_i].names), hosts[_i].trusted);
}
END_TEST

START_TEST(idempotency_keys)
{
    char key[FIELD_MAX_KEY_BYTES + 1];
    ck_assert(field_idempotency_key("\"a b\" ", key));
    ck_assert_str_eq(key, "a b");
    ck_assert(!field_idempotency_key("\"\"", key));
    ck_assert(!field_idempotency_key("caf\xc3\xa9", key));
}
END_TEST

static struct tokens *read_text(const char *text, size_t size, char error[200])
{
    FILE *file = fmemopen((void *)text, size, "r");
    ck_assert_ptr_nonnull(file);
    struct tokens *tokens = tokens_read(file, error, 200);
    fclose(file);
    return tokens;
}

START_TEST(tokens_as_editors_save_them)
{
    const char text[] = "\xef\xbb\xbf"
                        "ann\t" SECRET "1 # old\r\n\r\n  ann " SECRET "2\r\nbob " SECRET "3";
    char error[200];
    struct tokens *tokens = read_text(text, sizeof text - 1, error);
    ck_assert_ptr_nonnull(tokens);
    ck_assert_str_eq(tokens_find(tokens, SECRET "1"), "ann");
    ck_assert_str_eq(tokens_find(tokens, SECRET "2"), "ann");
    ck_assert_str_eq(tokens_find(tokens, SECRET "3"), "bob");
    ck_assert_ptr_null(tokens_find(tokens, SECRET));
    ck_assert_ptr_null(tokens_find(tokens, ""));
    tokens_free(tokens);
}
END_TEST

static const char *const bad_token_files[][2] = {
    {"\nann short", "line 2: a token needs at least 16"},
    {"ann " SECRET "\nbob " SECRET, "line 2: this token is already listed"},
    {"production-planner #" SECRET, "line 1: expected"},
    {"ann smith " SECRET, "line 1: expected"},
    {"ann " SECRET "\xc3\xa9", "line 1: names and tokens must be printable"},
    {SECRET SECRET SECRET SECRET "x " SECRET, "line 1: a name may have at most"},
};

START_TEST(bad_token_files_are_explained)
{
    char error[200];
    ck_assert_ptr_null(read_text(bad_token_files[_i][0], strlen(bad_token_files[_i][0]), error));
    ck_assert_msg(strstr(error, bad_token_files[_i][1]) && !strstr(error, SECRET), "%s", error);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("http");
    TCase *tests = tcase_create("parsers");
    tcase_add_test(tests, whole_numbers_saturate_and_take_nothing_else);
    tcase_add_loop_test(tests, prefer_wait, 0, COUNT(preferences));
    tcase_add_loop_test(tests, trusted_hosts, 0, COUNT(hosts));
    tcase_add_test(tests, idempotency_keys);
    tcase_add_test(tests, tokens_as_editors_save_them);
    tcase_add_loop_test(tests, bad_token_files_are_explained, 0, COUNT(bad_token_files));
    suite_add_tcase(suite, tests);
    return suite;
}
