/* The life of the process: starting, signals, systemd, and stopping. */
#ifndef PLACER_DAEMON_SERVICE_H
#define PLACER_DAEMON_SERVICE_H

#include "daemon/settings.h"

enum exit_status { EXIT_OK, EXIT_FAILED, EXIT_BAD_SETTING };

/* Unless these succeed, `error` says why. */

/* Checks all that can be checked without taking the port or the store. */
bool service_check(const struct settings *settings, char *error, size_t error_size);
/* Returns once a signal has stopped it. */
enum exit_status service_run(const struct settings *settings, char *error, size_t error_size);

#endif
