/* The parsers of header fields and URLs. */
#include <stdlib.h>
#include <string.h>

#include "http/fields.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    uint64_t number;
    if (field_whole_number(text, &number))
        require(number == strtoull(text, NULL, 10));
    if (field_prefer_wait(text, &number))
        require(strcasestr(text, "wait"));
    char key[FIELD_MAX_KEY_BYTES + 1];
    if (field_idempotency_key(text, key))
        require(key[0] && strstr(text, key) && !strpbrk(key, "\r\n"));
    char charset[FIELD_MAX_CHARSET_BYTES + 1];
    if (field_charset(text, charset))
        require(charset[0] && strstr(text, charset));
    if (field_is_request_id(text))
        require(!strpbrk(text, "\r\n\" "));
    if (field_is_traceparent(text))
        require(strspn(text, "0123456789abcdef-") >= FIELD_TRACEPARENT_BYTES);
    if (field_host_is_trusted(text, ""))
        require(strcasestr(text, "localhost") || text[0] == '[' ||
                strspn(text, "0123456789.:") == strlen(text));
    if (field_origin_matches(text, "a:1"))
        require(strlen(text) <= strlen("https://a:1"));
    const char *token = field_bearer_token(text);
    require(!token || strlen(token) < strlen(text));
    field_host_is_trusted("a", text);
    field_is_media_type(text, "text/csv");
    field_target_is_plain(text);
    free(text);
    return 0;
}
