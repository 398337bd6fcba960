#include "sim/report/advice_words.h"

#include "sim/report/words.h"

#include <string.h>

static char *saving_words(const json_t *report, const json_t *entry)
{
    g_autofree char *seconds = words_seconds(real_of(entry, "saving"));
    return g_strdup_printf("%s (%.0f%%)", seconds, 100 * real_of(entry, "saving") / real_of(report, "simulated_time"));
}

Table *advice_table(const json_t *report)
{
    Table *table = table_new("lrl");
    table_add_headings(table, "place,estimated saving,");
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(report, "advice"), i, entry) {
        table_take(table, words_line(entry));
        table_take(table, saving_words(report, entry));
        table_add(table, "%s", text_of(entry, "message"));
    }
    return table;
}

static void append_wrapped(GString *text, const char *label, const char *paragraph)
{
    enum { WIDTH = 100 };
    g_auto(GStrv) words = g_strsplit(paragraph, " ", -1);
    g_string_append_printf(text, "  %-10s%s", label, words[0]);
    size_t column = strlen(words[0]);
    for (char **word = words + 1; *word != NULL; word++) {
        const bool fits = column + 1 + strlen(*word) <= WIDTH;
        g_string_append_printf(text, "%s%s", fits ? " " : "\n              ", *word);
        column = (fits ? column + 1 : 2) + strlen(*word);
    }
    g_string_append_c(text, '\n');
}

void advice_append_text(const json_t *report, GString *text)
{
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(report, "advice"), i, entry) {
        g_autofree char *place = words_line(entry);
        g_autofree char *saving = saving_words(report, entry);
        g_autofree char *paragraph =
            g_strdup_printf("%s, to save about %s: %s", place, saving, text_of(entry, "message"));
        append_wrapped(text, i == 0 ? "advice" : "", paragraph);
    }
}
