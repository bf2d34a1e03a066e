#include "model/builder.h"

bool builder_check(struct builder *builder, struct pointer where, enum field_type range,
                   double value)
{
    static const char *const wanted[] = {[NOT_NEGATIVE] = "a number from 0 to 1e308",
                                         [POSITIVE] = "a number from 1e-307 to 1e308",
                                         [WHOLE] = "a whole number from 0 to 1e9",
                                         [WHOLE_POSITIVE] = "a whole number from 1 to 1e9",
                                         [FLAG] = "0 or 1"};
    double least = range == POSITIVE ? DBL_MIN : range == WHOLE_POSITIVE;
    double most = range == FLAG ? 1 : range >= WHOLE ? MOST_WHOLE : DBL_MAX;
    if (value >= least && value <= most && (range < WHOLE || value == floor(value)))
        return true;
    const char *what = wanted[range];
    if (value <= 0 && range < WHOLE)
        what = range == POSITIVE ? "above 0" : "0 or more";
    if (value == 0 && where.field == service_fields.rows[PLACER_SERVICE_ROWS_IN].name)
        return faults_add(builder->faults, "out_of_range", where,
                          "must be above 0: the service saw no rows, so leave it out, or give an "
                          "estimate of its selectivity and work in place of its counters");
    return faults_add(builder->faults, "out_of_range", where, "must be %s, not %.10g", what, value);
}

void builder_read(struct builder *builder, const char *list, int index,
                  const struct field_table *table, unsigned given, const double *numbers,
                  double *out, void *owner)
{
    for (int k = 0; k < table->count; k++) {
        const struct field *field = &table->rows[k];
        bool usable = given >> k & 1 && builder_check(builder, pointer_to(list, index, field->name),
                                                      field->type, numbers[k]);
        out[k] = usable ? numbers[k] : field->fallback;
    }
    fields_store(table, out, owner);
}

int builder_look_up(struct builder *builder, const struct names *names, const char *name,
                    struct pointer where, struct faults *faults)
{
    int found = names_find(names, name);
    if (found >= 0)
        return found;
    const char *kind = names == &builder->instance->service_names ? "service"
                       : names == &builder->instance->quota_names ? "quota"
                                                                  : "processor";
    const char *nearest = names_nearest(names, name, &builder->suggestion_effort);
    if (nearest)
        faults_add(faults, "unknown_name", where, "no %s is named \"%s\"; did you mean \"%s\"?",
                   kind, name, nearest);
    else
        faults_add(faults, "unknown_name", where, "no %s is named \"%s\"", kind, name);
    return -1;
}

int builder_resolve(struct builder *builder, const struct names *names, const char *name,
                    struct pointer where)
{
    return builder_look_up(builder, names, name, where, builder->faults);
}

void builder_require(struct builder *builder, int i, placer_service_field field, const char *why)
{
    if (!(builder->draft->services[i].given >> field & 1))
        faults_add(builder->faults, "missing",
                   pointer_to("services", i, service_fields.rows[field].name), "is required%s",
                   why);
}
