#include "store/faults.h"

#include <libpq-fe.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>

enum { SOLVER_ALLOCATIONS = 6 };

static struct {
    atomic_long calls, failures;
    atomic_bool struck;
} faults[FAULTS];

void fault_arm(enum fault fault, long calls, long failures)
{
    faults[fault].struck = false;
    faults[fault].calls = calls;
    faults[fault].failures = failures;
}

bool fault_has_struck(enum fault fault)
{
    return faults[fault].struck;
}

void fault_disarm(enum fault fault)
{
    faults[fault].failures = 0;
}

static bool strikes(enum fault fault)
{
    if (faults[fault].failures <= 0 || faults[fault].calls-- > 0)
        return false;
    faults[fault].failures--;
    faults[fault].struck = true;
    return true;
}

static bool allocation_fails(void)
{
    static _Thread_local int count;
    char name[16] = "";
    if (faults[FAULT_ALLOCATION].failures > 0)
        prctl(PR_GET_NAME, name);
    bool solves = strcmp(name, "placer-solver") == 0 || strcmp(name, "placer-instant") == 0;
    return (!solves || count++ < SOLVER_ALLOCATIONS) && strikes(FAULT_ALLOCATION);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names. */
#define WRAP(type, name, parameters, arguments, fails, failure)                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails ? failure : __real_##name arguments;                                          \
    }

WRAP(void *, malloc, (size_t size), (size), allocation_fails(), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), allocation_fails(), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), allocation_fails(), NULL)
WRAP(char *, strdup, (const char *text), (text), allocation_fails(), NULL)
/* A statement that has begun is left to finish, as SQLite does its writing in the first step. */
WRAP(int, sqlite3_step, (sqlite3_stmt * statement), (statement),
     !sqlite3_stmt_busy(statement) && strikes(FAULT_STATEMENT), SQLITE_FULL)
WRAP(int, PQsendQueryPrepared,
     (PGconn * connection, const char *name, int count, const char *const *values,
      const int *lengths, const int *formats, int format),
     (connection, name, count, values, lengths, formats, format), strikes(FAULT_STATEMENT), 0)
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
