#include "store/driver.h"

#include <stdarg.h>
#include <stdio.h>

static void join_lines(char *text)
{
    size_t kept = 0;
    for (const char *at = text; *at; at++) {
        if ((unsigned char)*at > ' ')
            text[kept++] = *at;
        else if (kept > 0 && text[kept - 1] != ' ')
            text[kept++] = ' ';
    }
    if (kept > 0 && text[kept - 1] == ' ')
        kept--;
    text[kept] = '\0';
}

void driver_fail(struct driver *driver, const char *format, ...)
{
    if (driver->failed)
        return;
    driver->failed = true;
    driver->fault = STORE_UNAVAILABLE;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(driver->error, sizeof driver->error, format, arguments);
    va_end(arguments);
    join_lines(driver->error);
}

void driver_fail_as(struct driver *driver, enum store_fault fault, const char *message)
{
    if (driver->failed)
        return;
    driver_fail(driver, "%s", message);
    driver->fault = fault;
}

static bool read_integer(void *context, const struct sql_value *columns)
{
    *(int64_t *)context = columns[0].integer;
    return true;
}

struct sql_sink integer_sink(int64_t *target)
{
    return (struct sql_sink){.row = read_integer, .context = target};
}
