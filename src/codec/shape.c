#include "codec/shape.h"

#include "codec/text.h"

#include <math.h>
#include <string.h>

const struct member *shape_find(const struct member *members, const char *name)
{
    for (; members->name; members++) {
        if (members->name[0] == name[0] && strcmp(members->name, name) == 0)
            return members;
    }
    return NULL;
}

const char *shape_nearest(const struct member *members, const char *name)
{
    const char *nearest = members->name;
    for (; members->name; members++) {
        if (text_distance(name, members->name) < text_distance(name, nearest))
            nearest = members->name;
    }
    return nearest;
}

bool shape_read(struct reader *reader, const struct path *path, json_t *object,
                const struct member *members)
{
    if (!shape_expect(reader, path, object, json_is_object(object), "an object"))
        return false;
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const struct member *member = shape_find(members, key);
        if (member && member->read)
            member->read(reader, PATH_KEY(path, key), value, member->field);
        else if (!member && reader->error->fault_count < ERROR_MOST_FAULTS)
            error_fault(reader->error, PATH_KEY(path, key), "unknown field; did you mean \"%s\"?",
                        shape_nearest(members, key));
    }
    return true;
}

bool shape_expect(struct reader *reader, const struct path *path, json_t *value, bool is_right,
                  const char *wanted)
{
    static const char *const types[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",      [JSON_FALSE] = "false",
        [JSON_NULL] = "null"};
    if (!value)
        return error_fault(reader->error, path, "is required: %s", wanted);
    if (is_right)
        return true;
    if (json_is_string(value))
        return error_fault(reader->error, path, "must be %s, not the text \"%.60s\"", wanted,
                           json_string_value(value));
    return error_fault(reader->error, path, "must be %s, not %s", wanted,
                       types[json_typeof(value)]);
}

double shape_number(struct reader *reader, const struct path *path, json_t *value)
{
    bool is_right = shape_expect(reader, path, value, json_is_number(value), "a number");
    return is_right ? json_number_value(value) : NAN;
}

const char *shape_string(struct reader *reader, const struct path *path, json_t *value)
{
    bool is_right = shape_expect(reader, path, value, json_is_string(value), "a string");
    return is_right ? json_string_value(value) : "";
}

bool shape_flag(struct reader *reader, const struct path *path, json_t *value)
{
    return shape_expect(reader, path, value, json_is_boolean(value), "true or false") &&
           json_is_true(value);
}
