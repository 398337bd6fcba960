#include "sim/study/variants.h"

#include "sim/report/words.h"
#include "sim/study/row_words.h"
#include "sim/study/scaling.h"

#include <string.h>

/* Times this close are a tie, which the earlier row wins. */
#define TIE 1e-6

static double time_of(const json_t *row)
{
    return real_of(row, "simulated_time");
}

static const char *series_of(const json_t *row)
{
    return text_of(row_sweep(row), "series");
}

static gint compare_ranks(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) - (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

static gpointer ranks_key(const json_t *row)
{
    return GSIZE_TO_POINTER((gsize)integer_of(row, "ranks"));
}

/* Ranks -> the fastest row with figures, or with `skips_best` the fastest but that. */
static GTree *fastest_by_ranks(const json_t *rows, bool skips_best)
{
    GTree *fastest = g_tree_new_with_data(compare_ranks, NULL);
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        const json_t *known = g_tree_lookup(fastest, ranks_key(row));
        if (row_has_figures(row) && !(skips_best && json_is_true(json_object_get(row_sweep(row), "best"))) &&
            (known == NULL || time_of(row) * (1 + TIE) < time_of(known)))
            g_tree_insert(fastest, ranks_key(row), row);
    }
    return fastest;
}

void variants_compare(const json_t *rows)
{
    g_autoptr(GTree) fastest = fastest_by_ranks(rows, false);
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        const json_t *best = g_tree_lookup(fastest, ranks_key(row));
        json_t *relative = !row_has_figures(row)           ? NULL
                           : time_of(row) == time_of(best) ? json_real(1)
                                                           : json_real(time_of(row) / time_of(best));
        json_object_update_new(row_sweep(row), json_pack("{so? sb}", "relative_time", relative, "best", row == best));
    }
}

bool variants_exist(const json_t *rows)
{
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (strcmp(series_of(json_array_get(rows, i)), series_of(json_array_get(rows, 0))) != 0)
            return true;
    return false;
}

bool variants_are_all(const json_t *rows)
{
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (ranks_key(json_array_get(rows, i)) != ranks_key(json_array_get(rows, 0)))
            return false;
    return variants_exist(rows);
}

const char *variant_setting(const json_t *row, const char *key)
{
    const char *value = text_of(strcmp(key, "scenario") == 0 ? row : json_object_get(row_sweep(row), "settings"), key);
    return value != NULL ? value : "-";
}

static void add_if_it_differs(const json_t *rows, const char *key, GPtrArray *keys)
{
    for (size_t i = 1; i < json_array_size(rows) && !g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL);
         i++)
        if (strcmp(variant_setting(json_array_get(rows, i), key), variant_setting(json_array_get(rows, 0), key)) != 0)
            g_ptr_array_add(keys, (gpointer)key);
}

GPtrArray *variants_settings(const json_t *rows)
{
    GPtrArray *keys = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    add_if_it_differs(rows, "scenario", keys);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *settings = json_object_get(row_sweep(json_array_get(rows, i)), "settings");
        for (void *at = json_object_iter(settings); at != NULL; at = json_object_iter_next(settings, at))
            if (g_hash_table_add(seen, (gpointer)json_object_iter_key(at)))
                add_if_it_differs(rows, json_object_iter_key(at), keys);
    }
    return keys;
}

/* A report with only the parameters, or the arguments, that all rows with figures have alike. */
static json_t *common_problem(const json_t *rows)
{
    json_t *common = NULL;
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        if (!row_has_figures(row))
            continue;
        if (common == NULL)
            common =
                json_pack("{so* sO* sO*}", "parameters", json_copy(json_object_get(row, "parameters")), "arguments",
                          json_object_get(row, "arguments"), "window", json_object_get(row, "window"));
        if (!rows_share_problem(row, common))
            json_object_del(common, "arguments");
        const char *name = NULL;
        const json_t *value = NULL;
        void *next = NULL;
        json_object_foreach_safe(json_object_get(common, "parameters"), next, name, value)
        {
            if (!json_equal(value, json_object_get(json_object_get(row, "parameters"), name)))
                json_object_del(json_object_get(common, "parameters"), name);
        }
    }
    return common;
}

char *variants_heading(const json_t *rows)
{
    g_autoptr(GPtrArray) keys = variants_settings(rows);
    const json_t *first = json_array_get(rows, 0);
    const bool has_scenarios = keys->len > 0 && strcmp(keys->pdata[0], "scenario") == 0;
    GString *text = g_string_new(has_scenarios ? "Variants" : text_of(first, "scenario"));
    append_count(g_string_append(text, " on "), integer_of(first, "ranks"), "rank");
    g_autoptr(json_t) common = common_problem(rows);
    g_autofree char *parameters = words_parameters(common);
    g_autofree char *window = words_window(common);
    if (*parameters != '\0')
        g_string_append_printf(text, ", %s", parameters);
    if (window != NULL)
        g_string_append_printf(text, ", %s", window);
    return g_string_free(text, FALSE);
}

static char *relative_time(const json_t *row)
{
    const json_t *relative = json_object_get(row_sweep(row), "relative_time");
    return json_is_number(relative) ? g_strdup_printf("%.2fx", json_number_value(relative)) : g_strdup("-");
}

Table *variants_table(const json_t *rows)
{
    g_autoptr(GPtrArray) keys = variants_settings(rows);
    g_autofree char *settings = g_strnfill(keys->len, 'l');
    g_autofree char *alignment = g_strconcat(settings, "rrrrrrl", NULL);
    Table *table = table_new(alignment);
    for (guint k = 0; k < keys->len; k++)
        table_add(table, "%s", (const char *)keys->pdata[k]);
    table_add_headings(table, "time,of best,communication,messages,bytes,of minimum,verdict");
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach (rows, i, row) {
        for (guint k = 0; k < keys->len; k++)
            table_add(table, "%s", variant_setting(row, keys->pdata[k]));
        table_take(table, row_time_words(row));
        table_take(table, relative_time(row));
        table_take(table, row_share_words(row, "communication_share"));
        table_take(table, row_traffic_words(row, "messages"));
        table_take(table, row_traffic_words(row, "bytes"));
        table_take(table, row_excess_words(row));
        table_take(table, row_verdict_words(row));
    }
    return table;
}

char *variants_conclusion(const json_t *rows)
{
    g_autoptr(GTree) fastest = fastest_by_ranks(rows, false);
    g_autoptr(GTree) next = fastest_by_ranks(rows, true);
    const json_t *best = g_tree_lookup(fastest, ranks_key(json_array_get(rows, 0)));
    const json_t *second = g_tree_lookup(next, ranks_key(json_array_get(rows, 0)));
    if (best == NULL)
        return g_strdup("no variant has figures");
    g_autofree char *time = row_time_words(best);
    if (second == NULL)
        return g_strdup_printf("best: %s, %s; no other has figures", series_of(best), time);
    if (time_of(second) <= time_of(best) * (1 + TIE))
        return g_strdup_printf("best: %s, %s; %s takes the same time", series_of(best), time, series_of(second));
    g_autofree char *more = row_time_words(second);
    return g_strdup_printf("best: %s, %s; next is %s, %s", series_of(best), time, series_of(second), more);
}

Table *variants_best_table(const json_t *rows)
{
    g_autoptr(GTree) fastest = fastest_by_ranks(rows, false);
    g_autoptr(GTree) next = fastest_by_ranks(rows, true);
    Table *table = table_new("rlrlr");
    table_add_headings(table, "ranks,best,time,next,of best");
    for (GTreeNode *node = g_tree_node_first(fastest); node != NULL; node = g_tree_node_next(node)) {
        const json_t *best = g_tree_node_value(node);
        const json_t *second = g_tree_lookup(next, g_tree_node_key(node));
        table_take(table, words_number(integer_of(best, "ranks")));
        table_add(table, "%s%s", series_of(best), row_is_extrapolated(best) ? " (extrapolated)" : "");
        table_take(table, row_time_words(best));
        table_add(table, "%s", second != NULL ? series_of(second) : "-");
        table_take(table, relative_time(second));
    }
    return table;
}
