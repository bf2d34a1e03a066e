/* Prints a double with the fewest digits that read back as the same double. */
#ifndef CODEC_SHORTEST_H
#define CODEC_SHORTEST_H

#include <stddef.h>

enum { SHORTEST_SIZE = 32 };

/* `value` must be finite. Writes a JSON number and a NUL, and returns the number's length. */
size_t shortest_print(double value, char text[SHORTEST_SIZE]);

#endif
