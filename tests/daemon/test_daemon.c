/* What the daemon reads from its surroundings: addresses and CPU quotas. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/cpus.h"
#include "daemon/listener.h"
#include "support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static const struct {
    const char *text;
    const char *formatted; /* NULL if it is refused. */
    bool loopback;
} addresses[] = {
    {"127.8.0.1:80", "127.8.0.1:80", true},
    {"localhost:1", "127.0.0.1:1", true},
    {"[::1]:0", "[::1]:0", true},
    {"[::ffff:127.0.0.1]:1", "[::ffff:127.0.0.1]:1", true},
    {"[::ffff:192.0.2.1]:1", "[::ffff:192.0.2.1]:1", false},
    {":8642", "0.0.0.0:8642", false},
    {"[::]:8642", "[::]:8642", false},
    {"::1:80", NULL, false},
    {"127.0.0.1", NULL, false},
    {"127.0.0.1:65536", NULL, false},
};

START_TEST(listen_addresses)
{
    struct address address;
    char text[ADDRESS_TEXT_BYTES];
    bool resolved = address_resolve(addresses[_i].text, &address, text, sizeof text);
    ck_assert_int_eq(resolved, addresses[_i].formatted != NULL);
    if (resolved) {
        address_format(&address, text);
        ck_assert_str_eq(text, addresses[_i].formatted);
        ck_assert_int_eq(address_is_loopback(&address), addresses[_i].loopback);
    }
}
END_TEST

static char folder[32];

static void enter_scratch_folder(void)
{
    snprintf(folder, sizeof folder, "/tmp/placer-XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    ck_assert(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0 && mkdir("cpu", 0700) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    ck_assert_int_eq(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

START_TEST(the_tightest_quota_above_a_group_counts)
{
    ck_assert_uint_eq(cpus_quota("membership", "."), 0);
    put("membership", "0::/a/b\n");
    put("a/b/cpu.max", "max 100000\n");
    ck_assert_uint_eq(cpus_quota("membership", "."), 0);
    put("a/cpu.max", "250000 100000\n");
    put("cpu.max", "800000 100000\n");
    ck_assert_uint_eq(cpus_quota("membership", "."), 3);
    put("a/b/cpu.max", "1000 100000\n");
    ck_assert_uint_eq(cpus_quota("membership", "."), 1);
}
END_TEST

START_TEST(a_container_on_the_first_hierarchy_sees_only_the_top)
{
    put("membership", "5:cpuset:/x\n4:cpu,cpuacct:/docker/1234\n0::/\n");
    put("cpu/cpu.cfs_period_us", "50000\n");
    put("cpu/cpu.cfs_quota_us", "-1\n");
    ck_assert_uint_eq(cpus_quota("membership", "."), 0);
    put("cpu/cpu.cfs_quota_us", "200000\n");
    ck_assert_uint_eq(cpus_quota("membership", "."), 4);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("daemon");
    TCase *listening = tcase_create("listening");
    tcase_add_loop_test(listening, listen_addresses, 0, COUNT(addresses));
    suite_add_tcase(suite, listening);
    TCase *quotas = tcase_create("quotas");
    tcase_add_checked_fixture(quotas, enter_scratch_folder, remove_scratch_folder);
    tcase_add_test(quotas, the_tightest_quota_above_a_group_counts);
    tcase_add_test(quotas, a_container_on_the_first_hierarchy_sees_only_the_top);
    suite_add_tcase(suite, quotas);
    return suite;
}
