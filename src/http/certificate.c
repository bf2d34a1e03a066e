#include "http/certificate.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct certificate {
    gnutls_certificate_credentials_t credentials;
    size_t references;
};

/* GnuTLS would not say which file it could not read, or why. */
static bool is_readable(const char *setting, const char *path, char *error, size_t error_size)
{
    if (access(path, R_OK) == 0)
        return true;
    snprintf(error, error_size, "%s %s: %s", setting, path, strerror(errno));
    return false;
}

struct certificate *certificate_load(const char *chain_path, const char *key_path, char *error,
                                     size_t error_size)
{
    if (!is_readable("tls_cert", chain_path, error, error_size) ||
        !is_readable("tls_key", key_path, error, error_size))
        return NULL;
    struct certificate *certificate = calloc(1, sizeof *certificate);
    int status = GNUTLS_E_MEMORY_ERROR;
    if (certificate) {
        certificate->references = 1;
        status = gnutls_certificate_allocate_credentials(&certificate->credentials);
    }
    if (status >= 0)
        status = gnutls_certificate_set_x509_key_file(certificate->credentials, chain_path,
                                                      key_path, GNUTLS_X509_FMT_PEM);
    if (status >= 0)
        return certificate;
    snprintf(error, error_size, "tls_cert %s with tls_key %s: %s", chain_path, key_path,
             gnutls_strerror(status));
    certificate_release(certificate);
    return NULL;
}

struct certificate *certificate_present(struct certificate *certificate, gnutls_session_t session)
{
    if (gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, certificate->credentials) < 0)
        return NULL;
    certificate->references++;
    return certificate;
}

void certificate_release(struct certificate *certificate)
{
    if (!certificate || --certificate->references > 0)
        return;
    if (certificate->credentials)
        gnutls_certificate_free_credentials(certificate->credentials);
    free(certificate);
}
