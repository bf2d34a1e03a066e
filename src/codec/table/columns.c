#include "codec/table/columns.h"

#include "codec/document.h"
#include "codec/errors.h"
#include "codec/table/numerals.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OTHER_COLUMNS = 256 };

static bool has_number(const struct grid *grid, size_t row)
{
    for (size_t k = 0; k < grid->rows[row].width; k++) {
        if (!isnan(numeral_read(grid_cell(grid, row, k), '.', false)))
            return true;
    }
    return false;
}

size_t columns_find_header(const struct grid *grid, size_t *header)
{
    size_t most = 0;
    *header = 0;
    for (size_t row = 0; row < grid->row_count && row < LOWEST_HEADER; row++) {
        size_t known = 0;
        for (size_t k = 0; k < grid->rows[row].width && k < MOST_OTHER_COLUMNS; k++) {
            struct heading heading;
            heading_read(&heading, grid_cell(grid, row, k), "", &(struct known_names){0});
            known += heading.column.role <= ROLE_USES;
        }
        /* One known word beside figures is a service with a name such as "filter". */
        if (known > most && (known > 1 || !has_number(grid, row))) {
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
    bool names_processors;     /* The cost columns say which processors there are. */
    struct known_names quotas; /* The document's. */
    struct codec_error *error;
};

static const char *heading_at(const struct header_reader *reader, size_t place)
{
    return grid_cell(reader->grid, reader->columns->header, place - 1);
}

static void refuse_heading(struct header_reader *reader, size_t place)
{
    const char *text = heading_at(reader, place);
    const char *nearest = heading_nearest(text);
    char advice[200] =
        "the usual ones are name, selectivity, cost, rows in, rows out and time, and "
        "for web services price, call time, batch size, concurrency and rate limit.";
    /* By its spelling, "tokens per call" is nearest to "time per call". */
    if (strcasestr(text, "token") || strcasestr(text, "quota"))
        snprintf(advice, sizeof advice,
                 "for the units of a quota that one call takes, write \"uses\" and its name.");
    else if (nearest)
        snprintf(advice, sizeof advice, "did you mean \"%s\"?", nearest);
    error_in_table(reader->error, reader->row_number, place,
                   "unknown heading \"%.60s\"; %s To leave a column out, start its heading with #",
                   text, advice);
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
    size_t u = known_names_find(&reader->columns->processors, name);
    if (u == PLACER_NOT_FOUND && reader->names_processors) {
        u = known_names_count(&reader->columns->processors);
        known_names_add(&reader->columns->processors, name, reader->error);
        document_append(reader->processors, json_pack("{ss}", "name", name), reader->error);
    }
    if (u != PLACER_NOT_FOUND)
        claim(reader, &reader->columns->cost_place[u], place);
    else
        error_in_table(reader->error, reader->row_number, place,
                       "\"%.60s\" is a cost on \"%.60s\", which is not one of the processors",
                       heading_at(reader, place), name);
}

/* The library refuses a quota that the document lacks. */
static void claim_quota(struct header_reader *reader, const char *text, size_t place)
{
    struct columns *columns = reader->columns;
    const char *name = known_names_at(&reader->quotas, known_names_find(&reader->quotas, text));
    size_t q = 0;
    name = name ? name : text;
    while (q < known_names_count(&columns->quotas) &&
           strcmp(known_names_at(&columns->quotas, q), name) != 0)
        q++;
    if (q == known_names_count(&columns->quotas))
        known_names_add(&columns->quotas, name, reader->error);
    claim(reader, &columns->quota_place[q], place);
}

static char *cost_target_at(const struct header_reader *reader, size_t place,
                            struct heading *heading)
{
    snprintf(heading->text, sizeof heading->text, "%s", heading_at(reader, place));
    return heading_cost_target(heading->text);
}

/* Alone, "cost us" is in microseconds. Beside "cost eu" it names a processor. */
static bool has_several_costs(const struct header_reader *reader)
{
    size_t costs = 0;
    struct heading heading;
    for (size_t place = 1; place <= reader->columns->count; place++)
        costs += cost_target_at(reader, place, &heading) &&
                 !unit_find_currency(heading_at(reader, place)).unit;
    return costs > 1;
}

static void set_unit(struct header_reader *reader, size_t place, const struct unit *unit)
{
    struct column *column = &reader->columns->list[place - 1];
    if (unit && column->unit && unit != column->unit)
        error_in_table(reader->error, reader->row_number, place,
                       "\"%.60s\" is in %s, but the row below says %s", heading_at(reader, place),
                       column->unit->spellings[0], unit->spellings[0]);
    else if (unit)
        column->unit = unit;
}

static void read_headings(struct header_reader *reader)
{
    struct columns *columns = reader->columns;
    bool units_need_brackets = reader->names_processors && has_several_costs(reader);
    for (size_t place = 1; place <= columns->count; place++) {
        struct heading heading;
        const char *below = columns->body > columns->header + 1
                                ? grid_cell(reader->grid, columns->header + 1, place - 1)
                                : "";
        heading_read(&heading, heading_at(reader, place), below, &columns->processors);
        if (units_need_brackets && heading.column.role == ROLE_WORK && heading.column.unit &&
            !strpbrk(heading_at(reader, place), "([") &&
            (heading.target = cost_target_at(reader, place, &heading)))
            heading.column = (struct column){.role = ROLE_COST};
        enum role role = heading.column.role;
        if (role == ROLE_UNTITLED && place == 1) /* The row numbers that pandas and R write. */
            heading.column.role = ROLE_REMARK;
        columns->list[place - 1] = heading.column;
        if (role != ROLE_MAX_RATE && role < ROLE_MONEY) /* "calls/s" would pass for seconds. */
            set_unit(reader, place, heading_unit_below(below));
        if (role == ROLE_MONEY)
            error_in_table(reader->error, reader->row_number, place,
                           "\"%.60s\" is in money, but is not the price of one row; give that "
                           "under \"price\", and start this heading with # to leave it out",
                           heading_at(reader, place));
        else if (role == ROLE_OTHER_RATE)
            error_in_table(reader->error, reader->row_number, place,
                           "\"%.60s\" must count calls, as \"rate limit (calls/min)\" does; a "
                           "limit on anything else is a quota",
                           heading_at(reader, place));
        else if (role == ROLE_RATE)
            error_in_table(reader->error, reader->row_number, place,
                           "\"%.60s\" is a rate, but must be a time; for rows per second, give "
                           "one over each figure, in seconds",
                           heading_at(reader, place));
        else if (role == ROLE_UNKNOWN)
            refuse_heading(reader, place);
        else if (role == ROLE_COST)
            claim_cost(reader, heading.target, place);
        else if (role == ROLE_USES)
            claim_quota(reader, heading.target, place);
        else if (role < ROLE_COST)
            claim(reader, &columns->place[role], place);
    }
}

/* The row below the header may give units, in which case it has no name and no digits. */
static bool has_units_row(const struct columns *columns, const struct grid *grid)
{
    size_t row = columns->header + 1;
    if (row == grid->row_count)
        return false;
    for (size_t k = 0; k < grid->rows[row].width; k++) {
        const char *cell = grid_cell(grid, row, k);
        struct heading heading;
        heading_read(&heading, grid_cell(grid, columns->header, k), "", &columns->processors);
        if (strpbrk(cell, "0123456789") || (*cell && heading.column.role == ROLE_NAME))
            return false;
    }
    return true;
}

static void check_completeness(struct header_reader *reader)
{
    struct columns *columns = reader->columns;
    if (!columns->place[ROLE_NAME])
        error_in_table(reader->error, reader->row_number, 0, "no column is headed \"name\"");
    bool has_input = columns->place[ROLE_ROWS_IN];
    size_t count = columns->place[has_input ? ROLE_ROWS_IN : ROLE_ROWS_OUT];
    if (count && !columns->place[has_input ? ROLE_ROWS_OUT : ROLE_ROWS_IN] &&
        !columns->place[ROLE_SELECTIVITY])
        error_in_table(reader->error, reader->row_number, count,
                       "\"%.60s\" alone gives no selectivity; add a column headed %s",
                       heading_at(reader, count),
                       has_input ? "\"rows out\", with the rows that each service passed on"
                                 : "\"rows in\", with the rows that each service was given");
    size_t processors = known_names_count(&columns->processors);
    size_t costed = 0;
    for (size_t u = 0; u < processors; u++)
        costed += columns->cost_place[u] != 0;
    if (!costed) {
        free(columns->cost_place);
        columns->cost_place = NULL;
        return;
    }
    for (size_t u = 0; u < processors; u++) {
        if (!columns->cost_place[u])
            error_in_table(reader->error, reader->row_number, 0,
                           "other processors have a cost column; add one headed \"cost %.60s\"",
                           known_names_at(&columns->processors, u));
    }
}

/* Words above figures are a header, even if none of them is known. */
static bool starts_with_header(const struct grid *grid)
{
    return grid->row_count > 1 && grid->rows[0].width > 1 && !has_number(grid, 0) &&
           has_number(grid, 1);
}

bool columns_read(struct columns *columns, const struct grid *grid, json_t *document,
                  const struct codec_limits *limits, struct codec_error *error)
{
    *columns = (struct columns){0};
    if (!columns_find_header(grid, &columns->header) && !starts_with_header(grid))
        return error_in_table(
            error, grid->row_count ? grid->rows[0].number : 1, 0,
            "no header found, so this is neither JSON nor a table: expected a JSON "
            "object, or headings such as \"name, selectivity, cost\" or "
            "\"name, rows in, rows out, time\"");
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
    columns->quota_place = calloc(columns->count + 1, sizeof *columns->quota_place);
    if (!reader.processors || !columns->list || !columns->cost_place || !columns->quota_place)
        return error_no_memory(error);
    for (size_t u = 0; u < processors; u++) {
        json_t *name = json_object_get(json_array_get(reader.processors, u), "name");
        known_names_add(&columns->processors, json_is_string(name) ? json_string_value(name) : "",
                        error);
    }
    columns->body = columns->header + 1 + has_units_row(columns, grid);
    const char *quota;
    json_t *allowance;
    json_object_foreach (json_object_get(document, "quotas"), quota, allowance)
        known_names_add(&reader.quotas, quota, error);
    read_headings(&reader);
    known_names_release(&reader.quotas);
    if (!error->failure)
        check_completeness(&reader);
    if (reader.names_processors && !json_array_size(reader.processors)) {
        json_object_del(document, "processors");
        known_names_add(&columns->processors, "local", error);
    }
    return !error->failure;
}

void columns_release(struct columns *columns)
{
    known_names_release(&columns->processors);
    known_names_release(&columns->quotas);
    free(columns->quota_place);
    free(columns->list);
    free(columns->cost_place);
    *columns = (struct columns){0};
}
