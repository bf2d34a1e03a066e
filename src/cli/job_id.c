#include "cli/job_id.h"

#include "cli/answer.h"

#include <string.h>

enum { ID_DIGITS = 32, SHORTEST_PREFIX = 4, MOST_SHOWN = 5 };

static void report_ambiguity(const char *prefix, json_t *page)
{
    size_t index;
    json_t *job;
    complain("\"%s\" is ambiguous: give more of the id. These jobs begin with it:", prefix);
    json_array_foreach (json_object_get(page, "jobs"), index, job)
        complain("  %s %s %s", answer_text(job, "id"), answer_text(job, "state"),
                 answer_text(job, "name"));
    if (*answer_text(page, "next_cursor"))
        complain("  and more");
}

enum outcome job_id_resolve(struct client *client, char **id)
{
    const char *given = client->arguments->operand;
    size_t digits = strspn(given, "0123456789abcdef");
    if (!given[digits] && digits < SHORTEST_PREFIX) {
        /* It still goes to the daemon: scripts rely on the answer to an unknown id. */
        complain("\"%s\" is too short: give at least %d characters of the job's id", given,
                 SHORTEST_PREFIX);
    } else if (!given[digits] && digits < ID_DIGITS) {
        char *path = formatted("/v1/jobs?id_prefix=%s&limit=%d", given, MOST_SHOWN);
        enum outcome outcome = client_call(client, path, NULL, "jobs");
        if (outcome != OUTCOME_OK)
            return outcome;
        json_t *jobs = json_object_get(client->reply, "jobs");
        if (json_array_size(jobs) > 1) {
            report_ambiguity(given, client->reply);
            return OUTCOME_USAGE;
        }
        if (json_array_size(jobs) == 1)
            given = answer_text(json_array_get(jobs, 0), "id");
    }
    *id = must(strdup(given));
    return OUTCOME_OK;
}
