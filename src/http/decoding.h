/* Turns a request's body and query into an instance, once, and off the loop if it is large. */
#ifndef PLACER_HTTP_DECODING_H
#define PLACER_HTTP_DECODING_H

#include "http/background.h"
#include "http/query.h"

/* The first member of the request's state. */
struct decoding {
    struct background_task task;
    struct codec_parameter parameters[QUERY_MAX_PARAMETERS];
    size_t parameter_count;
    request_fn *also;
    request_fn *done;
    struct codec_request decoded;
    struct codec_text output; /* For `also` to fill. */
    struct codec_error error; /* Its `failure` is 0 while all is well. */
};

/* Calls `also` (if not NULL) on the thread that decoded the instance; it may set `error`. Then
 * calls `done` on the loop, unless the request had to be refused. */
void decoding_start(struct request *request, request_fn *also, request_fn *done);
void decoding_release(struct request *request);

#endif
