#include "store/labels.h"

#include <gnutls/crypto.h>

struct sql_value label_hashed(struct driver *driver, const char *label, struct label_hash *hash)
{
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, label, strlen(label), hash->bytes) != 0)
        driver_fail(driver, "cannot hash a label");
    return sql_bytes(hash->bytes, LABEL_HASH_BYTES);
}
