#include "model/import/draft.h"

#include "model/scenario/source.h"
#include "model/support/text_file.h"

#include <string.h>

Draft *draft_new(GPtrArray *notes, GError **error)
{
    Draft *draft = g_new0(Draft, 1);
    draft->notes = notes;
    draft->error = error;
    draft->blocks = g_ptr_array_new_with_free_func(g_free);
    draft->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    draft->body = draft_list(draft);
    draft->symbols = draft_list(draft);
    draft->agreements = draft_list(draft);
    draft->assumptions = draft_list(draft);
    return draft;
}

void draft_free(Draft *draft)
{
    g_ptr_array_unref(draft->lists);
    g_ptr_array_unref(draft->blocks);
    g_free(draft);
}

gpointer draft_own(Draft *draft, gpointer taken)
{
    enum { MAX_PIECES = 2000000 };
    g_ptr_array_add(draft->blocks, taken);
    if (draft->blocks->len == MAX_PIECES)
        draft_refuse(draft, "the program is too large once its calls are inlined");
    return taken;
}

GPtrArray *draft_list(Draft *draft)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(draft->lists, list);
    return list;
}

const char *draft_text(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return draft_own(draft, text);
}

static void set_error_at(const Origin *at, const char *reason, GError **error)
{
    g_autofree char *text = text_file_read(at->file, "C file", NULL);
    Source *source = source_new(at->file, text != NULL ? text : "");
    if ((guint)at->line <= source->line_starts->len && text != NULL) {
        const char *line = text + g_array_index(source->line_starts, guint, at->line - 1);
        const char *start = g_utf8_find_prev_char(line, line + MIN((size_t)at->column, strcspn(line, "\n")));
        const guint offset = (guint)((start != NULL ? start : line) - text);
        source_set_error(source, (Span){offset, offset}, reason, error);
    } else {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_IN_FILE, "%s:%d: error: %s", at->file, at->line, reason);
    }
    source_free(source);
}

void draft_refuse(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (draft->at.file != NULL)
        set_error_at(&draft->at, reason, draft->error);
    else
        g_set_error_literal(draft->error, REGSIM_ERROR, REGSIM_ERROR_USAGE, reason);
    g_free(reason);
    longjmp(draft->refused, 1);
}

void draft_note(Draft *draft, const char *text)
{
    const char *note = draft_text(draft, "%s:%d: note: %s", draft->at.file, draft->at.line, text);
    if (!g_ptr_array_find_with_equal_func(draft->notes, note, g_str_equal, NULL))
        g_ptr_array_add(draft->notes, g_strdup(note));
}

Symbol *symbol_new(Draft *draft, const char *name, ElementType type, const Node *scope)
{
    Symbol *symbol = DRAFT_NEW(draft, Symbol);
    *symbol = (Symbol){.name = name, .origin = draft->at, .type = type, .scope = scope};
    g_ptr_array_add(draft->symbols, symbol);
    return symbol;
}

Symbol *symbol_copy(Draft *draft, const Symbol *original, const Node *scope)
{
    Symbol *copy = symbol_new(draft, original->name, original->type, scope);
    copy->origin = original->origin;
    copy->is_bookkeeping = original->is_bookkeeping;
    copy->has_separate_rows = original->has_separate_rows;
    copy->dims = original->dims;
    memcpy(copy->extent, original->extent, sizeof copy->extent);
    return copy;
}

bool symbol_is_local_to(const Symbol *symbol, const Node *node)
{
    const Node *scope = symbol->scope;
    while (scope != NULL && scope != node)
        scope = scope->outer;
    return scope != NULL;
}
