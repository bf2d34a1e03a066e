/* placer solve FILE: prints the result as JSON. */
#include "codec/codec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    FILE *file = argc < 3 ? NULL : strcmp(argv[2], "-") == 0 ? stdin : fopen(argv[2], "r");
    char *body = NULL;
    size_t room = 0;
    ssize_t length = file ? getdelim(&body, &room, '\0', file) : -1;
    if (length < 0) {
        fputs("usage: placer solve FILE|- --json [--time-limit-ms N]\n", stderr);
        return 2;
    }
    struct codec_parameter limit = {"time_limit_ms", argv[argc - 1]};
    struct codec_input input = {body, (size_t)length, CODEC_JSON, &limit,
                                strcmp(argv[argc - 2], "--time-limit-ms") == 0};
    struct codec_request request;
    struct codec_error error;
    placer_result *result = NULL;
    struct codec_text text = {0};
    if (!codec_decode(&input, &codec_no_limits, &request, &error))
        text = codec_encode_error(&error);
    else if (placer_solve(request.instance, request.options, &result) == PLACER_OK)
        text = codec_encode_result(request.instance, result);
    puts(text.data ? text.data : "null");
    int status = !result;
    codec_text_release(&text);
    placer_result_free(result);
    codec_request_release(&request);
    codec_error_release(&error);
    free(body);
    return status;
}
