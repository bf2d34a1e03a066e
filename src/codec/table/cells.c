#include "codec/table/cells.h"

#include "codec/table/numerals.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct readings {
    double point, comma;
};

/* What follows the last digit: the " ms" of "12 ms". */
static const char *suffix_of(const char *cell)
{
    const char *suffix = cell + strlen(cell);
    while (suffix > cell && !isdigit((unsigned char)suffix[-1]))
        suffix--;
    return suffix;
}

static const char *skip_spaces(const char *text)
{
    while (grid_space(text))
        text += grid_space(text);
    return text;
}

/* A cell cut into its figure and a unit that suits the column's role, if it has one. */
struct amount {
    const char *figure;
    size_t length;
    const struct unit *unit;
};

/* A currency stands on either side. */
static struct amount money_in(const char *cell)
{
    struct currency currency = unit_find_currency(cell);
    const char *rest = cell + currency.start + currency.length;
    if (currency.unit && !*rest)
        return (struct amount){cell, currency.start, currency.unit};
    if (!currency.unit || currency.start)
        return (struct amount){0};
    rest = skip_spaces(rest);
    return (struct amount){rest, strlen(rest), currency.unit};
}

static struct amount bare_amount_in(const char *cell, enum role role)
{
    if (role_quantity(role) == QUANTITY_MONEY)
        return money_in(cell);
    const char *suffix = suffix_of(cell);
    const struct unit *unit = NULL;
    if (*suffix && role_quantity(role) == QUANTITY_RATE)
        unit = heading_rate_unit(suffix);
    else if (*suffix)
        unit = unit_of_cell(skip_spaces(suffix));
    return (struct amount){cell, (size_t)(suffix - cell),
                           unit && unit->quantity == role_quantity(role) ? unit : NULL};
}

/* The length of "2 ms/row" or "2 ms per row" without that ending; 0 if it has none. */
static size_t length_before_per(const char *cell, const char *noun)
{
    if (strlen(cell) > LONGEST_NUMERAL)
        return 0;
    for (const char *end = suffix_of(cell); *end; end++) {
        const char *link = skip_spaces(end);
        bool is_word = link > end && strncasecmp(link, "per", 3) == 0;
        if ((is_word || *link == '/') &&
            strcasecmp(skip_spaces(link + (is_word ? 3 : 1)), noun) == 0)
            return (size_t)(end - cell);
    }
    return 0;
}

/* A cell may repeat what its column's figures are for: a row, or a call. */
static struct amount amount_in(const char *cell, enum role role)
{
    bool is_per_row = role == ROLE_WORK || role == ROLE_COST || role == ROLE_PRICE;
    size_t length = is_per_row               ? length_before_per(cell, "row")
                    : role == ROLE_CALL_TIME ? length_before_per(cell, "call")
                                             : 0;
    if (length == 0)
        return bare_amount_in(cell, role);
    char bare[LONGEST_NUMERAL + 1];
    snprintf(bare, sizeof bare, "%.*s", (int)length, cell);
    struct amount amount = bare_amount_in(bare, role);
    amount.figure = amount.unit ? cell + (amount.figure - bare) : cell;
    return amount;
}

void cells_adopt_units(const struct grid *grid, const size_t *rows, size_t count,
                       struct columns *columns)
{
    for (size_t k = 0; k < columns->count; k++) {
        struct column *column = &columns->list[k];
        if (column->unit || role_quantity(column->role) == QUANTITY_OTHER)
            continue;
        for (size_t i = 0; i < count; i++) {
            const char *cell = grid_cell(grid, rows[i], k);
            if (cell_is_blank(cell) || strcmp(cell, "0") == 0) /* That is so in any unit. */
                continue;
            const struct unit *unit = amount_in(cell, column->role).unit;
            column->has_several_units |= unit && column->unit && unit != column->unit;
            if (!unit || !column->unit || unit->scale < column->unit->scale)
                column->unit = unit;
            if (!unit)
                break;
        }
    }
}

static struct readings readings_of(const char *cell, struct column column)
{
    char figure[LONGEST_NUMERAL + 1];
    struct amount amount = amount_in(cell, column.role);
    if (amount.unit) {
        snprintf(figure, sizeof figure, "%.*s", (int)amount.length, amount.figure);
        cell = figure;
    }
    bool in_percent = column.unit && column.unit->quantity == QUANTITY_PERCENT;
    double point = numeral_read(cell, '.', in_percent);
    return (struct readings){point,
                             strpbrk(cell, ".,") ? numeral_read(cell, ',', in_percent) : point};
}

bool cell_is_blank(const char *cell)
{
    static const char *const marks[] = {"", "-", "--", "–", "—", "n/a", "na", "null", "none"};
    for (size_t k = 0; k < sizeof marks / sizeof *marks; k++) {
        if (strcasecmp(cell, marks[k]) == 0)
            return true;
    }
    return false;
}

struct votes {
    bool point, comma;
};

static char winner(struct votes votes)
{
    if (votes.point == votes.comma)
        return 0;
    return votes.point ? '.' : ',';
}

/* "0,5" and "1,234.5" can be read one way only, and settle how "1,234" is read. Failing those,
 * counts of rows are whole, and so the mark in them groups digits. Failing that, a file that
 * commas divide has decimal points. */
struct notation cells_notation(const struct grid *grid, const struct columns *columns, char imposed)
{
    if (imposed)
        return (struct notation){imposed, true};
    struct votes certain = {0};
    struct votes by_counts = {0};
    bool doubtful_comma = false;
    for (size_t row = columns->header + 1; row < grid->row_count; row++) {
        for (size_t k = 0; k < grid->rows[row].width && k < columns->count; k++) {
            const char *cell = grid_cell(grid, row, k);
            enum role role = columns->list[k].role;
            if (!role_is_number(role) || !strpbrk(cell, ".,"))
                continue;
            struct readings as = readings_of(cell, columns->list[k]);
            certain.point |= !isnan(as.point) && isnan(as.comma);
            certain.comma |= isnan(as.point) && !isnan(as.comma);
            if (isnan(as.point) || isnan(as.comma))
                continue;
            bool has_comma = strchr(cell, ',');
            doubtful_comma |= has_comma;
            if (role == ROLE_ROWS_IN || role == ROLE_ROWS_OUT || role == ROLE_BATCH_SIZE ||
                role == ROLE_MAX_REPLICAS)
                *(has_comma ? &by_counts.point : &by_counts.comma) = true;
        }
    }
    if (certain.point || certain.comma)
        return (struct notation){winner(certain), false};
    if (by_counts.point || (by_counts.comma && grid->delimiter != ','))
        return (struct notation){winner(by_counts), false};
    return (struct notation){grid->delimiter == ',' && !doubtful_comma ? '.' : 0, false};
}

static double choose(struct readings as, struct notation notation)
{
    if (!notation.is_imposed && (isnan(as.point) || isnan(as.comma) || as.point == as.comma))
        return isnan(as.point) ? as.comma : as.point;
    return notation.decimal_mark == '.' ? as.point : notation.decimal_mark == ',' ? as.comma : NAN;
}

double cell_figure(const char *cell, struct column column, struct notation notation)
{
    const struct unit *unit = amount_in(cell, column.role).unit;
    unit = unit ? unit : column.unit;
    double scale = !unit || unit->scale == 0         ? 1
                   : unit->quantity == QUANTITY_RATE ? 1 / unit->scale
                                                     : unit->scale;
    return choose(readings_of(cell, column), notation) * scale;
}

double cell_number(const char *cell, struct column column, struct notation notation,
                   const struct path *path, struct codec_error *error)
{
    struct readings as = readings_of(cell, column);
    double value = choose(as, notation);
    const struct unit *unit = amount_in(cell, column.role).unit;
    bool has_own_unit = unit && !(column.unit && units_convert(unit, column.unit));
    if (unit && !has_own_unit)
        value = unit_convert(value, unit, column.unit);
    if (!isnan(value) && !has_own_unit && (role_is_ratio(column.role) || !strchr(cell, '%')))
        return value;
    if (!isnan(value) && has_own_unit && column.unit)
        error_fault(error, path, "\"%.60s\" is not in %s, as its column is; convert it", cell,
                    column.unit->spellings[0]);
    else if (!isnan(value) && has_own_unit)
        error_fault(error, path,
                    "\"%.60s\" has a unit that other cells lack; a unit belongs in the heading",
                    cell);
    else if (!isnan(value))
        error_fault(error, path, "\"%.60s\" is a percentage, but this is not a ratio", cell);
    else if (column.role != ROLE_PRICE && money_in(cell).unit)
        error_fault(error, path,
                    "\"%.60s\" is money, but this column is not a price; head it \"price\"", cell);
    else if (column.role == ROLE_TIME && amount_in(cell, ROLE_WORK).unit &&
             length_before_per(cell, "row"))
        error_fault(
            error, path,
            "\"%.60s\" is for one row, but this column is for a whole run; head it \"cost\"", cell);
    else if (isnan(as.point) && isnan(as.comma))
        error_fault(error, path, "\"%.60s\" is not a number", cell);
    else if (notation.is_imposed)
        error_fault(error, path, "\"%.60s\" is not a number with a decimal %s", cell,
                    notation.decimal_mark == '.' ? "point" : "comma");
    else
        error_fault(error, path,
                    "\"%.60s\" could be %.15g or %.15g; set decimal to point or comma to say which",
                    cell, as.point, as.comma);
    return NAN;
}
