#include "sim/json/json.h"

json_t *text_value(const char *text)
{
    g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
    return valid != NULL ? json_string(valid) : json_null();
}

static gint compare_entries(gconstpointer a, gconstpointer b, gpointer key)
{
    const double left = real_of(*(const json_t *const *)a, key);
    const double right = real_of(*(const json_t *const *)b, key);
    return (left < right) - (left > right);
}

json_t *entries_sorted_by(json_t *entries, const char *key)
{
    g_autoptr(json_t) taken = entries;
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(taken); i++)
        g_ptr_array_add(order, json_array_get(taken, i));
    g_ptr_array_sort_with_data(order, compare_entries, (gpointer)key);
    json_t *sorted = json_array();
    for (guint i = 0; i < order->len; i++)
        json_array_append(sorted, order->pdata[i]);
    return sorted;
}
