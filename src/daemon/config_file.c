#include "daemon/config_file.h"

#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

struct reading {
    FILE *file;
    struct settings *settings;
    char *line;
    size_t capacity;
    int line_number;
    char reason[SETTINGS_ERROR_BYTES + 100]; /* Once set, reading stops. */
};

/* inih would split a long line in two, and take an indented one as more of the value before. */
static char *read_line(char *buffer, int size, void *context)
{
    struct reading *reading = context;
    if (reading->reason[0])
        return NULL;
    ssize_t length = getline(&reading->line, &reading->capacity, reading->file);
    if (length < 0) {
        if (!feof(reading->file))
            snprintf(reading->reason, sizeof reading->reason, "%s", strerror(errno));
        return NULL;
    }
    reading->line_number++;
    const char *text = reading->line + strspn(reading->line, " \t");
    if (text[0] == '#' || text[0] == ';')
        text = "";
    if (strlen(reading->line) != (size_t)length)
        snprintf(reading->reason, sizeof reading->reason, "the file must be UTF-8, not UTF-16");
    else if (snprintf(buffer, (size_t)size, "%s", text) >= size)
        snprintf(reading->reason, sizeof reading->reason,
                 "longer than %d bytes; give this setting as a PLACER_ variable", size - 2);
    return reading->reason[0] ? NULL : buffer;
}

static int on_setting(void *context, const char *section, const char *name, const char *value)
{
    struct reading *reading = context;
    const struct setting *setting = setting_find(name);
    char reason[SETTINGS_ERROR_BYTES];
    if (section[0])
        snprintf(reading->reason, sizeof reading->reason, "this file has no [sections]");
    else if (!setting)
        snprintf(reading->reason, sizeof reading->reason,
                 "unknown setting \"%.60s\"; placerd --help lists them", name);
    else if (!setting_assign(setting, reading->settings, value, reason))
        snprintf(reading->reason, sizeof reading->reason, "%s: %s", setting->name, reason);
    return 1;
}

bool config_file_read(FILE *file, const char *path, struct settings *settings, char *error,
                      size_t error_size)
{
#ifdef HAVE_INI_MAX_LINE
    /* Debian's inih can be told to go past 200 bytes, which a database URL may need. */
    ini_max_line = 4096;
#endif
    struct reading reading = {.file = file, .settings = settings};
    int malformed_line = ini_parse_stream(read_line, &reading, on_setting, &reading);
    free(reading.line);
    if (malformed_line != 0)
        snprintf(error, error_size, "%s:%d: expected \"name = value\"", path, malformed_line);
    else if (reading.reason[0])
        snprintf(error, error_size, "%s:%d: %s", path, reading.line_number, reading.reason);
    return malformed_line == 0 && !reading.reason[0];
}
