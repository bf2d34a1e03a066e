/* A value that is not of its field's type is passed on as text, so that it is refused where and
 * how the same mistake in JSON would be. */
#include "codec/parameters.h"

#include "codec/document.h"
#include "codec/long_numbers.h"
#include "codec/quantities.h"
#include "codec/request.h"
#include "codec/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From REPLICAS on, they amend a chain that is already there. */
enum kind {
    SCALAR,
    TIME_UNIT,
    TEXT,
    LABEL,
    PROCESSORS,
    LINKS,
    QUOTAS,
    PLAN,
    BASE,
    DECIMAL,
    TABLE,
    REPLICAS,
    PRICES,
    SPLIT,
    OCCUPIES
};

static const struct member known[] = {
    {"objective", NULL, SCALAR},
    {"ordering", NULL, SCALAR},
    {"time_unit", NULL, TIME_UNIT},
    {"processors", NULL, PROCESSORS},
    {"links", NULL, LINKS},
    {"current_plan", NULL, PLAN},
    {"base", NULL, BASE},
    {"decimal", NULL, DECIMAL},
    {"table", NULL, TABLE},
    {"quotas", NULL, QUOTAS},
    {"replicas", NULL, REPLICAS},
    {"prices", NULL, PRICES},
    {"split", NULL, SPLIT},
    {"occupies", NULL, OCCUPIES},
    {"name", NULL, TEXT},
    {"label", NULL, LABEL},
    {0},
};

static char *trimmed(char *text)
{
    text += strspn(text, " ");
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text;
}

static bool is_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number) && !strpbrk(text, "xX");
}

static json_t *scalar(char *text)
{
    double number;
    text = trimmed(text);
    json_int_t whole;
    if (long_number_is_integer(text, strlen(text), &whole))
        return json_integer(whole);
    if (is_number(text, &number))
        return json_real(number);
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
        return json_boolean(text[0] == 't');
    return json_string(text);
}

/* "8", "edge=1" and "edge:1;cloud:8" could each be one processor, but would then lose a speed. */
static bool is_slip(const char *text)
{
    double number;
    const char *first = strchr(text, ':');
    const char *equals = strrchr(text, '=');
    if (!first)
        return is_number(equals ? equals + 1 : text, &number);
    const char *gap = strpbrk(first + 1 + strspn(first + 1, " "), "; |");
    return gap && strchr(gap, ':');
}

/* "name" or "name:speed". */
static json_t *processor(char *text, struct codec_error *error)
{
    text = trimmed(text);
    if (is_slip(text))
        error_fault(error, NULL,
                    "processors: write NAME:SPEED with commas between, as in edge:1,cloud:8, not "
                    "\"%.60s\"; a JSON array takes any name",
                    text);
    char *colon = strrchr(text, ':');
    if (!colon)
        return json_pack("{ss}", "name", text);
    *colon = '\0';
    return json_pack("{ssso}", "name", trimmed(text), "speed", scalar(colon + 1));
}

static json_t *list(char *text, enum kind kind, struct codec_error *error)
{
    json_t *items = json_array();
    while (items && text) {
        char *item = strsep(&text, ",");
        if (!document_append(items, kind == LINKS ? scalar(item) : processor(item, error), error))
            break;
    }
    return items;
}

/* "name:allowance,name:allowance". */
static json_t *quotas(char *text, struct codec_error *error)
{
    json_t *allowances = json_object();
    while (allowances && text) {
        char *item = strsep(&text, ",");
        char *colon = strrchr(item, ':');
        if (!colon || is_slip(item)) {
            error_fault(
                error, NULL,
                "quotas: write NAME:ALLOWANCE with commas between, as in tokens:30,calls:2, "
                "not \"%.60s\"; a JSON object takes any name",
                item);
            break;
        }
        *colon = '\0';
        const char *name = trimmed(item);
        if (json_object_get(allowances, name))
            error_fault(error, NULL, "quotas: \"%.60s\" is given twice", name);
        document_set(allowances, name, scalar(colon + 1), error);
    }
    return allowances;
}

static json_t *embedded_json(const char *name, const char *text, const struct codec_limits *limits,
                             struct codec_error *error)
{
    struct codec_error inner = {0};
    json_t *value = document_parse(text, strlen(text), limits, &inner);
    if (inner.failure == CODEC_NO_MEMORY)
        error_no_memory(error);
    else if (inner.failure)
        error_fault(error, NULL, "%s: %s", name, inner.detail);
    return value;
}

/* Overriding it would change what every bare time means. */
static void check_same_unit(json_t *document, const char *unit, struct codec_error *error)
{
    const char *stated = json_string_value(json_object_get(document, "time_unit"));
    if (stated && unit && strcmp(stated, unit) != 0)
        error_fault(error, NULL,
                    "time_unit: is given as both \"%.20s\" and \"%.20s\"; it says what bare times "
                    "are in, so it cannot be overridden",
                    stated, unit);
}

/* False if memory ran out. */
static bool merge_member(json_t *document, json_t *base, const char *key)
{
    json_t *own = json_object_get(document, key), *under = json_object_get(base, key);
    return !json_is_object(own) || !json_is_object(under) ||
           json_object_update_missing(own, under) == 0;
}

static void lay_under(json_t *document, json_t *base, struct codec_error *error)
{
    if (!json_is_object(base)) {
        error_fault(error, NULL, "base: must be a JSON object");
        return;
    }
    check_same_unit(document, json_string_value(json_object_get(base, "time_unit")), error);
    if (!merge_member(document, base, "options") || !merge_member(document, base, "labels") ||
        json_object_update_missing(document, base))
        error_no_memory(error);
}

static void add_label(char *text, json_t *document, struct codec_error *error)
{
    if (!codec_is_label(text)) {
        error_fault(error, NULL, "label: write KEY=VALUE, as in team=search, not \"%.60s\"", text);
        return;
    }
    const char *key = strsep(&text, "=");
    json_t *labels = document_member(document, "labels", json_object, error);
    if (json_is_object(labels))
        document_set(labels, key, json_string(text), error);
}

static void apply(const struct member *parameter, char *text, const struct codec_limits *limits,
                  json_t *document, struct codec_error *error)
{
    const char *name = parameter->name;
    json_t *value = NULL;
    switch (parameter->field) {
    case TIME_UNIT:
        check_same_unit(document, text, error);
        document_set(document, name, scalar(text), error);
        break;
    case SCALAR:
        document_set(document, name, scalar(text), error);
        break;
    case TEXT:
        document_set(document, name, json_string(text), error);
        break;
    case LABEL:
        add_label(text, document, error);
        break;
    case PROCESSORS:
    case LINKS:
    case PLAN:
        if (parameter->field != PLAN && text[strspn(text, " \t\r\n")] != '[')
            document_set(document, name, list(text, parameter->field, error), error);
        else if ((value = embedded_json(name, text, limits, error)))
            document_set(document, name, value, error);
        break;
    case QUOTAS:
        if (text[strspn(text, " \t\r\n")] != '{')
            document_set(document, name, quotas(text, error), error);
        else if ((value = embedded_json(name, text, limits, error)))
            document_set(document, name, value, error);
        break;
    case BASE:
        value = embedded_json(name, text, limits, error);
        if (value)
            lay_under(document, value, error);
        json_decref(value);
        break;
    case DECIMAL:
        if (strcmp(text, "point") != 0 && strcmp(text, "comma") != 0)
            error_fault(error, NULL, "decimal: must be point or comma, not \"%.60s\"", text);
        break;
    case TABLE:
        if (strcmp(text, "services") != 0 && strcmp(text, "sample") != 0)
            error_fault(error, NULL, "table: must be services or sample, not \"%.60s\"", text);
        break;
    default: /* It waits for parameters_amend_chain. */
        break;
    }
}

/* "4", or a range: "1-8" or "1..8". */
static json_t *replicas(char *text)
{
    text = trimmed(text);
    char *end = text + strspn(text, "0123456789 ");
    size_t mark = *end == '-' ? 1 : strncmp(end, "..", 2) == 0 ? 2 : 0;
    if (end == text || !mark)
        return scalar(text);
    *end = '\0';
    return json_pack("{soso}", "min", scalar(text), "max", scalar(end + mark));
}

static void amend_processor(json_t *processor, enum kind kind, const char *value,
                            struct codec_error *error)
{
    char *text = strdup(value);
    if (!text)
        error_no_memory(error);
    else if (kind == REPLICAS)
        document_set(processor, "replicas", replicas(text), error);
    else
        document_set(processor, kind == SPLIT ? "split" : "price", scalar(text), error);
    free(text);
}

/* "name:value,name:value", or for SPLIT "name,name". Each is struck from `unseen` when it is met.
 */
static void amend_named(const struct member *parameter, char *text, json_t *unseen,
                        struct codec_error *error)
{
    bool has_values = parameter->field != SPLIT;
    while (text && !error->failure) {
        char *item = strsep(&text, ",");
        char *colon = has_values ? strrchr(item, ':') : NULL;
        if (has_values && !colon) {
            error_fault(error, NULL,
                        "%s: write NAME:VALUE with commas between, as in %s, or one value for "
                        "every processor, not \"%.60s\"",
                        parameter->name,
                        parameter->field == REPLICAS ? "edge:4,cloud:1-8" : "edge:0.1,cloud:2",
                        item);
            return;
        }
        if (colon)
            *colon = '\0';
        const char *name = trimmed(item);
        json_t *processor = json_object_get(unseen, name);
        if (!processor)
            error_fault(error, NULL, "%s: no processor is named \"%.60s\"", parameter->name, name);
        else if (json_is_null(processor))
            error_fault(error, NULL, "%s: \"%.60s\" is given twice", parameter->name, name);
        else
            amend_processor(processor, parameter->field, colon ? colon + 1 : "true", error);
        document_set(unseen, name, json_null(), error);
    }
}

static json_t *local_processor(void)
{
    return json_pack("[{ss}]", "name", "local");
}

/* What is malformed is left as it is, for the instance's reader to refuse. */
static void amend_processors(const struct member *parameter, char *text, json_t *document,
                             struct codec_error *error)
{
    json_t *processors = document_member(document, "processors", local_processor, error);
    json_t *by_name = json_object(), *processor;
    bool is_for_all = parameter->field != SPLIT && !strpbrk(text, ":,");
    size_t u;
    if (!by_name) {
        error_no_memory(error);
        return;
    }
    json_array_foreach (processors, u, processor) {
        const char *name = json_string_value(json_object_get(processor, "name"));
        if (name && is_for_all)
            amend_processor(processor, parameter->field, text, error);
        else if (name)
            document_set(by_name, name, json_incref(processor), error);
    }
    if (json_object_size(by_name))
        amend_named(parameter, text, by_name, error);
    json_decref(by_name);
}

/* Only a link's long form has `occupies`. NULL if there is no memory. */
static json_t *long_link(json_t *link)
{
    if (quantity_is_bandwidth(link))
        return json_pack("{sO}", "bandwidth", link);
    double time = json_number_value(link);
    if (!json_is_number(link) || time < 0)
        return json_incref(link);
    return isfinite(1 / time) ? json_pack("{sf}", "bandwidth", 1 / time) : json_object();
}

/* A word for each link. */
static void amend_links(char *text, json_t *document, struct codec_error *error)
{
    json_t *links = json_object_get(document, "links");
    size_t count = 1;
    for (const char *c = text; *c; c++)
        count += *c == ',';
    if (count != json_array_size(links)) {
        error_fault(error, NULL,
                    "occupies: needs a word for each of the links, as in both,sender,both, but "
                    "has %zu for %zu links",
                    count, json_array_size(links));
        return;
    }
    for (size_t u = 0; text && !error->failure; u++) {
        if (json_array_set_new(links, u, long_link(json_array_get(links, u))))
            error_no_memory(error);
        char *word = strsep(&text, ",");
        json_t *link = json_array_get(links, u);
        if (json_is_object(link))
            document_set(link, "occupies", scalar(word), error);
        else if (json_is_string(link))
            error_fault(error, NULL,
                        "occupies: needs each link as a number or a bandwidth, such as 100Mbit/s, "
                        "not \"%.60s\"",
                        json_string_value(link));
    }
}

void parameters_amend_chain(const struct codec_input *input, json_t *document,
                            struct codec_error *error)
{
    for (size_t k = 0; k < input->parameter_count && !error->failure; k++) {
        const struct member *parameter = shape_find(known, input->parameters[k].name);
        if (!parameter || parameter->field < REPLICAS)
            continue;
        char *text = strdup(input->parameters[k].value ? input->parameters[k].value : "");
        if (!text)
            error_no_memory(error);
        else if (parameter->field == OCCUPIES)
            amend_links(text, document, error);
        else
            amend_processors(parameter, text, document, error);
        free(text);
    }
}

static void refuse_unknown(const char *name, struct codec_error *error)
{
    struct guess guess = {.typed = name};
    shape_guess(known, &guess);
    shape_guess_field(&instance_members, &guess);
    shape_guess(option_members, &guess);
    guess_consider(&guess, "wait_ms"); /* The daemon's own, which stands among these in a query. */
    if (guess.best)
        error_fault(error, NULL, "unknown parameter \"%.60s\"; did you mean \"%s\"?", name,
                    guess.best);
    else
        error_fault(error, NULL, "unknown parameter \"%.60s\"", name);
}

static int compare_keys(const char *a, const char *b)
{
    size_t a_length = strcspn(a, "="), b_length = strcspn(b, "=");
    int order = memcmp(a, b, a_length < b_length ? a_length : b_length);
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

/* Labels come first, by key, so that their order is no part of the request that an idempotency key
 * stands for. Ties keep their order, because the last value counts. */
static int compare_parameters(const void *left, const void *right)
{
    const struct codec_parameter *a = *(const struct codec_parameter *const *)left;
    const struct codec_parameter *b = *(const struct codec_parameter *const *)right;
    bool a_is_label = a->value && strcmp(a->name, "label") == 0;
    bool b_is_label = b->value && strcmp(b->name, "label") == 0;
    if (a_is_label != b_is_label)
        return a_is_label ? -1 : 1;
    int order = a_is_label ? compare_keys(a->value, b->value) : 0;
    return order ? order : (a > b) - (a < b);
}

void parameters_apply(const struct codec_input *input, const struct codec_limits *limits,
                      json_t *document, struct codec_error *error)
{
    const struct codec_parameter **sorted =
        calloc(input->parameter_count + 1, sizeof(const struct codec_parameter *));
    if (!sorted) {
        error_no_memory(error);
        return;
    }
    for (size_t k = 0; k < input->parameter_count; k++)
        sorted[k] = &input->parameters[k];
    qsort(sorted, input->parameter_count, sizeof(const struct codec_parameter *),
          compare_parameters);
    for (size_t k = 0; k < input->parameter_count; k++) {
        const char *name = sorted[k]->name;
        const char *value = sorted[k]->value;
        char *text = strdup(value ? value : "true");
        const struct member *parameter = shape_find(known, name);
        if (!text) {
            error_no_memory(error);
            break;
        }
        text_repair(text);
        if (value && strcmp(text, value) != 0) {
            error_fault(error, NULL, "%.60s: is not UTF-8", name);
        } else if (parameter) {
            apply(parameter, text, limits, document, error);
        } else if (shape_find_field(&instance_members, name) >= 0) {
            document_set(document, name, scalar(text), error);
        } else if (shape_find(option_members, name)) {
            json_t *options = document_member(document, "options", json_object, error);
            if (json_is_object(options))
                document_set(options, name, scalar(text), error);
        } else {
            refuse_unknown(name, error);
        }
        free(text);
    }
    free(sorted);
    if (input->format != CODEC_TABLE)
        parameters_amend_chain(input, document, error);
}

/* The value of the last parameter with this name, or "". */
static const char *last_value(const struct codec_input *input, const char *name)
{
    const char *value = "";
    for (size_t k = 0; k < input->parameter_count; k++) {
        const struct codec_parameter *parameter = &input->parameters[k];
        value = parameter->value && strcmp(parameter->name, name) == 0 ? parameter->value : value;
    }
    return value;
}

char parameters_decimal_mark(const struct codec_input *input)
{
    const char *word = last_value(input, "decimal");
    if (!*word)
        return 0;
    return strcmp(word, "comma") == 0 ? ',' : '.';
}

bool parameters_name_a_sample(const struct codec_input *input)
{
    return strcmp(last_value(input, "table"), "sample") == 0;
}
