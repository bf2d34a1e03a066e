/* What an operator writes: the tokens file, the configuration file and an address. */
#include <stdlib.h>
#include <string.h>

#include "daemon/config_file.h"
#include "daemon/listener.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = size > 0 ? fmemopen((void *)data, size, "r") : NULL;
    if (!file)
        return 0;
    char error[512] = "";
    struct tokens *tokens = tokens_read(file, error, sizeof error);
    if (tokens ? tokens_find(tokens, "") != NULL : !error[0])
        abort();
    tokens_free(tokens);

    rewind(file);
    error[0] = '\0';
    struct settings settings;
    if (settings_init(&settings)) {
        if (!config_file_read(file, "file", &settings, error, sizeof error) && !error[0])
            abort();
        char host[NI_MAXHOST];
        unsigned port;
        if (address_split(settings.listen, host, &port) && !strstr(settings.listen, host))
            abort();
    }
    settings_release(&settings);
    fclose(file);
    return 0;
}
