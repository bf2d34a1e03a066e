/* The listening socket: handed over by systemd, or opened from the `listen` setting. */
#ifndef PLACER_DAEMON_LISTENER_H
#define PLACER_DAEMON_LISTENER_H

#include <netdb.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

struct address {
    struct sockaddr_storage socket;
    socklen_t size;
};

enum { ADDRESS_TEXT_BYTES = NI_MAXHOST + NI_MAXSERV + 4 };

/* Splits "HOST:PORT", "[IPV6]:PORT" or ":PORT", which stands for every IPv4 address. */
bool address_split(const char *text, char host[NI_MAXHOST], unsigned *port);
bool address_resolve(const char *text, struct address *out, char *error, size_t error_size);
/* False if `fd` is not a TCP socket. */
bool address_of_socket(int fd, struct address *out);
bool address_is_loopback(const struct address *address);
void address_format(const struct address *address, char text[ADDRESS_TEXT_BYTES]);

enum { LISTENER_NONE = -1, LISTENER_FAILED = -2 };

/* Each returns a non-blocking socket, or LISTENER_FAILED with the reason in `error`. The first
 * returns LISTENER_NONE unless the process was socket-activated. */
int listener_inherit(char *error, size_t error_size);
int listener_open(const struct address *address, char *error, size_t error_size);

#endif
