#include "daemon/settings.h"

#include "log/log.h"

#define KIB 1024ULL
#define GIB (KIB * KIB * KIB)
#define DAY_MS 86400000ULL

#define OWN(member) .name = #member, .offset = offsetof(struct settings, member)
#define HTTP(member) .name = #member, .offset = offsetof(struct settings, http.member)
#define LIMIT(member) .name = #member, .offset = offsetof(struct settings, http.limits.member)

#define TEXT(what) .type = SETTING_TEXT, .placeholder = (what)
#define NUMBER(from, to) .type = SETTING_NUMBER, .placeholder = "N", .least = (from), .most = (to)
#define SIZE(from, to) .type = SETTING_SIZE, .placeholder = "SIZE", .least = (from), .most = (to)
#define CHOICE(words) .type = SETTING_CHOICE, .placeholder = "WORD", .choices = (words)

static const char *const roles[] = {
    [JOBS_ROLE_ALL] = "all", [JOBS_ROLE_API] = "api", [JOBS_ROLE_WORKER] = "worker", NULL};

const struct setting setting_table[] = {
    {OWN(listen), TEXT("HOST:PORT"), .initial = "127.0.0.1:8642",
     .help = "Where to listen, unless systemd passes a socket. Port 0 takes any free one."},
    {OWN(state_dir), TEXT("DIR"), .initial = "",
     .help = "Where SQLite keeps the jobs. Unset: $STATE_DIRECTORY, else $XDG_STATE_HOME/placer."},
    {OWN(store), .type = SETTING_SECRET, .placeholder = "URL", .initial = "",
     .help = "A postgresql:// URL, to share the jobs between machines. Unset: SQLite."},
    {OWN(role), CHOICE(roles), .initial = "all",
     .help = "With PostgreSQL: all, api (runs no stored jobs) or worker (serves no API)."},
    {OWN(log_level), CHOICE(log_level_names), .initial = "info",
     .help = "debug, info, warning or error."},

    {OWN(tokens_file), TEXT("FILE"), .initial = "",
     .help = "Require bearer tokens from this file, which has lines of NAME TOKEN."},
    {OWN(allow_unauthenticated), .type = SETTING_SWITCH, .initial = "false",
     .help = "Allow listening beyond loopback without tokens."},
    {OWN(allowed_hosts), TEXT("NAMES"), .initial = "",
     .help = "Host names that clients may use besides localhost, with commas between; * is any."},
    {OWN(tls_cert), TEXT("FILE"), .initial = "",
     .help = "Serve HTTPS with this PEM certificate chain."},
    {OWN(tls_key), TEXT("FILE"), .initial = "", .help = "The certificate's PEM private key."},

    {OWN(workers), NUMBER(0, 1024), .initial = "0",
     .help = "Threads for long searches. 0: the processors available, within the cgroup's quota."},
    {OWN(max_queue), NUMBER(1, 100000000), .initial = "10000",
     .help = "The most jobs that may wait for a worker."},
    {OWN(max_queue_per_token), NUMBER(1, 100000000), .initial = "1000",
     .help = "The most of them that one token may have."},
    {OWN(max_queue_bytes), SIZE(KIB, 1024 * KIB * GIB), .initial = "2G",
     .help = "The most bytes of jobs that may wait for a worker. One token may have half."},
    {OWN(max_time_limit_ms), NUMBER(1, 7 * DAY_MS), .initial = "300000",
     .help = "The largest time_limit_ms that a request may ask for."},
    {OWN(quick_ms), NUMBER(0, 60000), .initial = "100",
     .help = "Solves with a time limit up to this never wait behind long searches."},
    {OWN(solve_memory_bytes), SIZE(KIB, 1024 * GIB), .initial = "512M",
     .help = "Memory for one solve, which ends with its best plan when it needs more."},
    {OWN(max_crashes), NUMBER(1, 100), .initial = "4",
     .help = "A job fails once this many of its runs have ended in a crash."},
    {OWN(result_ttl_ms), NUMBER(1, 3650 * DAY_MS), .initial = "86400000",
     .help = "How long a job is kept after it ends."},
    {OWN(max_retained_bytes), SIZE(KIB, 1024 * KIB * GIB), .initial = "1G",
     .help = "Once the ended jobs take more than this, the oldest are removed early."},
    {OWN(lease_ms), NUMBER(500, DAY_MS), .initial = "10000",
     .help = "With PostgreSQL: how long a silent node keeps its jobs."},

    {LIMIT(max_body_bytes), SIZE(KIB, GIB / 2), .initial = "32M", .help = "The largest body."},
    {HTTP(max_result_bytes), SIZE(KIB, GIB / 2), .initial = "96M",
     .help = "The largest result, or all the results of a batch together."},
    {HTTP(max_buffered_bytes), SIZE(KIB, 1024 * GIB), .initial = "256M",
     .help =
         "The most bytes of requests and unread replies held at once. Up to 16K always passes."},
    {LIMIT(max_json_tokens), NUMBER(1, 1000000000), .initial = "4000000",
     .help = "The most JSON values and names in a body. A table's cell counts as two."},
    {LIMIT(max_json_depth), NUMBER(8, 1000), .initial = "32",
     .help = "The deepest nesting in a body."},
    {LIMIT(max_services), NUMBER(1, 10000000), .initial = "200000",
     .help = "The most services in an instance."},
    {LIMIT(max_processors), NUMBER(1, 100000), .initial = "1000",
     .help = "The most processors in an instance."},
    {LIMIT(max_batch), NUMBER(1, 1000000), .initial = "1000",
     .help = "The most instances in a batch."},
    {HTTP(max_connections), NUMBER(1, 1000000), .initial = "4096",
     .help = "The most connections, waiting ones included."},
    {HTTP(max_wait_ms), NUMBER(0, DAY_MS), .initial = "60000",
     .help = "A longer wait_ms is cut to this."},
    {HTTP(request_timeout_ms), NUMBER(100, DAY_MS), .initial = "60000",
     .help = "Time for a client to send a whole request, and again to read its reply."},
    {HTTP(idle_timeout_ms), NUMBER(100, DAY_MS), .initial = "120000",
     .help = "How long a connection is kept between requests."},
    {.name = NULL},
};
