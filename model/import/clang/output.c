/* printf and its kin. */
#include "model/import/clang/reader.h"

#include <string.h>

static void add_text(const Reader *reader, GPtrArray *items, const char *text, size_t length)
{
    char *words = g_strstrip(g_strdelimit(draft_own(reader->draft, g_strndup(text, length)), "\n\t", ' '));
    if (*words != '\0')
        g_ptr_array_add(items, (gpointer)term_worded(reader->draft, TERM_TEXT, TYPE_INT32, words));
}

static void add_argument(Reader *reader, GPtrArray *items, CXCursor argument, char conversion)
{
    if (!type_is_pointer(cursor_type(argument))) {
        const Term *value = read_value(reader, argument);
        const bool is_reread = conversion == 'u' && value->type == TYPE_INT32;
        g_ptr_array_add(items, (gpointer)(is_reread ? term_converted(reader->draft, value, TYPE_UINT32)
                                                    : term_without_implicit_casts(value)));
        return;
    }
    const Place pointer = read_pointer(reader, argument);
    const char *text = pointer.text;
    if (pointer.symbol != NULL && node_construct(reader->outer) != NULL)
        draft_refuse(reader->draft, "printing all of '%s' can't be translated inside an OpenMP construct",
                     pointer.symbol->name);
    add_text(reader, items, text != NULL ? text : "?", text != NULL ? strlen(text) : 1);
}

/* The format's words, with the values between them. Widths and precisions are dropped. */
static GPtrArray *read_items(Reader *reader, CXCursor call, unsigned next, bool has_format)
{
    GPtrArray *items = draft_list(reader->draft);
    const unsigned count = (unsigned)clang_Cursor_getNumArguments(call);
    const char *format = has_format ? read_pointer(reader, clang_Cursor_getArgument(call, next++)).text : NULL;
    while (format != NULL && *format != '\0') {
        const size_t words = strcspn(format, "%");
        const bool is_percent = g_str_has_prefix(format + words, "%%");
        add_text(reader, items, format, words + is_percent);
        format += words;
        if (*format == '\0')
            break;
        const size_t flags = strspn(format + 1, "-+ #'0123456789.*hlLqjzt");
        for (const char *end = format + 1 + flags; format < end; format++)
            if (*format == '*' && next < count)
                read_effects(reader, clang_Cursor_getArgument(call, next++));
        if (*format == 'n')
            draft_refuse(reader->draft, "%%n can't be translated");
        if (!is_percent && next < count)
            add_argument(reader, items, clang_Cursor_getArgument(call, next++), *format);
        format += *format != '\0';
    }
    for (; next < count; next++)
        add_argument(reader, items, clang_Cursor_getArgument(call, next), 's');
    return items;
}

static bool is_variable(const Term *term, G_GNUC_UNUSED gconstpointer data)
{
    return term->kind == TERM_UNKNOWN || (term->symbol != NULL && term->symbol->kind == SYMBOL_VARIABLE);
}

Result read_output(Reader *reader, CXCursor call, const char *name)
{
    Draft *draft = reader->draft;
    const bool has_stream = strcmp(name, "fprintf") == 0;
    const char *stream = has_stream ? read_pointer(reader, clang_Cursor_getArgument(call, 0)).text : "stdout";
    const unsigned format = strcmp(name, "snprintf") == 0 ? 2 : has_stream || strcmp(name, "sprintf") == 0;
    const GPtrArray *items = read_items(reader, call, format, strstr(name, "printf") != NULL);
    const Node *construct = node_construct(reader->outer);
    const bool is_threaded = construct != NULL && construct->kind != NODE_MASTER;
    const bool is_shown = !is_threaded && g_regex_match_simple("^(f?printf|puts)$", name, 0, 0) && stream != NULL &&
                          g_str_has_prefix(stream, "std");
    if (is_shown && items->len > 0)
        reader_add(reader, NODE_PRINT)->items = (GPtrArray *)items;
    if (!is_shown)
        reader_leave_out(reader, draft_text(draft, "%s()", name));
    /* What it reads can still race. */
    for (guint i = 0; !is_shown && construct != NULL && i < items->len; i++) {
        const Term *item = items->pdata[i];
        if (term_find(item, is_variable, NULL) != NULL)
            g_ptr_array_add(reader->block, node_bare_read(draft, reader->outer, item));
    }
    return (Result){.value =
                        term_worded(draft, TERM_UNKNOWN, TYPE_INT32, draft_text(draft, "what %s() returns", name))};
}
