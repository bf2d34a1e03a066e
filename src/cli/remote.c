/* The commands that talk to a daemon. */
#include "cli/answer.h"
#include "cli/client.h"
#include "cli/job_id.h"
#include "cli/live.h"
#include "cli/view.h"
#include "codec/document.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

/* A poll is short so that the live line, and the plan that Ctrl-C shows, are fresh. */
enum { WATCHED_POLL_MS = 200, POLL_MS = 1000, USUAL_LIMIT = 20, PAGE_SIZE = 100 };

static char *job_path(struct client *client, const char *id, const char *ending)
{
    char *escaped = client_escaped(client, id);
    char *path = formatted("/v1/jobs/%s%s", escaped, ending);
    free(escaped);
    return path;
}

/* For the job that the operand names. */
static enum outcome call_job(struct client *client, const char *ending,
                             const struct codec_text *body)
{
    char *id = NULL;
    enum outcome outcome = job_id_resolve(client, &id);
    if (outcome == OUTCOME_OK)
        outcome = client_call(client, job_path(client, id, ending), body, "state");
    free(id);
    return outcome;
}

static bool is_under_way(json_t *job)
{
    return answer_is(job, "state", "queued") || answer_is(job, "state", "running");
}

static void show_progress(json_t *job)
{
    json_t *result = json_object_get(job, "result");
    const char *label = answer_is(job, "state", "queued") ? "queued" : "running";
    if (json_is_array(json_object_get(result, "placement")))
        label = answer_objective(result);
    live_update((struct progress){
        label, answer_number(result, "value"), answer_number(result, "lower_bound"),
        answer_number(result, "gap"), time_unit_named(answer_text(result, "time_unit"))});
    live_tick();
}

/* Follows the job in the latest reply to its end. */
static enum outcome follow(struct client *client)
{
    char *id = must(strdup(answer_text(client->reply, "id")));
    char *poll = formatted("?wait_ms=%d", live_begin() ? WATCHED_POLL_MS : POLL_MS);
    enum outcome outcome = OUTCOME_OK;
    while (outcome == OUTCOME_OK && is_under_way(client->reply)) {
        show_progress(client->reply);
        outcome = client_call(client, job_path(client, id, poll), NULL, "state");
    }
    live_clear();
    if (outcome == OUTCOME_OK)
        outcome = report_job(client->arguments, client->text, client->reply);
    else if (outcome == OUTCOME_INTERRUPTED || outcome == OUTCOME_TIMEOUT)
        report_job(client->arguments, client->text, client->reply);
    fflush(stdout);
    if (is_under_way(client->reply))
        complain("the job has not ended: see placer wait %s, or cancel it", id);
    free(poll);
    free(id);
    return outcome;
}

/* With a key, a submission that is tried again cannot make a second job. */
static bool add_key(struct client *client)
{
    const char *key = client->arguments->settings[SETTING_KEY];
    char made[2 * 16 + 1];
    unsigned long long bits[2];
    if (!key && getentropy(bits, sizeof bits)) {
        complain("cannot make an idempotency key: %s", strerror(errno));
        return false;
    }
    if (!key)
        snprintf(made, sizeof made, "%016llx%016llx", bits[0], bits[1]);
    return client_add_header(client, "Idempotency-Key", "", key ? key : made);
}

static enum outcome submit(struct client *client)
{
    const struct arguments *arguments = client->arguments;
    struct codec_request request = {0};
    struct codec_text body = {0};
    enum outcome outcome = add_key(client) ? input_load(arguments, &request, &body) : OUTCOME_USAGE;
    if (outcome == OUTCOME_OK)
        outcome = client_call(client, formatted("/v1/jobs"),
                              request.json.data ? &request.json : &body, "id");
    if (outcome == OUTCOME_OK && !arguments->settings[SETTING_WAIT])
        report_warnings(&request);
    codec_request_release(&request);
    codec_text_release(&body);
    if (outcome != OUTCOME_OK)
        return outcome;
    if (arguments->settings[SETTING_WAIT])
        return follow(client);
    if (arguments->settings[SETTING_JSON]) {
        report_job(arguments, client->text, client->reply);
    } else {
        put_text(stdout, answer_text(client->reply, "id"));
        putchar('\n');
    }
    return OUTCOME_OK;
}

static enum outcome show_status(struct client *client)
{
    enum outcome outcome = call_job(client, "", NULL);
    return outcome ? outcome : report_job(client->arguments, client->text, client->reply);
}

static enum outcome await(struct client *client)
{
    enum outcome outcome = call_job(client, "", NULL);
    return outcome ? outcome : follow(client);
}

static enum outcome cancel(struct client *client)
{
    enum outcome outcome = call_job(client, "/cancel", &(struct codec_text){0});
    return outcome ? outcome : follow(client);
}

static enum outcome delete_job(struct client *client)
{
    char *id = NULL;
    enum outcome outcome = job_id_resolve(client, &id);
    if (outcome == OUTCOME_OK)
        outcome = client_delete(client, job_path(client, id, ""));
    free(id);
    return outcome;
}

/* Takes over `path`, which has a query already. An empty value is left out. */
static char *with_parameter(struct client *client, char *path, const char *name, const char *value)
{
    if (!value || !*value)
        return path;
    char *escaped = client_escaped(client, value);
    char *longer = formatted("%s&%s=%s", path, name, escaped);
    free(escaped);
    free(path);
    return longer;
}

static enum outcome fetch_page(struct client *client, size_t wanted)
{
    const struct arguments *arguments = client->arguments;
    char *path = formatted("/v1/jobs?limit=%zu", wanted < PAGE_SIZE ? wanted : PAGE_SIZE);
    path = with_parameter(client, path, "state", arguments->settings[SETTING_STATE]);
    path = with_parameter(client, path, "cursor", answer_text(client->reply, "next_cursor"));
    for (size_t k = 0; k < arguments->parameter_count; k++)
        path = with_parameter(client, path, arguments->parameters[k].name,
                              arguments->parameters[k].value);
    return client_call(client, path, NULL, "jobs");
}

static void put_jobs(const struct client *client, json_t *jobs)
{
    if (!client->arguments->settings[SETTING_JSON]) {
        view_jobs(jobs);
        return;
    }
    json_t *page = must(json_pack("{sOsO?}", "jobs", jobs, "next_cursor",
                                  json_object_get(client->reply, "next_cursor")));
    struct codec_text text = document_print(page);
    puts(must(text.data));
    codec_text_release(&text);
    json_decref(page);
}

static enum outcome list(struct client *client)
{
    const char *given = client->arguments->settings[SETTING_LIMIT];
    char *end = NULL;
    long limit = given ? strtol(given, &end, 10) : USUAL_LIMIT;
    if (limit < 1 || (end && *end)) {
        complain("--limit must be a whole number above 0, not \"%s\"", given);
        return OUTCOME_USAGE;
    }
    json_t *jobs = must(json_array());
    enum outcome outcome = OUTCOME_OK;
    for (bool has_more = true; has_more && json_array_size(jobs) < (size_t)limit;) {
        outcome = fetch_page(client, (size_t)limit - json_array_size(jobs));
        json_t *page = outcome ? NULL : json_object_get(client->reply, "jobs");
        has_more = json_array_size(page) && *answer_text(client->reply, "next_cursor");
        if (json_array_size(page))
            must(json_array_extend(jobs, page) ? NULL : jobs);
    }
    if (outcome == OUTCOME_OK)
        put_jobs(client, jobs);
    json_decref(jobs);
    return outcome;
}

static enum outcome with_client(const struct arguments *arguments,
                                enum outcome act(struct client *))
{
    struct client client;
    enum outcome outcome = client_open(&client, arguments);
    if (outcome == OUTCOME_OK)
        outcome = act(&client);
    client_close(&client);
    return outcome;
}

enum outcome run_submit(const struct arguments *arguments)
{
    return with_client(arguments, submit);
}

enum outcome run_status(const struct arguments *arguments)
{
    return with_client(arguments, show_status);
}

enum outcome run_wait(const struct arguments *arguments)
{
    return with_client(arguments, await);
}

enum outcome run_cancel(const struct arguments *arguments)
{
    return with_client(arguments, cancel);
}

enum outcome run_delete(const struct arguments *arguments)
{
    return with_client(arguments, delete_job);
}

enum outcome run_list(const struct arguments *arguments)
{
    return with_client(arguments, list);
}
