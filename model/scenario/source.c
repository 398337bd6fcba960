#include "model/scenario/source.h"

#include "model/scenario/c_lines.h"
#include "model/support/bisect.h"

#include <stdbool.h>
#include <string.h>

enum { SHOWN_BEFORE = 100, SHOWN_IN_ALL = 160 };

Source *source_new(const char *path, const char *text)
{
    Source *source = g_new(Source, 1);
    *source = (Source){.path = g_strdup(path),
                       .name = g_filename_display_name(path),
                       .text = g_strdup(text),
                       .line_starts = g_array_new(FALSE, FALSE, sizeof(guint)),
                       .c_lines = c_lines_read(text)};
    for (guint at = 0; at == 0 || text[at - 1] != '\0'; at++)
        if (at == 0 || text[at - 1] == '\n')
            g_array_append_val(source->line_starts, at);
    return source;
}

void source_free(Source *source)
{
    g_free(source->path);
    g_free(source->name);
    g_free(source->text);
    g_array_unref(source->line_starts);
    g_clear_pointer(&source->origins, g_array_unref);
    g_clear_pointer(&source->c_lines, g_array_unref);
    g_free(source);
}

static void origin_clear(gpointer origin)
{
    g_free(((SourceOrigin *)origin)->file);
}

GArray *source_origins_new(void)
{
    GArray *origins = g_array_new(FALSE, FALSE, sizeof(SourceOrigin));
    g_array_set_clear_func(origins, origin_clear);
    return origins;
}

Span source_quote(Source *source, const char *file, int line, const char *text)
{
    if (source->origins == NULL)
        source->origins = source_origins_new();
    g_array_append_vals(source->origins, &(SourceOrigin){g_filename_display_name(file), line}, 1);
    g_autofree char *before = source->text;
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(text, -1));
    source->text = g_strconcat(before, valid, "\n", NULL);
    const guint end = (guint)strlen(source->text);
    g_array_append_val(source->line_starts, end);
    return (Span){(guint)(strlen(before) + strspn(valid, " \t")), end - 1};
}

static const SourceOrigin *origin_of(const Source *source, Span span)
{
    return &g_array_index(source->origins, SourceOrigin, (guint)source_row(source, span) - 1);
}

const char *source_file(const Source *source, Span span)
{
    return source->origins != NULL ? origin_of(source, span)->file : source->name;
}

int source_line(const Source *source, Span span)
{
    return source->origins != NULL ? origin_of(source, span)->line : source_row(source, span);
}

const SourceOrigin *source_c_line(const Source *source, Span span)
{
    if (source->c_lines == NULL)
        return NULL;
    const SourceOrigin *origin = &g_array_index(source->c_lines, SourceOrigin, (guint)source_row(source, span) - 1);
    return origin->file != NULL ? origin : NULL;
}

char *source_c_line_remark(const Source *source, Span span)
{
    const SourceOrigin *origin = source_c_line(source, span);
    return origin != NULL ? g_strdup_printf(" (from %s:%d)", origin->file, origin->line) : g_strdup("");
}

int source_row(const Source *source, Span span)
{
    return (int)FIRST_WHERE(i, source->line_starts->len, g_array_index(source->line_starts, guint, i) > span.start);
}

static const char *line_start(const Source *source, Span span)
{
    return source->text + g_array_index(source->line_starts, guint, (guint)source_row(source, span) - 1);
}

int source_column(const Source *source, Span span)
{
    const char *start = line_start(source, span);
    return (int)g_utf8_strlen(start, source->text + span.start - start) + 1;
}

char *source_excerpt(const Source *source, Span span)
{
    const int hidden = MAX(0, source_column(source, span) - 1 - SHOWN_BEFORE);
    const char *marked = source->text + span.start;
    g_autoptr(GString) line = g_string_new(hidden > 0 ? "..." : "");
    g_autoptr(GString) marker = g_string_new(hidden > 0 ? "   " : "");

    const char *at = g_utf8_offset_to_pointer(line_start(source, span), hidden);
    for (int shown = 0;; shown++, at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        if (at <= marked)
            g_string_append_c(marker, at == marked ? '^' : ' ');
        if (character == '\0' || character == '\n' || shown == SHOWN_IN_ALL)
            break;
        if (at > marked && at < source->text + span.end)
            g_string_append_c(marker, '~');
        /* A tab would shift the marker, and other control characters could drive the terminal. */
        g_string_append_unichar(line, g_unichar_iscntrl(character) ? ' ' : character);
    }
    const bool cut = *at != '\0' && *at != '\n';
    return g_strdup_printf("%5d | %s%s\n      | %s", source_line(source, span), line->str, cut ? "..." : "",
                           marker->str);
}

void source_set_error(const Source *source, Span span, const char *message, GError **error)
{
    const char *notes = strchrnul(message, '\n');
    g_autofree char *excerpt = source_excerpt(source, span);
    g_autofree char *remark = source_c_line_remark(source, span);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_IN_FILE, "%s:%d:%d: error: %.*s%s\n%s%s", source_file(source, span),
                source_line(source, span), source_column(source, span), (int)(notes - message), message, remark,
                excerpt, notes);
    g_autofree char *cause = g_strndup(message, (gsize)(notes - message));
    error_set_position(error, (ErrorPosition){.line = source_line(source, span), .column = source_column(source, span)},
                       cause);
}

char *source_text(const Source *source, Span span)
{
    GString *text = g_string_new(NULL);
    for (guint at = span.start; at < span.end; at++)
        if (!g_ascii_isspace(source->text[at]))
            g_string_append_c(text, source->text[at]);
        else if (text->len > 0 && text->str[text->len - 1] != ' ')
            g_string_append_c(text, ' ');
    return g_string_free(text, FALSE);
}

char *source_line_text(const Source *source, Span span)
{
    enum { MAX_CHARACTERS = 100 };
    const guint start = g_array_index(source->line_starts, guint, (guint)source_row(source, span) - 1);
    g_autofree char *text = source_text(source, (Span){start, start + (guint)strcspn(source->text + start, "\n")});
    return g_utf8_strlen(text, -1) > MAX_CHARACTERS ? g_utf8_substring(text, 0, MAX_CHARACTERS)
                                                    : g_steal_pointer(&text);
}
