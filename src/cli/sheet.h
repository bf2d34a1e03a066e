/* Prints rows of cells in aligned columns. */
#ifndef CLI_SHEET_H
#define CLI_SHEET_H

#include "cli/terminal.h"

struct sheet {
    const char *alignments; /* 'l' or 'r' for each column. */
    bool clips_last;        /* Clip the last column where a terminal leaves no room to wrap it. */
    char **cells;
    size_t count;
};

/* Adds one cell for each column. They are copied and made printable. A column whose heading is NULL
 * is left out. */
#define SHEET_ROW(sheet, ...) sheet_add((sheet), (const char *const[]){__VA_ARGS__})
void sheet_add(struct sheet *sheet, const char *const *cells);

/* Prints the first row as headings, and releases the sheet. On a terminal, the last column wraps.
 */
void sheet_print(struct sheet *sheet, const struct look *look);

#endif
