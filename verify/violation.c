#include "verify/violation.h"

#include "model/polyhedra/polyhedra.h"

static void violation_free(gpointer data)
{
    Violation *violation = data;
    g_free(violation->message);
    g_free(violation->hint);
    g_free(violation->cells);
    g_ptr_array_unref(violation->notes);
    g_hash_table_unref(violation->ranks);
    g_free(violation);
}

GPtrArray *violations_new(void)
{
    return g_ptr_array_new_with_free_func(violation_free);
}

Violation *violations_add(GPtrArray *violations, ViolationKind kind, const ListedArray *array, gconstpointer place,
                          int rank)
{
    for (guint i = 0; i < violations->len; i++) {
        const Violation *earlier = violations->pdata[i];
        if (earlier->kind == kind && earlier->array == array && earlier->place == place) {
            g_hash_table_add(earlier->ranks, GINT_TO_POINTER(rank));
            return NULL;
        }
    }
    Violation *violation = g_new(Violation, 1);
    *violation = (Violation){.kind = kind,
                             .array = array,
                             .rank = rank,
                             .notes = g_ptr_array_new_with_free_func(g_free),
                             .place = place,
                             .ranks = g_hash_table_new(NULL, NULL)};
    g_hash_table_add(violation->ranks, GINT_TO_POINTER(rank));
    g_ptr_array_add(violations, violation);
    return violation;
}

bool violations_include(const GPtrArray *violations, ViolationKind kind, const ListedArray *array)
{
    for (guint i = 0; i < violations->len; i++) {
        const Violation *violation = violations->pdata[i];
        if (violation->kind == kind && violation->array == array)
            return true;
    }
    return false;
}

char *violation_name_element(Violation *violation, const Point *element)
{
    violation->has_element = true;
    violation->element = *element;
    return point_describe(violation->array->name, violation->array->layout.bounds.dims, element);
}

void violation_say(Violation *violation, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    violation->span = span;
    violation->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void violation_note(Violation *violation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(violation->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}
