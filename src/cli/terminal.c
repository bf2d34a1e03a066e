#include "cli/terminal.h"

#include "cli/cli.h"
#include "codec/text.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool speaks_utf8(void)
{
    const char *locale = variable("LC_ALL");
    locale = locale ? locale : variable("LC_CTYPE");
    locale = locale ? locale : variable("LANG");
    return locale && (strcasestr(locale, "utf-8") || strcasestr(locale, "utf8"));
}

struct look look_of(FILE *stream)
{
    const char *kind = variable("TERM");
    bool is_terminal = isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
    bool colour = is_terminal && !variable("NO_COLOR");
    bool rich = is_terminal && speaks_utf8();
    struct winsize size = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return (struct look){
        .is_terminal = is_terminal,
        .columns = size.ws_col ? size.ws_col : 80,
        .bold = colour ? "\033[1m" : "",
        .faint = colour ? "\033[2m" : "",
        .red = colour ? "\033[31m" : "",
        .green = colour ? "\033[32m" : "",
        .yellow = colour ? "\033[33m" : "",
        .blue = colour ? "\033[36m" : "",
        .plain = colour ? "\033[0m" : "",
        .node = rich ? "●" : "o",
        .line = rich ? "│" : "|",
        .down = rich ? "▼" : "v",
        .then = rich ? "→" : ">",
        .full = rich ? "█" : "#",
        .empty = rich ? "░" : ".",
        .pointer = rich ? "◀" : "<",
        .dot = rich ? " · " : ", ",
        .more = rich ? "…" : "...",
    };
}

void *must(void *allocated)
{
    if (!allocated) {
        fputs("placer: out of memory\n", stderr);
        exit(OUTCOME_FAILURE);
    }
    return allocated;
}

char *formatted(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}

static bool is_control(uint32_t c)
{
    return c < ' ' || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF;
}

char *printable(const char *text)
{
    char *copy = must(malloc(strlen(text) * strlen("\\u0000") + 1));
    char *to = copy;
    while (*text) {
        uint32_t c;
        size_t length = text_character(text, &c);
        if (!length)
            *to++ = '?';
        else if (is_control(c))
            to += sprintf(to, "\\u%04x", c);
        else
            to = mempcpy(to, text, length);
        text += length ? length : 1;
    }
    *to = '\0';
    return copy;
}

/* The program stays in the C locale, so that numbers and letter case mean the same everywhere. */
static int character_width(uint32_t c)
{
    static locale_t utf8;
    if (c < 0x80)
        return 1;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    int width = wcwidth((wchar_t)c);
    uselocale(before);
    return width < 0 ? 1 : width;
}

/* The bytes of `text` that fit in `room` cells, and through `used` the cells that they take. */
static size_t fitting(const char *text, int room, int *used)
{
    size_t at = 0;
    for (*used = 0; text[at];) {
        uint32_t c;
        size_t length = text_character(text + at, &c);
        int width = character_width(c);
        if (width > room - *used)
            break;
        *used += width;
        at += length ? length : 1;
    }
    return at;
}

int text_width(const char *text)
{
    int width;
    fitting(text, INT32_MAX, &width);
    return width;
}

int put_text(FILE *out, const char *text)
{
    char *copy = printable(text);
    int width = text_width(copy);
    fputs(copy, out);
    free(copy);
    return width;
}

char *clipped(const char *text, int width, const char *ellipsis)
{
    char *whole = printable(text);
    if (text_width(whole) <= width)
        return whole;
    int used;
    whole[fitting(whole, width - text_width(ellipsis), &used)] = '\0';
    char *cut = formatted("%s%s", whole, ellipsis);
    free(whole);
    return cut;
}

void complain(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    fputs("placer: ", stderr);
    put_text(stderr, must(length < 0 ? NULL : text));
    fputc('\n', stderr);
    free(text);
}

struct figure figure(double value, int digits)
{
    struct figure out = {"-"};
    if (fabs(value) >= pow(10, digits - 1) && fabs(value) < 1e12)
        snprintf(out.text, sizeof out.text, "%.0f", value);
    else if (!isnan(value))
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
    return out;
}

struct figure percent(double fraction)
{
    struct figure out = {"-"};
    /* Rounding must not pass off nearly all as all. */
    if (fraction > 0.999 && fraction < 1 - 1e-9)
        fraction = 0.999;
    int digits = fabs(fraction) < 0.1 ? 2 : 3;
    if (!isnan(fraction))
        snprintf(out.text, sizeof out.text, "%.30s%%", figure(100 * fraction, digits).text);
    return out;
}

struct figure with_unit(struct figure figure, const char *unit)
{
    struct figure out;
    snprintf(out.text, sizeof out.text, "%.20s %.10s", figure.text, unit);
    return out;
}

struct figure time_figure(double time, const struct unit *unit, int digits)
{
    /* "90 s" reads better than "1.5 min". */
    static const struct {
        const char *name;
        double least;
    } steps[] = {{"h", 2}, {"min", 2}, {"s", 1}, {"ms", 1}, {"us", 1}, {"ns", 0}};
    for (size_t k = 0; time != 0 && k < sizeof steps / sizeof *steps; k++) {
        double shown = unit_convert(time, unit, time_unit_named(steps[k].name));
        if (fabs(shown) >= steps[k].least)
            return with_unit(figure(shown, digits), steps[k].name);
    }
    return figure(time, digits);
}

struct figure duration(double ms)
{
    struct figure out = {"-"};
    if (!isnan(ms))
        snprintf(out.text, sizeof out.text, "%.20s %s",
                 figure(ms < 1000 ? ms : ms / 1000, ms < 10 ? 2 : 3).text, ms < 1000 ? "ms" : "s");
    return out;
}
