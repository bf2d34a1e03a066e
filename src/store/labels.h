/* A label is kept whole in its job's `about`. The index holds only a hash, of a fixed size. */
#ifndef STORE_LABELS_H
#define STORE_LABELS_H

#include "store/driver.h"

enum {
    LABEL_HASH_BYTES = 16,  /* Of SHA-256. Part of the store's format. */
    LABEL_INDEX_BYTES = 160 /* About what a label's row and its index entries take on disk. */
};

struct label_hash {
    char bytes[32];
};

/* The value points into `hash`. */
struct sql_value label_hashed(struct driver *driver, const char *label, struct label_hash *hash);

#endif
