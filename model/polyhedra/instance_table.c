#include "model/polyhedra/enumeration.h"
#include "model/polyhedra/polyhedron.h"

struct InstanceTable {
    int subscripts, counters;
    GArray *rows; /* the subscripts, then the counters */
};

static void add_row(const int64_t *counters, const Box *touched, gpointer data)
{
    const InstanceTable *table = data;
    int64_t row[BOX_MAX_DIMS + POLYHEDRON_MAX_TERMS];
    row[0] = 0;
    for (int d = 0; d < table->subscripts; d++)
        row[d] = touched->range[d].lo;
    memcpy(row + table->subscripts, counters, (size_t)table->counters * sizeof *counters);
    g_array_append_vals(table->rows, row, 1);
}

static gint compare_rows(gconstpointer a, gconstpointer b, gpointer data)
{
    const InstanceTable *table = data;
    return counters_compare(a, b, table->subscripts + table->counters);
}

InstanceTable *instance_table_new(Enumeration *enumeration, const Share *share)
{
    InstanceTable *table = g_new(InstanceTable, 1);
    const int columns = MAX(enumeration_subscripts(enumeration) + enumeration_counters(enumeration), 1);
    *table = (InstanceTable){.subscripts = enumeration_subscripts(enumeration),
                             .counters = enumeration_counters(enumeration),
                             .rows = g_array_new(FALSE, FALSE, (guint)columns * (guint)sizeof(int64_t))};
    enumeration_visit(enumeration, share, add_row, table);
    g_array_sort_with_data(table->rows, compare_rows, table);
    return table;
}

void instance_table_free(InstanceTable *table)
{
    g_array_unref(table->rows);
    g_free(table);
}

static const int64_t *row_at(const InstanceTable *table, guint i)
{
    return (const int64_t *)(table->rows->data + (size_t)i * g_array_get_element_size(table->rows));
}

const int64_t *instance_table_next(const InstanceTable *table, const Box *element, const int64_t *from, int count,
                                   bool inclusive)
{
    const Point point = box_first_point(element);
    guint first = 0;
    for (guint end = table->rows->len; first < end;) {
        const guint middle = first + (end - first) / 2;
        const int64_t *row = row_at(table, middle);
        const int by_element = counters_compare(row, point.at, table->subscripts);
        const int order = by_element != 0 ? by_element : counters_compare(row + table->subscripts, from, count);
        if (order < 0 || (order == 0 && !inclusive))
            first = middle + 1;
        else
            end = middle;
    }
    return first < table->rows->len && counters_compare(row_at(table, first), point.at, table->subscripts) == 0
               ? row_at(table, first) + table->subscripts
               : NULL;
}

void instance_table_visit(const InstanceTable *table, InstanceVisitor visit, gpointer data)
{
    Box element = {.dims = table->subscripts};
    for (guint i = 0; i < table->rows->len; i++) {
        const int64_t *row = row_at(table, i);
        for (int d = 0; d < element.dims; d++)
            element.range[d] = (Range){row[d], row[d], 1};
        visit(row + table->subscripts, &element, data);
    }
}
