#include "codec/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

void codec_text_release(struct codec_text *text)
{
    free(text->data);
    *text = (struct codec_text){0};
}

size_t text_character(const char *text, uint32_t *code_point)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t k = 1; k < length; k++) {
        if ((bytes[k] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[k] & 0x3FU);
    }
    *code_point = code;
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

void text_repair(char *text)
{
    while (*text) {
        uint32_t code_point;
        size_t length = text_character(text, &code_point);
        if (length)
            text += length;
        else
            *text++ = '?';
    }
}

struct encoding {
    const char *name;
    const char *mark;
    size_t mark_length;
};

static struct encoding encoding_of(const char *bytes, size_t length)
{
    static const struct encoding marked[] = {
        {"UTF-8", "\xEF\xBB\xBF", 3},    {"UTF-32LE", "\xFF\xFE\0\0", 4},
        {"UTF-32BE", "\0\0\xFE\xFF", 4}, {"UTF-16LE", "\xFF\xFE", 2},
        {"UTF-16BE", "\xFE\xFF", 2},
    };
    for (size_t k = 0; k < sizeof marked / sizeof *marked; k++) {
        if (length >= marked[k].mark_length &&
            memcmp(bytes, marked[k].mark, marked[k].mark_length) == 0)
            return marked[k];
    }
    if (length >= 2 && !bytes[0] != !bytes[1])
        return (struct encoding){.name = bytes[0] ? "UTF-16LE" : "UTF-16BE"};
    return (struct encoding){0};
}

bool text_is_plain(const char *bytes, size_t length)
{
    return !encoding_of(bytes, length).name;
}

static enum text_outcome convert(const char *encoding, const char *bytes, size_t length,
                                 struct codec_text *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == EINVAL ? TEXT_MALFORMED : TEXT_NO_MEMORY;
    size_t room = 3 * length; /* Windows-1252 has the euro sign in one byte. */
    char *text = malloc(room + 1);
    char *from = (char *)bytes;
    char *to = text;
    enum text_outcome outcome = TEXT_NO_MEMORY;
    if (text)
        outcome = iconv(converter, &from, &length, &to, &room) ? TEXT_MALFORMED : TEXT_OK;
    iconv_close(converter);
    if (outcome != TEXT_OK) {
        free(text);
        return outcome;
    }
    *to = '\0';
    *out = (struct codec_text){text, (size_t)(to - text)};
    return TEXT_OK;
}

static bool is_utf8(struct codec_text text)
{
    uint32_t code_point;
    for (size_t at = 0, step = 0; at < text.length; at += step) {
        step = text_character(text.data + at, &code_point);
        if (!step)
            return false;
    }
    return true;
}

enum text_outcome text_to_utf8(const char *bytes, size_t length, const char *otherwise,
                               struct codec_text *out)
{
    *out = (struct codec_text){0};
    struct encoding encoding = encoding_of(bytes, length);
    if (encoding.name && strcmp(encoding.name, "UTF-8") != 0)
        return convert(encoding.name, bytes + encoding.mark_length, length - encoding.mark_length,
                       out);
    out->data = malloc(length + 1);
    if (!out->data)
        return TEXT_NO_MEMORY;
    out->length = length - encoding.mark_length;
    if (out->length)
        memcpy(out->data, bytes + encoding.mark_length, out->length);
    out->data[out->length] = '\0';
    if (!otherwise || is_utf8(*out))
        return TEXT_OK;
    codec_text_release(out);
    return encoding.name ? TEXT_MALFORMED : convert(otherwise, bytes, length, out);
}
