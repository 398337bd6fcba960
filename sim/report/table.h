/* Rows of words, laid out for a terminal, as HTML or as CSV. The first row is the heading. */
#pragma once

#include <glib.h>

typedef struct Table Table;

/* `alignment` has an 'l' or an 'r' for each column. */
Table *table_new(const char *alignment);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Each adds the next cell. The first takes its text. */
void table_take(Table *table, char *text);
void table_add(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A cell for each of the comma-separated names. */
void table_add_headings(Table *table, const char *names);

/* The heading aside. */
guint table_rows(const Table *table);

void table_append_text(const Table *table, const char *indent, GString *text);
void table_append_html(const Table *table, GString *html);

/* Cells of left-aligned columns are text, and are kept from being read as formulas. */
void table_append_csv(const Table *table, GString *csv);
