#include "daemon/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "http/fields.h"

bool address_split(const char *text, char host[NI_MAXHOST], unsigned *port)
{
    const char *colon = strrchr(text, ':');
    uint64_t number;
    if (!colon || !field_whole_number(colon + 1, &number) || number > UINT16_MAX)
        return false;
    size_t length = (size_t)(colon - text);
    if (length >= 2 && text[0] == '[' && colon[-1] == ']') {
        text++;
        length -= 2;
    } else if (memchr(text, ':', length)) {
        return false;
    }
    if (length >= NI_MAXHOST)
        return false;
    memcpy(host, text, length);
    host[length] = '\0';
    *port = (unsigned)number;
    return true;
}

bool address_resolve(const char *text, struct address *out, char *error, size_t error_size)
{
    char host[NI_MAXHOST], service[NI_MAXSERV];
    unsigned port;
    if (!address_split(text, host, &port)) {
        snprintf(error, error_size, "listen: \"%s\" is not HOST:PORT, such as 127.0.0.1:8642",
                 text);
        return false;
    }
    snprintf(service, sizeof service, "%u", port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    int status = getaddrinfo(host[0] ? host : "0.0.0.0", service, &hints, &found);
    if (status != 0) {
        snprintf(error, error_size, "listen: %s: %s", text, gai_strerror(status));
        return false;
    }
    /* Of a name's addresses prefer IPv4: people who write localhost go on to try 127.0.0.1. */
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *each = found->ai_next; each; each = each->ai_next) {
        if (each->ai_family == AF_INET && chosen->ai_family != AF_INET)
            chosen = each;
    }
    *out = (struct address){.size = chosen->ai_addrlen};
    memcpy(&out->socket, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

bool address_of_socket(int fd, struct address *out)
{
    *out = (struct address){.size = sizeof out->socket};
    return getsockname(fd, (struct sockaddr *)&out->socket, &out->size) == 0 &&
           (out->socket.ss_family == AF_INET || out->socket.ss_family == AF_INET6);
}

bool address_is_loopback(const struct address *address)
{
    if (address->socket.ss_family == AF_INET) {
        const struct sockaddr_in *v4 = (const struct sockaddr_in *)&address->socket;
        return ntohl(v4->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    const struct in6_addr *v6 = &((const struct sockaddr_in6 *)&address->socket)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(v6) ||
           (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

void address_format(const struct address *address, char text[ADDRESS_TEXT_BYTES])
{
    char host[NI_MAXHOST] = "?", service[NI_MAXSERV] = "?";
    getnameinfo((const struct sockaddr *)&address->socket, address->size, host, sizeof host,
                service, sizeof service, NI_NUMERICHOST | NI_NUMERICSERV);
    bool v6 = address->socket.ss_family == AF_INET6;
    snprintf(text, ADDRESS_TEXT_BYTES, v6 ? "[%s]:%s" : "%s:%s", host, service);
}

int listener_inherit(char *error, size_t error_size)
{
    int count = sd_listen_fds(1), fd = SD_LISTEN_FDS_START;
    if (count == 0)
        return LISTENER_NONE;
    if (count == 1 && sd_is_socket_inet(fd, AF_UNSPEC, SOCK_STREAM, 1, 0) > 0 &&
        fcntl(fd, F_SETFL, O_NONBLOCK) == 0)
        return fd;
    snprintf(error, error_size, "socket activation must pass exactly one listening TCP socket");
    return LISTENER_FAILED;
}

int listener_open(const struct address *address, char *error, size_t error_size)
{
    int on = 1;
    int fd = socket(address->socket.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(fd, (const struct sockaddr *)&address->socket, address->size) == 0 &&
        listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    char text[ADDRESS_TEXT_BYTES];
    address_format(address, text);
    snprintf(error, error_size, "cannot listen on %s: %s%s", text, strerror(cause),
             cause == EADDRINUSE ? "; choose another address with --listen" : "");
    if (fd >= 0)
        close(fd);
    return LISTENER_FAILED;
}
