#include "codec/quantities.h"

#include "codec/document.h"
#include "codec/table/grid.h"
#include "codec/warnings.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_QUANTITY = 80 };

/* One side of the slash: a unit, a word for what is counted, or nothing. */
struct term {
    const struct unit *unit;
    char word[LONGEST_QUANTITY];
};

struct written {
    double number;
    struct term above, below;
};

static const char *skip_spaces(const char *text)
{
    while (grid_space(text))
        text += grid_space(text);
    return text;
}

static const char *read_term(const char *text, struct term *term)
{
    size_t length = 0;
    for (text = skip_spaces(text); *text && *text != '/' && !grid_space(text); text++)
        term->word[length++] = *text;
    term->word[length] = '\0';
    term->unit = unit_of_quantity(term->word);
    return skip_spaces(text);
}

static bool is_per(const char *text)
{
    return strncasecmp(text, "per", 3) == 0 && grid_space(text + 3);
}

/* "Mbps", "MBps", "rps" and "rpm" hold both terms. */
static void expand_abbreviation(struct written *written)
{
    char *word = written->above.word;
    size_t length = strlen(word);
    bool is_rpm = strcasecmp(word, "rpm") == 0;
    if (!is_rpm && (length < 3 || strcasecmp(word + length - 2, "ps") != 0))
        return;
    bool counts = length == 3 && strchr("rqRQ", *word);
    bool in_bytes = word[length - 3] == 'B';
    if (in_bytes && word[length - 1] == 'S') /* "MBPS" could be either. */
        return;
    char name[LONGEST_QUANTITY + 8];
    snprintf(name, sizeof name, "%.*s%s", (int)length - 3, word, in_bytes ? "B" : "bit");
    if (!counts && (tolower((unsigned char)word[length - 3]) != 'b' || !unit_of_quantity(name)))
        return;
    written->above = (struct term){counts ? NULL : unit_of_quantity(name), ""};
    written->below = (struct term){unit_named(is_rpm ? "min" : "s"), "s"};
}

/* NUMBER [TERM] [("/" | "per") TERM] */
static bool parse(json_t *value, struct written *written)
{
    const char *text = skip_spaces(json_string_value(value));
    *written = (struct written){0};
    if (json_string_length(value) >= LONGEST_QUANTITY)
        return false;
    char *end;
    written->number = strtod(text, &end);
    if (end == text || !isfinite(written->number) ||
        strspn(text, "+-.0123456789eE") < (size_t)(end - text))
        return false;
    text = skip_spaces(end);
    if (!is_per(text))
        text = read_term(text, &written->above);
    if (*text != '/' && !is_per(text)) {
        expand_abbreviation(written);
        return !*text;
    }
    text = read_term(text + (*text == '/' ? 1 : 3), &written->below);
    return !*text && *written->below.word;
}

static bool is(const struct term *term, enum quantity quantity)
{
    return term->unit && term->unit->quantity == quantity;
}

static bool is_absent(const struct term *term)
{
    return !term->unit && !*term->word;
}

static bool is_among(const struct term *term, const char *const *words)
{
    while (*words && strcasecmp(term->word, *words) != 0)
        words++;
    return *words;
}

/* Only known words are counted, as any other may be a multiple: "3k/min" is not 3. */
static bool is_rows(const struct term *term)
{
    return is_among(term, (const char *const[]){"row", "rows", "records", "events", NULL});
}

static bool is_calls(const struct term *term)
{
    return is_among(term, (const char *const[]){"call", "calls", "req", "request", "requests",
                                                "queries", NULL});
}

static bool is_of_a_quota(const struct term *term)
{
    return is_rows(term) || is_calls(term) || is(term, QUANTITY_SIZE) ||
           is_among(term, (const char *const[]){"token", "tokens", "units", "credits", NULL});
}

static bool is_data(const struct term *term)
{
    return is(term, QUANTITY_SIZE) || is_rows(term);
}

static bool has_dimension(const struct written *written, enum dimension dimension)
{
    const struct term *above = &written->above, *below = &written->below;
    switch (dimension) {
    case A_TIME:
        return is(above, QUANTITY_TIME) && is_absent(below);
    case TIME_PER_ROW:
        return is(above, QUANTITY_TIME) && (is_absent(below) || is_rows(below));
    case A_SIZE:
        return is(above, QUANTITY_SIZE) && is_absent(below);
    case CALL_RATE:
        return (is_absent(above) || is_calls(above)) && is(below, QUANTITY_TIME);
    case ROW_RATE:
        return (is_absent(above) || is_rows(above)) && is(below, QUANTITY_TIME);
    case QUOTA_RATE:
        return (is_absent(above) || is_of_a_quota(above)) && is(below, QUANTITY_TIME);
    case QUOTA_USE:
        return is_of_a_quota(above) && is_absent(below);
    case BANDWIDTH:
        return is_data(above) && is(below, QUANTITY_TIME);
    case TIME_PER_DATA:
        return is(above, QUANTITY_TIME) && (is_absent(below) || is_data(below));
    case MONEY_PER_TIME:
        return is_absent(above) && is(below, QUANTITY_TIME);
    case MONEY_PER_DATA:
        return is_absent(above) && is_data(below);
    default:
        return false;
    }
}

static double convert(const struct reader *reader, const struct written *written, bool on_link)
{
    const struct unit *time = reader->time_unit;
    const struct term *above = &written->above, *below = &written->below;
    double row = on_link && reader->row_size > 0 ? reader->row_size : 1;
    double number = written->number;
    if (is(above, QUANTITY_TIME))
        number = unit_convert(number, above->unit, time);
    else
        number *= above->unit ? above->unit->scale : is_rows(above) ? row : 1;
    if (is(below, QUANTITY_TIME))
        return unit_convert(number, time, below->unit);
    return number / (below->unit ? below->unit->scale : is_rows(below) ? row : 1);
}

double quantity_read(struct reader *reader, const struct path *path, json_t *value,
                     enum dimension dimension)
{
    static const char *const wanted[] = {
        [A_TIME] = "a number, or a time such as \"80ms\"",
        [TIME_PER_ROW] = "a number, or a time for one row such as \"80ms\"",
        [A_SIZE] = "a number, or a size such as \"4GiB\"",
        [CALL_RATE] =
            "a number, or a rate of calls such as \"3000/min\" (any other limit is a quota)",
        [ROW_RATE] = "a number, or a rate of rows such as \"3000/min\"",
        [QUOTA_USE] = "a number, or an amount such as \"500 tokens\" or \"2kB\"",
        [QUOTA_RATE] = "a number, or a rate such as \"3000/min\"",
        [BANDWIDTH] = "a number, or a bandwidth such as \"100Mbit/s\" or \"5000 rows/s\"",
        [TIME_PER_DATA] =
            "a number, {bandwidth, delay, price}, or text such as \"100Mbit/s\" or \"2ms/row\"",
        [MONEY_PER_TIME] = "a number, or a price such as \"0.10/h\", with no currency",
        [MONEY_PER_DATA] = "a number, or a price such as \"0.09/GB\", with no currency"};
    if (dimension == PLAIN_NUMBER || !value || json_is_number(value))
        return shape_number(reader, path, value);
    struct written written;
    if (!json_is_string(value) || !parse(value, &written) || !has_dimension(&written, dimension)) {
        shape_expect(reader, path, value, false, wanted[dimension]);
        return NAN;
    }
    const char *text = json_string_value(value);
    if (dimension == TIME_PER_DATA && is_absent(&written.below) && reader->row_size > 1 &&
        written.number > 0 && !json_object_get(reader->notes, "per_byte")) {
        document_set(reader->notes, "per_byte", json_true(), reader->error); /* Once is enough. */
        warnings_add(reader->notes, reader->error, "unit_assumed", "/links",
                     "a link of \"%s\" is taken to need that for each byte; for each row add "
                     "\"/row\", and for each data set give it as a \"delay\"",
                     text);
    }
    bool on_link =
        dimension == BANDWIDTH || dimension == TIME_PER_DATA || dimension == MONEY_PER_DATA;
    bool has_bytes = is(&written.above, QUANTITY_SIZE) || is(&written.below, QUANTITY_SIZE);
    if (!reader->time_unit)
        error_fault(
            reader->error, path,
            "\"%s\" has a unit, so the instance needs a time_unit, for its bare numbers and "
            "its result: add \"time_unit\": \"ms\", or the flag --time-unit ms",
            text);
    else if (on_link && has_bytes && reader->row_size == 0)
        error_fault(reader->error, path,
                    "\"%s\" is in bytes, so the instance needs the size of a row: add one such as "
                    "\"row_size\": \"2kB\", or the flag --row-size 2kB",
                    text);
    else
        return convert(reader, &written, on_link);
    return NAN;
}

bool quantity_is_bandwidth(json_t *value)
{
    struct written written;
    return json_is_string(value) && parse(value, &written) && has_dimension(&written, BANDWIDTH);
}

void quantities_begin(struct reader *reader, json_t *document)
{
    json_t *word = json_object_get(document, "time_unit");
    json_t *row_size = json_object_get(document, "row_size");
    reader->time_unit = time_unit_named(json_string_value(word));
    if (word && !shape_expect(reader, PATH_KEY(NULL, "time_unit"), word, reader->time_unit,
                              "\"ns\", \"us\", \"ms\", \"s\", \"min\" or \"h\""))
        reader->time_unit = time_unit_named("s"); /* So that no quantity repeats the fault. */
    reader->request->time_unit = reader->time_unit ? reader->time_unit->spellings[0] : NULL;
    reader->row_size =
        row_size ? quantity_read(reader, PATH_KEY(NULL, "row_size"), row_size, A_SIZE) : 0;
}

void quantities_check_memory(struct reader *reader, json_t *document)
{
    static const char *const lists[] = {"processors", "services"};
    const char *with_unit = NULL;
    char pointer[64] = "";
    double bare = 0;
    for (size_t list = 0; reader->time_unit && list < 2; list++) {
        size_t k;
        json_t *item;
        json_array_foreach (json_object_get(document, lists[list]), k, item) {
            json_t *memory = json_object_get(item, "memory");
            with_unit = with_unit ? with_unit : json_string_value(memory);
            if (bare > 0 || !(json_number_value(memory) > 0))
                continue;
            bare = json_number_value(memory);
            snprintf(pointer, sizeof pointer, "/%s/%zu/memory", lists[list], k);
        }
    }
    if (with_unit && bare > 0)
        warnings_add(reader->notes, reader->error, "unit_assumed", pointer,
                     "a memory of %.15g has no unit, so it is taken to be bytes, beside one of "
                     "\"%.40s\"",
                     bare, with_unit);
}
