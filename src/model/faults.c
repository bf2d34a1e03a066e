#include "model/faults.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_DETAIL = 2000 };

static char *pointer_text(struct pointer pointer)
{
    char index[16] = "";
    char item[16] = "";
    if (pointer.index >= 0)
        snprintf(index, sizeof index, "/%d", pointer.index);
    if (pointer.item >= 0)
        snprintf(item, sizeof item, "/%d", pointer.item);
    char *text = NULL;
    int length =
        asprintf(&text, "%s%s%s%s%s%s", pointer.list ? "/" : "", pointer.list ? pointer.list : "",
                 index, pointer.field ? "/" : "", pointer.field ? pointer.field : "", item);
    return length < 0 ? NULL : text;
}

/* Names can be megabytes long, and a thousand faults may each quote one. */
static char *detail_text(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));
static char *detail_text(const char *format, va_list arguments)
{
    char text[LONGEST_DETAIL];
    if (vsnprintf(text, sizeof text, format, arguments) >= LONGEST_DETAIL) {
        size_t end = sizeof text - sizeof "...";
        while (end > 0 && (text[end] & 0xC0) == 0x80) /* Never cut inside a character. */
            end--;
        memcpy(text + end, "...", sizeof "...");
    }
    return strdup(text);
}

/* Takes over the fault's texts, which are NULL if memory ran out. */
static void append(struct faults *faults, struct placer_fault fault)
{
    if (!faults->items)
        faults->items = malloc(MOST_FAULTS * sizeof *faults->items);
    if (faults->items && fault.pointer && fault.detail) {
        faults->items[faults->count++] = fault;
    } else {
        free(fault.pointer);
        free(fault.detail);
        faults->out_of_memory = true;
    }
}

bool faults_add(struct faults *faults, const char *code, struct pointer pointer, const char *format,
                ...)
{
    if (!faults || faults->count == MOST_FAULTS)
        return false;
    va_list arguments;
    va_start(arguments, format);
    append(faults,
           (struct placer_fault){code, pointer_text(pointer), detail_text(format, arguments)});
    va_end(arguments);
    return false;
}

void faults_add_all(struct faults *faults, const struct faults *more)
{
    for (size_t k = 0; k < more->count && faults->count < MOST_FAULTS; k++) {
        const struct placer_fault *fault = &more->items[k];
        append(faults,
               (struct placer_fault){fault->code, strdup(fault->pointer), strdup(fault->detail)});
    }
}

const placer_fault *faults_at(const struct faults *faults, size_t index)
{
    return index < faults->count ? &faults->items[index] : NULL;
}

void faults_release(struct faults *faults)
{
    for (size_t k = 0; k < faults->count; k++) {
        free(faults->items[k].pointer);
        free(faults->items[k].detail);
    }
    free(faults->items);
    *faults = (struct faults){0};
}

const char *placer_fault_code(const placer_fault *fault)
{
    return fault->code;
}

const char *placer_fault_pointer(const placer_fault *fault)
{
    return fault->pointer;
}

const char *placer_fault_detail(const placer_fault *fault)
{
    return fault->detail;
}
