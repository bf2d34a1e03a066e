/* Fills in a codec_error. Functions that refuse return false, so a check can end by calling one. */
#ifndef CODEC_ERRORS_H
#define CODEC_ERRORS_H

#include "codec/codec.h"

enum { ERROR_MOST_FAULTS = 1000 };

/* A JSON Pointer as a list on the stack, spelt out only if there is a fault. NULL is the root. */
struct path {
    const struct path *parent;
    const char *key; /* NULL in an array. */
    size_t index;
};

#define PATH_KEY(parent, key) (&(struct path){(parent), (key), 0})
#define PATH_INDEX(parent, index) (&(struct path){(parent), NULL, (index)})

bool error_no_memory(struct codec_error *error);
bool error_not_json(struct codec_error *error, size_t line, size_t column, const char *cause);
/* `what` completes "more than 32 ...". */
bool error_limit(struct codec_error *error, const char *limit, size_t maximum, const char *what);

/* Adds a fault, unless that field or one that holds it has one already: the first is the cause. */
bool error_fault(struct codec_error *error, const struct path *path, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool error_fault_at(struct codec_error *error, const char *pointer, const char *detail);
/* Adds a fault of a table, in no field of the instance. `column` is 0 for a whole row. */
bool error_in_table(struct codec_error *error, size_t row, size_t column, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Puts a cell's place in front of a fault's detail. `heading` may be NULL. */
void error_locate(struct codec_error *error, struct codec_fault *fault, size_t row, size_t column,
                  const char *heading);

/* Sorts the faults and writes the error's own detail. */
void error_finish(struct codec_error *error);

#endif
