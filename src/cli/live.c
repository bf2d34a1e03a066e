#include "cli/live.h"

#include "cli/terminal.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { REDRAW_MS = 100 };

static atomic_bool interrupted;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    struct look look;
    struct progress progress;
    double started_ms, drawn_ms;
    bool is_shown;
} line;

double clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void on_signal(int number)
{
    (void)number;
    interrupted = true;
}

bool live_begin(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    line.look = look_of(stderr);
    line.progress = (struct progress){"searching", NAN, NAN, NAN, NULL};
    line.started_ms = line.drawn_ms = clock_ms();
    return line.look.is_terminal;
}

bool live_is_interrupted(void)
{
    return interrupted;
}

void live_update(struct progress progress)
{
    pthread_mutex_lock(&lock);
    line.progress = progress;
    pthread_mutex_unlock(&lock);
}

static struct figure shown_as(struct progress now, double value)
{
    bool is_time = now.time_unit && strcmp(now.label, "cost") != 0;
    return is_time ? time_figure(value, now.time_unit, 6) : figure(value, 6);
}

static void draw(void)
{
    const struct look *look = &line.look;
    struct progress now = line.progress;
    double seconds = (line.drawn_ms - line.started_ms) / 1000;
    char *text = isnan(now.value)
                     ? formatted("%.1f s%s%s", seconds, look->dot, now.label)
                     : formatted("%.1f s%s%s %s%sbound %s%sgap %s%sCtrl-C shows this plan", seconds,
                                 look->dot, now.label, shown_as(now, now.value).text, look->dot,
                                 shown_as(now, now.lower_bound).text, look->dot,
                                 percent(now.gap).text, look->dot);
    char *shown = clipped(text, look->columns - (int)sizeof "^C", look->more);
    fprintf(stderr, "\r%s\033[K", shown);
    line.is_shown = true;
    free(shown);
    free(text);
}

void live_tick(void)
{
    if (!line.look.is_terminal || pthread_mutex_trylock(&lock))
        return;
    double now = clock_ms();
    if (now - line.drawn_ms >= REDRAW_MS) {
        line.drawn_ms = now;
        draw();
    }
    pthread_mutex_unlock(&lock);
}

void live_clear(void)
{
    if (line.is_shown)
        fputs("\r\033[K", stderr);
    line.is_shown = false;
}
