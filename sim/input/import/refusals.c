#include "sim/input/import/refusals.h"

#include "model/scenario/source.h"
#include "model/support/text_file.h"

#include <string.h>

typedef struct {
    Origin origin;
    guint file_number; /* in the order of their first refusals */
    char *reason;
} Refusal;

struct Refusals {
    GArray *list;     /* Refusal */
    GPtrArray *files; /* their names */
    GHashTable *seen; /* "file:line:reason" */
};

static void refusal_clear(gpointer refusal)
{
    g_free(((Refusal *)refusal)->reason);
}

Refusals *refusals_new(void)
{
    Refusals *refusals = g_new(Refusals, 1);
    *refusals = (Refusals){.list = g_array_new(FALSE, FALSE, sizeof(Refusal)),
                           .files = g_ptr_array_new(),
                           .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(refusals->list, refusal_clear);
    return refusals;
}

void refusals_free(Refusals *refusals)
{
    g_array_unref(refusals->list);
    g_ptr_array_unref(refusals->files);
    g_hash_table_unref(refusals->seen);
    g_free(refusals);
}

void refusals_add(Refusals *refusals, Origin origin, const char *reason)
{
    if (!g_hash_table_add(refusals->seen,
                          g_strdup_printf("%s:%d:%s", origin.file != NULL ? origin.file : "", origin.line, reason)))
        return;
    guint file_number = refusals->files->len;
    if (!g_ptr_array_find(refusals->files, origin.file, &file_number))
        g_ptr_array_add(refusals->files, (gpointer)origin.file);
    const Refusal refusal = {.origin = origin, .file_number = file_number, .reason = g_strdup(reason)};
    g_array_append_val(refusals->list, refusal);
}

guint refusals_count(const Refusals *refusals)
{
    return refusals->list->len;
}

static int compare_places(gconstpointer first, gconstpointer second)
{
    const Refusal *a = first, *b = second;
    return a->file_number != b->file_number ? (int)a->file_number - (int)b->file_number
                                            : a->origin.line - b->origin.line;
}

/* Empty if it can't be read. */
static Source *source_of(const char *file)
{
    g_autofree char *text = file != NULL ? text_file_read(file, "C file", NULL) : NULL;
    return source_new(file != NULL ? file : "", text != NULL ? text : "");
}

static char *refusal_text(const Refusal *refusal, const Source *source)
{
    const Origin *at = &refusal->origin;
    if (at->file == NULL)
        return g_strdup(refusal->reason);
    if ((guint)at->line > source->line_starts->len || *source->text == '\0')
        return g_strdup_printf("%s:%d: error: %s", at->file, at->line, refusal->reason);
    const char *line = source->text + g_array_index(source->line_starts, guint, at->line - 1);
    const char *start = g_utf8_find_prev_char(line, line + MIN((size_t)at->column, strcspn(line, "\n")));
    const guint offset = (guint)((start != NULL ? start : line) - source->text);
    g_autoptr(GError) error = NULL;
    source_set_error(source, (Span){offset, offset}, refusal->reason, &error);
    return g_strdup(error->message);
}

void refusals_set_error(Refusals *refusals, GError **error)
{
    g_array_sort(refusals->list, compare_places);
    g_autoptr(GString) message = g_string_new(NULL);
    for (guint number = 0, i = 0; number < refusals->files->len; number++) {
        Source *source = source_of(refusals->files->pdata[number]);
        for (; i < refusals->list->len && g_array_index(refusals->list, Refusal, i).file_number == number; i++) {
            g_autofree char *text = refusal_text(&g_array_index(refusals->list, Refusal, i), source);
            g_string_append_printf(message, "%s%s", i > 0 ? "\n" : "", text);
        }
        source_free(source);
    }
    g_set_error_literal(error, REGSIM_ERROR,
                        refusals->files->pdata[0] != NULL ? REGSIM_ERROR_IN_FILE : REGSIM_ERROR_USAGE, message->str);
}
