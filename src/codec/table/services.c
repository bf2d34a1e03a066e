/* Turns the rows of a table into the services of an instance. */
#include "codec/table/parts.h"

#include "codec/document.h"
#include "codec/table/column_units.h"
#include "codec/warnings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_t *number_at(struct table *table, size_t row, size_t place, const struct path *path)
{
    const char *cell = grid_cell(&table->grid, row, place - 1);
    struct column column = table->columns.list[place - 1];
    double number = cell_number(cell, column, table->notation, path, table->error);
    return isfinite(number) ? column_value(&table->columns, column, number) : json_string(cell);
}

static const char *known_as(const struct known_names *known, const char *text)
{
    return known_names_at(known, known_names_find(known, text));
}

static json_t *name_of(const struct known_names *known, const char *text)
{
    const char *name = known_as(known, text);
    return json_string(name ? name : text);
}

/* The cell is one name if something has that name, and otherwise a list. */
static json_t *names_in(struct table *table, const char *cell, const struct known_names *known)
{
    if (known_as(known, cell))
        return json_pack("[o]", name_of(known, cell));
    char *copy = strdup(cell);
    json_t *names = copy ? json_array() : NULL;
    for (char *rest = copy; names && rest && table->names_left;) {
        const char *name = grid_trim(strsep(&rest, ",;|\n"));
        if (*name) {
            document_append(names, name_of(known, name), table->error);
            table->names_left--;
        }
    }
    free(copy);
    return names;
}

/* The member of a service that holds the role's field, or NULL. */
static const char *group_of(enum role role)
{
    if (role >= ROLE_CALL_TIME && role <= ROLE_MAX_RATE)
        return "remote";
    return role >= ROLE_ROWS_IN && role <= ROLE_MEASURED_ON ? "measured" : NULL;
}

static void add_field(struct table *table, size_t row, enum role role, json_t *service,
                      const struct path *path)
{
    const char *cell = cell_of(table, row, role);
    const struct known_names *known =
        role == ROLE_AFTER ? &table->services : &table->columns.processors;
    if (!*cell || (cell_is_blank(cell) && (role_is_number(role) || !known_as(known, cell))))
        return;
    struct path inner = {path, group_of(role), 0};
    if (inner.key) {
        service = document_member(service, inner.key, json_object, table->error);
        path = &inner;
    }
    const char *field = role_field(role);
    json_t *value;
    if (role_is_number(role))
        value = number_at(table, row, table->columns.place[role], PATH_KEY(path, field));
    else if (role == ROLE_PASSES) /* An apostrophe keeps a spreadsheet from making it a number. */
        value = json_string(cell + (*cell == '\''));
    else
        value = role == ROLE_MEASURED_ON ? name_of(known, cell) : names_in(table, cell, known);
    document_set(service, field, value, table->error);
}

static void add_costs(struct table *table, size_t row, json_t *service, const struct path *path)
{
    const struct columns *columns = &table->columns;
    json_t *costs = json_array();
    bool has_any = false;
    for (size_t u = 0; u < known_names_count(&columns->processors); u++) {
        size_t place = columns->cost_place[u];
        bool is_blank = cell_is_blank(grid_cell(&table->grid, row, place - 1));
        const struct path *where = PATH_INDEX(PATH_KEY(path, "costs"), u);
        document_append(costs, is_blank ? json_null() : number_at(table, row, place, where),
                        table->error);
        has_any |= !is_blank;
    }
    if (has_any)
        document_set(service, "costs", costs, table->error);
    else
        json_decref(costs);
}

static void add_uses(struct table *table, size_t row, json_t *service, const struct path *path)
{
    const struct columns *columns = &table->columns;
    const char *quota;
    for (size_t q = 0; (quota = known_names_at(&columns->quotas, q)); q++) {
        size_t place = columns->quota_place[q];
        if (place > table->grid.rows[row].width)
            break;
        if (cell_is_blank(grid_cell(&table->grid, row, place - 1)))
            continue;
        const struct path *where = PATH_KEY(PATH_KEY(PATH_KEY(path, "remote"), "uses"), quota);
        json_t *remote = document_member(service, "remote", json_object, table->error);
        document_set(document_member(remote, "uses", json_object, table->error), quota,
                     number_at(table, row, place, where), table->error);
    }
}

/* Rows out ÷ rows in, or NAN if the service has no such counts. */
static double counted_selectivity(json_t *service)
{
    json_t *measured = json_object_get(service, "measured");
    json_t *rows_out = json_object_get(measured, "rows_out");
    double rows_in = json_number_value(json_object_get(measured, "rows_in"));
    if (!json_is_number(rows_out) || rows_in <= 0)
        return NAN;
    double selectivity = json_number_value(rows_out) / rows_in;
    return selectivity >= 0 && isfinite(selectivity) ? selectivity : NAN;
}

/* A sheet often works the selectivity out beside the counts, and shows it to a whole percent. */
static void drop_derived_selectivity(struct table *table, json_t *service, const struct path *path)
{
    static const double rounding = 0.00501;
    json_t *shown = json_object_get(service, "selectivity");
    double counted = counted_selectivity(service);
    if (!json_is_number(shown) || isnan(counted))
        return;
    if (fabs(json_number_value(shown) - counted) > rounding)
        error_fault(table->error, PATH_KEY(path, "selectivity"),
                    "is %g, but rows out ÷ rows in is %g; correct or empty the cell",
                    json_number_value(shown), counted);
    json_object_del(service, "selectivity");
}

static bool has_cost(json_t *service)
{
    return json_object_get(service, "work") || json_object_get(service, "costs") ||
           json_object_get(service, "remote");
}

/* Rows in and out may stand for the selectivity alone, beside a cost in place of a time. */
static void counts_to_selectivity(struct table *table, json_t *service)
{
    double selectivity = counted_selectivity(service);
    if (!has_cost(service) || json_object_size(json_object_get(service, "measured")) != 2 ||
        json_object_get(service, "selectivity") || isnan(selectivity))
        return;
    json_object_del(service, "measured");
    document_set(service, "selectivity", json_real(selectivity), table->error);
}

static bool tells_of_rows(const struct table *table)
{
    const size_t *place = table->columns.place;
    return place[ROLE_SELECTIVITY] || place[ROLE_ROWS_IN] || place[ROLE_ROWS_OUT] ||
           place[ROLE_PASSES] || table->has_sample;
}

static bool has_only_prices(const struct columns *columns)
{
    return columns->place[ROLE_PRICE] && !columns->place[ROLE_WORK] && !columns->cost_place &&
           !columns->place[ROLE_TIME] && !columns->place[ROLE_CALL_TIME];
}

/* The layers of a model, say: one row goes in and comes out, and a time is for that row. */
static void pass_every_row(struct table *table, json_t *service)
{
    json_t *measured = json_object_get(service, "measured");
    if (measured) {
        document_set(measured, "rows_in", json_real(1), table->error);
        document_set(measured, "rows_out", json_real(1), table->error);
    } else {
        document_set(service, "selectivity", json_real(1), table->error);
    }
}

/* The library would refuse these too, but in the words of JSON. */
static void require_figures(struct table *table, json_t *service, const struct path *path)
{
    static const char unless[] = "unless the row has rows in, rows out and time";
    json_t *remote = json_object_get(service, "remote");
    if (remote && !json_object_get(remote, "call_time"))
        error_fault(table->error, PATH_KEY(PATH_KEY(path, "remote"), "call_time"),
                    "a call time is required beside a batch size, concurrency, rate limit or "
                    "quota; for a service that is not remote, leave those empty");
    if (json_object_get(service, "measured"))
        return;
    if (!json_object_get(service, "selectivity") && !json_object_get(service, "passes") &&
        !table->has_sample)
        error_fault(table->error, PATH_KEY(path, "selectivity"), "is required, %s", unless);
    if (!has_cost(service))
        error_fault(table->error, PATH_KEY(path, "work"), "a cost is required, %s, or a call time",
                    unless);
}

static json_t *make_service(struct table *table, size_t index)
{
    const struct path *path = PATH_INDEX(PATH_KEY(NULL, "services"), index);
    size_t row = table->rows[index];
    const char *name = cell_of(table, row, ROLE_NAME);
    if (!*name)
        error_fault(table->error, PATH_KEY(path, "name"), "the service has no name");
    json_t *service = json_pack("{ss}", "name", name);
    for (enum role role = ROLE_SELECTIVITY; role <= ROLE_ONLY_ON; role++)
        add_field(table, row, role, service, path);
    if (table->columns.cost_place)
        add_costs(table, row, service, path);
    add_uses(table, row, service, path);
    if (has_only_prices(&table->columns))
        document_set(service, "work", json_real(0), table->error);
    drop_derived_selectivity(table, service, path);
    counts_to_selectivity(table, service);
    if (!tells_of_rows(table))
        pass_every_row(table, service);
    require_figures(table, service, path);
    return service;
}

/* Each processor runs its services in the order of their rows. */
static json_t *make_current_plan(struct table *table)
{
    json_t *hosted = json_object();
    for (size_t i = 0; i < table->service_count; i++) {
        size_t row = table->rows[i];
        const char *cell = cell_of(table, row, ROLE_CURRENT);
        const char *host = known_as(&table->columns.processors, cell);
        if (host)
            document_append(document_member(hosted, host, json_array, table->error),
                            json_string(cell_of(table, row, ROLE_NAME)), table->error);
        else if (!cell_is_blank(cell))
            error_in_table(table->error, table->grid.rows[row].number,
                           table->columns.place[ROLE_CURRENT],
                           "no processor is named \"%.60s\"; correct the cell, or give a processor "
                           "that name and read the table again",
                           cell);
    }
    json_t *plan = json_array();
    const char *name;
    for (size_t u = 0; (name = known_names_at(&table->columns.processors, u)); u++) {
        json_t *services = document_member(hosted, name, json_array, table->error);
        document_append(plan, json_pack("{sssO}", "processor", name, "services", services),
                        table->error);
        json_object_del(hosted, name);
    }
    json_decref(hosted);
    return plan;
}

static bool is_cost(json_t *word)
{
    return json_is_string(word) && strcmp(json_string_value(word), "cost") == 0;
}

/* A column headed "cost" is a time. Where money is asked about or services are called, and no
 * column is a price, its author may well have meant money. */
static void warn_of_cost_as_time(struct table *table)
{
    const struct columns *columns = &table->columns;
    json_t *document = table->document;
    bool may_be_money =
        columns->place[ROLE_CALL_TIME] || is_cost(json_object_get(document, "objective")) ||
        json_object_get(document, "max_cost") ||
        is_cost(json_object_get(json_object_get(document, "options"), "frontier_against"));
    for (size_t k = 0; may_be_money && !columns->place[ROLE_PRICE] && k < columns->count; k++) {
        const char *heading = grid_cell(&table->grid, columns->header, k);
        struct column column = columns->list[k];
        if (role_quantity(column.role) != QUANTITY_TIME || column.unit ||
            !strcasestr(heading, "cost"))
            continue;
        warnings_add(document, table->error, "cost_as_time", "/services",
                     "\"%.60s\" is read as time per row; if it is money, head it \"price\"",
                     heading);
        return;
    }
}

void table_fill_document(struct table *table)
{
    json_t *document = table->document;
    if (!tells_of_rows(table))
        warnings_add(document, table->error, "no_selectivity", "/services",
                     "no column is about rows, so every selectivity is 1 and every time is for one "
                     "row; if services drop rows, add selectivity, or rows in and rows out");
    if (has_only_prices(&table->columns))
        warnings_add(document, table->error, "no_time", "/services",
                     "no column is about time, so every service takes none; for a latency or a "
                     "period, add call time or time per row");
    warn_of_cost_as_time(table);
    for (size_t i = 0; table->columns.place[ROLE_AFTER] && i < table->service_count; i++)
        known_names_add(&table->services, cell_of(table, table->rows[i], ROLE_NAME), table->error);
    json_t *services = json_array();
    for (size_t i = 0; i < table->service_count && table->error->failure != CODEC_NO_MEMORY; i++)
        document_append(services, make_service(table, i), table->error);
    document_set(document, "services", services, table->error);
    if (table->columns.place[ROLE_CURRENT] && known_names_count(&table->columns.processors) &&
        !json_object_get(document, "current_plan"))
        document_set(document, "current_plan", make_current_plan(table), table->error);
}
