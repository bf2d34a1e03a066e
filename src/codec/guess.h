/* Which known word a mistyped one was meant to be. */
#ifndef CODEC_GUESS_H
#define CODEC_GUESS_H

#include <stddef.h>

struct guess {
    const char *typed;
    const char *best; /* NULL while no word is near: a far-fetched guess only misleads. */
    size_t edits;
};

/* Keeps `known` if it is the nearest so far, and is fewer than half its letters away or begins with
 * what was typed. Case and leading dashes do not count. */
void guess_consider(struct guess *guess, const char *known);

#endif
