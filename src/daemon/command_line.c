#include "daemon/command_line.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/config_file.h"
#include "log/log.h"

enum { NAME_BYTES = 64 };

static const struct {
    const char *flag;
    enum action action;
    const char *help;
} actions[] = {
    {"--check-config", ACTION_CHECK_CONFIG,
     "Check the settings, tokens and certificate, print the settings and exit."},
    {"--copy-jobs", ACTION_COPY_JOBS,
     "Copy the jobs in --state-dir into the PostgreSQL --store and exit."},
    {"--help", ACTION_HELP, "Print this and exit."},
    {"--version", ACTION_VERSION, "Print the version and exit."},
};

/* A setting's name from the `length` bytes that spell it in a flag or a variable. */
static void to_name(const char *spelling, size_t length, char name[NAME_BYTES])
{
    size_t i = 0;
    for (; i < length && i < NAME_BYTES - 1; i++)
        name[i] = spelling[i] == '-' ? '_' : (char)tolower((unsigned char)spelling[i]);
    name[i] = '\0';
}

static bool read_action(const char *argument, enum action *action)
{
    if (strcmp(argument, "-h") == 0)
        argument = "--help";
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++) {
        if (strcmp(argument, actions[i].flag) == 0) {
            *action = actions[i].action;
            return true;
        }
    }
    return false;
}

/* With NULL `settings`, finds only the action and the file. An argument that is not understood is
 * quoted only up to its "=": it may hold a password. */
static bool read_flags(char **argv, struct settings *settings, enum action *action,
                       const char **config, char *error, size_t error_size)
{
    for (char **each = argv + 1; *each; each++) {
        const char *flag = *each;
        if (read_action(flag, action))
            continue;
        if (strncmp(flag, "--", 2) != 0) {
            snprintf(error, error_size, "argument %td is not a flag; see placerd --help",
                     each - argv);
            return false;
        }
        char name[NAME_BYTES], reason[SETTINGS_ERROR_BYTES];
        int length = (int)strcspn(flag, "=");
        to_name(flag + 2, (size_t)length - 2, name);
        const struct setting *setting = setting_find(name);
        if (!setting && strcmp(name, "config") != 0) {
            snprintf(error, error_size, "unknown flag %.*s; see placerd --help", length, flag);
            return false;
        }
        bool is_switch = setting && setting->type == SETTING_SWITCH;
        const char *value = flag[length] ? flag + length + 1 : is_switch ? "true" : *++each;
        if (!value) {
            snprintf(error, error_size, "%s needs a value", flag);
            return false;
        }
        if (!setting) {
            *config = value;
        } else if (settings && !setting_assign(setting, settings, value, reason)) {
            snprintf(error, error_size, "%.*s: %s", length, flag, reason);
            return false;
        }
    }
    return true;
}

static bool read_environment(struct settings *settings, char *error, size_t error_size)
{
    const size_t prefix = strlen("PLACER_");
    for (char **each = environ; *each; each++) {
        const char *equals = strchr(*each, '=');
        if (!equals || strncmp(*each, "PLACER_", prefix) != 0)
            continue;
        char name[NAME_BYTES], reason[SETTINGS_ERROR_BYTES];
        int length = (int)(equals - *each);
        to_name(*each + prefix, (size_t)length - prefix, name);
        const struct setting *setting = setting_find(name);
        if (setting && !setting_assign(setting, settings, equals + 1, reason)) {
            snprintf(error, error_size, "%.*s: %s", length, *each, reason);
            return false;
        }
        /* Not an error: clients read URL and TOKEN, and Kubernetes makes up more of its own. */
        if (!setting && strcmp(name, "config") != 0 && strcmp(name, "url") != 0 &&
            strcmp(name, "token") != 0)
            LOG_EVENT(LOG_LEVEL_WARNING, "unknown_variable", log_text("setting", name));
    }
    return true;
}

static bool read_file(const char *path, struct settings *settings, char *error, size_t error_size)
{
    bool optional = !path || !path[0];
    if (optional)
        path = PLACER_DEFAULT_CONFIG;
    FILE *file = fopen(path, "re");
    if (!file && optional && errno == ENOENT)
        return true;
    if (!file) {
        snprintf(error, error_size, "%s: %s", path, strerror(errno));
        return false;
    }
    bool read = config_file_read(file, path, settings, error, error_size);
    fclose(file);
    return read;
}

bool command_line_read(int argc, char **argv, struct settings *settings, enum action *action,
                       char *error, size_t error_size)
{
    const char *config = getenv("PLACER_CONFIG");
    *action = ACTION_SERVE;
    if (argc < 1 || !read_flags(argv, NULL, action, &config, error, error_size))
        return false;
    if (*action == ACTION_HELP || *action == ACTION_VERSION)
        return true;
    return read_file(config, settings, error, error_size) &&
           read_environment(settings, error, error_size) &&
           read_flags(argv, settings, action, &config, error, error_size) &&
           settings_complete(settings, error, error_size);
}

void command_line_print_help(FILE *out)
{
    fputs("Usage: placerd [FLAG]...\n\n"
          "Decides in which order filtering services run, and on which machine of a chain,\n"
          "for clients that ask over HTTP.\n\n"
          "  --config FILE\n"
          "      Read settings from FILE. Default: " PLACER_DEFAULT_CONFIG ", if it exists.\n",
          out);
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
        fprintf(out, "  %s\n      %s\n", actions[i].flag, actions[i].help);
    fputs("\nA flag such as --max-queue overrides the variable PLACER_MAX_QUEUE, which overrides\n"
          "max_queue in the file. A SIZE is in bytes, or ends in K, M or G.\n\n",
          out);
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        fputs("  --", out);
        for (const char *letter = setting->name; *letter; letter++)
            fputc(*letter == '_' ? '-' : *letter, out);
        if (setting->placeholder)
            fprintf(out, " %s", setting->placeholder);
        if (setting->initial[0])
            fprintf(out, "  (default %s)", setting->initial);
        fprintf(out, "\n      %s\n", setting->help);
    }
}
