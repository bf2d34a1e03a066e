/* The units that a column or a quantity may be in. */
#ifndef CODEC_UNITS_H
#define CODEC_UNITS_H

#include <stdbool.h>
#include <stddef.h>

enum quantity {
    QUANTITY_OTHER,
    QUANTITY_PERCENT,
    QUANTITY_TIME,
    QUANTITY_SIZE,
    QUANTITY_RATE,
    QUANTITY_MONEY
};

/* There is one of each, so units are compared by address. */
struct unit {
    enum quantity quantity;
    double scale; /* The bytes of a size, or the nanoseconds of a time or that a rate is for. */
    const char *spellings[5];
};

/* `letters` has no spaces or punctuation. NULL if it spells no unit. */
const struct unit *unit_named(const char *letters);

/* The same after a number, where "second", "hr" and "day" cannot be the name of anything else. */
const struct unit *unit_of_quantity(const char *letters);

/* What unit_named() gives for these letters, or for another spelling such as "hour". */
const struct unit *unit_of_cell(const char *letters);

/* One that may be a time_unit, by its first spelling alone. `word` may be NULL. */
const struct unit *time_unit_named(const char *word);

/* Whether the two are of one quantity, and one is a multiple of the other. */
bool units_convert(const struct unit *a, const struct unit *b);
/* For two such units. Whole multiples stay exact. */
double unit_convert(double number, const struct unit *from, const struct unit *to);

/* The unit of calls in a time: "callspermin", "persecond", "rps". */
const struct unit *unit_of_rate(const char *letters);

struct currency {
    const struct unit *unit; /* NULL if there is none. */
    size_t start, length;
};

/* A currency's sign in the text, or its name as a word. */
struct currency unit_find_currency(const char *text);

#endif
