/* Tells the rows that are services from comments, repeated headers and totals. */
#include "codec/table/parts.h"

#include "codec/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double figure_at(const struct table *table, size_t row, size_t column)
{
    return cell_number(grid_cell(&table->grid, row, column), table->columns.list[column],
                       table->notation, NULL, NULL);
}

static bool repeats_header(const struct table *table, size_t row)
{
    for (size_t k = 0; k < table->columns.count; k++) {
        if (strcmp(grid_cell(&table->grid, row, k),
                   grid_cell(&table->grid, table->columns.header, k)) != 0)
            return false;
    }
    return true;
}

static bool has_figures(const struct table *table, size_t row)
{
    for (size_t k = 0; k < table->columns.count && k < table->grid.rows[row].width; k++) {
        if (role_is_number(table->columns.list[k].role) && !isnan(figure_at(table, row, k)))
            return true;
    }
    return false;
}

/* What Markdown and SQL shells draw under a header: "---|:--:" or "---+---". */
static bool is_rule(const struct grid *grid, size_t row)
{
    bool has_dashes = false;
    for (size_t k = 0; k < grid->rows[row].width; k++) {
        const char *cell = grid_cell(grid, row, k);
        if (cell[strspn(cell, "-+:")])
            return false;
        has_dashes |= strstr(cell, "---") != NULL;
    }
    return has_dashes;
}

/* The "(5 rows)" with which psql ends a table. */
static bool is_row_count(const struct grid *grid, size_t row)
{
    const char *cell = grid_cell(grid, row, 0);
    if (grid->rows[row].width != 1 || *cell != '(')
        return false;
    const char *word = cell + 1 + strspn(cell + 1, "0123456789");
    return strcmp(word, " rows)") == 0 || strcmp(word, " row)") == 0;
}

/* A comment, the end of a Markdown block, or a sentence that an empty row sets apart. */
static bool is_remark(const struct table *table, size_t row)
{
    const struct grid_row *rows = table->grid.rows;
    const char *first = grid_cell(&table->grid, row, 0);
    size_t count = table->service_count;
    size_t above = count ? table->rows[count - 1] : table->columns.body - 1;
    bool is_set_apart = rows[row].number - rows[above].number > row - above;
    bool is_comment = *first == '#' || strcmp(first, "```") == 0;
    return (is_comment && !has_figures(table, row)) ||
           (is_set_apart && rows[row].width == 1 && strchr(first, ' '));
}

/* A service may be named "total" too, so the last row must also add up a column. */
static bool ends_with_totals(const struct table *table)
{
    size_t last = table->rows[table->service_count - 1];
    if (!heading_is_total(cell_of(table, last, ROLE_NAME)))
        return false;
    for (size_t k = 0; k < table->columns.count; k++) {
        if (!role_is_number(table->columns.list[k].role))
            continue;
        double sum = 0;
        size_t terms = 0;
        for (size_t i = 0; i + 1 < table->service_count; i++) {
            double figure = k < table->grid.rows[table->rows[i]].width
                                ? figure_at(table, table->rows[i], k)
                                : NAN;
            sum += isnan(figure) ? 0 : figure;
            terms += figure > 0;
        }
        /* The cells that were added up may show fewer digits than they hold. */
        if (terms > 1 && fabs(figure_at(table, last, k) - sum) <= 1e-3 * sum)
            return true;
    }
    return false;
}

static void check_width(struct table *table, size_t row)
{
    const struct grid_row *cells = &table->grid.rows[row];
    for (size_t k = 0; k < cells->width; k++) {
        const char *cell = grid_cell(&table->grid, row, k);
        if (*cell && (k >= table->columns.count || table->columns.list[k].role == ROLE_UNTITLED)) {
            error_in_table(table->error, cells->number, k + 1, "\"%.60s\" is under no heading%s",
                           cell,
                           table->grid.delimiter == ','
                               ? "; put quotes around a number or a list with a comma in it"
                               : "");
            return;
        }
    }
}

bool table_find_services(struct table *table, const struct codec_limits *limits)
{
    table->rows = calloc(table->grid.row_count, sizeof *table->rows);
    if (!table->rows)
        return error_no_memory(table->error);
    for (size_t row = table->columns.body; row < table->grid.row_count; row++) {
        if (repeats_header(table, row) || is_remark(table, row) || is_rule(&table->grid, row) ||
            is_row_count(&table->grid, row))
            continue;
        table->rows[table->service_count++] = row;
        check_width(table, row);
    }
    if (!table->service_count)
        return error_in_table(table->error, table->grid.rows[table->columns.header].number, 0,
                              "there are no services below this header");
    if (ends_with_totals(table))
        table->service_count--;
    /* Every service gets a cost for each processor, however few cells its row has. */
    if (table->columns.cost_place &&
        table->service_count >
            grid_most_cells(limits) / known_names_count(&table->columns.processors))
        return grid_too_large(limits, table->error);
    return document_check_counts(table->service_count, 0, limits, table->error) &&
           !table->error->failure;
}
