#include "sim/report/final_values.h"

#include "model/eval/evaluator.h"
#include "model/support/box_text.h"
#include "sim/json/json.h"
#include "sim/report/words.h"

#include <inttypes.h>
#include <math.h>

static bool read_tolerance(const Instance *instance, const Expr *expr, double *tolerance, GError **error)
{
    g_autoptr(Evaluator) evaluator = evaluator_new(instance);
    Scalar value = {.real64 = 0};
    Fault fault;
    if (expr != NULL &&
        !(eval_expression(evaluator, NULL, expr, &value, &fault) &&
          ((value.real64 >= 0 && isfinite(value.real64)) ||
           fault_set(&fault, FAULT_ERROR, expr->span, "a tolerance is a finite number, and not negative")))) {
        fault_set_error(&fault, instance->scenario->source, error);
        return false;
    }
    *tolerance = value.real64;
    return true;
}

static json_t *value_of(const Instance *instance, const Frame *result, const Expr *reference, double tolerance)
{
    const Source *source = instance->scenario->source;
    const Variable *variable = reference->variable;
    const Layout *layout = &instance->layout[variable->id];
    json_t *bounds = json_array();
    for (int d = 0; d < variable->dims; d++)
        json_array_append_new(
            bounds, json_pack("[II]", (json_int_t)layout->bounds.range[d].lo, (json_int_t)layout->bounds.range[d].hi));
    const guchar *bytes = result->base[variable->id];
    g_autofree char *encoded = bytes != NULL ? g_base64_encode(bytes, layout_bytes(layout)) : NULL;
    g_autofree char *excerpt = source_excerpt(source, reference->span);
    return ADD_MEMBERS(json_object(), {"name", json_string(variable->name)},
                       {"file", json_string(source_file(source, reference->span))},
                       {"line", json_integer(source_line(source, reference->span))},
                       {"column", json_integer(source_column(source, reference->span))},
                       {"excerpt", json_string(excerpt)}, {"type", json_string(element_info(variable->type)->name)},
                       {"bounds", bounds}, {"column_major", json_boolean(layout->column_major)},
                       {"within", json_real(tolerance)},
                       {"base64", encoded != NULL ? json_string(encoded) : json_null()});
}

json_t *final_values_new(const Instance *instance, const Frame *result, GError **error)
{
    const GPtrArray *wanted = instance->scenario->same_values;
    g_autoptr(json_t) list = json_array();
    for (guint i = 0; i < wanted->len; i++) {
        const SameValue *same = wanted->pdata[i];
        double tolerance = 0;
        if (!read_tolerance(instance, same->tolerance, &tolerance, error))
            return NULL;
        json_array_append_new(list, value_of(instance, result, same->variable, tolerance));
    }
    return g_steal_pointer(&list);
}

const char *final_values_find_unknown(const json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        if (text_of(json_array_get(values, i), "base64") == NULL)
            return text_of(json_array_get(values, i), "name");
    return NULL;
}

static Layout layout_of(const json_t *value, ElementType type)
{
    const json_t *bounds = json_object_get(value, "bounds");
    Layout layout = {.bounds = {.dims = (int)json_array_size(bounds)},
                     .element_size = element_info(type)->size,
                     .column_major = json_is_true(json_object_get(value, "column_major"))};
    for (int d = 0; d < layout.bounds.dims; d++) {
        const json_t *ends = json_array_get(bounds, (size_t)d);
        layout.bounds.range[d] =
            (Range){json_integer_value(json_array_get(ends, 0)), json_integer_value(json_array_get(ends, 1)), 1};
    }
    return layout;
}

/* Infinite where no tolerance covers the difference: between integers, or with a NaN or an infinity. */
static long double relative_error(ElementType type, const void *first, const void *second)
{
    if (element_same_value(type, first, second))
        return 0;
    const long double complex a = element_to_complex(type, first);
    const long double complex b = element_to_complex(type, second);
    if (element_is_integer(type) || !isfinite(cabsl(a)) || !isfinite(cabsl(b)))
        return INFINITY;
    return a == b ? 0 : cabsl(a - b) / fmaxl(cabsl(a), cabsl(b));
}

/* What a run ended with. */
typedef struct {
    Layout layout;
    guchar *bytes;
    GString *ranks; /* "4 ranks" */
} RunEnding;

static RunEnding ending_of(const json_t *value, ElementType type, int ranks)
{
    RunEnding ending = {.layout = layout_of(value, type),
                        .bytes = g_base64_decode(text_of(value, "base64"), &(gsize){0}),
                        .ranks = g_string_new(NULL)};
    append_count(ending.ranks, ranks, "rank");
    return ending;
}

static void ending_clear(RunEnding *ending)
{
    g_free(ending->bytes);
    g_string_free(ending->ranks, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunEnding, ending_clear)

static const void *element_at(const RunEnding *ending, int64_t offset)
{
    return ending->bytes + (size_t)offset * ending->layout.element_size;
}

/* Takes the two texts. */
static json_t *violation_of(const json_t *value, const char *subject, char *first_text, const RunEnding *first,
                            char *second_text, const RunEnding *second)
{
    g_autofree char *one = first_text;
    g_autofree char *other = second_text;
    json_t *message =
        json_sprintf("%s is %s on %s, but %s on %s", subject, one, first->ranks->str, other, second->ranks->str);
    json_t *violation = ADD_MEMBERS(json_object(), {"kind", json_string(violation_kind_name(VIOLATION_EXPECTATION))},
                                    {"array", json_string(text_of(value, "name"))}, {"rank", json_null()},
                                    {"element", json_null()}, {"message", message}, {"notes", json_array()},
                                    {"hint", json_null()}, {"failing_ranks", json_integer(0)});
    static const char *const place[] = {"file", "line", "column", "excerpt"};
    for (size_t i = 0; i < G_N_ELEMENTS(place); i++)
        json_object_set(violation, place[i], json_object_get(value, place[i]));
    return violation;
}

static json_t *compare_elements(const json_t *value, ElementType type, const RunEnding *first, const RunEnding *second)
{
    const int64_t count = box_volume(&first->layout.bounds);
    const double tolerance = real_of(value, "within");
    int64_t differing = 0;
    int64_t worst = 0;
    long double greatest = 0;
    for (int64_t offset = 0; offset < count; offset++) {
        const long double error = relative_error(type, element_at(first, offset), element_at(second, offset));
        differing += error > tolerance;
        worst = error > greatest ? offset : worst;
        greatest = fmaxl(greatest, error);
    }
    if (differing == 0)
        return NULL;
    const Point element = layout_point(&first->layout, worst);
    g_autofree char *name = point_describe(text_of(value, "name"), first->layout.bounds.dims, &element);
    json_t *violation = violation_of(value, name, element_to_string(type, element_at(first, worst)), first,
                                     element_to_string(type, element_at(second, worst)), second);
    json_t *notes = json_object_get(violation, "notes");
    if (count > 1)
        json_array_append_new(notes, json_sprintf("%" PRId64 " of %" PRId64 " elements differ", differing, count));
    if (isfinite(greatest))
        json_array_append_new(notes,
                              json_sprintf("the relative error is %.2Lg, and 'within' allows %g", greatest, tolerance));
    return violation;
}

static json_t *compare_variable(const json_t *first, int first_ranks, const json_t *second, int second_ranks)
{
    ElementType type = TYPE_DOUBLE;
    element_type_from_name(text_of(first, "type"), &type);
    g_auto(RunEnding) one = ending_of(first, type, first_ranks);
    g_auto(RunEnding) other = ending_of(second, type, second_ranks);
    if (box_equal(&one.layout.bounds, &other.layout.bounds))
        return compare_elements(first, type, &one, &other);
    const char *name = text_of(first, "name");
    return violation_of(first, "the array", box_describe(name, &one.layout.bounds), &one,
                        box_describe(name, &other.layout.bounds), &other);
}

json_t *final_values_compare(const json_t *first, int first_ranks, const json_t *second, int second_ranks)
{
    json_t *violation = NULL;
    for (size_t i = 0; violation == NULL && i < MIN(json_array_size(first), json_array_size(second)); i++)
        if (text_of(json_array_get(first, i), "base64") != NULL && text_of(json_array_get(second, i), "base64") != NULL)
            violation =
                compare_variable(json_array_get(first, i), first_ranks, json_array_get(second, i), second_ranks);
    return violation;
}
