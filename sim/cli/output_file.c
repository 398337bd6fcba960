#include "sim/cli/output_file.h"

#include "model/support/error.h"

#include <errno.h>
#include <unistd.h>

/* Remembers the path, for the rest of this command. */
static bool is_taken(const char *path)
{
    static GHashTable *taken;
    taken = taken != NULL ? taken : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return !g_hash_table_add(taken, g_canonicalize_filename(path, NULL));
}

static const char *obstacle(const char *path, bool is_scenario)
{
    if (*path == '\0' || (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return "it is not an ordinary file";
    if (g_regex_match_simple(is_scenario ? "\\.[ch]\\z" : "\\.scn\\z", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return is_scenario ? "that is a C file's name" : "that is a scenario's name; is the output's missing?";
    if (is_taken(path))
        return "another option writes there too";
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *inside = g_build_filename(folder, ".", NULL);
    return access(inside, W_OK) == 0 ? NULL : g_strerror(errno);
}

static bool check(const char *option, const char *path, bool is_scenario, GError **error)
{
    const char *cause = path != NULL ? obstacle(path, is_scenario) : NULL;
    if (cause == NULL)
        return true;
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s: cannot write '%s': %s", option, name, cause);
    return false;
}

bool output_check(const char *option, const char *path, GError **error)
{
    return check(option, path, false, error);
}

bool output_check_scenario(const char *option, const char *path, GError **error)
{
    return check(option, path, true, error);
}

bool output_write(const char *option, const char *path, const char *contents, size_t size, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (g_file_set_contents(path, contents, (gssize)size, &failure))
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s: %s", option, failure->message);
    return false;
}
