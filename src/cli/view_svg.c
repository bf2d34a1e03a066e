/* The plan as a picture: a card for each processor, in rows, joined by ribbons as wide as the data
 * that they carry; then a bar for each remote service. It follows the reader's light or dark
 * scheme. */
#include "cli/view.h"

#include "cli/answer.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MARGIN = 28,
    HEADER = 100,
    CARDS_IN_ROW = 4,
    CARD_WIDTH = 190,
    CARD_PADDING = 14,
    CARD_HEAD = 78,
    NOTE_STEP = 17,
    LOAD_STEP = 24,
    LINK_WIDTH = 76,
    LINK_MIDDLE = 56,
    WIDEST_RIBBON = 44,
    CHIP_STEP = 30,
    MOST_CHIPS = 12,
    ROW_GAP = 24,
    NARROWEST_PICTURE = 640,
    MORE_MEASURES = 220, /* The width of the cost and the throughput in the header. */
    NAME_CELLS = 17,
    CHIP_CELLS = 18
};

static const char style[] =
    "<style>\n"
    "text{font-family:system-ui,'Segoe UI',Helvetica,Arial,sans-serif;font-size:13px;"
    "fill:#1b2430}\n"
    ".title{font-size:22px;font-weight:700}.name{font-size:15px;font-weight:600}\n"
    ".note{fill:#5b6675}.small{font-size:11px}.good{fill:#16794c;font-weight:600}\n"
    ".page{fill:#fff}.card{fill:#f7f9fb;stroke:#d5dbe3}.chip{fill:#fff;stroke:#d5dbe3}\n"
    ".track{fill:#e1e6ec}.load{fill:#2f6fde}.ribbon{fill:#a9c5f5}\n"
    ".hot .card{stroke:#d9730d;stroke-width:2}.hot .load{fill:#d9730d}\n"
    ".mark{fill:#b35900;font-weight:600}\n"
    "@media (prefers-color-scheme:dark){text{fill:#e6ebf2}.note{fill:#9aa6b5}.good{fill:#56d39a}\n"
    ".page{fill:#0d1117}.card{fill:#161c25;stroke:#303a48}.chip{fill:#1f2733;stroke:#303a48}\n"
    ".track{fill:#2a3340}.load{fill:#5b93f5}.ribbon{fill:#2f4f85}.mark{fill:#f0a050}}\n"
    "</style>\n";

struct canvas {
    FILE *out;
    json_t *answer;
    json_t *placement;
    double most_data;
    int card_head; /* Taller with a line for the replicas, and one for the wait and the cost. */
    bool has_replicas;
};

static void put_escaped(FILE *out, const char *text, int cells)
{
    char *shown = clipped(text, cells, "…");
    for (const char *c = shown; *c; c++) {
        if (strchr("<>&\"'", *c))
            fprintf(out, "&#%d;", *c);
        else
            fputc(*c, out);
    }
    free(shown);
}

/* Text that is cut short shows in full under the pointer. */
static void put_label(FILE *out, const char *classes, int x, int y, const char *anchor,
                      const char *text, int cells)
{
    fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\" text-anchor=\"%s\">", classes, x, y, anchor);
    if (text_width(text) > cells) {
        fputs("<title>", out);
        put_escaped(out, text, 1000);
        fputs("</title>", out);
    }
    put_escaped(out, text, cells);
    fputs("</text>\n", out);
}

static void put_box(FILE *out, const char *classes, int x, int y, double width, int height,
                    int radius)
{
    fprintf(out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"%d\"/>\n",
            classes, x, y, width, height, radius);
}

static void put_link(const struct canvas *canvas, int x, int top, double data, double time)
{
    enum { TIP = 9 };
    int y = top + LINK_MIDDLE;
    double half = fmax(1, data / canvas->most_data * WIDEST_RIBBON / 2);
    double barb = half + 4;
    fprintf(canvas->out, "<path class=\"ribbon\" d=\"M%d %.1fh%dV%.1fL%d %dL%d %.1fV%.1fH%dz\"/>\n",
            x + 4, y - half, LINK_WIDTH - 8 - TIP, y - barb, x + LINK_WIDTH - 4, y,
            x + LINK_WIDTH - 4 - TIP, y + barb, y + half, x + 4);
    int middle = x + LINK_WIDTH / 2;
    put_label(canvas->out, "small", middle, y - (int)barb - 7, "middle", figure(data, 3).text, 12);
    if (time > 0) {
        /* A unit says that it is a time, and there is no room for both. */
        bool has_unit = json_object_get(canvas->answer, "time_unit");
        char *label =
            formatted("%s%s", has_unit ? "" : "time ", answer_time(canvas->answer, time, 3).text);
        put_label(canvas->out, "small note", middle, y + (int)barb + 15, "middle", label, 14);
        free(label);
    }
}

static size_t chips_of(json_t *stage)
{
    size_t count = json_array_size(json_object_get(stage, "services"));
    return count > MOST_CHIPS ? MOST_CHIPS : count;
}

static void put_chips(FILE *out, json_t *stage, int x, int y)
{
    json_t *names = json_object_get(stage, "services");
    size_t count = json_array_size(names);
    if (!count)
        put_label(out, "note", x, y + 17, "start", "no services", NAME_CELLS);
    for (size_t k = 0; k < chips_of(stage); k++, y += CHIP_STEP) {
        bool is_rest = k + 1 == MOST_CHIPS && count > MOST_CHIPS;
        char *label = is_rest ? formatted("and %zu more", count - k) : formatted("%zu", k + 1);
        if (is_rest) {
            put_label(out, "note", x + 8, y + 17, "start", label, CHIP_CELLS);
        } else {
            put_box(out, "chip", x, y, CARD_WIDTH - 2 * CARD_PADDING, CHIP_STEP - 5, 6);
            put_label(out, "small note", x + 13, y + 17, "middle", label, CHIP_CELLS);
            put_label(out, "service", x + 26, y + 17, "start", answer_name(names, k), CHIP_CELLS);
        }
        free(label);
    }
}

static void put_card(const struct canvas *canvas, size_t u, int x, int y, int height)
{
    json_t *stage = json_array_get(canvas->placement, u);
    FILE *out = canvas->out;
    int left = x + CARD_PADDING;
    int inner = CARD_WIDTH - 2 * CARD_PADDING;
    bool is_bottleneck = answer_is_bottleneck(canvas->answer, stage);
    char *cycle = formatted(
        "cycle %s", answer_time(canvas->answer, answer_number(stage, "cycle_time"), 4).text);
    fputs(is_bottleneck ? "<g class=\"hot\">\n" : "<g>\n", out);
    put_box(out, "card", x, y, CARD_WIDTH, height, 10);
    put_label(out, "name", left, y + 27, "start", answer_text(stage, "processor"), NAME_CELLS);
    put_box(out, "track", left, y + 38, inner, 8, 4);
    put_box(out, "load", left, y + 38, inner * answer_load(canvas->answer, stage), 8, 4);
    put_label(out, "small note", left, y + 63, "start", cycle, CHIP_CELLS);
    put_label(out, is_bottleneck ? "small mark" : "small note", left + inner, y + 63, "end",
              is_bottleneck ? "bottleneck" : percent(answer_load(canvas->answer, stage)).text,
              CHIP_CELLS);
    int line = y + 63 + NOTE_STEP;
    if (canvas->has_replicas) {
        char *replicas = answer_replicas(canvas->answer, u);
        put_label(out, "small", left, line, "start", replicas, 32);
        line += NOTE_STEP;
        free(replicas);
    }
    char *note = answer_wait_and_cost(canvas->answer, stage, " · ");
    if (*note)
        put_label(out, "small note", left, line, "start", note, 32);
    free(note);
    put_chips(out, stage, left, y + canvas->card_head);
    fputs("</g>\n", out);
    free(cycle);
}

static int row_height(const struct canvas *canvas, size_t first)
{
    json_t *placement = canvas->placement;
    size_t chips = 1;
    for (size_t u = first; u < first + CARDS_IN_ROW; u++) {
        if (chips_of(json_array_get(placement, u)) > chips)
            chips = chips_of(json_array_get(placement, u));
    }
    return canvas->card_head + (int)chips * CHIP_STEP + CARD_PADDING - 5;
}

static void put_row(const struct canvas *canvas, size_t first, int y)
{
    json_t *stage = json_array_get(canvas->placement, first);
    int x = MARGIN;
    put_link(canvas, x, y, answer_number(stage, "data_in"),
             answer_link_time(canvas->placement, first));
    for (size_t u = first; u < first + CARDS_IN_ROW && u < json_array_size(canvas->placement);
         u++) {
        stage = json_array_get(canvas->placement, u);
        put_card(canvas, u, x + LINK_WIDTH, y, row_height(canvas, first));
        x += LINK_WIDTH + CARD_WIDTH;
        put_link(canvas, x, y, answer_number(stage, "data_out"),
                 answer_link_time(canvas->placement, u + 1));
    }
}

static int loads_height(const struct remote_loads *loads)
{
    return loads->count ? (int)(1 + loads->count + (loads->left_out > 0)) * LOAD_STEP + 8 : 0;
}

static void put_loads(FILE *out, json_t *answer, const struct remote_loads *loads, int y)
{
    enum { BAR = MARGIN + 150, BAR_WIDTH = 120, NOTE = BAR + BAR_WIDTH + 12 };
    if (loads->count)
        put_label(out, "name", MARGIN, y + 10, "start", "Remote calls", NAME_CELLS);
    for (const struct remote_load *load = loads->list; load < loads->list + loads->count; load++) {
        y += LOAD_STEP;
        char *calls = answer_calls(answer, load, " · ");
        char *note = formatted("load %s · %s%s", answer_time(answer, load->time, 4).text, calls,
                               load->is_bottleneck ? " · bottleneck" : "");
        fputs(load->is_bottleneck ? "<g class=\"hot\">\n" : "<g>\n", out);
        put_label(out, "service", MARGIN, y + 10, "start", load->name, CHIP_CELLS);
        put_box(out, "track", BAR, y + 2, BAR_WIDTH, 8, 4);
        put_box(out, "load", BAR, y + 2, BAR_WIDTH * load->share, 8, 4);
        put_label(out, load->is_bottleneck ? "small mark" : "small note", NOTE, y + 10, "start",
                  note, 64);
        fputs("</g>\n", out);
        free(calls);
        free(note);
    }
    if (loads->left_out) {
        char *rest = formatted("and %zu more", loads->left_out);
        put_label(out, "note", MARGIN, y + LOAD_STEP + 10, "start", rest, CHIP_CELLS);
        free(rest);
    }
}

static void put_header(FILE *out, json_t *answer, int width)
{
    const char *objective = answer_objective(answer);
    char *title =
        formatted("%c%s %s", toupper((unsigned char)*objective), objective + 1,
                  answer_measure(answer, objective, answer_number(answer, objective), 4).text);
    char *others = answer_other_measures(answer, " · ");
    char *verdict = answer_verdict(answer);
    char *subtitle = formatted("%s · %s", others, verdict);
    char *comparison = answer_comparison(answer);
    fprintf(out, "<title>%s</title>\n", title);
    put_label(out, "title", MARGIN, MARGIN + 20, "start", title, 40);
    put_label(out, "note", MARGIN, MARGIN + 44, "start", subtitle, 100);
    if (comparison)
        put_label(out, answer_number(answer, "gain") > 1e-9 ? "good" : "note", width - MARGIN,
                  MARGIN + 18, "end", comparison, 60);
    free(title);
    free(others);
    free(verdict);
    free(subtitle);
    free(comparison);
}

void view_svg(FILE *out, json_t *answer)
{
    struct canvas canvas = {out, answer,    json_object_get(answer, "placement"),
                            0,   CARD_HEAD, answer_has_replicas(answer)};
    canvas.card_head += canvas.has_replicas ? NOTE_STEP : 0;
    struct remote_loads loads = answer_remote_loads(answer);
    int narrowest = NARROWEST_PICTURE;
    if (answer_has_waits(answer) || answer_has_money(answer)) {
        canvas.card_head += NOTE_STEP;
    }
    narrowest += answer_has_throughput(answer) ? MORE_MEASURES : 0;
    size_t count = json_array_size(canvas.placement);
    int height = HEADER + MARGIN + loads_height(&loads);
    for (size_t u = 0; u < count; u++) {
        json_t *stage = json_array_get(canvas.placement, u);
        canvas.most_data = fmax(canvas.most_data, fmax(answer_number(stage, "data_in"),
                                                       answer_number(stage, "data_out")));
        height += u % CARDS_IN_ROW ? 0 : row_height(&canvas, u) + ROW_GAP;
    }
    int across = count < CARDS_IN_ROW ? (int)count : CARDS_IN_ROW;
    int width = 2 * MARGIN + LINK_WIDTH + across * (CARD_WIDTH + LINK_WIDTH);
    width = width < narrowest ? narrowest : width;

    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" role=\"img\">\n%s",
            width, height, width, height, style);
    put_box(out, "page", 0, 0, width, height, 12);
    put_header(out, answer, width);
    int y = HEADER;
    for (size_t first = 0; first < count; first += CARDS_IN_ROW) {
        put_row(&canvas, first, y);
        y += row_height(&canvas, first) + ROW_GAP;
    }
    put_loads(out, answer, &loads, y);
    y += loads_height(&loads);
    put_label(out, "small note", MARGIN, y + 6, "start",
              "Arrows are as wide as the data they carry. Bars show each cycle time against the "
              "period.",
              100);
    fputs("</svg>\n", out);
}
