#include "codec/units.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct unit units[] = {
    {QUANTITY_PERCENT, 0, {"%", "percent", "pct"}},
    {QUANTITY_TIME, 1, {"ns", "nanoseconds"}},
    {QUANTITY_TIME, 1e3, {"us", "µs", "μs", "microseconds"}},
    {QUANTITY_TIME, 1e6, {"ms", "msec", "milliseconds"}},
    {QUANTITY_TIME, 1e9, {"s", "sec", "secs", "seconds"}},
    {QUANTITY_TIME, 60e9, {"min", "minutes"}},
    {QUANTITY_TIME, 3600e9, {"h", "hours"}},
    {QUANTITY_SIZE, 1, {"B", "bytes"}},
    {QUANTITY_SIZE, 1e3, {"kB"}},
    {QUANTITY_SIZE, 1e6, {"MB"}},
    {QUANTITY_SIZE, 1e9, {"GB"}},
    {QUANTITY_SIZE, 1e12, {"TB"}},
    {QUANTITY_SIZE, 0x1p10, {"KiB"}},
    {QUANTITY_SIZE, 0x1p20, {"MiB"}},
    {QUANTITY_SIZE, 0x1p30, {"GiB"}},
    {QUANTITY_SIZE, 0x1p40, {"TiB"}},
    {QUANTITY_SIZE, 1.0 / 8, {"bits"}},
    {QUANTITY_SIZE, 1e3 / 8, {"kbit"}},
    {QUANTITY_SIZE, 1e6 / 8, {"Mbit"}},
    {QUANTITY_SIZE, 1e9 / 8, {"Gbit"}},
    {QUANTITY_SIZE, 1e12 / 8, {"Tbit"}},
};

static const struct unit quantity_units[] = {
    {QUANTITY_TIME, 1e6, {"millisecond"}},     {QUANTITY_TIME, 1e9, {"second"}},
    {QUANTITY_TIME, 60e9, {"minute", "mins"}}, {QUANTITY_TIME, 3600e9, {"hour", "hr", "hrs"}},
    {QUANTITY_TIME, 86400e9, {"day", "days"}}, {QUANTITY_SIZE, 1, {"byte"}},
    {QUANTITY_SIZE, 1.0 / 8, {"bit"}},
};

/* After the first spelling comes what may follow "per". */
static const struct unit rates[] = {
    {QUANTITY_RATE, 1e6, {"calls/ms", "ms", "millisecond"}},
    {QUANTITY_RATE, 1e9, {"calls/s", "s", "sec", "second"}},
    {QUANTITY_RATE, 60e9, {"calls/min", "min", "minute"}},
    {QUANTITY_RATE, 3600e9, {"calls/h", "h", "hr", "hour"}},
    {QUANTITY_RATE, 86400e9, {"calls/day", "day"}},
};

static const struct unit currencies[] = {
    {QUANTITY_MONEY, 0, {"$", "USD", "dollars"}},
    {QUANTITY_MONEY, 0, {"¢", "cents"}},
    {QUANTITY_MONEY, 0, {"€", "EUR", "euros"}},
    {QUANTITY_MONEY, 0, {"£", "GBP"}},
    {QUANTITY_MONEY, 0, {"¥", "JPY", "CNY"}},
    {QUANTITY_MONEY, 0, {"₹", "INR"}},
    {QUANTITY_MONEY, 0, {"₽"}},
    {QUANTITY_MONEY, 0, {"CHF"}},
    {QUANTITY_MONEY, 0, {"CAD"}},
};

static const struct unit *find(const struct unit *list, size_t count, const char *letters)
{
    for (size_t k = 0; k < count; k++) {
        for (const char *const *spelling = list[k].spellings; *spelling; spelling++) {
            if (strcasecmp(letters, *spelling) == 0)
                return &list[k];
        }
    }
    return NULL;
}

const struct unit *unit_named(const char *letters)
{
    /* Case counts only here: "Mb" is megabits, while "MB" and "mb" are megabytes. */
    char bits[sizeof "Mbit"];
    if (isupper((unsigned char)letters[0]) && strcmp(letters + 1, "b") == 0) {
        snprintf(bits, sizeof bits, "%cbit", letters[0]);
        letters = bits;
    }
    return find(units, sizeof units / sizeof *units, letters);
}

const struct unit *unit_of_quantity(const char *letters)
{
    /* A table's heading may have any case, but "kb" and "Mib" are too easily bits. */
    size_t length = strlen(letters);
    if (length && letters[length - 1] == 'b' && !(length == 2 && isupper((unsigned char)*letters)))
        return NULL;
    const struct unit *unit = unit_named(letters);
    if (unit && unit->quantity != QUANTITY_PERCENT)
        return unit;
    return find(quantity_units, sizeof quantity_units / sizeof *quantity_units, letters);
}

const struct unit *unit_of_cell(const char *letters)
{
    const struct unit *other = unit_of_quantity(letters);
    for (size_t k = 0; other && k < sizeof units / sizeof *units; k++) {
        if (units[k].quantity == other->quantity && units[k].scale == other->scale)
            return &units[k];
    }
    return unit_named(letters);
}

const struct unit *time_unit_named(const char *word)
{
    const struct unit *unit = word ? unit_named(word) : NULL;
    return unit && unit->quantity == QUANTITY_TIME && strcmp(unit->spellings[0], word) == 0 ? unit
                                                                                            : NULL;
}

bool units_convert(const struct unit *a, const struct unit *b)
{
    return a == b || (a->quantity == b->quantity && a->scale > 0);
}

double unit_convert(double number, const struct unit *from, const struct unit *to)
{
    assert(units_convert(from, to));
    if (from == to)
        return number;
    double above = from->quantity == QUANTITY_RATE ? to->scale : from->scale;
    double below = from->quantity == QUANTITY_RATE ? from->scale : to->scale;
    return above >= below ? number * (above / below) : number / (below / above);
}

const struct unit *unit_of_rate(const char *letters)
{
    static const char *const leads[] = {"per", "callsper", "requestsper", "reqper", "queriesper"};
    if (strcasecmp(letters, "rps") == 0 || strcasecmp(letters, "qps") == 0)
        letters = "persecond";
    if (strcasecmp(letters, "rpm") == 0)
        letters = "perminute";
    for (size_t k = 0; k < sizeof leads / sizeof *leads; k++) {
        if (strncasecmp(letters, leads[k], strlen(leads[k])) == 0)
            return find(rates, sizeof rates / sizeof *rates, letters + strlen(leads[k]));
    }
    return NULL;
}

static const char *find_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strcasestr(at, word)); at++) {
        bool is_apart = (at == text || !isalpha((unsigned char)at[-1])) &&
                        !isalpha((unsigned char)at[strlen(word)]);
        if (is_apart || !isalpha((unsigned char)*word))
            return at;
    }
    return NULL;
}

struct currency unit_find_currency(const char *text)
{
    for (size_t k = 0; k < sizeof currencies / sizeof *currencies; k++) {
        for (const char *const *word = currencies[k].spellings; *word; word++) {
            const char *at = find_word(text, *word);
            if (at)
                return (struct currency){&currencies[k], (size_t)(at - text), strlen(*word)};
        }
    }
    return (struct currency){0};
}
