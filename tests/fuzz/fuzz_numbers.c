/* Any double prints as text that reads back, in JSON and as a cell with either decimal mark. */
#include "fuzz/exercise.h"

#include "codec/shortest.h"
#include "codec/table/numerals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *cell = strndup((const char *)data, size);
    double value = numeral_read(cell, size % 2 ? '.' : ',', size % 3 == 0);
    free(cell);
    require(!isinf(value), "a cell is a finite number or none");
    if (isnan(value) && size >= sizeof value)
        memcpy(&value, data, sizeof value);
    if (!isfinite(value))
        return 0;
    char text[SHORTEST_SIZE];
    shortest_print(value, text);
    require(strtod(text, NULL) == value, "a number reads back");
    require(numeral_read(text, '.', false) == value, "a cell with a decimal point reads back");
    char *point = strchr(text, '.');
    if (point)
        *point = ',';
    require(numeral_read(text, ',', false) == value, "a cell with a decimal comma reads back");
    return 0;
}
