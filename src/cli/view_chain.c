/* The plan on a terminal:
 *
 *     ● edge   ████████████████████  6    ◀ bottleneck
 *     │        geofence
 *     ▼        data 0.2 · transfer 2
 *     ● cloud  ███████████░░░░░░░░░  3.3
 *     │        classify
 *
 * Remote services follow, with the same bars.
 */
#include "cli/view.h"

#include "cli/answer.h"

#include <math.h>
#include <stdlib.h>

enum { WIDEST_NAME = 20, LONGEST_BAR = 32, SHORTEST_BAR = 5, MOST_LINES = 6, MARGIN = 4 };

struct layout {
    json_t *answer;
    const struct look *look;
    int name_width, time_width, bar_width;
    int text_width; /* What is left of a line for services. */
};

static int clamped(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

static void make_room(struct layout *layout, const char *name, double time)
{
    int widest_name = clamped(layout->look->columns / 4, 6, WIDEST_NAME);
    char *shown = printable(name);
    layout->name_width = clamped(text_width(shown), layout->name_width, widest_name);
    layout->time_width =
        clamped(text_width(answer_time(layout->answer, time, 4).text), layout->time_width, 32);
    free(shown);
}

static struct layout lay_out(json_t *answer, const struct remote_loads *loads,
                             const struct look *look)
{
    json_t *placement = json_object_get(answer, "placement");
    struct layout layout = {answer, .look = look};
    for (size_t u = 0; u < json_array_size(placement); u++) {
        json_t *stage = json_array_get(placement, u);
        make_room(&layout, answer_text(stage, "processor"), answer_number(stage, "cycle_time"));
    }
    for (size_t k = 0; k < loads->count; k++)
        make_room(&layout, loads->list[k].name, loads->list[k].time);
    layout.text_width = clamped(look->columns - MARGIN - layout.name_width - 1, 16, 120);
    int beside_bar = layout.time_width + text_width("    < bottleneck");
    layout.bar_width = clamped(layout.text_width - beside_bar, SHORTEST_BAR, LONGEST_BAR);
    return layout;
}

static void begin_line(const struct layout *layout, const char *symbol)
{
    printf("%s%s%s%*s", layout->look->faint, symbol, layout->look->plain,
           layout->name_width + MARGIN - 1, "");
}

static void put_repeated(const char *style, const char *symbol, int count, const struct look *look)
{
    fputs(style, stdout);
    for (int k = 0; k < count; k++)
        fputs(symbol, stdout);
    fputs(look->plain, stdout);
}

static void put_load(const struct layout *layout, const char *owner, double time, double share,
                     bool is_bottleneck)
{
    const struct look *look = layout->look;
    const char *colour = is_bottleneck ? look->yellow : look->blue;
    int filled = clamped((int)lround(share * layout->bar_width), share > 0, layout->bar_width);
    char *name = clipped(owner, layout->name_width, look->more);
    printf("%s%s%s %s%s%s%*s", colour, look->node, look->plain, look->bold, name, look->plain,
           layout->name_width - text_width(name) + 2, "");
    put_repeated(colour, look->full, filled, look);
    put_repeated(look->faint, look->empty, layout->bar_width - filled, look);
    printf("  %s", answer_time(layout->answer, time, 4).text);
    if (is_bottleneck)
        printf("%*s%s%s bottleneck%s",
               layout->time_width - text_width(answer_time(layout->answer, time, 4).text) + 2, "",
               colour, look->pointer, look->plain);
    putchar('\n');
    free(name);
}

static void put_services(const struct layout *layout, json_t *names)
{
    const struct look *look = layout->look;
    size_t count = json_array_size(names);
    int used = 0;
    int lines = 1;
    begin_line(layout, look->line);
    if (!count)
        printf("%sno services%s", look->faint, look->plain);
    for (size_t k = 0; k < count; k++) {
        char *name = clipped(answer_name(names, k), layout->text_width - 2, look->more);
        int width = text_width(name) + 2;
        if (k)
            printf(" %s%s%s", look->faint, look->then, look->plain);
        if (k && used + 1 + width > layout->text_width) {
            putchar('\n');
            begin_line(layout, look->line);
            used = 0;
            lines++;
        }
        bool is_enough = lines == MOST_LINES && k + 1 < count;
        if (is_enough)
            printf("%s%s and %zu more%s", look->faint, look->more, count - k, look->plain);
        else
            printf("%s%s", used ? " " : "", name);
        used += width + (used > 0);
        free(name);
        if (is_enough)
            break;
    }
    putchar('\n');
}

static void put_link(const struct layout *layout, double data, double time)
{
    const struct look *look = layout->look;
    begin_line(layout, look->down);
    printf("%sdata %s", look->faint, figure(data, 4).text);
    if (time > 0)
        printf("%stransfer %s", look->dot, answer_time(layout->answer, time, 4).text);
    puts(look->plain);
}

/* Frees the note. */
static void put_note(const struct layout *layout, const char *symbol, char *note)
{
    if (*note) {
        begin_line(layout, symbol);
        printf("%s%s%s\n", layout->look->faint, note, layout->look->plain);
    }
    free(note);
}

static void put_remote_loads(const struct layout *layout, const struct remote_loads *loads)
{
    const struct look *look = layout->look;
    if (loads->count)
        printf("\n%sremote calls%s\n", look->faint, look->plain);
    for (const struct remote_load *load = loads->list; load < loads->list + loads->count; load++) {
        put_load(layout, load->name, load->time, load->share, load->is_bottleneck);
        put_note(layout, " ", answer_calls(layout->answer, load, look->dot));
    }
    if (loads->left_out)
        printf("%s%s and %zu more%s\n", look->faint, look->more, loads->left_out, look->plain);
}

void view_chain(json_t *answer, const struct look *look)
{
    json_t *placement = json_object_get(answer, "placement");
    struct remote_loads loads = answer_remote_loads(answer);
    struct layout layout = lay_out(answer, &loads, look);
    bool has_replicas = answer_has_replicas(answer);
    for (size_t u = 0; u < json_array_size(placement); u++) {
        json_t *stage = json_array_get(placement, u);
        if (u == 0)
            put_link(&layout, answer_number(stage, "data_in"), answer_link_time(placement, 0));
        put_load(&layout, answer_text(stage, "processor"), answer_number(stage, "cycle_time"),
                 answer_load(answer, stage), answer_is_bottleneck(answer, stage));
        if (has_replicas)
            put_note(&layout, look->line, answer_replicas(answer, u));
        put_services(&layout, json_object_get(stage, "services"));
        put_note(&layout, look->line, answer_wait_and_cost(answer, stage, look->dot));
        put_link(&layout, answer_number(stage, "data_out"), answer_link_time(placement, u + 1));
    }
    put_remote_loads(&layout, &loads);
}
