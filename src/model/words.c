/* The fixed words of the public API. */
#include <placer/placer.h>

#define WORD(words, index) ((size_t)(index) < sizeof(words) / sizeof *(words) ? (words)[index] : "")

const char *placer_version(void)
{
    return PLACER_VERSION;
}

const char *placer_error_text(placer_error error)
{
    static const char *const words[] = {"no error", "invalid input", "out of memory",
                                        "an answer failed its final check"};
    return WORD(words, error);
}

const char *placer_status_name(placer_status status)
{
    static const char *const words[] = {"optimal", "feasible", "infeasible", "unknown"};
    return WORD(words, status);
}

const char *placer_stop_reason_name(placer_stop_reason reason)
{
    static const char *const words[] = {"none",     "completed",  "gap",          "time_limit",
                                        "deadline", "work_limit", "memory_limit", "cancelled"};
    return WORD(words, reason);
}
