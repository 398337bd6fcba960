#include "sim/study/sweep_warnings.h"

#include "sim/report/words.h"
#include "sim/study/scaling.h"

#include <string.h>

/* The warnings that differ only in their figures. */
typedef struct {
    const json_t *row; /* the largest run that has one */
    const char *text;  /* that run's */
    size_t runs;
    bool varies;
} Alike;

static void add_warning(Alike *alike, const json_t *row, const char *text)
{
    alike->varies |= alike->runs > 0 && strcmp(alike->text, text) != 0;
    if (alike->runs++ == 0 || integer_of(row, "ranks") > integer_of(alike->row, "ranks")) {
        alike->row = row;
        alike->text = text;
    }
}

static char *with_its_run(const Alike *alike, size_t rows)
{
    const char *series = text_of(row_sweep(alike->row), "series");
    const bool has_series = series != NULL && *series != '\0';
    GString *text = g_string_new(alike->text);
    if (alike->varies || (has_series && alike->runs < rows)) {
        g_string_append_printf(text, " (%s%son ", has_series ? series : "", has_series ? " " : "");
        append_count(text, integer_of(alike->row, "ranks"), "rank");
        g_string_append_c(text, ')');
    }
    return g_string_free(text, FALSE);
}

json_t *sweep_warnings(const json_t *rows)
{
    /* A line's number follows a colon, and so stays. */
    g_autoptr(GRegex) figure = g_regex_new("(?<= )[0-9][0-9.,]*", 0, 0, NULL);
    g_autoptr(GHashTable) by_gist = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *warnings = json_object_get(json_array_get(rows, i), "warnings");
        for (size_t k = 0; k < json_array_size(warnings); k++) {
            const char *text = json_string_value(json_array_get(warnings, k));
            g_autofree char *gist = text != NULL ? g_regex_replace_literal(figure, text, -1, 0, "", 0, NULL) : NULL;
            if (gist == NULL)
                continue;
            Alike *alike = g_hash_table_lookup(by_gist, gist);
            if (alike == NULL) {
                alike = g_new0(Alike, 1);
                g_ptr_array_add(in_order, alike);
                g_hash_table_insert(by_gist, g_steal_pointer(&gist), alike);
            }
            add_warning(alike, json_array_get(rows, i), text);
        }
    }
    json_t *texts = json_object();
    for (guint i = 0; i < in_order->len; i++) {
        g_autofree char *text = with_its_run(in_order->pdata[i], json_array_size(rows));
        json_object_set_new(texts, text, json_true());
    }
    return texts;
}
