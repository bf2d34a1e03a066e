#include "codec/table/names.h"

#include "codec/document.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_FOLDED = 256 };

static const char *folded(const char *name, char room[LONGEST_FOLDED])
{
    size_t length = strlen(name);
    if (length >= LONGEST_FOLDED)
        return name;
    for (size_t k = 0; k <= length; k++)
        room[k] = (char)(name[k] == '_' || name[k] == '-' ? ' ' : tolower((unsigned char)name[k]));
    return room;
}

void known_names_add(struct known_names *known, const char *name, struct codec_error *error)
{
    if (!known->list && !known->exact && !known->folded)
        *known = (struct known_names){json_array(), json_object(), json_object()};
    char room[LONGEST_FOLDED];
    const char *key = folded(name, room);
    json_int_t place = (json_int_t)known_names_count(known);
    bool is_shared = json_object_get(known->folded, key);
    if (document_append(known->list, json_string(name), error) &&
        document_set(known->exact, name, json_integer(place), error))
        document_set(known->folded, key, is_shared ? json_null() : json_integer(place), error);
}

void known_names_release(struct known_names *known)
{
    json_decref(known->list);
    json_decref(known->exact);
    json_decref(known->folded);
    *known = (struct known_names){0};
}

size_t known_names_count(const struct known_names *known)
{
    return json_array_size(known->list);
}

size_t known_names_find(const struct known_names *known, const char *text)
{
    char room[LONGEST_FOLDED];
    json_t *place = json_object_get(known->exact, text);
    if (!place && known->folded)
        place = json_object_get(known->folded, folded(text, room));
    return json_is_integer(place) ? (size_t)json_integer_value(place) : PLACER_NOT_FOUND;
}

const char *known_names_at(const struct known_names *known, size_t index)
{
    return json_string_value(json_array_get(known->list, index));
}
