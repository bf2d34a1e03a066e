/* Finds the service or processor that a cell or a heading means. People and spreadsheets change
 * case freely, and write a space, - or _ alike, so those are forgiven if only one name matches. */
#ifndef CODEC_TABLE_NAMES_H
#define CODEC_TABLE_NAMES_H

#include "codec/codec.h"

#include <jansson.h>

/* Starts zeroed. */
struct known_names {
    json_t *list;
    json_t *exact, *folded; /* From a spelling to its place in the list. */
};

void known_names_add(struct known_names *known, const char *name, struct codec_error *error);
void known_names_release(struct known_names *known);

size_t known_names_count(const struct known_names *known);
/* PLACER_NOT_FOUND if there is none. */
size_t known_names_find(const struct known_names *known, const char *text);
/* NULL past the last one. */
const char *known_names_at(const struct known_names *known, size_t index);

#endif
