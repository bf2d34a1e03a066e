/* Structured logs: one JSON object a line on standard error. Safe from any thread, and never waits.
 *
 *     LOG_EVENT(LOG_LEVEL_INFO, "job_finished", log_text("job", id), log_number("ms", ms));
 *
 * Values are escaped, so whatever a user sends stays text on one line. */
#ifndef PLACER_LOG_LOG_H
#define PLACER_LOG_LOG_H

#include <stdbool.h>
#include <stddef.h>

enum log_level { LOG_LEVEL_DEBUG, LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

/* The words of the levels, in order, then NULL. */
extern const char *const log_level_names[];

struct log_field {
    const char *key; /* NULL: the field is left out. */
    const char *text;
    double number;
};

/* A NULL text leaves the field out. Long texts are cut. */
static inline struct log_field log_text(const char *key, const char *text)
{
    return (struct log_field){.key = text ? key : NULL, .text = text};
}

/* Here an empty text leaves the field out. */
static inline struct log_field log_if_any(const char *key, const char *text)
{
    return log_text(key, text[0] ? text : NULL);
}

static inline struct log_field log_number(const char *key, double number)
{
    return (struct log_field){.key = key, .number = number};
}

/* Events below this level are dropped. The default is LOG_LEVEL_INFO. */
void log_set_level(enum log_level level);
bool log_enabled(enum log_level level);
void log_write(enum log_level level, const char *event, const struct log_field *fields,
               size_t count);

/* `event` is a stable snake_case word. Takes one field or more, evaluated only if logged. */
#define LOG_EVENT(level, event, ...)                                                               \
    do {                                                                                           \
        if (log_enabled(level)) {                                                                  \
            const struct log_field log_fields[] = {__VA_ARGS__};                                   \
            log_write(level, event, log_fields, sizeof log_fields / sizeof *log_fields);           \
        }                                                                                          \
    } while (0)

#endif
