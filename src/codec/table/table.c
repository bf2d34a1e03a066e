#include "codec/table/table.h"

#include "codec/parameters.h"
#include "codec/table/column_units.h"
#include "codec/table/parts.h"
#include "codec/table/source.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- From bytes to cells ---- */

static size_t count_headings(const struct grid *grid, void *unused)
{
    (void)unused;
    size_t header;
    return columns_find_header(grid, &header);
}

static bool read_grid(struct table *table, const struct codec_input *input,
                      const struct codec_limits *limits)
{
    struct codec_error *error = table->error;
    struct grid *grid = &table->grid;
    struct codec_text text;
    size_t header;
    if (source_text(input, "table", table->document, &text, error))
        grid_read(grid, text.data, text.length, source_delimiter(text, count_headings, NULL, error),
                  limits, error);
    codec_text_release(&text);
    if (grid_check_quotes(grid, error) && grid->row_count == 1 &&
        !memchr(input->body, '\n', input->length) && columns_find_header(grid, &header))
        error_in_table(error, 1, 0,
                       "a table needs a header and a row for each service, but this is one line "
                       "(curl's -d drops line breaks: use --data-binary)");
    return !error->failure;
}

static bool read_services(struct table *table, const struct codec_input *input,
                          const struct codec_limits *limits)
{
    struct grid *grid = &table->grid;
    struct columns *columns = &table->columns;
    if (!read_grid(table, input, limits) ||
        !columns_read(columns, grid, table->document, limits, table->error))
        return false;
    parameters_amend_chain(input, table->document, table->error);
    if (table->error->failure)
        return false;
    table->notation = cells_notation(grid, columns, parameters_decimal_mark(input));
    if (!table_find_services(table, limits))
        return false;
    cells_adopt_units(grid, table->rows, table->service_count, columns);
    if (!columns_settle_units(columns, grid, table->document, table->error))
        return false;
    table->names_left = grid_most_cells(limits) - grid->cell_count + 1;
    table_fill_document(table);
    return table->names_left || grid_too_large(limits, table->error);
}

struct table *table_read(const struct codec_input *input, const struct codec_limits *limits,
                         json_t *document, struct codec_error *error)
{
    struct table *table = calloc(1, sizeof *table);
    if (!table) {
        error_no_memory(error);
        return NULL;
    }
    *table = (struct table){.has_sample = input->sample, .document = document, .error = error};
    json_object_del(document, "warnings"); /* Those of a base are about another table. */
    if (read_services(table, input, limits))
        return table;
    table_free(table);
    return NULL;
}

const char *table_time_unit(const struct table *table)
{
    const struct unit *unit = table->columns.time_unit;
    return unit && unit->quantity == QUANTITY_TIME ? unit->spellings[0] : NULL;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    grid_release(&table->grid);
    columns_release(&table->columns);
    free(table->rows);
    known_names_release(&table->services);
    free(table);
}

/* ---- From pointers back to cells ---- */

/* What follows "/step" at the start of a pointer, or NULL. */
static const char *after_step(const char *pointer, const char *step)
{
    size_t length = strlen(step);
    bool matches = *pointer == '/' && strncmp(pointer + 1, step, length) == 0 &&
                   (pointer[1 + length] == '/' || !pointer[1 + length]);
    return matches ? pointer + 1 + length : NULL;
}

static size_t place_of(const struct columns *columns, const char *field)
{
    const char *cost = after_step(field, "costs");
    size_t u = cost && *cost ? strtoul(cost + 1, NULL, 10) : SIZE_MAX;
    if (columns->cost_place && u < known_names_count(&columns->processors))
        return columns->cost_place[u];
    const char *inner = after_step(field, "measured");
    inner = inner ? inner : after_step(field, "remote");
    const char *quota = inner ? after_step(inner, "uses") : NULL;
    for (size_t q = 0; quota && q < known_names_count(&columns->quotas); q++) {
        if (after_step(quota, known_names_at(&columns->quotas, q)))
            return columns->quota_place[q];
    }
    for (enum role role = 0; role < ROLE_CURRENT; role++) {
        if (after_step(inner ? inner : field, role_field(role)))
            return columns->place[role];
    }
    return 0;
}

/* The fault of a name that is taken ends with a pointer to the service that has it. */
static void cite_row(const struct table *table, struct codec_fault *fault,
                     struct codec_error *error)
{
    const char *last_word = strrchr(fault->detail, ' ');
    const char *item = last_word ? after_step(last_word + 1, "services") : NULL;
    size_t index = item && *item ? strtoul(item + 1, NULL, 10) : SIZE_MAX;
    if (index >= table->service_count)
        return;
    char *detail;
    if (asprintf(&detail, "%.*s row %zu", (int)(last_word - fault->detail), fault->detail,
                 table->grid.rows[table->rows[index]].number) < 0) {
        error_no_memory(error);
        return;
    }
    free(fault->detail);
    fault->detail = detail;
}

void table_locate_faults(const struct table *table, struct codec_error *error)
{
    for (size_t k = 0; k < error->fault_count; k++) {
        struct codec_fault *fault = &error->faults[k];
        const char *item = after_step(fault->pointer, "services");
        char *field = NULL;
        size_t index = item && *item ? strtoul(item + 1, &field, 10) : SIZE_MAX;
        if (!field || index >= table->service_count)
            continue;
        if (strcmp(field, "/name") == 0)
            cite_row(table, fault, error);
        size_t place = place_of(&table->columns, field);
        const char *last_step = strrchr(field, '/');
        const char *heading = last_step ? last_step + 1 : NULL;
        if (place)
            heading = grid_cell(&table->grid, table->columns.header, place - 1);
        error_locate(error, fault, table->grid.rows[table->rows[index]].number, place, heading);
    }
}
