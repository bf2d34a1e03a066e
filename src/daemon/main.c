/* placerd: the daemon. */
#include <stdio.h>

#include "daemon/command_line.h"
#include "daemon/service.h"

static enum exit_status copy_jobs(const struct settings *settings, char *error, size_t error_size)
{
    if (!settings->store[0] || !settings->state_dir[0]) {
        snprintf(error, error_size, "--copy-jobs needs --state-dir DIR and --store URL");
        return EXIT_BAD_SETTING;
    }
    char reason[JOBS_ERROR_SIZE];
    size_t copied, skipped;
    if (!jobs_copy(settings->state_dir, settings->store, &copied, &skipped, reason)) {
        snprintf(error, error_size, "%s", reason);
        return EXIT_FAILED;
    }
    printf("Copied %zu jobs; %zu were there already.\n", copied, skipped);
    return EXIT_OK;
}

static enum exit_status act(enum action action, const struct settings *settings, char *error,
                            size_t error_size)
{
    switch (action) {
    case ACTION_HELP:
        command_line_print_help(stdout);
        return EXIT_OK;
    case ACTION_VERSION:
        printf("placerd %s\n", placer_version());
        return EXIT_OK;
    case ACTION_CHECK_CONFIG:
        if (!service_check(settings, error, error_size))
            return EXIT_BAD_SETTING;
        settings_print(settings, stdout);
        return EXIT_OK;
    case ACTION_COPY_JOBS:
        return copy_jobs(settings, error, error_size);
    case ACTION_SERVE:
        break;
    }
    return service_run(settings, error, error_size);
}

int main(int argc, char **argv)
{
    char error[2048] = "out of memory";
    struct settings settings;
    enum action action;
    enum exit_status status = EXIT_BAD_SETTING;
    if (settings_init(&settings) &&
        command_line_read(argc, argv, &settings, &action, error, sizeof error))
        status = act(action, &settings, error, sizeof error);
    if (status != EXIT_OK)
        fprintf(stderr, "placerd: %s\n", error);
    settings_release(&settings);
    return (int)status;
}
