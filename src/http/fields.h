/* Parsers for the header fields and query values that the API reads. They allocate nothing. */
#ifndef PLACER_HTTP_FIELDS_H
#define PLACER_HTTP_FIELDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FIELD_MAX_KEY_BYTES = 255, FIELD_MAX_REQUEST_ID_BYTES = 64, FIELD_MAX_CHARSET_BYTES = 40 };

/* Decimal digits and nothing else. A value too large for *out becomes UINT64_MAX. */
bool field_whole_number(const char *text, uint64_t *out);

/* The seconds of `wait=` in a Prefer header (RFC 7240), if it has one. */
bool field_prefer_wait(const char *header, uint64_t *seconds);

/* What follows "Bearer " in an Authorization header, or NULL. */
const char *field_bearer_token(const char *header);

/* Whether a Content-Type header names this media type, whatever its parameters. */
bool field_is_media_type(const char *header, const char *type);

/* Copies the charset of a Content-Type header, cut to fit. False if it has none. */
bool field_charset(const char *header, char charset[FIELD_MAX_CHARSET_BYTES + 1]);

/* Copies an Idempotency-Key, bare or in quotes. False unless it is 1 to 255 printable ASCII
 * characters. */
bool field_idempotency_key(const char *header, char key[FIELD_MAX_KEY_BYTES + 1]);

/* Whether a Host header is one that no outsider's DNS can point at us: an IP address, localhost,
 * or one of the comma-separated `names` ("*" is any). The port is not compared. */
bool field_host_is_trusted(const char *host, const char *names);

/* Whether an Origin header names the very host and port that the request was sent to. */
bool field_origin_matches(const char *origin, const char *host);

/* Whether a request target still means the same once percent-decoded: "%00" would cut it short,
 * and "%2F" in its path would change the route behind a proxy's back. */
bool field_target_is_plain(const char *target);

/* Whether an X-Request-Id is 1 to 64 letters, digits and "-_.:", and so safe to repeat. */
bool field_is_request_id(const char *header);

enum { FIELD_TRACEPARENT_BYTES = 55 };

/* Whether a traceparent header is valid by W3C Trace Context. A later version may have more after
 * its first FIELD_TRACEPARENT_BYTES, and that is not checked. */
bool field_is_traceparent(const char *header);

#endif
