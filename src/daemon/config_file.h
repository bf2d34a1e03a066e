/* The configuration file: lines of "name = value", read with inih. */
#ifndef PLACER_DAEMON_CONFIG_FILE_H
#define PLACER_DAEMON_CONFIG_FILE_H

#include "daemon/settings.h"

/* False with "PATH:LINE: reason" in `error`, which quotes no value. */
bool config_file_read(FILE *file, const char *path, struct settings *settings, char *error,
                      size_t error_size);

#endif
