#include "model/names.h"

#include <limits.h>
#include <string.h>

enum { COMPARED_CHARACTERS = 64 };

bool names_init(struct names *names, struct arena *arena, int capacity)
{
    size_t slots = 4;
    while (slots < 2 * (size_t)capacity)
        slots *= 2;
    *names = (struct names){.list = arena_alloc(arena, (size_t)capacity, sizeof *names->list),
                            .slots = arena_alloc(arena, slots, sizeof *names->slots),
                            .mask = slots - 1};
    if (!names->list || !names->slots)
        return false;
    memset(names->slots, 0, slots * sizeof *names->slots);
    /* An address differs from run to run, so no prepared list of names can make them collide. */
    names->salt = (uintptr_t)names->slots;
    return true;
}

static int *slot_for(const struct names *names, const char *name)
{
    uint64_t hash = names->salt;
    for (const char *c = name; *c; c++) {
        hash = (hash ^ (unsigned char)*c) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    size_t at = hash & names->mask;
    while (names->slots[at] && strcmp(names->list[names->slots[at] - 1], name) != 0)
        at = (at + 1) & names->mask;
    return &names->slots[at];
}

int names_add(struct names *names, const char *name)
{
    int *slot = slot_for(names, name);
    names->list[names->count++] = name;
    if (!*slot)
        *slot = names->count;
    return *slot - 1;
}

int names_find(const struct names *names, const char *name)
{
    return *slot_for(names, name) - 1;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Gives each of the first characters a number, whatever its case if it is ASCII. */
static int read_characters(const char *name, uint32_t *characters)
{
    int count = 0;
    for (const unsigned char *c = (const unsigned char *)name; *c && count < COMPARED_CHARACTERS;) {
        uint32_t character = *c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c;
        c++;
        for (int bytes = 1; bytes < 4 && (*c & 0xC0) == 0x80; bytes++)
            character = character << 8 | *c++;
        characters[count++] = character;
    }
    return count;
}

/* Levenshtein distance between the names' beginnings. */
static int edit_distance(const char *a_name, const char *b_name, long *effort)
{
    uint32_t a[COMPARED_CHARACTERS];
    uint32_t b[COMPARED_CHARACTERS];
    int a_length = read_characters(a_name, a);
    int b_length = read_characters(b_name, b);
    *effort -= (long)(a_length + 1) * (b_length + 1);
    int row[COMPARED_CHARACTERS + 1] = {0};
    for (int j = 0; j <= b_length; j++)
        row[j] = j;
    for (int i = 0; i < a_length; i++) {
        int diagonal = row[0]++;
        for (int j = 0; j < b_length; j++) {
            int replaced = diagonal + (a[i] != b[j]);
            diagonal = row[j + 1];
            row[j + 1] = least(replaced, least(row[j], row[j + 1]) + 1);
        }
    }
    return row[b_length];
}

const char *names_nearest(const struct names *names, const char *name, long *effort)
{
    const char *nearest = NULL;
    int least_distance = INT_MAX;
    for (int k = 0; k < names->count; k++) {
        if (*effort <= 0)
            return NULL;
        int distance = edit_distance(name, names->list[k], effort);
        if (distance < least_distance) {
            least_distance = distance;
            nearest = names->list[k];
        }
    }
    return nearest;
}
