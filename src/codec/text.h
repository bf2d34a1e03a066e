/* Characters and their encodings. */
#ifndef CODEC_TEXT_H
#define CODEC_TEXT_H

#include "codec/codec.h"

#include <stdint.h>

/* The length of the UTF-8 character at `text`, which a NUL ends; 0 if it is malformed. */
size_t text_character(const char *text, uint32_t *code_point);

/* Puts '?' in place of every byte that is not part of a UTF-8 character. */
void text_repair(char *text);

/* False if the bytes start with a byte-order mark or look like UTF-16. */
bool text_is_plain(const char *bytes, size_t length);

enum text_outcome { TEXT_OK, TEXT_MALFORMED, TEXT_NO_MEMORY };

/* A copy in UTF-8 with no byte-order mark. Plain bytes that are not UTF-8 are read as the
 * encoding `otherwise`, or are copied as they are if that is NULL. */
enum text_outcome text_to_utf8(const char *bytes, size_t length, const char *otherwise,
                               struct codec_text *out);

#endif
