#include "codec/table/columns.h"

#include "codec/document.h"
#include "codec/errors.h"
#include "codec/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_HEADING = 256, LOWEST_HEADER = 50, MOST_SPELLINGS = 10, MOST_OTHER_COLUMNS = 256 };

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

bool columns_same_words(const char *a, const char *b)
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
    for (size_t k = 0; k < MOST_SPELLINGS && words[k]; k++) {
        if (columns_same_words(text, words[k]))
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

/* Cuts the unit off "time (ms)", "time_ms" or "cost [ms/row]", and returns it. */
static const char *cut_unit(char *heading)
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

/* The "edge" of "cost edge", "cost on edge", "Cost (edge)" or "edge_cost"; else NULL. */
static char *cost_target(char *heading)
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

const char *columns_processor_name(json_t *processors, size_t u)
{
    const char *name = json_string_value(json_object_get(json_array_get(processors, u), "name"));
    return name ? name : "";
}

/* An exact match, else the only loose one, else PLACER_NOT_FOUND. */
static size_t find_processor(json_t *processors, const char *name)
{
    size_t found = PLACER_NOT_FOUND;
    size_t loose_matches = 0;
    for (size_t u = 0; u < json_array_size(processors); u++) {
        const char *candidate = columns_processor_name(processors, u);
        if (strcmp(candidate, name) == 0)
            return u;
        if (columns_same_words(candidate, name) && !loose_matches++)
            found = u;
    }
    return loose_matches == 1 ? found : PLACER_NOT_FOUND;
}

struct heading {
    struct column column;
    const char *processor; /* For ROLE_COST; points into `text`. */
    char text[LONGEST_HEADING];
};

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
    if (find_processor(processors, heading->text) != PLACER_NOT_FOUND)
        return true;
    heading->processor = cost_target(heading->text);
    if (!heading->processor)
        heading->column.role = ROLE_UNKNOWN;
    return heading->processor && find_processor(processors, heading->processor) != PLACER_NOT_FOUND;
}

static void read_heading(struct heading *heading, const char *cell, json_t *processors)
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
        heading->column.unit = cut_unit(heading->text);
        match(heading, processors);
    }
}

size_t columns_find_header(const struct grid *grid, size_t *header)
{
    size_t most = 0;
    *header = 0;
    for (size_t row = 0; row < grid->row_count && row < LOWEST_HEADER; row++) {
        size_t known = 0;
        for (size_t k = 0; k < grid->rows[row].width && k < MOST_OTHER_COLUMNS; k++) {
            struct heading heading;
            read_heading(&heading, grid_cell(grid, row, k), NULL);
            known += heading.column.role <= ROLE_COST;
        }
        if (known > most) {
            most = known;
            *header = row;
        }
    }
    return most;
}

struct header_reader {
    struct columns *columns;
    const struct grid *grid;
    size_t row_number;
    json_t *processors;
    bool names_processors; /* The cost columns say which processors there are. */
    struct codec_error *error;
};

static const char *heading_at(const struct header_reader *reader, size_t place)
{
    return grid_cell(reader->grid, reader->columns->header, place - 1);
}

static void refuse_heading(struct header_reader *reader, size_t place)
{
    const char *text = heading_at(reader, place);
    const char *nearest = spellings[0][0];
    for (enum role role = 0; role < ROLE_COST; role++) {
        for (const char *const *word = spellings[role]; *word; word++) {
            if (text_distance(text, *word) < text_distance(text, nearest))
                nearest = *word;
        }
    }
    error_in_table(reader->error, reader->row_number, place,
                   "unknown heading \"%.60s\"; did you mean \"%s\"? To leave a column out, start "
                   "its heading with #",
                   text, nearest);
}

static void claim(struct header_reader *reader, size_t *owner, size_t place)
{
    if (*owner)
        error_in_table(reader->error, reader->row_number, place,
                       "\"%.60s\" means the same as the earlier \"%.60s\"; keep one of them",
                       heading_at(reader, place), heading_at(reader, *owner));
    else
        *owner = place;
}

static void claim_cost(struct header_reader *reader, const char *name, size_t place)
{
    size_t u = find_processor(reader->processors, name);
    if (u == PLACER_NOT_FOUND && reader->names_processors) {
        u = json_array_size(reader->processors);
        document_append(reader->processors, json_pack("{ss}", "name", name), reader->error);
    }
    if (u != PLACER_NOT_FOUND)
        claim(reader, &reader->columns->cost_place[u], place);
    else
        error_in_table(reader->error, reader->row_number, place,
                       "\"%.60s\" is a cost on \"%.60s\", which is not one of the processors",
                       heading_at(reader, place), name);
}

static void read_headings(struct header_reader *reader)
{
    struct columns *columns = reader->columns;
    for (size_t place = 1; place <= columns->count; place++) {
        struct heading heading;
        read_heading(&heading, heading_at(reader, place), reader->processors);
        enum role role = heading.column.role;
        if (role == ROLE_UNTITLED && place == 1) /* The row numbers that pandas and R write. */
            heading.column.role = ROLE_REMARK;
        columns->list[place - 1] = heading.column;
        if (role == ROLE_UNKNOWN)
            refuse_heading(reader, place);
        else if (role == ROLE_COST)
            claim_cost(reader, heading.processor, place);
        else if (role < ROLE_COST)
            claim(reader, &columns->place[role], place);
    }
}

/* The row below the header may give units, in which case it has no name and no digits. */
static void read_units_row(struct columns *columns, const struct grid *grid)
{
    size_t row = columns->header + 1;
    size_t name = columns->place[ROLE_NAME];
    columns->body = row;
    if (row == grid->row_count || !name || *grid_cell(grid, row, name - 1))
        return;
    for (size_t k = 0; k < grid->rows[row].width; k++) {
        if (strpbrk(grid_cell(grid, row, k), "0123456789"))
            return;
    }
    for (size_t k = 0; k < columns->count; k++) {
        char word[LONGEST_HEADING];
        snprintf(word, sizeof word, "in %s", grid_cell(grid, row, k));
        const char *unit = cut_unit(word);
        if (unit)
            columns->list[k].unit = unit;
    }
    columns->body++;
}

/* Times have no unit of their own, so all must share one; so must the two byte counts. */
static void check_units(struct header_reader *reader)
{
    const struct columns *columns = reader->columns;
    size_t first_time = 0;
    size_t first_bytes = 0;
    for (size_t place = 1; place <= columns->count; place++) {
        struct column column = columns->list[place - 1];
        size_t *first = NULL;
        if (column.role == ROLE_WORK || column.role == ROLE_TIME || column.role == ROLE_COST)
            first = &first_time;
        else if (column.role == ROLE_BYTES_IN || column.role == ROLE_BYTES_OUT)
            first = &first_bytes;
        if (first && column.unit && !*first)
            *first = place;
        else if (first && column.unit && columns->list[*first - 1].unit != column.unit)
            error_in_table(reader->error, reader->row_number, place,
                           "\"%.60s\" and \"%.60s\" are in different units; convert one of them",
                           heading_at(reader, place), heading_at(reader, *first));
    }
}

static void check_completeness(struct header_reader *reader)
{
    struct columns *columns = reader->columns;
    if (!columns->place[ROLE_NAME])
        error_in_table(reader->error, reader->row_number, 0, "no column is headed \"name\"");
    columns->processors = json_array_size(reader->processors);
    size_t costed = 0;
    for (size_t u = 0; u < columns->processors; u++)
        costed += columns->cost_place[u] != 0;
    if (!costed) {
        free(columns->cost_place);
        columns->cost_place = NULL;
        return;
    }
    for (size_t u = 0; u < columns->processors; u++) {
        if (!columns->cost_place[u])
            error_in_table(reader->error, reader->row_number, 0,
                           "other processors have a cost column; add one headed \"cost %.60s\"",
                           columns_processor_name(reader->processors, u));
    }
}

bool columns_read(struct columns *columns, const struct grid *grid, json_t *document,
                  const struct codec_limits *limits, struct codec_error *error)
{
    *columns = (struct columns){0};
    if (!columns_find_header(grid, &columns->header))
        return error_in_table(error, grid->row_count ? grid->rows[0].number : 1, 0,
                              "no header found: expected headings such as \"name, selectivity, "
                              "cost\" or \"name, rows in, rows out, time\"");
    struct header_reader reader = {columns, grid, grid->rows[columns->header].number,
                                   .error = error};
    reader.names_processors = !json_object_get(document, "processors");
    reader.processors = document_member(document, "processors", json_array, error);
    columns->count = grid->rows[columns->header].width;
    size_t processors = json_array_size(reader.processors);
    size_t needed = columns->count > MOST_OTHER_COLUMNS ? columns->count - MOST_OTHER_COLUMNS : 0;
    if (!document_check_counts(0, needed > processors ? needed : processors, limits, error))
        return false;
    columns->list = calloc(columns->count + 1, sizeof *columns->list);
    columns->cost_place = calloc(columns->count + processors + 1, sizeof *columns->cost_place);
    if (!reader.processors || !columns->list || !columns->cost_place)
        return error_no_memory(error);
    read_headings(&reader);
    read_units_row(columns, grid);
    check_units(&reader);
    if (!error->failure)
        check_completeness(&reader);
    return !error->failure;
}

void columns_release(struct columns *columns)
{
    free(columns->list);
    free(columns->cost_place);
    *columns = (struct columns){0};
}
