/* A list of what is wrong with an instance or a plan, each entry pointing at its field. */
#ifndef PLACER_MODEL_FAULTS_H
#define PLACER_MODEL_FAULTS_H

#include <placer/placer.h>

enum { MOST_FAULTS = 1000 };

/* The JSON Pointer /list/index/field/item. A negative number or a NULL leaves its part out. */
struct pointer {
    const char *list;
    int index;
    const char *field;
    int item;
};

static inline struct pointer pointer_to(const char *list, int index, const char *field)
{
    return (struct pointer){list, index, field, -1};
}

struct placer_fault {
    const char *code;
    char *pointer;
    char *detail;
};

/* Starts zeroed. */
struct faults {
    struct placer_fault *items;
    size_t count;
    bool out_of_memory;
};

/* `faults` may be NULL, and `code` must be a literal. Always false, so that a check can end with
 * `return faults_add(...)`. */
bool faults_add(struct faults *faults, const char *code, struct pointer pointer, const char *format,
                ...) __attribute__((format(printf, 4, 5)));
void faults_add_all(struct faults *faults, const struct faults *more);
const placer_fault *faults_at(const struct faults *faults, size_t index);
void faults_release(struct faults *faults);

#endif
