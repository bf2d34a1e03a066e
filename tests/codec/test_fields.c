/* Holds the table of the model's fields against the JSON schema, in both directions. */
#include "codec/decoding.h"
#include "model/fields.h"
#include "model/instance.h"

#include <jansson.h>
#include <string.h>

static const struct {
    const struct field_table *table, *lists;
    const char *array; /* Whose items have the fields; NULL for the instance itself. */
} owners[] = {
    {&instance_fields, NULL, NULL},
    {&service_fields, &service_lists, "services"},
    {&processor_fields, NULL, "processors"},
    {&link_fields, NULL, "links"},
};

/* A link, like a processor's replicas, is one of a number and an object, in this order. */
enum form { AS_NUMBER, AS_OBJECT };

static json_t *in_form(json_t *schema, enum form form)
{
    return json_object_get(schema, "type") ? schema
                                           : json_array_get(json_object_get(schema, "oneOf"), form);
}

static json_t *property(json_t *schema, const char *name)
{
    const char *slash = strchr(name, '/');
    json_t *properties = json_object_get(in_form(schema, AS_OBJECT), "properties");
    return slash ? property(json_object_getn(properties, name, (size_t)(slash - name)), slash + 1)
                 : in_form(json_object_get(properties, name), AS_NUMBER);
}

static json_t *owner_schema(json_t *schema, const char *array)
{
    return array ? in_form(json_object_get(property(schema, array), "items"), AS_OBJECT) : schema;
}

static bool has_type(json_t *schema, const char *type)
{
    json_t *types = json_object_get(schema, "type"); /* A quantity may be a string too. */
    const char *given = json_string_value(json_is_array(types) ? json_array_get(types, 0) : types);
    return given && strcmp(given, type) == 0;
}

static bool has_number(json_t *schema, const char *keyword, double number)
{
    json_t *given = json_object_get(schema, keyword);
    return json_is_number(given) && json_number_value(given) == number;
}

static bool agrees(const struct field *field, json_t *schema)
{
    json_t *fallback = json_object_get(schema, "default");
    if (fallback && json_number_value(fallback) + json_is_true(fallback) != field->fallback)
        return false;
    switch (field->type) {
    case NOT_NEGATIVE:
        return has_type(schema, "number") && has_number(schema, "minimum", 0);
    case POSITIVE:
        return has_type(schema, "number") && has_number(schema, "exclusiveMinimum", 0);
    case WHOLE:
        return has_type(schema, "integer") && has_number(schema, "minimum", 0);
    case WHOLE_POSITIVE:
        return has_type(schema, "integer") && has_number(schema, "minimum", 1);
    case FLAG:
        return has_type(schema, "boolean");
    default:
        return has_type(schema, "array");
    }
}

/* The numbers and flags among the properties, in all their forms, and among those of inner objects
 * but `options`. */
static int count_scalars(json_t *schema)
{
    int count =
        has_type(schema, "number") || has_type(schema, "integer") || has_type(schema, "boolean");
    const char *name;
    json_t *inner;
    json_object_foreach (json_object_get(schema, "properties"), name, inner) {
        count += strcmp(name, "options") == 0 ? 0 : count_scalars(inner);
    }
    size_t form;
    json_array_foreach (json_object_get(schema, "oneOf"), form, inner) {
        count += count_scalars(inner);
    }
    return count;
}

static void expect_in_schema(const struct field_table *table, json_t *schema)
{
    for (int k = 0; table && k < table->count; k++) {
        const struct field *field = &table->rows[k];
        ck_assert_msg(agrees(field, property(schema, field->name)),
                      "the schema lacks %s, or gives it another type or default", field->name);
    }
}

START_TEST(the_table_and_the_schema_agree)
{
    json_t *whole = json_load_file(INSTANCE_SCHEMA, 0, NULL);
    json_t *schema = owner_schema(whole, owners[_i].array);
    ck_assert_ptr_nonnull(schema);
    expect_in_schema(owners[_i].table, schema);
    expect_in_schema(owners[_i].lists, schema);
    ck_assert_int_eq(count_scalars(schema), owners[_i].table->count);
    json_decref(whole);
}
END_TEST

START_TEST(every_field_of_a_processor_reaches_the_model)
{
    const struct field *field = &processor_fields.rows[_i];
    bool is_least = _i == PLACER_PROCESSOR_MIN_REPLICAS;
    bool is_most = _i == PLACER_PROCESSOR_MAX_REPLICAS;
    const char *value = is_least              ? "{'min': 7, 'max': 9}"
                        : is_most             ? "{'max': 7}"
                        : field->type == FLAG ? "true"
                                              : "7";
    char text[200];
    snprintf(text, sizeof text,
             "{'objective': 'period', 'services': [], 'processors': [{'name': 'a', '%.*s': %s}]}",
             (int)strcspn(field->name, "/"), field->name, value);
    struct decoded decoded = decode_json(text, NULL);
    ck_assert_msg(decoded.is_valid, "%s", decoded.error.detail);
    const struct model *model = &decoded.request.instance->model;
    if (is_least || is_most) {
        ck_assert(least_replicas(model, 0) == (is_least ? 7 : 1));
        ck_assert(model->processors[0].replicas == (is_least ? 9 : 7));
    } else {
        const void *at = (const char *)model->processors + field->offset;
        ck_assert(field->type == FLAG    ? *(const bool *)at
                  : field->type == WHOLE ? *(const int *)at == 7
                                         : *(const double *)at == 7);
    }
    decoded_release(&decoded);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("fields");
    tcase_add_loop_test(tests, the_table_and_the_schema_agree, 0, COUNT(owners));
    tcase_add_loop_test(tests, every_field_of_a_processor_reaches_the_model, 0,
                        processor_fields.count);
    Suite *suite = suite_create("fields");
    suite_add_tcase(suite, tests);
    return suite;
}
