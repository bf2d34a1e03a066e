#include "http/fields.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

/* Returns the end of the digits, which is `text` if there are none. */
static const char *read_digits(const char *text, uint64_t *out)
{
    uint64_t value = 0;
    for (; *text >= '0' && *text <= '9'; text++) {
        uint64_t digit = (uint64_t)(*text - '0');
        value = value > (UINT64_MAX - digit) / 10 ? UINT64_MAX : value * 10 + digit;
    }
    *out = value;
    return text;
}

bool field_whole_number(const char *text, uint64_t *out)
{
    const char *end = read_digits(text, out);
    return end != text && *end == '\0';
}

/* The start of the next item of a list whose items may hold quoted strings. */
static const char *next_item(const char *text, char separator)
{
    for (bool quoted = false; *text; text++) {
        if (quoted && text[0] == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (*text == separator && !quoted)
            return text + 1;
    }
    return text;
}

bool field_prefer_wait(const char *header, uint64_t *seconds)
{
    for (const char *item = header; *item; item = next_item(item, ',')) {
        const char *at = skip_blanks(item);
        if (strncasecmp(at, "wait", 4) != 0)
            continue;
        at = skip_blanks(at + 4);
        if (*at != '=')
            continue;
        at = skip_blanks(at + 1);
        at += *at == '"';
        const char *end = read_digits(at, seconds);
        return end != at && strchr("\",;" BLANKS, *end) != NULL;
    }
    return false;
}

const char *field_bearer_token(const char *header)
{
    return strncasecmp(header, "Bearer ", 7) == 0 ? skip_blanks(header + 7) : NULL;
}

static bool span_is(const char *span, size_t length, const char *word, size_t word_length)
{
    return length == word_length && strncasecmp(span, word, length) == 0;
}

bool field_is_media_type(const char *header, const char *type)
{
    return span_is(header, strcspn(header, ";" BLANKS), type, strlen(type));
}

bool field_charset(const char *header, char charset[FIELD_MAX_CHARSET_BYTES + 1])
{
    for (const char *item = next_item(header, ';'); *item; item = next_item(item, ';')) {
        const char *at = skip_blanks(item);
        if (strncasecmp(at, "charset=", 8) != 0)
            continue;
        at += 8 + (at[8] == '"');
        snprintf(charset, FIELD_MAX_CHARSET_BYTES + 1, "%.*s", (int)strcspn(at, "\";" BLANKS), at);
        return *charset;
    }
    return false;
}

bool field_idempotency_key(const char *header, char key[FIELD_MAX_KEY_BYTES + 1])
{
    size_t length = strlen(header);
    while (length > 0 && strchr(BLANKS, header[length - 1]))
        length--;
    if (length >= 2 && header[0] == '"' && header[length - 1] == '"') {
        header++;
        length -= 2;
    }
    if (length == 0 || length > FIELD_MAX_KEY_BYTES)
        return false;
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)header[i] < ' ' || (unsigned char)header[i] > '~')
            return false;
        key[i] = header[i];
    }
    key[length] = '\0';
    return true;
}

static bool is_address(int family, const char *span, size_t length)
{
    char text[INET6_ADDRSTRLEN];
    struct in6_addr address;
    if (length >= sizeof text)
        return false;
    memcpy(text, span, length);
    text[length] = '\0';
    return inet_pton(family, text, &address) == 1;
}

static bool is_listed(const char *name, size_t length, const char *names)
{
    while (*names) {
        size_t item = strcspn(names, "," BLANKS);
        if (span_is(names, item, "*", 1) || (item > 0 && span_is(names, item, name, length)))
            return true;
        names += item + strspn(names + item, "," BLANKS);
    }
    return false;
}

bool field_host_is_trusted(const char *host, const char *names)
{
    bool bracketed = host[0] == '[';
    const char *end = strchrnul(host, bracketed ? ']' : ':');
    if (bracketed && *end++ != ']')
        return false;
    uint64_t port;
    if (*end && (*end != ':' || !field_whole_number(end + 1, &port)))
        return false;
    size_t length = (size_t)(end - host);
    if (bracketed)
        return is_address(AF_INET6, host + 1, length - 2);
    return is_address(AF_INET, host, length) || is_listed(host, length, "localhost") ||
           is_listed(host, length, names);
}

bool field_origin_matches(const char *origin, const char *host)
{
    /* Either scheme: a proxy in front may have ended the TLS. */
    if (strncasecmp(origin, "http://", 7) == 0)
        return strcasecmp(origin + 7, host) == 0;
    return strncasecmp(origin, "https://", 8) == 0 && strcasecmp(origin + 8, host) == 0;
}

bool field_target_is_plain(const char *target)
{
    const char *slash = strcasestr(target, "%2F");
    return !strstr(target, "%00") && (!slash || slash > strchrnul(target, '?'));
}

bool field_is_request_id(const char *header)
{
    size_t length = 0;
    while (header[length] &&
           (isalnum((unsigned char)header[length]) || strchr("-_.:", header[length])))
        length++;
    return length > 0 && length <= FIELD_MAX_REQUEST_ID_BYTES && header[length] == '\0';
}

bool field_is_traceparent(const char *header)
{
    /* The version, the trace's id, the parent's id and the flags. */
    static const char shape[] = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
    enum { TRACE_AT = 3, TRACE_DIGITS = 32, PARENT_AT = 36, PARENT_DIGITS = 16 };
    for (size_t i = 0; shape[i]; i++) {
        if (!header[i] || !strchr(shape[i] == '-' ? "-" : "0123456789abcdef", header[i]))
            return false;
    }
    char next = header[FIELD_TRACEPARENT_BYTES];
    return (!next || (next == '-' && strncmp(header, "00", 2) != 0)) &&
           strncmp(header, "ff", 2) != 0 && strspn(header + TRACE_AT, "0") < TRACE_DIGITS &&
           strspn(header + PARENT_AT, "0") < PARENT_DIGITS;
}
