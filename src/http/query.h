/* A request's query parameters. Each function that returns false has answered the request. */
#ifndef PLACER_HTTP_QUERY_H
#define PLACER_HTTP_QUERY_H

#include "http/request.h"

enum { QUERY_MAX_PARAMETERS = 32 + CODEC_MOST_LABELS };

/* NULL if it is missing or empty. */
const char *query_text(const struct request *request, const char *name);
/* Leaves *value alone if the parameter is missing, and cuts it to `most`. */
bool query_number(struct request *request, const char *name, uint64_t least, uint64_t most,
                  uint64_t *value);
/* From wait_ms or else Prefer, cut to the server's maximum; 0 if neither is given. */
bool query_wait_ms(struct request *request, uint64_t *wait_ms);

/* Every value of a parameter that may be repeated. The count returned may pass `most`. */
size_t query_all(const struct request *request, const char *name, const char **values, size_t most);

/* Copies the parameters other than those in `own`, which ends with NULL. */
bool query_others(struct request *request, const char *const *own,
                  struct codec_parameter others[QUERY_MAX_PARAMETERS], size_t *count);
/* Refuses a parameter that is not in `own`: a misspelt one must not pass in silence. */
bool query_has_only(struct request *request, const char *const *own);

#endif
