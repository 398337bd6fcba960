#include "sim/tune/editor.h"

#include <string.h>

/* Marks in the text as it is put together: where something was deleted, and a line break that may be a space. */
#define GAP "\x01"
#define SOFT_BREAK "\x02"

typedef struct {
    Span span;
    char *text;
} Edit;

struct Editor {
    const Source *source;
    const GArray *tokens;
    GArray *edits;
};

static void edit_clear(gpointer edit)
{
    g_free(((Edit *)edit)->text);
}

Editor *editor_new(const Source *source, const GArray *tokens)
{
    Editor *editor = g_new(Editor, 1);
    *editor = (Editor){.source = source, .tokens = tokens, .edits = g_array_new(FALSE, FALSE, sizeof(Edit))};
    g_array_set_clear_func(editor->edits, edit_clear);
    return editor;
}

void editor_free(Editor *editor)
{
    g_array_unref(editor->edits);
    g_free(editor);
}

static Span editor_span(const Editor *editor, guint token)
{
    return g_array_index(editor->tokens, Span, MIN(token, editor->tokens->len - 1));
}

guint editor_token_at(const Editor *editor, guint offset)
{
    guint first = 0;
    for (guint end = editor->tokens->len - 1; first < end;) {
        const guint middle = (first + end) / 2;
        if (editor_span(editor, middle).start < offset)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

bool editor_token_is(const Editor *editor, guint token, const char *symbol_or_keyword)
{
    const Span span = editor_span(editor, token);
    return span.end - span.start == strlen(symbol_or_keyword) &&
           g_ascii_strncasecmp(editor->source->text + span.start, symbol_or_keyword, span.end - span.start) == 0;
}

static int nesting_change(const Editor *editor, guint token)
{
    const char first = editor->source->text[editor_span(editor, token).start];
    return (first == '(' || first == '[' || first == '{') - (first == ')' || first == ']' || first == '}');
}

guint editor_closing(const Editor *editor, guint opening)
{
    guint token = opening;
    for (int depth = nesting_change(editor, token); depth > 0 && token < editor->tokens->len;)
        depth += nesting_change(editor, ++token);
    return token;
}

void editor_expression(const Editor *editor, Span span, guint *first, guint *last)
{
    *first = editor_token_at(editor, span.start);
    *last = editor_token_at(editor, span.end) - 1;
    while (editor_token_is(editor, *first - 1, "("))
        --*first;
    for (guint token = *first; token <= *last; token++)
        *last = MAX(*last, editor_closing(editor, token));
}

char *editor_text(const Editor *editor, guint first, guint last)
{
    GString *text = g_string_new(NULL);
    for (guint token = first; token <= last; token++) {
        const Span span = editor_span(editor, token);
        if (token > first && editor_span(editor, token - 1).end < span.start)
            g_string_append_c(text, ' ');
        g_string_append_len(text, editor->source->text + span.start, span.end - span.start);
    }
    return g_string_free(text, FALSE);
}

/* They are kept in order, and those at one place as they were made. */
static void add_edit(Editor *editor, Span span, char *taken)
{
    guint position = editor->edits->len;
    for (; position > 0; position--) {
        const Span other = g_array_index(editor->edits, Edit, position - 1).span;
        if (other.start < span.start || (other.start == span.start && other.end <= span.end))
            break;
    }
    g_array_insert_vals(editor->edits, position, &(Edit){.span = span, .text = taken}, 1);
}

void editor_delete(Editor *editor, guint first, guint last)
{
    Span span = span_join(editor_span(editor, first), editor_span(editor, last));
    while (span.start > 0 && editor->source->text[span.start - 1] == ' ')
        span.start--;
    add_edit(editor, span, g_strdup(GAP));
}

void editor_replace(Editor *editor, guint first, guint last, const char *text)
{
    add_edit(editor, span_join(editor_span(editor, first), editor_span(editor, last)), g_strdup(text));
}

void editor_append(Editor *editor, guint token, const char *text)
{
    const guint end = editor_span(editor, token).end;
    add_edit(editor, (Span){end, end}, g_strdup(text));
}

void editor_insert_statement(Editor *editor, guint before, const char *text)
{
    const guint start = editor_span(editor, before).start;
    add_edit(editor, (Span){start, start}, g_strconcat(text, SOFT_BREAK, NULL));
}

static guint indentation(const Editor *editor, guint token)
{
    const guint row = (guint)source_row(editor->source, editor_span(editor, token));
    return (guint)strspn(editor->source->text + g_array_index(editor->source->line_starts, guint, row - 1), " \t");
}

void editor_outdent(Editor *editor, guint first, guint last, guint level)
{
    const guint width = indentation(editor, first) - MIN(indentation(editor, first), indentation(editor, level));
    const char *text = editor->source->text;
    for (guint at = editor_span(editor, first).end; width > 0 && at < editor_span(editor, last).start; at++)
        if (text[at] == '\n' && strspn(text + at + 1, " \t") >= width)
            add_edit(editor, (Span){at + 1, at + 1 + width}, g_strdup(""));
}

/* One for each line of the original, with the marks. */
static GStrv edited_lines(const Editor *editor)
{
    const char *original = editor->source->text;
    g_autoptr(GString) text = g_string_new(NULL);
    guint at = 0;
    for (guint i = 0; i < editor->edits->len; i++) {
        const Edit *edit = &g_array_index(editor->edits, Edit, i);
        g_string_append_len(text, original + at, MAX(edit->span.start, at) - at);
        g_string_append(text, edit->text);
        for (at = MAX(at, edit->span.start); at < edit->span.end; at++)
            g_string_append(text, original[at] == '\n' ? "\n" GAP : "");
    }
    return g_strsplit(g_string_append(text, original + at)->str, "\n", -1);
}

/* NULL if nothing is left of it. */
static char *finished_line(const char *marked, bool keeps_lines)
{
    GString *line = g_string_new(marked);
    const bool is_gone = !keeps_lines && strstr(marked, GAP) != NULL && marked[strspn(marked, GAP " \t;")] == '\0';
    g_string_replace(line, GAP, "", 0);
    g_string_replace(line, SOFT_BREAK, keeps_lines ? " " : "\n", 0);
    return g_string_free(line, is_gone);
}

char *editor_result(const Editor *editor, bool keeps_lines)
{
    g_auto(GStrv) lines = edited_lines(editor);
    GString *text = g_string_new(NULL);
    for (char **marked = lines; *marked != NULL; marked++) {
        g_autofree char *line = finished_line(*marked, keeps_lines);
        if (line != NULL)
            g_string_append_printf(text, "%s%s", line, marked[1] != NULL ? "\n" : "");
    }
    return g_string_free(text, FALSE);
}

static bool is_among(const char *line, char **others)
{
    g_autofree char *bare = g_strstrip(g_strdup(line));
    for (; *others != NULL; others++) {
        g_autofree char *other = g_strstrip(g_strdup(*others));
        if (strcmp(bare, other) == 0)
            return true;
    }
    return *bare == '\0';
}

char *editor_changes(const Editor *editor)
{
    g_auto(GStrv) before = g_strsplit(editor->source->text, "\n", -1);
    g_auto(GStrv) after = edited_lines(editor);
    GString *text = g_string_new(NULL);
    for (guint row = 0; before[row] != NULL && after[row] != NULL; row++) {
        g_autofree char *finished = finished_line(after[row], false);
        g_auto(GStrv) parts = g_strsplit(finished != NULL ? finished : "", "\n", -1);
        if (!is_among(before[row], parts))
            g_string_append_printf(text, "%5u - %s\n", row + 1, before[row]);
        for (char **part = parts; *part != NULL; part++)
            if (!is_among(*part, (char *[]){before[row], NULL}))
                g_string_append_printf(text, "      + %s\n", *part);
    }
    return g_string_free(text, FALSE);
}
