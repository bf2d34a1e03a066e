#include "codec/warnings.h"

#include "codec/document.h"
#include "codec/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void warnings_add(json_t *document, struct codec_error *error, const char *code,
                  const char *pointer, const char *format, ...)
{
    char detail[LONGEST_WARNING + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    text_repair(detail);
    document_append(document_member(document, "warnings", json_array, error),
                    json_pack("{ssssss}", "code", code, "pointer", pointer, "detail", detail),
                    error);
}

static void read_warning(struct reader *reader, const struct path *path, json_t *warning)
{
    static const struct member members[] = {
        {.name = "code"}, {.name = "pointer"}, {.name = "detail"}, {0}};
    if (!shape_read(reader, path, warning, members, NULL))
        return;
    for (const struct member *member = members; member->name; member++) {
        const struct path *where = PATH_KEY(path, member->name);
        const char *text = shape_string(reader, where, json_object_get(warning, member->name));
        if (strlen(text) > LONGEST_WARNING)
            error_fault(reader->error, where, "must be at most %d bytes", LONGEST_WARNING);
    }
}

void warnings_read(struct reader *reader, const struct path *path, json_t *value, int field)
{
    (void)field;
    size_t count = json_array_size(value);
    shape_expect(reader, path, value, json_is_array(value), "an array");
    if (count > MOST_WARNINGS)
        error_fault(reader->error, path, "must have at most %d entries", MOST_WARNINGS);
    for (size_t k = 0; k < count && k < MOST_WARNINGS; k++)
        read_warning(reader, PATH_INDEX(path, k), json_array_get(value, k));
    if (!count || reader->error->failure)
        return;
    json_t *kept = document_member(reader->notes, "warnings", json_array, reader->error);
    if (json_array_extend(kept, value))
        error_no_memory(reader->error);
}

void warnings_keep(struct reader *reader)
{
    json_t *kept = json_object_get(reader->notes, "warnings");
    if (!kept || reader->error->failure)
        return;
    reader->request->warnings = document_print(kept);
    if (!reader->request->warnings.data)
        error_no_memory(reader->error);
}
