#include "model/scenario/c_lines.h"

#include <stdbool.h>
#include <string.h>

/* "# line 7", "# fill.c, line 7" or either with ": remark", after code whose strings may hold a '#'. */
#define MARK "^(?:[^\"#]++|\"(?:[^\"\\\\]++|\\\\.)*+\")*+# (?:(?!line \\d+:)(.+?), )?line (\\d{1,9})(?::|\\s*$)"

typedef struct {
    size_t indentation;
    SourceOrigin origin;
} Enclosing;

static char *title_file(const char *text)
{
    g_autoptr(GRegex) title = g_regex_new("^# \\S+\\(\\) of (.+)" IMPORTED_BY "$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(title, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static SourceOrigin marked_origin(const GMatchInfo *match, const char *main_file)
{
    g_autofree char *file = g_match_info_fetch(match, 1);
    g_autofree char *line = g_match_info_fetch(match, 2);
    return (SourceOrigin){.file = g_strdup(*file != '\0' ? file : main_file),
                          .line = (int)g_ascii_strtoll(line, NULL, 10)};
}

/* A line without a mark of its own has that of the nearest line that it is indented under. */
GArray *c_lines_read(const char *text)
{
    g_autofree char *main_file = strstr(text, IMPORTED_BY) != NULL ? title_file(text) : NULL;
    if (main_file == NULL)
        return NULL;
    g_autoptr(GRegex) mark = g_regex_new(MARK, 0, 0, NULL);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Enclosing));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GArray *origins = source_origins_new();
    for (char **line = lines; *line != NULL; line++) {
        Enclosing own = {.indentation = strspn(*line, " \t")};
        const bool is_blank = (*line)[own.indentation] == '\0';
        while (!is_blank && open->len > 0 &&
               g_array_index(open, Enclosing, open->len - 1).indentation >= own.indentation)
            g_array_set_size(open, open->len - 1);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(mark, *line, 0, &match)) {
            own.origin = marked_origin(match, main_file);
            g_array_append_val(open, own);
        } else if (open->len > 0) {
            own.origin = g_array_index(open, Enclosing, open->len - 1).origin;
            own.origin.file = g_strdup(own.origin.file);
        }
        g_array_append_val(origins, own.origin);
    }
    return origins;
}
