/* Finds a name's place in a list, or the name that was probably meant. */
#ifndef PLACER_MODEL_NAMES_H
#define PLACER_MODEL_NAMES_H

#include "model/arena.h"

#include <stdint.h>

struct names {
    const char **list;
    int count;
    int *slots; /* Open addressing: a place in the list plus 1, or 0. */
    size_t mask;
    uint64_t salt;
};

/* Makes room for `capacity` names; false if out of memory. */
bool names_init(struct names *names, struct arena *arena, int capacity);
/* Appends a borrowed name. Returns the place of its first use. */
int names_add(struct names *names, const char *name);
/* -1 if it is not there. */
int names_find(const struct names *names, const char *name);
/* The name the fewest edits away; NULL if there are none, or if *effort runs out. */
const char *names_nearest(const struct names *names, const char *name, long *effort);

#endif
