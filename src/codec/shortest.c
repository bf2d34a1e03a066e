/* Every real between the midpoints to a double's two neighbours reads back as that double. For
 * everyday magnitudes, the interval scaled to 17 digits is exact in 128 bits, and digits are
 * dropped for as long as a whole number stays inside it. Other magnitudes go through libc. */
#include "codec/shortest.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

static bool find_exactly(double value, struct decimal *out)
{
#ifdef __SIZEOF_INT128__
    enum { MOST_FIVES = 27 }; /* 5^27 is below 2^63. */
    int binary;
    uint64_t mantissa = (uint64_t)(frexp(value, &binary) * 0x1p53);
    int scale = 16 - (int)floor((binary - 1) * 0.30102999566398120);
    int shift = 55 - binary - scale;
    if (scale < 0 || scale > MOST_FIVES || shift < 1)
        return false;
    uint64_t fives = 1;
    for (int k = 0; k < scale; k++)
        fives *= 5;

    /* In quarters of the last place: below a power of two, the neighbour is half as far. */
    __uint128_t middle = (__uint128_t)(4 * mantissa) * fives;
    __uint128_t half_step = (__uint128_t)2 * fives;
    __uint128_t down = mantissa == (uint64_t)1 << 52 ? fives : half_step;
    uint64_t low = (uint64_t)((middle - down) >> shift) + 1;
    uint64_t high = (uint64_t)((middle + half_step - 1) >> shift);
    uint64_t unit = 1;
    for (; (low + 9) / 10 <= high / 10; scale--) {
        low = (low + 9) / 10;
        high /= 10;
        unit *= 10;
    }
    uint64_t nearest = ((uint64_t)(middle >> (shift - 1)) + unit) / (2 * unit);
    *out = (struct decimal){nearest < low ? low : nearest > high ? high : nearest, -scale};
    return true;
#else
    (void)value;
    (void)out;
    return false;
#endif
}

static struct decimal find_by_trial(double value)
{
    char text[SHORTEST_SIZE];
    int decimals = isnormal(value) ? 14 : 0;
    for (;; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, value);
        if (decimals == 16 || strtod(text, NULL) == value)
            break;
    }
    struct decimal found = {0};
    const char *c = text;
    for (; *c != 'e'; c++) {
        if (*c >= '0' && *c <= '9')
            found.digits = found.digits * 10 + (uint64_t)(*c - '0');
    }
    found.exponent = (int)strtol(c + 1, NULL, 10) - decimals;
    for (; found.digits % 10 == 0; found.digits /= 10)
        found.exponent++;
    return found;
}

static char *put(char *at, const char *text, int length)
{
    return mempcpy(at, text, (size_t)length);
}

static char *put_decimal(char *at, struct decimal decimal)
{
    static const char zeros[] = "0000000000000000";
    char buffer[20];
    char *digits = buffer + sizeof buffer;
    int count = 0;
    do {
        *--digits = (char)('0' + decimal.digits % 10);
        count++;
    } while (decimal.digits /= 10);

    int point = count + decimal.exponent;
    if (point > 16 || point < -4) { /* Longer integers overflow some readers' 64 bits. */
        at = put(at, digits, 1);
        if (count > 1)
            at = put(put(at, ".", 1), digits + 1, count - 1);
        return at + snprintf(at, sizeof "e-324", "e%d", point - 1);
    }
    if (point <= 0)
        return put(put(put(at, "0.", 2), zeros, -point), digits, count);
    if (point >= count)
        return put(put(at, digits, count), zeros, point - count);
    return put(put(put(at, digits, point), ".", 1), digits + point, count - point);
}

size_t shortest_print(double value, char text[SHORTEST_SIZE])
{
    char *at = value < 0 ? put(text, "-", 1) : text;
    struct decimal decimal = {0};
    if (value != 0 && !find_exactly(fabs(value), &decimal))
        decimal = find_by_trial(fabs(value));
    at = put_decimal(at, decimal);
    *at = '\0';
    return (size_t)(at - text);
}
