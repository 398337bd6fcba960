#include "tests/support/test.h"

char *source_tree_text(const char *name)
{
    g_autofree char *path = g_build_filename(REGSIM_SOURCE, name, NULL);
    char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        fail_msg("cannot read %s", path);
    return text;
}

static gint compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *scenario_files(const char *folder)
{
    g_autofree char *path = g_build_filename(REGSIM_SOURCE, folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(listing); name != NULL; name = g_dir_read_name(listing))
        if (g_str_has_suffix(name, ".scn"))
            g_ptr_array_add(files, g_build_filename(path, name, NULL));
    g_ptr_array_sort(files, compare_paths);
    assert_true(files->len > 0);
    return files;
}

GPtrArray *scenario_sample(guint stride)
{
    GPtrArray *files = scenario_files("scenarios");
    for (guint i = files->len; g_getenv("REGSIM_WHOLE_LIBRARY") == NULL && i-- > 0;)
        if (i % stride != 0)
            g_ptr_array_remove_index(files, i);
    return files;
}

guint32 trials(guint32 usual)
{
    const char *wanted = g_getenv("REGSIM_TRIALS");
    return wanted != NULL ? (guint32)g_ascii_strtoull(wanted, NULL, 10) : usual;
}

guint32 first_seed(void)
{
    const char *chosen = g_getenv("REGSIM_FIRST_SEED");
    return chosen != NULL ? (guint32)g_ascii_strtoull(chosen, NULL, 10) : 1;
}
