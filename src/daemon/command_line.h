/* Gathers the settings from the configuration file, the environment and the flags, in rising
 * order of precedence. */
#ifndef PLACER_DAEMON_COMMAND_LINE_H
#define PLACER_DAEMON_COMMAND_LINE_H

#include "daemon/settings.h"

enum action { ACTION_SERVE, ACTION_HELP, ACTION_VERSION, ACTION_CHECK_CONFIG, ACTION_COPY_JOBS };

/* `settings` holds the defaults on entry. False with the reason in `error`. */
bool command_line_read(int argc, char **argv, struct settings *settings, enum action *action,
                       char *error, size_t error_size);
void command_line_print_help(FILE *out);

#endif
