#include "codec/about.h"

#include "codec/writer.h"

#include <stdlib.h>
#include <string.h>

/* In characters. They bound a page of the list, and let a label fit in a database's index. */
enum { LONGEST_NAME = 256, LONGEST_KEY = 64, LONGEST_VALUE = 256 };

static size_t characters_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

static const char *short_string(struct reader *reader, const struct path *path, json_t *value,
                                size_t longest)
{
    const char *text = shape_string(reader, path, value);
    if (characters_in(text) > longest)
        error_fault(reader->error, path, "may have at most %zu characters", longest);
    return text;
}

void about_read_name(struct reader *reader, const struct path *path, json_t *value, int unused)
{
    (void)unused;
    reader->request->name = strdup(short_string(reader, path, value, LONGEST_NAME));
    if (!reader->request->name)
        error_no_memory(reader->error);
}

static void read_label(struct reader *reader, const struct path *path, json_t *value)
{
    const char *key = path->key;
    if (!*key || characters_in(key) > LONGEST_KEY || strchr(key, '='))
        error_fault(reader->error, path, "a label's key needs 1 to %d characters, and no \"=\"",
                    LONGEST_KEY);
    const char *text = short_string(reader, path, value, LONGEST_VALUE);
    char *pair = malloc(strlen(key) + strlen(text) + sizeof "=");
    if (!pair) {
        error_no_memory(reader->error);
        return;
    }
    stpcpy(stpcpy(stpcpy(pair, key), "="), text);
    struct codec_labels *labels = &reader->request->labels;
    labels->pairs[labels->count++] = pair;
}

void about_read_labels(struct reader *reader, const struct path *path, json_t *value, int unused)
{
    (void)unused;
    shape_expect(reader, path, value, json_is_object(value), "an object of strings");
    if (json_object_size(value) > CODEC_MOST_LABELS) {
        error_fault(reader->error, path, "may have at most %d labels", CODEC_MOST_LABELS);
        return;
    }
    const char *key;
    json_t *entry;
    json_object_foreach (value, key, entry)
        read_label(reader, PATH_KEY(path, key), entry);
}

void codec_labels_release(struct codec_labels *labels)
{
    for (size_t k = 0; k < labels->count; k++)
        free(labels->pairs[k]);
    *labels = (struct codec_labels){0};
}

bool codec_is_label(const char *text)
{
    return text[0] != '=' && strchr(text, '=');
}

static void write_label(struct writer *writer, const char *pair)
{
    char key[4 * LONGEST_KEY + 1] = ""; /* A character takes up to four bytes. */
    size_t length = strcspn(pair, "=");
    memcpy(key, pair, length);
    writer_key(writer, key);
    writer_string(writer, NULL, pair + length + 1);
}

struct codec_text codec_encode_about(const struct codec_request *request)
{
    struct writer writer = {0};
    writer_begin_object(&writer, NULL);
    writer_string(&writer, "name", request->name);
    writer_begin_object(&writer, "labels");
    for (size_t k = 0; k < request->labels.count; k++)
        write_label(&writer, request->labels.pairs[k]);
    writer_end_object(&writer);
    writer_string(&writer, "problem", placer_instance_problem(request->instance));
    writer_begin_object(&writer, "size");
    writer_number(&writer, "services", (double)placer_service_count(request->instance));
    writer_number(&writer, "processors", (double)placer_processor_count(request->instance));
    writer_end_object(&writer);
    writer_end_object(&writer);
    return writer_finish(&writer);
}
