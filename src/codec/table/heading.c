#include "codec/table/heading.h"

#include "codec/table/grid.h"
#include "codec/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MOST_SPELLINGS = 11 }; /* With the NULL that ends each list. */

/* Each role's field, then the other headings that mean it. */
static const char *const spellings[ROLE_UNTITLED][MOST_SPELLINGS] = {
    [ROLE_NAME] = {"name", "service", "service name", "filter", "step", "stage", "operator",
                   "layer"},
    [ROLE_SELECTIVITY] = {"selectivity", "pass rate"},
    [ROLE_WORK] = {"work", "cost", "cost per row", "time per row"},
    [ROLE_SIZE_FACTOR] = {"size_factor"},
    [ROLE_MEMORY] = {"memory"},
    [ROLE_ROWS_IN] = {"rows_in", "input rows", "records in"},
    [ROLE_ROWS_OUT] = {"rows_out", "output rows", "records out"},
    [ROLE_TIME] = {"time", "total time", "elapsed", "duration", "seconds"},
    [ROLE_BYTES_IN] = {"bytes_in", "input bytes"},
    [ROLE_BYTES_OUT] = {"bytes_out", "output bytes"},
    [ROLE_MEASURED_ON] = {"on", "measured on", "timed on"},
    [ROLE_AFTER] = {"after", "depends on"},
    [ROLE_ONLY_ON] = {"only_on"},
    [ROLE_CURRENT] = {"current", "current processor"},
    [ROLE_COST] = {"costs"},
    [ROLE_REMARK] = {"notes", "note", "comment", "comments", "description", "remarks", "owner",
                     "id", "no", "Unnamed: 0"},
};

static const char *const units[][MOST_SPELLINGS] = {
    {"%", "percent", "pct"},
    {"ns", "nanoseconds"},
    {"µs", "μs", "us", "microseconds"},
    {"ms", "msec", "milliseconds"},
    {"s", "sec", "secs", "seconds"},
    {"min", "minutes"},
    {"h", "hours"},
    {"B", "bytes"},
    {"kB"},
    {"MB"},
    {"GB"},
    {"TB"},
    {"KiB"},
    {"MiB"},
    {"GiB"},
    {"TiB"},
};

const char *role_field(enum role role)
{
    return spellings[role][0];
}

static const char *skip_punctuation(const char *text)
{
    for (;;) {
        size_t space = grid_space(text);
        if (!space && (!ispunct((unsigned char)*text) || *text == '%'))
            return text;
        text += space ? space : 1;
    }
}

bool same_words(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_punctuation(a);
        b = skip_punctuation(b);
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

static bool is_among(const char *text, const char *const words[MOST_SPELLINGS])
{
    for (size_t k = 0; words[k]; k++) {
        if (same_words(text, words[k]))
            return true;
    }
    return false;
}

static void cut_off(char *text, const char *ending)
{
    size_t length = strlen(text);
    if (length > strlen(ending) && strcasecmp(text + length - strlen(ending), ending) == 0)
        text[length - strlen(ending)] = '\0';
}

static const char *unit_named(const char *word)
{
    for (size_t k = 0; k < sizeof units / sizeof *units; k++) {
        if (is_among(word, units[k]))
            return units[k][0];
    }
    return NULL;
}

const char *heading_cut_unit(char *heading)
{
    cut_off(heading, ")");
    cut_off(heading, "]");
    cut_off(heading, "/row");
    cut_off(heading, " per row");
    char *word = heading + strlen(heading);
    while (word > heading && !strchr("([ _\n", word[-1]) && *word != '%')
        word--;
    const char *unit = word > heading ? unit_named(word) : NULL;
    if (unit)
        *word = '\0';
    return unit;
}

char *heading_cost_target(char *heading)
{
    static const char gaps[] = " _:-()[]\n";
    size_t length = strlen(heading);
    while (length && strchr(gaps, heading[length - 1]))
        heading[--length] = '\0';
    if (length > 5 && strncasecmp(heading, "cost", 4) == 0 && strchr(gaps, heading[4])) {
        char *target = heading + 4 + strspn(heading + 4, gaps);
        if (strncasecmp(target, "on ", 3) == 0 || strncasecmp(target, "on_", 3) == 0)
            target += 3;
        return target;
    }
    if (length <= 5 || strcasecmp(heading + length - 4, "cost") != 0 ||
        !strchr(gaps, heading[length - 5]))
        return NULL;
    heading[length - 5] = '\0';
    return grid_trim(heading);
}

const char *processor_name(json_t *processors, size_t u)
{
    const char *name = json_string_value(json_object_get(json_array_get(processors, u), "name"));
    return name ? name : "";
}

size_t processor_find(json_t *processors, const char *name)
{
    size_t found = PLACER_NOT_FOUND;
    size_t loose_matches = 0;
    for (size_t u = 0; u < json_array_size(processors); u++) {
        const char *candidate = processor_name(processors, u);
        if (strcmp(candidate, name) == 0)
            return u;
        if (same_words(candidate, name) && !loose_matches++)
            found = u;
    }
    return loose_matches == 1 ? found : PLACER_NOT_FOUND;
}

/* Succeeds on a known word or a known processor. */
static bool match(struct heading *heading, json_t *processors)
{
    for (enum role role = 0; role < ROLE_UNTITLED; role++) {
        heading->column.role = role;
        if (role != ROLE_COST && is_among(heading->text, spellings[role]))
            return true;
    }
    heading->column.role = ROLE_COST;
    heading->processor = heading->text;
    if (processor_find(processors, heading->text) != PLACER_NOT_FOUND)
        return true;
    heading->processor = heading_cost_target(heading->text);
    if (!heading->processor)
        heading->column.role = ROLE_UNKNOWN;
    return heading->processor && processor_find(processors, heading->processor) != PLACER_NOT_FOUND;
}

void heading_read(struct heading *heading, const char *cell, json_t *processors)
{
    heading->column = (struct column){*cell ? ROLE_UNKNOWN : ROLE_UNTITLED, NULL};
    heading->processor = NULL;
    if (!*cell || strnlen(cell, LONGEST_HEADING) == LONGEST_HEADING)
        return;
    snprintf(heading->text, sizeof heading->text, "%s", cell);
    bool is_known = match(heading, processors);
    /* A # before a known heading is not a comment: "# rows in" counts rows. */
    if (!is_known && *cell == '#') {
        heading->column.role = ROLE_REMARK;
    } else if (!is_known) {
        snprintf(heading->text, sizeof heading->text, "%s", cell);
        heading->column.unit = heading_cut_unit(heading->text);
        match(heading, processors);
    }
}

const char *heading_nearest(const char *text)
{
    const char *nearest = spellings[0][0];
    for (enum role role = 0; role < ROLE_COST; role++) {
        for (const char *const *word = spellings[role]; *word; word++) {
            if (text_distance(text, *word) < text_distance(text, nearest))
                nearest = *word;
        }
    }
    return nearest;
}
