#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include "codec/codec.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which is how a fuzzer hears of a failure. */
void require(bool condition, const char *claim);

/* Decodes the input and goes on as the daemon would: to an error, or to a short solve. */
void exercise(const struct codec_input *input);

#endif
