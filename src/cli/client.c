#include "cli/client.h"

#include "cli/answer.h"
#include "cli/live.h"
#include "cli/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PATIENCE_MS = 30000, FIRST_PAUSE_MS = 100, LONGEST_PAUSE_MS = 2000, SILENCE_SECONDS = 60 };

static const char *setting_or_variable(const struct arguments *arguments, enum setting setting,
                                       const char *variable)
{
    const char *value = arguments->settings[setting];
    value = value ? value : getenv(variable);
    return value && *value ? value : NULL;
}

static int on_transfer(void *unused, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)unused, (void)a, (void)b, (void)c, (void)d;
    live_tick();
    return live_is_interrupted();
}

bool client_add_header(struct client *client, const char *name, const char *prefix,
                       const char *value)
{
    for (const unsigned char *c = (const unsigned char *)value; *c; c++) {
        if (*c < ' ' || *c > '~') {
            complain("the value for %s must be printable ASCII on one line", name);
            return false;
        }
    }
    char *header = formatted("%s: %s%s", name, prefix, value);
    client->headers = must(curl_slist_append(client->headers, header));
    free(header);
    return true;
}

char *client_escaped(struct client *client, const char *text)
{
    char *escaped = must(curl_easy_escape(client->curl, text, 0));
    char *copy = must(strdup(escaped));
    curl_free(escaped);
    return copy;
}

static char *url_text(CURLU *url)
{
    char *text = NULL;
    curl_url_get(url, CURLUPART_URL, &text, 0);
    size_t length = strlen(must(text));
    char *copy = must(strndup(text, length - (text[length - 1] == '/')));
    curl_free(text);
    return copy;
}

static bool set_url(struct client *client, const char *given)
{
    CURLU *url = must(curl_url());
    bool is_valid = !curl_url_set(url, CURLUPART_URL, given, CURLU_GUESS_SCHEME);
    if (is_valid) {
        client->url = url_text(url);
        curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
        client->shown_url = url_text(url);
    }
    curl_url_cleanup(url);
    if (is_valid &&
        (strncmp(client->url, "http://", 7) == 0 || !strncmp(client->url, "https://", 8)))
        return true;
    complain("the daemon's URL must look like http://127.0.0.1:8642 or https://HOST");
    return false;
}

static bool set_deadline(struct client *client, const char *seconds)
{
    char *end = NULL;
    double timeout = seconds ? strtod(seconds, &end) : INFINITY;
    client->deadline_ms = clock_ms() + 1000 * timeout;
    if (timeout > 0 && !(end && *end))
        return true;
    complain("--timeout must be a number of seconds above 0, not \"%s\"", seconds);
    return false;
}

enum outcome client_open(struct client *client, const struct arguments *arguments)
{
    const char *url = setting_or_variable(arguments, SETTING_URL, "PLACER_URL");
    const char *token = setting_or_variable(arguments, SETTING_TOKEN, "PLACER_TOKEN");
    const char *ca_file = setting_or_variable(arguments, SETTING_CA_FILE, "PLACER_CA_FILE");
    CURL *curl = must(curl_global_init(CURL_GLOBAL_DEFAULT) ? NULL : curl_easy_init());
    *client = (struct client){.arguments = arguments, .curl = curl};
    if (!set_url(client, url ? url : "http://127.0.0.1:8642") ||
        !set_deadline(client, arguments->settings[SETTING_TIMEOUT]) ||
        !client_add_header(client, "Content-Type", "", "application/json") ||
        (token && !client_add_header(client, "Authorization", "Bearer ", token)))
        return OUTCOME_USAGE;
    if (ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
    if (!getenv("no_proxy") && !getenv("NO_PROXY"))
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "localhost,127.0.0.1,::1");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "placer/" PLACER_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->cause);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    return OUTCOME_OK;
}

void client_close(struct client *client)
{
    json_decref(client->reply);
    codec_text_release(&client->text);
    free(client->shown_url);
    free(client->url);
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    curl_global_cleanup();
}

struct exchange {
    CURLcode code;
    long status;
    long sent_bytes;
    bool follows_doubt; /* An earlier attempt may have been carried out. */
    curl_off_t retry_after_seconds;
    struct codec_text text;
};

static struct exchange send_once(struct client *client)
{
    struct exchange exchange = {0};
    FILE *sink = must(open_memstream(&exchange.text.data, &exchange.text.length));
    double left_ms = ceil(client->deadline_ms - clock_ms());
    curl_easy_setopt(client->curl, CURLOPT_TIMEOUT_MS, left_ms > 1e9 ? 0L : (long)fmax(left_ms, 1));
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, sink);
    exchange.code = curl_easy_perform(client->curl);
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &exchange.status);
    curl_easy_getinfo(client->curl, CURLINFO_REQUEST_SIZE, &exchange.sent_bytes);
    curl_easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &exchange.retry_after_seconds);
    must(fclose(sink) ? NULL : exchange.text.data);
    client->has_connected |= exchange.code == CURLE_OK;
    return exchange;
}

/* A gateway may have passed the request on, and a store that fails may have committed it. */
static bool is_in_doubt(const struct exchange *exchange)
{
    if (exchange->code != CURLE_OK)
        return exchange->sent_bytes > 0;
    return exchange->status >= 502 && exchange->status <= 504;
}

/* A daemon that has never answered is more likely absent than restarting. */
static bool may_pass(const struct client *client, const struct exchange *exchange)
{
    long status = exchange->status;
    if (exchange->code == CURLE_OK)
        return status == 409 || status == 429 || (status >= 502 && status <= 504);
    bool is_there = client->has_connected || (client->is_deleting && is_in_doubt(exchange));
    return is_there && exchange->code != CURLE_ABORTED_BY_CALLBACK;
}

static void pause_until(double when_ms)
{
    while (clock_ms() < when_ms && !live_is_interrupted()) {
        nanosleep(&(struct timespec){.tv_nsec = 20L * 1000 * 1000}, NULL);
        live_tick();
    }
}

static struct exchange send_patiently(struct client *client)
{
    double give_up_ms = fmin(client->deadline_ms, clock_ms() + PATIENCE_MS);
    bool has_doubt = false;
    for (int pause_ms = FIRST_PAUSE_MS;; pause_ms += pause_ms < LONGEST_PAUSE_MS ? pause_ms : 0) {
        struct exchange exchange = send_once(client);
        exchange.follows_doubt = has_doubt;
        has_doubt |= is_in_doubt(&exchange);
        double next_ms = clock_ms() + fmax(pause_ms, 1000.0 * (double)exchange.retry_after_seconds);
        if (!may_pass(client, &exchange) || next_ms >= give_up_ms || live_is_interrupted())
            return exchange;
        codec_text_release(&exchange.text);
        pause_until(next_ms);
    }
}

static enum outcome report_failure(const struct client *client, const struct exchange *exchange,
                                   json_t *reply)
{
    live_clear();
    if (live_is_interrupted())
        return OUTCOME_INTERRUPTED;
    if (exchange->code == CURLE_OPERATION_TIMEDOUT && clock_ms() + 2 >= client->deadline_ms) {
        complain("gave up after %s s", client->arguments->settings[SETTING_TIMEOUT]);
        return OUTCOME_TIMEOUT;
    }
    if (exchange->code != CURLE_OK) {
        complain("cannot reach %s: %s%s", client->shown_url,
                 *client->cause ? client->cause : curl_easy_strerror(exchange->code),
                 exchange->code == CURLE_COULDNT_CONNECT ? "; is placerd running there?" : "");
        return OUTCOME_DAEMON;
    }
    if (!json_is_string(json_object_get(reply, "detail"))) {
        complain("%s answered %ld, but not as placerd does", client->shown_url, exchange->status);
        return OUTCOME_DAEMON;
    }
    if (strstr(answer_text(reply, "detail"), "no query parameter \"id_prefix\"")) {
        complain("%s: this daemon needs the whole id; see placer list --json", client->shown_url);
        return OUTCOME_DAEMON;
    }
    report_problem(client->arguments, client->shown_url, exchange->text);
    if (exchange->status == 401)
        complain("give a token with --token or $PLACER_TOKEN");
    bool is_ours = exchange->status == 400 || exchange->status == 413 || exchange->status == 422;
    return is_ours ? OUTCOME_INVALID : OUTCOME_DAEMON;
}

enum outcome client_call(struct client *client, char *path, const struct codec_text *body,
                         const char *expected)
{
    char *url = formatted("%s%s", client->url, path);
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    free(url);
    free(path);
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    if (body) {
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->length);
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body->length ? body->data : "");
    }
    struct exchange exchange = send_patiently(client);
    json_t *reply = json_loadb(exchange.text.data, exchange.text.length, 0, NULL);
    bool is_expected = expected ? json_object_get(reply, expected) != NULL : exchange.status == 204;
    bool was_deleted = client->is_deleting && exchange.follows_doubt && exchange.status == 404;
    if (exchange.code == CURLE_OK && ((exchange.status / 100 == 2 && is_expected) || was_deleted)) {
        json_decref(client->reply);
        codec_text_release(&client->text);
        client->reply = reply;
        client->text = exchange.text;
        return OUTCOME_OK;
    }
    enum outcome outcome = report_failure(client, &exchange, reply);
    json_decref(reply);
    codec_text_release(&exchange.text);
    return outcome;
}

enum outcome client_delete(struct client *client, char *path)
{
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, "DELETE");
    /* If a kept connection breaks, curl sends the request again without a word. */
    curl_easy_setopt(client->curl, CURLOPT_FRESH_CONNECT, 1L);
    client->is_deleting = true;
    enum outcome outcome = client_call(client, path, NULL, NULL);
    client->is_deleting = false;
    curl_easy_setopt(client->curl, CURLOPT_FRESH_CONNECT, 0L);
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, NULL);
    return outcome;
}
