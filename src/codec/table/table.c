#include "codec/table/table.h"

#include "codec/parameters.h"
#include "codec/table/parts.h"
#include "codec/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* ---- From bytes to cells ---- */

static bool read_text(const struct codec_input *input, struct codec_text *text,
                      struct codec_error *error)
{
    enum text_outcome outcome = text_to_utf8(input->body, input->length, "WINDOWS-1252", text);
    if (outcome == TEXT_NO_MEMORY)
        return error_no_memory(error);
    if (outcome == TEXT_OK && text->length && text->data[text->length - 1] == '\x1A')
        text->data[--text->length] = '\0'; /* The end-of-file mark of DOS. */
    if (outcome == TEXT_OK && strlen(text->data) == text->length)
        return true;
    return error_fault(error, NULL,
                       "the table is not text in UTF-8, UTF-16 or Windows-1252; save a workbook "
                       "as CSV first");
}

/* The delimiter that brings out the most known headings. */
static char find_delimiter(struct codec_text text, struct codec_error *error)
{
    enum { SAMPLE_BYTES = 64 * 1024 };
    size_t length = text.length < SAMPLE_BYTES ? text.length : SAMPLE_BYTES;
    char best = ',';
    size_t most = 0;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        struct grid sample;
        size_t header;
        size_t known = 0;
        if (grid_read(&sample, text.data, length, *delimiter, &codec_no_limits, error))
            known = columns_find_header(&sample, &header);
        grid_release(&sample);
        if (known > most) {
            most = known;
            best = *delimiter;
        }
    }
    return best;
}

static bool read_grid(struct grid *grid, const struct codec_input *input,
                      const struct codec_limits *limits, struct codec_error *error)
{
    struct codec_text text;
    if (read_text(input, &text, error))
        grid_read(grid, text.data, text.length, find_delimiter(text, error), limits, error);
    codec_text_release(&text);
    if (grid->open_quote_row)
        error_in_table(error, grid->open_quote_row, grid->open_quote_column,
                       "a quotation starts here and never ends");
    else if (grid->row_count == 1 && !memchr(input->body, '\n', input->length))
        error_in_table(error, 1, 0,
                       "a table needs a header and a row for each service, but this is one line "
                       "(curl's -d drops line breaks: use --data-binary)");
    return !error->failure;
}

struct table *table_read(const struct codec_input *input, const struct codec_limits *limits,
                         json_t *document, struct codec_error *error)
{
    struct table *table = calloc(1, sizeof *table);
    if (!table) {
        error_no_memory(error);
        return NULL;
    }
    table->error = error;
    if (read_grid(&table->grid, input, limits, error) &&
        columns_read(&table->columns, &table->grid, document, limits, error)) {
        table->notation =
            cells_notation(&table->grid, &table->columns, parameters_decimal_mark(input));
        if (table_find_services(table, limits)) {
            table->names_left = grid_most_cells(limits) - table->grid.cell_count + 1;
            table_fill_document(table, document);
            if (table->names_left)
                return table;
            grid_too_large(limits, error);
        }
    }
    table_free(table);
    return NULL;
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
    const char *counter = after_step(field, "measured");
    for (enum role role = 0; role < ROLE_CURRENT; role++) {
        if (after_step(counter ? counter : field, role_field(role)))
            return columns->place[role];
    }
    return 0;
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
        size_t place = place_of(&table->columns, field);
        const char *last_step = strrchr(field, '/');
        const char *heading = last_step ? last_step + 1 : NULL;
        if (place)
            heading = grid_cell(&table->grid, table->columns.header, place - 1);
        error_locate(error, fault, table->grid.rows[table->rows[index]].number, place, heading);
    }
}
