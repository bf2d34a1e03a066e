/* Talks to a daemon, trying again while it is busy or restarting. */
#ifndef CLI_CLIENT_H
#define CLI_CLIENT_H

#include "cli/cli.h"

#include <curl/curl.h>

struct client {
    const struct arguments *arguments;
    CURL *curl;
    struct curl_slist *headers;
    char *url;          /* With no slash at its end. */
    char *shown_url;    /* With no password in it. */
    double deadline_ms; /* On clock_ms(); INFINITY without --timeout. */
    bool has_connected;
    bool is_deleting;
    char cause[CURL_ERROR_SIZE];
    struct codec_text text; /* The latest reply that succeeded, and its tree. */
    json_t *reply;
};

/* Close the client whatever the outcome. */
enum outcome client_open(struct client *client, const struct arguments *arguments);
void client_close(struct client *client);

/* For every later request. False, with a complaint, if a header cannot carry the value. */
bool client_add_header(struct client *client, const char *name, const char *prefix,
                       const char *value);
/* Percent-encoded, to free. */
char *client_escaped(struct client *client, const char *text);

/* GET, or POST if there is a `body`; it must be safe to repeat. The reply must be an object with
 * the member `expected`. Takes over `path`. Failures are reported, except an interruption. */
enum outcome client_call(struct client *client, char *path, const struct codec_text *body,
                         const char *expected);
/* Likewise for DELETE, whose reply is empty. A 404 after an attempt of unknown outcome is success.
 */
enum outcome client_delete(struct client *client, char *path);

#endif
