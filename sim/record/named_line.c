#include "sim/record/named_line.h"

#include <string.h>

bool named_line_read(const char *option, const char *typed, bool takes_turn, NamedLine *named, GError **error)
{
    *named = (NamedLine){.option = option, .typed = typed, .turn = 1};
    if (typed == NULL)
        return true;
    const char *colon = strrchr(typed, ':');
    g_auto(GStrv) numbers = g_strsplit(colon != NULL ? colon + 1 : typed, "@", 2);
    gint64 line = 0;
    if (numbers[0] == NULL || !g_ascii_string_to_signed(numbers[0], 10, 0, G_MAXINT, &line, NULL) ||
        (numbers[1] != NULL &&
         (!takes_turn || !g_ascii_string_to_signed(numbers[1], 10, 1, G_MAXINT64, &named->turn, NULL)))) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s takes %s, not '%s'", option,
                    takes_turn ? "[FILE:]LINE[@K] with K from 1, such as 12 or heat.c:12@2"
                               : "[FILE:]LINE, such as 12 or heat.c:12",
                    typed);
        return false;
    }
    named->line = (int)line;
    named->file_length = colon != NULL ? (size_t)(colon - typed) : 0;
    return true;
}

static bool ends_path(const char *path, const char *end)
{
    g_autofree char *whole = g_strconcat("/", path, NULL);
    g_autofree char *tail = g_strconcat(*end == '/' ? "" : "/", g_str_has_prefix(end, "./") ? end + 2 : end, NULL);
    return g_str_has_suffix(whole, tail);
}

static bool is_at(const NamedLine *named, const char *path, int line)
{
    g_autofree char *file = g_strndup(named->typed, named->file_length);
    return line == named->line && (*file == '\0' || ends_path(path, file) || ends_path(file, path));
}

bool named_line_is_at(const NamedLine *named, const Source *source, Span span)
{
    if (named->typed == NULL)
        return false;
    const SourceOrigin *origin = named->file_length > 0 ? source_c_line(source, span) : NULL;
    return is_at(named, source_file(source, span), source_line(source, span)) ||
           (origin != NULL && is_at(named, origin->file, origin->line));
}

static char *describe_nearest(const NamedLine *named, const Listing *listing)
{
    int before = 0;
    int after = G_MAXINT;
    for (guint id = 0; id < listing->sites->len; id++) {
        const Span span = listing_site(listing, id)->span;
        NamedLine same_file = *named;
        same_file.line = source_line(listing->source, span);
        if (span.end == 0 || !is_at(&same_file, source_file(listing->source, span), same_file.line))
            continue;
        before = same_file.line < named->line ? MAX(before, same_file.line) : before;
        after = same_file.line > named->line ? MIN(after, same_file.line) : after;
    }
    if (before > 0 && after < G_MAXINT)
        return g_strdup_printf("; the nearest are at lines %d and %d", before, after);
    return before > 0 || after < G_MAXINT ? g_strdup_printf("; the nearest is at line %d", before > 0 ? before : after)
                                          : g_strdup("");
}

bool named_line_check(const NamedLine *named, const Listing *listing, GError **error)
{
    const char *file = NULL;
    for (guint id = 0; named->typed != NULL && id < listing->sites->len; id++) {
        const Span span = listing_site(listing, id)->span;
        if (span.end == 0 || !named_line_is_at(named, listing->source, span))
            continue;
        const char *own = source_file(listing->source, span);
        if (file != NULL && strcmp(file, own) != 0) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                        "%s %s: both %s and %s have a construct there; name the file too", named->option, named->typed,
                        file, own);
            return false;
        }
        file = own;
    }
    if (named->typed == NULL || file != NULL)
        return true;
    g_autofree char *nearest = describe_nearest(named, listing);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s %s: no construct starts there%s", named->option,
                named->typed, nearest);
    return false;
}
