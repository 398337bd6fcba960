#include "sim/input/import/draft.h"

#include <string.h>

Draft *draft_new(GPtrArray *notes)
{
    Draft *draft = g_new0(Draft, 1);
    draft->notes = notes;
    draft->refusals = refusals_new();
    draft->blocks = g_ptr_array_new_with_free_func(g_free);
    draft->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    draft->tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    draft->body = draft_list(draft);
    draft->symbols = draft_list(draft);
    draft->agreements = draft_list(draft);
    draft->assumptions = draft_list(draft);
    return draft;
}

void draft_free(Draft *draft)
{
    g_ptr_array_unref(draft->tables);
    g_ptr_array_unref(draft->lists);
    g_ptr_array_unref(draft->blocks);
    refusals_free(draft->refusals);
    g_free(draft);
}

gpointer draft_own(Draft *draft, gpointer taken)
{
    enum { MAX_PIECES = 2000000 };
    g_ptr_array_add(draft->blocks, taken);
    if (draft->blocks->len == MAX_PIECES) {
        draft->is_given_up = true;
        draft_refuse(draft, "the program is too large once its calls are inlined");
    }
    return taken;
}

GPtrArray *draft_list(Draft *draft)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(draft->lists, list);
    return list;
}

GHashTable *draft_table(Draft *draft)
{
    GHashTable *table = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(draft->tables, table);
    return table;
}

const char *draft_text(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return draft_own(draft, text);
}

bool draft_attempt(Draft *draft, void (*work)(gpointer data), gpointer data)
{
    jmp_buf own;
    jmp_buf *const outer = draft->attempt;
    draft->attempt = &own;
    if (setjmp(own) == 0) {
        work(data);
        draft->attempt = outer;
        return true;
    }
    draft->attempt = outer;
    if (draft->is_given_up && outer != NULL)
        draft_abandon(draft);
    return false;
}

void draft_abandon(Draft *draft)
{
    longjmp(*draft->attempt, 1);
}

G_GNUC_PRINTF(2, 0) static void list_refusal(const Draft *draft, const char *format, va_list arguments)
{
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    refusals_add(draft->refusals, draft->at, reason);
}

void draft_object(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    list_refusal(draft, format, arguments);
    va_end(arguments);
}

void draft_refuse(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    list_refusal(draft, format, arguments);
    va_end(arguments);
    draft_abandon(draft);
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
