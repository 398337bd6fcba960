/* A scenario's text, and messages that point into it. */
#pragma once

#include "model/support/error.h"

typedef struct {
    guint start, end; /* byte offsets */
} Span;

typedef struct {
    char *file;
    int line;
} SourceOrigin;

/* An array that owns its files' names. */
GArray *source_origins_new(void);

typedef struct {
    char *path;
    char *name; /* the path as UTF-8 */
    char *text;
    GArray *line_starts;
    GArray *origins; /* SourceOrigin, by line; NULL unless the lines come from elsewhere */
    GArray *c_lines; /* SourceOrigin, by line; NULL unless the scenario was imported */
} Source;

/* `text` is UTF-8 with "\n" line ends. */
Source *source_new(const char *path, const char *text);
void source_free(Source *source);

/* Adds a line of another file to a source that began empty. Returns its span, without the indentation. */
Span source_quote(Source *source, const char *file, int line, const char *text);

const char *source_file(const Source *source, Span span);
int source_line(const Source *source, Span span);

/* The C that the span's line was imported from; NULL if that isn't known. */
const SourceOrigin *source_c_line(const Source *source, Span span);

/* The same for the end of a message: " (from heat.c:7)", or "". */
char *source_c_line_remark(const Source *source, Span span);

/* Like the line, but counted in `text`, and so different for lines of different files. */
int source_row(const Source *source, Span span);
int source_column(const Source *source, Span span);

/* What the span covers, on one line. */
char *source_text(const Source *source, Span span);

/* The text of the line that the span starts on, cut short if it is long. */
char *source_line_text(const Source *source, Span span);

/* The span's line with a marker under it: two lines, without a final newline. */
char *source_excerpt(const Source *source, Span span);

/* Sets "file:line:column: error: message" and the excerpt. Further lines of `message` follow the excerpt. */
void source_set_error(const Source *source, Span span, const char *message, GError **error);

static inline Span span_join(Span first, Span last)
{
    return (Span){first.start, last.end};
}
