/* The table of routes. */
#ifndef PLACER_HTTP_ROUTES_H
#define PLACER_HTTP_ROUTES_H

#include <stdbool.h>
#include <stddef.h>

enum { ROUTE_COUNT = 17, ROUTE_MAX_ID_BYTES = 64 };

enum route_access {
    ROUTE_TOKEN,  /* Needs a token, if there are any. */
    ROUTE_PUBLIC, /* Holds nothing private. */
    ROUTE_PROBE   /* For load balancers, which send any Host. */
};

struct request;

struct route {
    const char *method;
    const char *path; /* "{id}" stands for one segment, "{file}" for the rest of the path. */
    void (*handle)(struct request *request);
    enum route_access access;
    bool monitoring; /* Also served by a node that only solves. */
};

extern const struct route routes[ROUTE_COUNT];

/* HEAD finds the GET route. Copies the path's "{id}", if it has one. */
const struct route *route_find(const char *method, const char *path,
                               char id[ROUTE_MAX_ID_BYTES + 1]);
/* The value of an Allow header; "" if no route has this path. */
void route_list_methods(const char *path, char *methods, size_t size);

#endif
