#include "sim/cli/c_inputs.h"

#include "sim/files/output_file.h"

#include <stdlib.h>

static void note_file(const char *path, char *const *folders, GHashTable *seen)
{
    char *real = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    g_autofree char *text = NULL;
    if (real == NULL || !g_hash_table_add(seen, real) || !g_file_get_contents(path, &text, NULL, NULL))
        return;
    output_note_input(path);
    g_autofree char *own_folder = g_path_get_dirname(path);
    g_autoptr(GRegex) directive = g_regex_new("#\\s*include\\s*[\"<]([^\">\n]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(directive, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *beside = g_build_filename(g_path_is_absolute(name) ? "" : own_folder, name, NULL);
        note_file(beside, folders, seen);
        for (char *const *folder = folders; folder != NULL && *folder != NULL; folder++) {
            g_autofree char *elsewhere = g_build_filename(*folder, name, NULL);
            note_file(elsewhere, folders, seen);
        }
    }
}

void c_note_inputs(char *const *files, char *const *folders)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (; *files != NULL; files++)
        note_file(*files, folders, seen);
}
