#include "codec/guess.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

enum { COMPARED = 40, SHORTEST_BEGINNING = 3 };

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein distance between the words' beginnings. */
static size_t edits_between(const char *a, const char *b)
{
    size_t columns = strnlen(b, COMPARED);
    size_t row[COMPARED + 1] = {0};
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 0; i < COMPARED && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < columns; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            size_t replaced = diagonal + differ;
            diagonal = row[j + 1];
            row[j + 1] = least_of(replaced, least_of(row[j], row[j + 1]) + 1);
        }
    }
    return row[columns];
}

static const char *without_dashes(const char *word)
{
    word += *word == '-';
    return word + (*word == '-');
}

void guess_consider(struct guess *guess, const char *known)
{
    const char *typed = without_dashes(guess->typed);
    const char *word = without_dashes(known);
    size_t length = strnlen(typed, COMPARED);
    size_t edits = edits_between(typed, word);
    bool is_beginning = length >= SHORTEST_BEGINNING && strncasecmp(typed, word, length) == 0;
    bool is_near = 2 * edits < length || 2 * edits < strlen(word);
    /* "time-limit" is nearer to "time-unit" than to "time-limit-ms", but only by its spelling. */
    edits = is_beginning && strchr("-_ ", word[length]) && edits > 1 ? 1 : edits;
    if ((is_near || is_beginning) && (!guess->best || edits < guess->edits))
        *guess = (struct guess){guess->typed, known, edits};
}
