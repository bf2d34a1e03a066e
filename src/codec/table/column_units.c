#include "codec/table/column_units.h"

#include "codec/errors.h"
#include "codec/warnings.h"

#include <float.h>
#include <math.h>

struct unit_reader {
    struct columns *columns;
    const struct grid *grid;
    json_t *document;
    struct codec_error *error;
};

/* The columns of one quantity. Each member is a place, and 0 if there is no such column. */
struct group {
    size_t
        finest; /* That has the smallest unit, so that the order of the columns is of no account. */
    size_t other; /* That has another. */
    size_t bare;
};

static const char *heading_at(const struct unit_reader *reader, size_t place)
{
    return grid_cell(reader->grid, reader->columns->header, place - 1);
}

static const struct unit *unit_at(const struct unit_reader *reader, size_t place)
{
    return place ? reader->columns->list[place - 1].unit : NULL;
}

static size_t header_row(const struct unit_reader *reader)
{
    return reader->grid->rows[reader->columns->header].number;
}

static bool is_in_group(struct column column, enum quantity quantity)
{
    return role_quantity(column.role) == quantity && column.role != ROLE_MEMORY;
}

static struct group find_group(struct unit_reader *reader, enum quantity quantity)
{
    struct group group = {0};
    for (size_t place = 1; place <= reader->columns->count; place++) {
        const struct unit *unit = unit_at(reader, place), *finest = unit_at(reader, group.finest);
        if (!is_in_group(reader->columns->list[place - 1], quantity))
            continue;
        if (!unit)
            group.bare = place;
        else if (quantity == QUANTITY_TIME && unit->quantity == QUANTITY_SIZE)
            error_in_table(reader->error, header_row(reader), place,
                           "\"%.60s\" must be a time, but is in %s", heading_at(reader, place),
                           unit->spellings[0]);
        else if (!finest)
            group.finest = place;
        else if (!units_convert(unit, finest))
            error_in_table(
                reader->error, header_row(reader), place,
                "\"%.60s\" and \"%.60s\" are in different units, %s and %s; convert one of them",
                heading_at(reader, place), heading_at(reader, group.finest), unit->spellings[0],
                finest->spellings[0]);
        else if (unit->scale < finest->scale)
            group = (struct group){place, group.finest, group.bare};
        else if (unit != finest)
            group.other = place;
    }
    return group;
}

static void give_bare_columns(struct columns *columns, enum quantity quantity,
                              const struct unit *unit)
{
    for (size_t k = 0; k < columns->count; k++) {
        if (is_in_group(columns->list[k], quantity) && !columns->list[k].unit)
            columns->list[k].unit = unit;
    }
}

static void assume_unit(struct unit_reader *reader, struct group group, enum quantity quantity)
{
    const struct unit *unit = unit_at(reader, group.finest);
    if (!unit || !group.bare)
        return;
    if (group.other)
        error_in_table(reader->error, header_row(reader), group.bare,
                       "\"%.60s\" has no unit, and could be in %s or in %s, as other columns are; "
                       "add its unit to the heading",
                       heading_at(reader, group.bare), unit->spellings[0],
                       unit_at(reader, group.other)->spellings[0]);
    else
        warnings_add(reader->document, reader->error, "unit_assumed", "/services",
                     "\"%.60s\" has no unit, so it is taken to be in %s, as \"%.60s\" is",
                     heading_at(reader, group.bare), unit->spellings[0],
                     heading_at(reader, group.finest));
    if (unit->quantity == quantity)
        give_bare_columns(reader->columns, quantity, unit);
}

static const struct unit *settle_times(struct unit_reader *reader)
{
    struct group group = find_group(reader, QUANTITY_TIME);
    const struct unit *finest = unit_at(reader, group.finest);
    const struct unit *stated =
        time_unit_named(json_string_value(json_object_get(reader->document, "time_unit")));
    if (!stated) {
        assume_unit(reader, group, QUANTITY_TIME);
        if (finest && (group.other || reader->columns->list[group.finest - 1].has_several_units))
            warnings_add(
                reader->document, reader->error, "units_converted", "/services",
                "the times have several units, and were converted to %s, the smallest; a bare time "
                "outside the table is taken to be in that too, unless time_unit names another",
                finest->spellings[0]);
        return finest;
    }
    if (finest && !units_convert(finest, stated))
        error_in_table(reader->error, header_row(reader), group.finest,
                       "\"%.60s\" must be a time, but is in %s", heading_at(reader, group.finest),
                       finest->spellings[0]);
    if (group.bare && finest && (finest != stated || group.other))
        warnings_add(reader->document, reader->error, "unit_assumed", "/services",
                     "\"%.60s\" has no unit, so it is taken to be in %s, the time_unit",
                     heading_at(reader, group.bare), stated->spellings[0]);
    give_bare_columns(reader->columns, QUANTITY_TIME, stated);
    return stated;
}

/* Limits are published by the second or the minute, whatever a call is timed in. */
static void check_rate(struct unit_reader *reader)
{
    size_t place = reader->columns->place[ROLE_MAX_RATE];
    const struct unit *rate = unit_at(reader, place), *time = reader->columns->time_unit;
    bool has_time = time && time->quantity == QUANTITY_TIME;
    if (rate && !has_time)
        error_in_table(reader->error, header_row(reader), place,
                       "\"%.60s\" is in %s, so the times need a unit too, as in \"call time (ms)\"",
                       heading_at(reader, place), rate->spellings[0]);
    else if (place && !rate && has_time)
        warnings_add(reader->document, reader->error, "unit_assumed", "/services",
                     "\"%.60s\" has no unit, so it is taken to be in calls/%s; if it is not, head "
                     "it as in \"rate limit (calls/min)\"",
                     heading_at(reader, place), time->spellings[0]);
}

static void settle_memory(struct unit_reader *reader)
{
    struct columns *columns = reader->columns;
    size_t place = columns->place[ROLE_MEMORY], u;
    bool has_bare = false;
    json_t *processor;
    json_array_foreach (json_object_get(reader->document, "processors"), u, processor) {
        columns->memory_needs_unit |= json_is_string(json_object_get(processor, "memory"));
        has_bare |= json_is_number(json_object_get(processor, "memory"));
    }
    if (has_bare && !columns->memory_needs_unit && unit_at(reader, place) &&
        columns->list[place - 1].has_several_units)
        error_in_table(
            reader->error, header_row(reader), place,
            "\"%.60s\" has several units, so the processors' memory needs one too, as in \"4GiB\"",
            heading_at(reader, place));
}

bool columns_settle_units(struct columns *columns, const struct grid *grid, json_t *document,
                          struct codec_error *error)
{
    struct unit_reader reader = {columns, grid, document, error};
    columns->time_unit = settle_times(&reader);
    check_rate(&reader);
    assume_unit(&reader, find_group(&reader, QUANTITY_SIZE), QUANTITY_SIZE);
    settle_memory(&reader);
    return !error->failure;
}

json_t *column_value(const struct columns *columns, struct column column, double number)
{
    const struct unit *unit = column.unit;
    if (!unit || unit->quantity != role_quantity(column.role))
        return json_real(number);
    /* A bare memory of the processors is in the column's unit, as in release 1.0. */
    if (column.role == ROLE_MEMORY)
        return columns->memory_needs_unit ? json_sprintf("%.15g%s", number, unit->spellings[0])
                                          : json_real(number);
    if (unit->quantity == QUANTITY_TIME)
        number = unit_convert(number, unit, columns->time_unit);
    else if (unit->quantity == QUANTITY_RATE)
        number /= unit->scale / columns->time_unit->scale;
    else if (unit->quantity == QUANTITY_SIZE)
        number *= unit->scale;
    return json_real(fmax(fmin(number, DBL_MAX), -DBL_MAX));
}
