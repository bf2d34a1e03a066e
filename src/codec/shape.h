/* Walks JSON objects by tables of their members, reporting unknown members and wrong types. */
#ifndef CODEC_SHAPE_H
#define CODEC_SHAPE_H

#include "codec/errors.h"
#include "codec/guess.h"
#include "codec/units.h"
#include "model/fields.h"

#include <jansson.h>

struct reader {
    struct codec_request *request;
    struct codec_error *error;
    const struct codec_limits *limits;
    size_t item; /* The service, processor or link being read. */
    bool is_stored;
    const struct unit *time_unit; /* NULL if the instance names none. */
    double row_size;              /* 0 likewise. */
    json_t *notes;                /* An object whose `warnings` are those of the request. */
};

typedef void member_fn(struct reader *reader, const struct path *path, json_t *value, int field);

/* A table of these ends with a NULL name. */
struct member {
    const char *name;
    member_fn *read; /* NULL if the member is read elsewhere. */
    int field;       /* Handed to `read`. */
};

const struct member *shape_find(const struct member *members, const char *name);
void shape_guess(const struct member *members, struct guess *guess);

/* The members of an object that come from a table of the model's fields. */
struct field_members {
    const struct field_table *table;
    const char *prefix; /* That their names have there: "object/" for an inner object, or "". */
    member_fn *read;    /* It is handed the field's row. */
};

/* The row of the field with this name, or -1. */
int shape_find_field(const struct field_members *fields, const char *name);
void shape_guess_field(const struct field_members *fields, struct guess *guess);

/* False, with a fault, if `object` is not an object. `fields` may be NULL. */
bool shape_read(struct reader *reader, const struct path *path, json_t *object,
                const struct member *members, const struct field_members *fields);

/* These add a fault unless the value is there and of that type. */
bool shape_expect(struct reader *reader, const struct path *path, json_t *value, bool is_right,
                  const char *wanted);
/* After a fault they give NAN, "" and false, so that reading can go on to the next fault. */
double shape_number(struct reader *reader, const struct path *path, json_t *value);
const char *shape_string(struct reader *reader, const struct path *path, json_t *value);
bool shape_flag(struct reader *reader, const struct path *path, json_t *value);

#endif
