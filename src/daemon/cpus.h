/* How many processors this process can really use. */
#ifndef PLACER_DAEMON_CPUS_H
#define PLACER_DAEMON_CPUS_H

/* The smallest CPU quota, rounded up, of the process's control group and those above it; 0 if
 * there is none. `membership` is a file like /proc/self/cgroup, `mount` a folder like
 * /sys/fs/cgroup. Reads both versions of the hierarchy. */
unsigned cpus_quota(const char *membership, const char *mount);

/* The affinity mask's count, lowered to the quota. At least 1. */
unsigned cpus_available(void);

#endif
