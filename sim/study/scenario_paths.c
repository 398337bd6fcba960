#include "sim/study/scenario_paths.h"

#include "model/support/error.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    GPtrArray *files;
    GHashTable *seen; /* real paths, so that a link neither repeats a file nor makes a loop */
    GError **error;
} FolderSearch;

static gint compare_names(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

static bool visit(const FolderSearch *search, const char *path);

/* Names that start with a dot are editors' and version control's. */
static bool visit_folder(const FolderSearch *search, const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, search->error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name != '.' && (g_file_test(path, G_FILE_TEST_IS_DIR) ||
                             g_regex_match_simple("\\.scn\\z", name, G_REGEX_CASELESS | G_REGEX_RAW, 0)))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_names);
    bool ok = listing != NULL;
    for (guint i = 0; ok && i < paths->len; i++)
        ok = visit(search, paths->pdata[i]);
    return ok;
}

static bool visit(const FolderSearch *search, const char *path)
{
    char *real = realpath(path, NULL);
    /* A pipe has no path of its own. */
    real = real == NULL && g_file_test(path, G_FILE_TEST_EXISTS) ? strdup(path) : real;
    if (real == NULL) {
        g_set_error(search->error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "cannot read '%s': %s", path, g_strerror(errno));
        return false;
    }
    if (!g_hash_table_add(search->seen, real))
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return visit_folder(search, path);
    g_ptr_array_add(search->files, g_strdup(path));
    return true;
}

static bool find_files(char **paths, guint count, GPtrArray *files, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (guint i = 0; i < count; i++)
        if (!visit(&(FolderSearch){files, seen, error}, paths[i]))
            return false;
    if (files->len == 0)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "there is no scenario (*.scn) in '%s'", paths[0]);
    return files->len > 0;
}

GPtrArray *scenario_paths_find(char **paths, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (char **path = paths; *path != NULL; path++) {
        if (!find_files(path, 1, files, error))
            return NULL;
        g_ptr_array_set_size(files, 0);
    }
    return find_files(paths, g_strv_length(paths), files, error) ? g_steal_pointer(&files) : NULL;
}
