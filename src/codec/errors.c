#include "codec/errors.h"

#include "codec/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_DETAIL = 2200 };

static const struct {
    const char *code;
    int status;
} kinds[] = {
    [CODEC_INVALID_JSON] = {"invalid_json", 400},
    [CODEC_LIMIT_EXCEEDED] = {"limit_exceeded", 413},
    [CODEC_INVALID_INSTANCE] = {"invalid_instance", 422},
    [CODEC_NO_MEMORY] = {"out_of_memory", 503},
};

const char *codec_error_code(const struct codec_error *error)
{
    return kinds[error->failure].code;
}

int codec_error_status(const struct codec_error *error)
{
    return kinds[error->failure].status;
}

void codec_error_release(struct codec_error *error)
{
    for (size_t k = 0; k < error->fault_count; k++) {
        free(error->faults[k].pointer);
        free(error->faults[k].detail);
    }
    free(error->faults);
    codec_text_release(&error->instance);
    *error = (struct codec_error){0};
}

bool error_no_memory(struct codec_error *error)
{
    error->failure = CODEC_NO_MEMORY;
    snprintf(error->detail, sizeof error->detail, "out of memory");
    return false;
}

bool error_not_json(struct codec_error *error, size_t line, size_t column, const char *cause)
{
    error->failure = CODEC_INVALID_JSON;
    error->line = line;
    error->column = column;
    snprintf(error->detail, sizeof error->detail, "not JSON at line %zu, column %zu: %s", line,
             column, cause);
    text_repair(error->detail);
    return false;
}

bool error_limit(struct codec_error *error, const char *limit, size_t maximum, const char *what)
{
    error->failure = CODEC_LIMIT_EXCEEDED;
    error->limit = limit;
    error->maximum = maximum;
    snprintf(error->detail, sizeof error->detail, "more than %zu %s (the limit %s)", maximum, what,
             limit);
    return false;
}

static bool takes_faults(const struct codec_error *error)
{
    return (!error->failure || error->failure == CODEC_INVALID_INSTANCE) &&
           error->fault_count < ERROR_MOST_FAULTS;
}

static bool is_covered(const struct codec_error *error, const char *pointer)
{
    for (size_t k = 0; k < error->fault_count; k++) {
        const char *known = error->faults[k].pointer;
        size_t length = strlen(known);
        if (length && strncmp(known, pointer, length) == 0 &&
            (pointer[length] == '\0' || pointer[length] == '/'))
            return true;
    }
    return false;
}

static struct codec_fault *add_fault(struct codec_error *error, const char *pointer,
                                     const char *detail)
{
    if (!takes_faults(error) || is_covered(error, pointer))
        return NULL;
    if (!error->faults)
        error->faults = malloc(ERROR_MOST_FAULTS * sizeof *error->faults);
    struct codec_fault fault = {.pointer = strdup(pointer), .detail = strdup(detail)};
    if (!error->faults || !fault.pointer || !fault.detail) {
        free(fault.pointer);
        free(fault.detail);
        error_no_memory(error);
        return NULL;
    }
    text_repair(fault.pointer);
    text_repair(fault.detail);
    error->failure = CODEC_INVALID_INSTANCE;
    error->faults[error->fault_count] = fault;
    return &error->faults[error->fault_count++];
}

bool error_fault_at(struct codec_error *error, const char *pointer, const char *detail)
{
    add_fault(error, pointer, detail);
    return false;
}

/* An unknown field's name can be megabytes long; only its beginning is pointed at. */
enum { LONGEST_KEY = 200, LONGEST_POINTER = 1024 };

static char *spell_path(char *at, const struct path *path)
{
    if (!path)
        return at;
    at = spell_path(at, path->parent);
    *at++ = '/';
    if (!path->key)
        return at + sprintf(at, "%zu", path->index);
    for (size_t k = 0; k < LONGEST_KEY && path->key[k]; k++) {
        char c = path->key[k];
        if (c == '~' || c == '/')
            at = stpcpy(at, c == '~' ? "~0" : "~1");
        else
            *at++ = c;
    }
    return at;
}

bool error_fault(struct codec_error *error, const struct path *path, const char *format, ...)
{
    if (!takes_faults(error))
        return false;
    char pointer[LONGEST_POINTER];
    *spell_path(pointer, path) = '\0';
    char detail[LONGEST_DETAIL];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    return error_fault_at(error, pointer, detail);
}

/* Spreadsheets name their columns A to Z, then AA. */
static char *spell_column(char *at, size_t column)
{
    if (!column)
        return at;
    at = spell_column(at, (column - 1) / 26);
    *at = (char)('A' + (column - 1) % 26);
    return at + 1;
}

void error_locate(struct codec_error *error, struct codec_fault *fault, size_t row, size_t column,
                  const char *heading)
{
    char letters[16];
    *spell_column(letters, column) = '\0';
    char *detail;
    int length;
    if (!column && heading)
        length = asprintf(&detail, "row %zu (%.60s): %s", row, heading, fault->detail);
    else if (!column)
        length = asprintf(&detail, "row %zu: %s", row, fault->detail);
    else if (heading)
        length = asprintf(&detail, "row %zu, column %s (%.60s): %s", row, letters, heading,
                          fault->detail);
    else
        length = asprintf(&detail, "row %zu, column %s: %s", row, letters, fault->detail);
    if (length < 0) {
        error_no_memory(error);
        return;
    }
    text_repair(detail);
    free(fault->detail);
    *fault = (struct codec_fault){fault->pointer, detail, row, column};
}

bool error_in_table(struct codec_error *error, size_t row, size_t column, const char *format, ...)
{
    if (!takes_faults(error))
        return false;
    char detail[LONGEST_DETAIL];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    struct codec_fault *fault = add_fault(error, "", detail);
    if (fault)
        error_locate(error, fault, row, column, NULL);
    return false;
}

static int by_place(const void *left, const void *right)
{
    const struct codec_fault *a = left;
    const struct codec_fault *b = right;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    int order = strverscmp(a->pointer, b->pointer);
    return order ? order : strcmp(a->detail, b->detail);
}

void error_finish(struct codec_error *error)
{
    if (error->failure != CODEC_INVALID_INSTANCE)
        return;
    qsort(error->faults, error->fault_count, sizeof *error->faults, by_place);
    const struct codec_fault *first = error->faults;
    const char *pointer = first->row ? "" : first->pointer;
    char more[48] = "";
    if (error->fault_count > 1)
        snprintf(more, sizeof more, " (and %zu more)", error->fault_count - 1);
    snprintf(error->detail, sizeof error->detail, "%.100s%s%.350s%s", pointer, *pointer ? ": " : "",
             first->detail, more);
    text_repair(error->detail);
}
