/* A TLS certificate chain with its key. Counted, because a connection keeps the one that it began
 * with while a reload brings in the next. For one thread. */
#ifndef PLACER_HTTP_CERTIFICATE_H
#define PLACER_HTTP_CERTIFICATE_H

#include <gnutls/gnutls.h>
#include <stddef.h>

struct certificate;

/* Reads two PEM files and checks that they belong together. NULL and `error` on failure. */
struct certificate *certificate_load(const char *chain_path, const char *key_path, char *error,
                                     size_t error_size);
/* Makes `session` present it. Returns a reference to release after the session ends, or NULL. */
struct certificate *certificate_present(struct certificate *certificate, gnutls_session_t session);
void certificate_release(struct certificate *certificate);

#endif
