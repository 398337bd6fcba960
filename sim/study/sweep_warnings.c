#include "sim/study/sweep_warnings.h"

#include "sim/report/words.h"

#include <string.h>

/* For each gist: the "text" and "ranks" of the largest run that has it, and whether the text "varies". */
static void note_warning(json_t *by_gist, const char *gist, const char *warning, json_int_t ranks)
{
    const json_t *known = json_object_get(by_gist, gist);
    const bool varies = known != NULL && (json_is_true(json_object_get(known, "varies")) ||
                                          strcmp(text_of(known, "text"), warning) != 0);
    const bool is_largest = ranks > integer_of(known, "ranks");
    json_object_set_new(by_gist, gist,
                        json_pack("{ss sI sb}", "text", is_largest ? warning : text_of(known, "text"), "ranks",
                                  MAX(ranks, integer_of(known, "ranks")), "varies", varies));
}

json_t *sweep_warnings(const json_t *rows)
{
    /* A line's number follows a colon, and so stays. */
    g_autoptr(GRegex) figure = g_regex_new("(?<= )[0-9][0-9.,]*", 0, 0, NULL);
    g_autoptr(json_t) by_gist = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *warnings = json_object_get(row, "warnings");
        for (size_t k = 0; k < json_array_size(warnings); k++) {
            const char *warning = json_string_value(json_array_get(warnings, k));
            g_autofree char *gist =
                warning != NULL ? g_regex_replace_literal(figure, warning, -1, 0, "", 0, NULL) : NULL;
            if (gist != NULL)
                note_warning(by_gist, gist, warning, MAX(integer_of(row, "ranks"), 1));
        }
    }
    json_t *texts = json_object();
    for (void *at = json_object_iter(by_gist); at != NULL; at = json_object_iter_next(by_gist, at)) {
        const json_t *entry = json_object_iter_value(at);
        g_autoptr(GString) text = g_string_new(text_of(entry, "text"));
        if (json_is_true(json_object_get(entry, "varies"))) {
            append_count(g_string_append(text, " (on "), integer_of(entry, "ranks"), "rank");
            g_string_append_c(text, ')');
        }
        json_object_set_new(texts, text->str, json_true());
    }
    return texts;
}
