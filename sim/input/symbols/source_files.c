#include "sim/input/symbols/source_files.h"

#include <glib.h>
#include <string.h>

static GPtrArray *read_lines(const char *file)
{
    GPtrArray *lines = g_ptr_array_new();
    char *text = NULL;
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(file, &text, NULL, NULL))
        return lines;
    while (text != NULL)
        g_ptr_array_add(lines, strsep(&text, "\n"));
    return lines;
}

const char *source_file_line(const char *file, int line)
{
    static GHashTable *by_file;
    if (file == NULL)
        return NULL;
    if (by_file == NULL)
        by_file = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(by_file, file))
        g_hash_table_insert(by_file, g_strdup(file), read_lines(file));
    const GPtrArray *lines = g_hash_table_lookup(by_file, file);
    return line >= 1 && (guint)line <= lines->len ? lines->pdata[line - 1] : NULL;
}

bool source_file_is_system(const char *file)
{
    return file == NULL || g_str_has_prefix(file, "/usr/include/") || g_str_has_prefix(file, "/usr/lib/") ||
           strstr(file, "/include/c++/") != NULL;
}
