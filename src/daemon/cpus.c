#include "daemon/cpus.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first two numbers of a file; 0 for each that is missing, as in "max 100000". */
static void read_numbers(const char *folder, const char *name, double numbers[2])
{
    char path[2 * PATH_MAX], line[100] = "", *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    numbers[0] = strtod(line, &rest);
    numbers[1] = strtod(rest, NULL);
}

static double quota_of(const char *folder, bool unified)
{
    double quota[2], period[2];
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (!unified) {
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? quota[0] / quota[1] : INFINITY;
}

/* A parent's quota binds its children. In a container only the top folder may exist. */
static double least_quota(const char *mount, char *group, bool unified)
{
    double least = INFINITY;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        char folder[PATH_MAX];
        *end = '\0';
        if (snprintf(folder, sizeof folder, "%s%s%s", mount, unified ? "" : "/cpu", group) <
            (int)sizeof folder)
            least = fmin(least, quota_of(folder, unified));
    }
    return least;
}

static bool lists_cpu(char *controllers)
{
    for (char *name; (name = strsep(&controllers, ","));) {
        if (strcmp(name, "cpu") == 0)
            return true;
    }
    return false;
}

unsigned cpus_quota(const char *membership, const char *mount)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return 0;
    double least = INFINITY;
    /* Each line is "ID:CONTROLLERS:GROUP"; the unified hierarchy lists no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        bool unified = controllers[0] == '\0';
        if (unified || lists_cpu(controllers))
            least = fmin(least, least_quota(mount, group, unified));
    }
    fclose(file);
    return least < UINT_MAX ? (unsigned)ceil(least) : 0;
}

unsigned cpus_available(void)
{
    cpu_set_t mask;
    bool masked = sched_getaffinity(0, sizeof mask, &mask) == 0;
    long count = masked ? CPU_COUNT(&mask) : sysconf(_SC_NPROCESSORS_ONLN);
    unsigned affinity = count > 1 ? (unsigned)count : 1;
    unsigned quota = cpus_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota > 0 && quota < affinity ? quota : affinity;
}
