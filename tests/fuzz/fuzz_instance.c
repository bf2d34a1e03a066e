#include "fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise(&(struct codec_input){(const char *)data, size, .format = CODEC_JSON});
    return 0;
}
