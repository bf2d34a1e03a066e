/* While a search runs: a line on standard error, if that is a terminal, and Ctrl-C. */
#ifndef CLI_LIVE_H
#define CLI_LIVE_H

#include "codec/units.h"

#include <stdbool.h>

struct progress {
    const char *label; /* "period", "latency", or the state of a job that has no plan. */
    double value, lower_bound, gap; /* NAN until known. */
    const struct unit *time_unit;   /* Or NULL. */
};

double clock_ms(void);

/* From now on, the first SIGINT or SIGTERM only sets a flag. True if the line will be shown. */
bool live_begin(void);
bool live_is_interrupted(void);

/* These two may be called from any thread. A tick redraws the line if it is due. */
void live_update(struct progress progress);
void live_tick(void);

/* Erases the line. */
void live_clear(void);

#endif
