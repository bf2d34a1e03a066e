/* Numbers that are written with their units: "80ms", "3000/min", "4GiB", "100Mbit/s". Each is
 * converted to the instance's time_unit and to bytes, so the library sees plain numbers. */
#ifndef CODEC_QUANTITIES_H
#define CODEC_QUANTITIES_H

#include "codec/shape.h"

enum dimension {
    PLAIN_NUMBER,
    A_TIME,
    TIME_PER_ROW,
    A_SIZE,
    CALL_RATE,
    ROW_RATE,
    QUOTA_RATE, /* Of anything, bytes too. */
    QUOTA_USE,
    BANDWIDTH,
    TIME_PER_DATA,
    MONEY_PER_TIME,
    MONEY_PER_DATA
};

/* Reads `time_unit` and `row_size`, on which every other quantity depends. */
void quantities_begin(struct reader *reader, json_t *document);

/* A number, or a string with a unit. NAN after a fault. */
double quantity_read(struct reader *reader, const struct path *path, json_t *value,
                     enum dimension dimension);

/* Whether the value is a string with an amount of data in a time, as a link may be. */
bool quantity_is_bandwidth(json_t *value);

/* Warns of a memory with no unit beside others that have one. */
void quantities_check_memory(struct reader *reader, json_t *document);

#endif
