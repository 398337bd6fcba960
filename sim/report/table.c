#include "sim/report/table.h"

#include <stdbool.h>
#include <string.h>

struct Table {
    char *alignment;
    guint columns;
    GPtrArray *cells;
};

Table *table_new(const char *alignment)
{
    Table *table = g_new(Table, 1);
    *table = (Table){g_strdup(alignment), (guint)strlen(alignment), g_ptr_array_new_with_free_func(g_free)};
    return table;
}

void table_free(Table *table)
{
    g_ptr_array_unref(table->cells);
    g_free(table->alignment);
    g_free(table);
}

void table_take(Table *table, char *text)
{
    g_ptr_array_add(table->cells, text);
}

void table_add(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    table_take(table, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void table_add_headings(Table *table, const char *names)
{
    g_auto(GStrv) headings = g_strsplit(names, ",", -1);
    for (char **heading = headings; *heading != NULL; heading++)
        table_add(table, "%s", *heading);
}

guint table_rows(const Table *table)
{
    return table->cells->len / table->columns - 1;
}

static bool is_number(const Table *table, guint cell)
{
    return table->alignment[cell % table->columns] == 'r';
}

static bool ends_row(const Table *table, guint cell)
{
    return cell % table->columns == table->columns - 1;
}

void table_append_text(const Table *table, const char *indent, GString *text)
{
    g_autofree long *widths = g_new0(long, table->columns);
    for (guint i = 0; i < table->cells->len; i++)
        widths[i % table->columns] = MAX(widths[i % table->columns], g_utf8_strlen(table->cells->pdata[i], -1));
    for (guint i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        const int padding = (int)(widths[i % table->columns] - g_utf8_strlen(cell, -1));
        g_string_append_printf(text, "%s%*s%s%*s", i % table->columns == 0 ? indent : "  ",
                               is_number(table, i) ? padding : 0, "", cell, is_number(table, i) ? 0 : padding, "");
        while (ends_row(table, i) && text->len > 0 && text->str[text->len - 1] == ' ')
            g_string_truncate(text, text->len - 1);
        g_string_append(text, ends_row(table, i) ? "\n" : "");
    }
}

void table_append_html(const Table *table, GString *html)
{
    g_string_append(html, "<table>\n");
    for (guint i = 0; i < table->cells->len; i++) {
        const char *tag = i / table->columns == 0 ? "th" : "td";
        g_autofree char *cell = g_markup_escape_text(table->cells->pdata[i], -1);
        g_string_append_printf(html, "%s<%s%s>%s</%s>%s", i % table->columns == 0 ? "<tr>" : "", tag,
                               is_number(table, i) ? " class='r'" : "", cell, tag, ends_row(table, i) ? "</tr>\n" : "");
    }
    g_string_append(html, "</table>\n");
}

void table_append_csv(const Table *table, GString *csv)
{
    for (guint i = 0; i < table->cells->len; i++) {
        g_autoptr(GString) cell = g_string_new(table->cells->pdata[i]);
        if (!is_number(table, i) && cell->len > 0 && strchr("=+-@\t\r", cell->str[0]) != NULL)
            g_string_prepend_c(cell, '\'');
        const char *quote = strpbrk(cell->str, ",\"\r\n") != NULL ? "\"" : "";
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_printf(csv, "%s%s%s%s", quote, cell->str, quote, ends_row(table, i) ? "\n" : ",");
    }
}
