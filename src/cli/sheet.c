#include "cli/sheet.h"

#include <stdlib.h>
#include <string.h>

/* One very long name should not push every other row's cells out of sight. */
enum { WIDEST_PADDING = 40, NARROWEST_WRAP = 16, NARROWEST_CLIP = 4, MOST_LINES = 4, GAP = 2 };

void sheet_add(struct sheet *sheet, const char *const *cells)
{
    size_t columns = strlen(sheet->alignments);
    size_t rows = sheet->count / columns;
    if (!(rows & (rows - 1)))
        sheet->cells =
            must(reallocarray(sheet->cells, (2 * rows + 1) * columns, sizeof *sheet->cells));
    for (size_t k = 0; k < columns; k++) {
        const char *heading = rows ? sheet->cells[k] : cells[k];
        sheet->cells[sheet->count++] = heading ? printable(cells[k]) : NULL;
    }
}

static void print_clipped(const char *text, int room, const struct look *look)
{
    char *part = clipped(text, room, look->more);
    fputs(part, stdout);
    free(part);
}

/* Breaks the text at its spaces, into a few lines that all start at `indent`. */
static void print_wrapped(const char *text, int indent, const struct look *look)
{
    int room = look->columns - indent;
    for (int line = 1; line < MOST_LINES && text_width(text) > room; line++) {
        char *part = clipped(text, room + 1, "");
        char *space = strrchr(part, ' ');
        int length = space ? (int)(space - part) : 0;
        free(part);
        if (!length)
            break;
        printf("%.*s\n%*s", length, text, indent, "");
        text += length + 1;
    }
    print_clipped(text, room, look);
}

static void print_row(const struct sheet *sheet, char **cells, const int *widths,
                      const struct look *look)
{
    int used = 0;
    int owed = 0; /* Spaces wait for the next cell, so that no line ends in them. */
    for (size_t k = 0; sheet->alignments[k]; k++) {
        if (!cells[k])
            continue;
        int width = text_width(cells[k]);
        int padding = widths[k] > width ? widths[k] - width : 0;
        bool to_right = sheet->alignments[k] == 'r';
        owed += to_right ? padding : 0;
        if (*cells[k]) {
            used += printf("%*s", owed, "");
            bool is_at_edge = look->is_terminal && !sheet->alignments[k + 1];
            int room = look->columns - used;
            if (is_at_edge && room >= NARROWEST_WRAP)
                print_wrapped(cells[k], used, look);
            else if (is_at_edge && sheet->clips_last)
                print_clipped(cells[k], room > NARROWEST_CLIP ? room : NARROWEST_CLIP, look);
            else
                fputs(cells[k], stdout);
            used += width;
            owed = 0;
        }
        owed += GAP + (to_right ? 0 : padding);
    }
}

void sheet_print(struct sheet *sheet, const struct look *look)
{
    size_t columns = strlen(sheet->alignments);
    int *widths = must(calloc(columns, sizeof *widths));
    for (size_t k = 0; k < sheet->count; k++) {
        int width = sheet->cells[k] ? text_width(sheet->cells[k]) : 0;
        if (width > widths[k % columns] && width <= WIDEST_PADDING)
            widths[k % columns] = width;
    }
    for (size_t k = 0; k < sheet->count; k += columns) {
        fputs(k ? "" : look->faint, stdout);
        print_row(sheet, sheet->cells + k, widths, look);
        puts(k ? "" : look->plain);
    }
    for (size_t k = 0; k < sheet->count; k++)
        free(sheet->cells[k]);
    free(sheet->cells);
    free(widths);
    *sheet = (struct sheet){0};
}
