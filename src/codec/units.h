/* The units that a column may be in. */
#ifndef CODEC_TABLE_UNITS_H
#define CODEC_TABLE_UNITS_H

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
    double scale; /* The bytes of a size, or the seconds of a time or that a rate is for. */
    const char *spellings[5];
};

/* `letters` has no spaces or punctuation. NULL if it spells no unit. */
const struct unit *unit_named(const char *letters);

/* The same for calls in a time: "callspermin", "persecond", "rps". */
const struct unit *unit_of_rate(const char *letters);

struct currency {
    const struct unit *unit; /* NULL if there is none. */
    size_t start, length;
};

/* A currency's sign in the text, or its name as a word. */
struct currency unit_find_currency(const char *text);

#endif
