#include "sim/input/openmp/observer/directives.h"

#include "sim/input/symbols/functions.h"
#include "sim/input/symbols/source_files.h"

bool directive_above(uintptr_t code, CodeLine *found)
{
    g_autoptr(GRegex) directive = g_regex_new(
        "^\\s*(#\\s*pragma\\s+|[!c*]\\$)omp\\s+(parallel|for|do|loop|single|master|masked|sections|workshare)\\b",
        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GArray) lines = function_lines_at(code);
    for (guint i = 0; i < lines->len; i++) {
        const InlinedLine *inlined = &g_array_index(lines, InlinedLine, i);
        for (*found = inlined->line; found->line >= MAX(inlined->function_line, 1); found->line--) {
            const char *text = source_file_line(found->file, found->line);
            if (text != NULL && g_regex_match(directive, text, 0, NULL))
                return true;
        }
    }
    return false;
}

static bool continues(const char *text)
{
    return g_regex_match_simple("[\\\\&]\\s*$", text, G_REGEX_RAW, 0);
}

/* gfortran gives a directive's last line, and gcc its first. */
static char *whole_text(CodeLine line)
{
    GString *whole = g_string_new(NULL);
    while (continues(source_file_line(line.file, line.line - 1) ?: ""))
        line.line--;
    for (const char *text = "&"; continues(text); line.line++)
        g_string_append(whole, text = source_file_line(line.file, line.line) ?: "");
    return g_string_free(whole, FALSE);
}

char *directive_results(CodeLine line)
{
    g_autofree char *text = whole_text(line);
    g_autoptr(GRegex) clause = g_regex_new("\\b(?:reduction|lastprivate|linear)\\s*\\((?:[^:()]*:)?\\s*([\\w, ]*\\w)",
                                           G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GString *listed = g_string_new(NULL);
    for (g_regex_match(clause, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *names = g_match_info_fetch(match, 1);
        g_string_append_printf(listed, "%s%s", listed->len > 0 ? ", " : "", names);
    }
    return g_string_free(listed, listed->len == 0);
}

bool directive_flushes_in_loop(uintptr_t code)
{
    const CodeLine line = module_line_at(code);
    g_autofree char *text =
        g_strjoin("\n", source_file_line(line.file, line.line) ?: "", source_file_line(line.file, line.line + 1),
                  source_file_line(line.file, line.line + 2), NULL);
    return g_regex_match_simple("\\A[^\\n]*\\bwhile\\s*\\([^\\n]*[\\s{;]*(#\\s*pragma\\s+|!\\$)omp\\s+flush", text,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
