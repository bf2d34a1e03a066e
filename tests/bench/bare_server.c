/* The yardstick of bench_http.py: a libmicrohttpd server that only parses each body and prints a
 * fixed reply, both with jansson, on one thread.
 *
 * usage: bare_server PORT REPLY_FILE */
#include <arpa/inet.h>
#include <jansson.h>
#include <microhttpd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct body {
    size_t length;
    char data[1 << 14];
};

static enum MHD_Result answer(struct MHD_Connection *connection, const struct body *body,
                              const json_t *reply)
{
    json_t *parsed = json_loadb(body->data, body->length, 0, NULL);
    char *text = parsed ? json_dumps(reply, JSON_COMPACT) : NULL;
    json_decref(parsed);
    struct MHD_Response *response =
        text ? MHD_create_response_from_buffer_with_free_callback(strlen(text), text, free) : NULL;
    if (!response) {
        free(text);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", "application/json");
    enum MHD_Result result = MHD_queue_response(connection, MHD_HTTP_OK, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result on_data(void *reply, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *data,
                               size_t *size, void **context)
{
    (void)path, (void)method, (void)version;
    struct body *body = *context;
    if (!body) {
        body = *context = malloc(sizeof *body);
        if (body)
            body->length = 0;
        return body ? MHD_YES : MHD_NO;
    }
    if (*size == 0)
        return answer(connection, body, reply);
    if (*size > sizeof body->data - body->length)
        return MHD_NO;
    memcpy(body->data + body->length, data, *size);
    body->length += *size;
    *size = 0;
    return MHD_YES;
}

static void on_completed(void *unused, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode how)
{
    (void)unused, (void)connection, (void)how;
    free(*context);
}

int main(int argc, char **argv)
{
    json_t *reply = argc == 3 ? json_load_file(argv[2], 0, NULL) : NULL;
    if (!reply) {
        fputs("usage: bare_server PORT REPLY_FILE\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(argv[1], NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_data, reply, MHD_OPTION_SOCK_ADDR,
                         &address, MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL, MHD_OPTION_END);
    while (daemon && MHD_run_wait(daemon, -1) == MHD_YES)
        continue;
    fputs("bare_server: cannot serve\n", stderr);
    return 1;
}
