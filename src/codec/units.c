#include "codec/table/units.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct unit units[] = {
    {QUANTITY_PERCENT, 0, {"%", "percent", "pct"}},
    {QUANTITY_TIME, 1e-9, {"ns", "nanoseconds"}},
    {QUANTITY_TIME, 1e-6, {"µs", "μs", "us", "microseconds"}},
    {QUANTITY_TIME, 1e-3, {"ms", "msec", "milliseconds"}},
    {QUANTITY_TIME, 1, {"s", "sec", "secs", "seconds"}},
    {QUANTITY_TIME, 60, {"min", "minutes"}},
    {QUANTITY_TIME, 3600, {"h", "hours"}},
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

/* After the first spelling comes what may follow "per". */
static const struct unit rates[] = {
    {QUANTITY_RATE, 1e-3, {"calls/ms", "ms", "millisecond"}},
    {QUANTITY_RATE, 1, {"calls/s", "s", "sec", "second"}},
    {QUANTITY_RATE, 60, {"calls/min", "min", "minute"}},
    {QUANTITY_RATE, 3600, {"calls/h", "h", "hr", "hour"}},
    {QUANTITY_RATE, 86400, {"calls/day", "day"}},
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
