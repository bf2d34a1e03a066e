/* An instance's own `warnings`: what reading a table had to say. They are part of its JSON form, so
 * they go wherever that is stored or sent, and its results repeat them. */
#ifndef CODEC_WARNINGS_H
#define CODEC_WARNINGS_H

#include "codec/shape.h"

enum { MOST_WARNINGS = 50, LONGEST_WARNING = 500 /* Bytes in each of its members. */ };

/* Adds one to the document, whose caller keeps within MOST_WARNINGS. */
void warnings_add(json_t *document, struct codec_error *error, const char *code,
                  const char *pointer, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Checks the list and adds it to the reader's notes. */
member_fn warnings_read;
/* Puts those in the request. */
void warnings_keep(struct reader *reader);

#endif
