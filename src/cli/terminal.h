/* Text for people: what the terminal can show, and names and figures made fit to show. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include "codec/units.h"

#include <stdbool.h>
#include <stdio.h>

/* Escape sequences, which are empty without colour, and symbols, which are ASCII without UTF-8. */
struct look {
    bool is_terminal;
    int columns;
    const char *bold, *faint, *red, *green, *yellow, *blue, *plain;
    const char *node, *line, *down, *then, *full, *empty, *pointer, *dot, *more;
};

struct look look_of(FILE *stream);

/* Ends the program if an allocation has failed. */
void *must(void *allocated);
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A copy to free, with controls and changes of direction spelt out as \uXXXX. */
char *printable(const char *text);
/* Prints that, and returns its width. */
int put_text(FILE *out, const char *text);
/* In terminal cells, of text that is printable. */
int text_width(const char *text);
/* A printable copy to free, cut to `width` cells with `ellipsis` at its end. */
char *clipped(const char *text, int width, const char *ellipsis);

/* "placer: ..." on standard error, made printable. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct figure {
    char text[32];
};

/* To so many significant digits, but with all those before the point; "-" for NAN. */
struct figure figure(double value, int digits);
struct figure percent(double fraction);
struct figure with_unit(struct figure figure, const char *unit);
/* A time that is given in `unit`, shown in the one that suits it. */
struct figure time_figure(double time, const struct unit *unit, int digits);
struct figure duration(double ms);

#endif
