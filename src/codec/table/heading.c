#include "codec/table/heading.h"

#include "codec/guess.h"
#include "codec/table/grid.h"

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
    [ROLE_MAX_REPLICAS] = {"max_replicas", "maximum replicas", "replica limit"},
    [ROLE_PRICE] = {"price", "price per row", "unit price"},
    [ROLE_CALL_TIME] = {"call_time", "time per call", "call latency", "response time"},
    [ROLE_BATCH_SIZE] = {"batch_size", "batch", "rows per call"},
    [ROLE_CONCURRENCY] = {"concurrency", "max concurrency", "concurrent calls"},
    [ROLE_MAX_RATE] = {"max_rate", "rate limit", "rate"},
    [ROLE_ROWS_IN] = {"rows_in", "input rows", "records in", "events in", "items in",
                      "messages in"},
    [ROLE_ROWS_OUT] = {"rows_out", "output rows", "records out", "events out", "items out",
                       "messages out", "rows left"},
    [ROLE_TIME] = {"time", "total time", "elapsed", "duration", "seconds"},
    [ROLE_BYTES_IN] = {"bytes_in", "input bytes"},
    [ROLE_BYTES_OUT] = {"bytes_out", "output bytes"},
    [ROLE_MEASURED_ON] = {"on", "measured on", "timed on"},
    [ROLE_PASSES] = {"passes"},
    [ROLE_AFTER] = {"after", "depends on"},
    [ROLE_ONLY_ON] = {"only_on"},
    [ROLE_CURRENT] = {"current", "current processor"},
    [ROLE_COST] = {"costs"},
    [ROLE_USES] = {"uses"},
    [ROLE_REMARK] = {"notes", "note", "comment", "comments", "description", "remarks", "owner",
                     "id", "no", "Unnamed: 0"},
};

const char *role_field(enum role role)
{
    return spellings[role][0];
}

enum quantity role_quantity(enum role role)
{
    if (role == ROLE_WORK || role == ROLE_TIME || role == ROLE_COST || role == ROLE_CALL_TIME)
        return QUANTITY_TIME;
    if (role == ROLE_BYTES_IN || role == ROLE_BYTES_OUT || role == ROLE_MEMORY)
        return QUANTITY_SIZE;
    return role == ROLE_PRICE      ? QUANTITY_MONEY
           : role == ROLE_MAX_RATE ? QUANTITY_RATE
                                   : QUANTITY_OTHER;
}

static bool is_ignored(char c)
{
    return c == ' ' || (ispunct((unsigned char)c) && c != '%');
}

/* Drops spaces and punctuation, once, so that each comparison after it ends at a letter or two. */
static const char *squeezed(const char *text, char room[LONGEST_HEADING])
{
    size_t length = 0;
    while (*text && length + 1 < LONGEST_HEADING) {
        size_t space = grid_space(text);
        if (!space && !is_ignored(*text))
            room[length++] = *text;
        text += space ? space : 1;
    }
    room[length] = '\0';
    return room;
}

/* What follows the word at the start of the letters, or NULL. */
static const char *after_word(const char *letters, const char *word)
{
    for (; *word; word++) {
        if (!is_ignored(*word) &&
            tolower((unsigned char)*letters++) != tolower((unsigned char)*word))
            return NULL;
    }
    return letters;
}

static bool spells(const char *letters, const char *word)
{
    const char *rest = after_word(letters, word);
    return rest && !*rest;
}

static bool is_among(const char *letters, const char *const *words)
{
    while (*words && !spells(letters, *words))
        words++;
    return *words;
}

bool heading_is_total(const char *text)
{
    static const char *const words[] = {"total",   "totals", "grand total", "subtotal",
                                        "overall", "sum",    NULL};
    char room[LONGEST_HEADING] = "";
    return is_among(squeezed(text, room), words);
}

static void cut_off(char *text, const char *ending)
{
    size_t length = strlen(text);
    if (length > strlen(ending) && strcasecmp(text + length - strlen(ending), ending) == 0)
        text[length - strlen(ending)] = '\0';
}

static const struct unit *unit_in(const char *word)
{
    char room[LONGEST_HEADING] = "";
    return unit_named(squeezed(word, room));
}

/* Cuts the unit off "time (ms)", "time_ms" or "cost [ms/row]", and returns it. */
static const struct unit *cut_unit(char *heading)
{
    cut_off(heading, ")");
    cut_off(heading, "]");
    cut_off(heading, "/row");
    cut_off(heading, " per row");
    char *word = heading + strlen(heading);
    while (word > heading && !strchr("([ _\n", word[-1]) && *word != '%')
        word--;
    const struct unit *unit = word > heading ? unit_in(word) : NULL;
    if (!unit)
        return NULL;
    while (word > heading && strchr("([ _\n", word[-1]))
        word--;
    *word = '\0';
    return unit;
}

const struct unit *heading_unit_below(const char *cell)
{
    char words[LONGEST_HEADING];
    snprintf(words, sizeof words, "in %s", cell);
    return cut_unit(words);
}

static const char gaps[] = " _:-()[]\n";

/* Cuts the gaps off the heading's end, and returns what follows its first word if that is `word`.
 */
static char *target_of(char *heading, const char *word)
{
    size_t length = strlen(heading), lead = strlen(word);
    while (length && strchr(gaps, heading[length - 1]))
        heading[--length] = '\0';
    if (length <= lead + 1 || strncasecmp(heading, word, lead) != 0 || !strchr(gaps, heading[lead]))
        return NULL;
    return heading + lead + strspn(heading + lead, gaps);
}

char *heading_cost_target(char *heading)
{
    char *target = target_of(heading, "cost");
    size_t length = strlen(heading);
    if (target) {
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

/* These are tried last, so that a processor named "batch" keeps its column and "# price" stays a
 * remark, as in release 1.0. */
static bool is_of_web_service(enum role role)
{
    return (role >= ROLE_PRICE && role <= ROLE_MAX_RATE) || role == ROLE_PASSES ||
           role == ROLE_USES;
}

/* Succeeds on a known word or a known processor. */
static bool match(struct heading *heading, const struct known_names *processors)
{
    char room[LONGEST_HEADING] = "";
    const char *letters = squeezed(heading->text, room);
    for (enum role role = 0; role < ROLE_UNTITLED; role++) {
        heading->column.role = role;
        if (role != ROLE_COST && !is_of_web_service(role) && is_among(letters, spellings[role]))
            return true;
    }
    heading->column.role = ROLE_COST;
    heading->target = heading->text;
    if (known_names_find(processors, heading->text) != PLACER_NOT_FOUND)
        return true;
    heading->target = heading_cost_target(heading->text);
    if (!heading->target)
        heading->column.role = ROLE_UNKNOWN;
    return heading->target && known_names_find(processors, heading->target) != PLACER_NOT_FOUND;
}

static bool is_per_row(const char *text)
{
    return strcasestr(text, "/row") || strcasestr(text, " per row");
}

/* Whether the text ends as "rows/s" or "per second" does. */
static bool is_rate(const char *text)
{
    if (!text)
        return false;
    const char *slash = strrchr(text, '/'), *per = strcasestr(text, "per ");
    if (per && per > text && isalpha((unsigned char)per[-1]))
        per = NULL;
    const char *word = slash ? slash + 1 : per ? per + strlen("per ") : "";
    static const char *const singulars[] = {"second", "minute", "hour", NULL};
    char room[LONGEST_HEADING] = "";
    const struct unit *unit = unit_in(word);
    return unit ? unit->quantity == QUANTITY_TIME : is_among(squeezed(word, room), singulars);
}

/* Squeezed, with "per" for a slash. */
static const char *rate_letters(const char *text, char room[LONGEST_HEADING])
{
    char words[LONGEST_HEADING];
    int before = (int)strcspn(text, "/");
    snprintf(words, sizeof words, "%.*s%s%s", before, text, text[before] ? "per" : "",
             text + before);
    return squeezed(words, room);
}

const struct unit *heading_rate_unit(const char *text)
{
    char room[LONGEST_HEADING] = "";
    return unit_of_rate(rate_letters(text, room));
}

/* A rate limit's heading, a unit of calls, or one and then the other. */
static struct column read_rate(const char *text)
{
    char room[LONGEST_HEADING] = "";
    const char *letters = rate_letters(text, room), *rest = NULL;
    for (const char *const *word = spellings[ROLE_MAX_RATE]; *word && !rest; word++)
        rest = after_word(letters, *word);
    const struct unit *unit = unit_of_rate(rest ? rest : letters);
    if (unit || (rest && !*rest))
        return (struct column){.role = ROLE_MAX_RATE, .unit = unit};
    return (struct column){.role = rest ? ROLE_OTHER_RATE : ROLE_UNKNOWN};
}

/* "price", or "cost" with a currency. Anything more, as in "$/h" or "per 1000", would change what
 * the figures mean. */
static struct column read_price(char *text)
{
    struct currency currency = unit_find_currency(text);
    memset(text + currency.start, ' ', currency.length);
    bool has_unit = cut_unit(grid_trim(text));
    char room[LONGEST_HEADING] = "";
    const char *letters = squeezed(text, room);
    if (!has_unit &&
        (is_among(letters, spellings[ROLE_PRICE]) ||
         (currency.unit && (spells(letters, "cost") || spells(letters, "cost per row")))))
        return (struct column){.role = ROLE_PRICE, .unit = currency.unit};
    return (struct column){.role = currency.unit || after_word(letters, "price") ? ROLE_MONEY
                                                                                 : ROLE_UNKNOWN};
}

/* The heading is unknown, or in money. */
static void match_web_service(struct heading *heading, const char *cell, const char *below)
{
    struct column *column = &heading->column;
    snprintf(heading->text, sizeof heading->text, "%s", cell);
    heading->target = target_of(heading->text, role_field(ROLE_USES));
    if (heading->target) {
        *column = (struct column){.role = ROLE_USES};
        return;
    }
    char text[2 * LONGEST_HEADING], room[LONGEST_HEADING] = "";
    snprintf(text, sizeof text, "%s %s", cell, below);
    *column = read_rate(text);
    if (column->role == ROLE_UNKNOWN || unit_find_currency(text).unit)
        *column = read_price(text);
    if (column->role != ROLE_UNKNOWN || is_per_row(cell) || is_per_row(below))
        return;
    snprintf(heading->text, sizeof heading->text, "%s", cell);
    const struct unit *unit = cut_unit(heading->text);
    const char *letters = squeezed(heading->text, room);
    unit = unit ? unit : heading_unit_below(below);
    for (enum role role = ROLE_CALL_TIME; role <= ROLE_PASSES; role++) {
        if (is_of_web_service(role) && is_among(letters, spellings[role]) &&
            (!unit || unit->quantity == role_quantity(role)))
            *column = (struct column){.role = is_rate(below) ? ROLE_RATE : role, .unit = unit};
    }
}

void heading_read(struct heading *heading, const char *cell, const char *below,
                  const struct known_names *processors)
{
    struct column *column = &heading->column;
    *column = (struct column){.role = *cell ? ROLE_UNKNOWN : ROLE_UNTITLED};
    heading->target = NULL;
    if (!*cell || strnlen(cell, LONGEST_HEADING) == LONGEST_HEADING)
        return;
    snprintf(heading->text, sizeof heading->text, "%s", cell);
    bool is_known = match(heading, processors);
    /* A # before a known heading is not a comment: "# rows in" counts rows. */
    if (!is_known && *cell == '#') {
        column->role = ROLE_REMARK;
    } else if (!is_known) {
        snprintf(heading->text, sizeof heading->text, "%s", cell);
        column->unit = cut_unit(heading->text);
        is_known = match(heading, processors);
    }
    if (column->role == ROLE_TIME && !column->unit)
        column->unit = unit_in(heading->text); /* "seconds" */
    if (column->role == ROLE_TIME && (is_per_row(cell) || is_per_row(below)))
        column->role = ROLE_WORK;
    /* Outside brackets, "time / s" is how scientists write seconds. */
    bool is_processor = is_known && column->role == ROLE_COST && is_rate(heading->target);
    if (role_quantity(column->role) == QUANTITY_TIME &&
        ((is_rate(strpbrk(cell, "([")) && !is_processor) || is_rate(below)))
        column->role = *cell == '#' ? ROLE_REMARK : ROLE_RATE;
    bool is_name =
        is_known && column->role == ROLE_COST && unit_find_currency(heading->target).unit;
    if (role_quantity(column->role) == QUANTITY_TIME &&
        ((unit_find_currency(cell).unit && !is_name) || unit_find_currency(below).unit))
        column->role = *cell == '#' ? ROLE_REMARK : ROLE_MONEY;
    if (column->role == ROLE_UNKNOWN || column->role == ROLE_MONEY)
        match_web_service(heading, cell, below);
}

const char *heading_nearest(const char *text)
{
    struct guess guess = {.typed = text};
    for (enum role role = 0; role < ROLE_COST; role++) {
        for (const char *const *word = spellings[role]; *word; word++)
            guess_consider(&guess, *word);
    }
    return guess.best;
}
