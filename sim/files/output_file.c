#include "sim/files/output_file.h"

#include "model/support/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* What this command has named so far. */
static GHashTable *outputs; /* path -> option */
static GHashTable *inputs;  /* identity -> path */

static GHashTable *created(GHashTable **table)
{
    return *table = *table != NULL ? *table : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* The same for all names of a file, links included. NULL if it doesn't exist. */
static char *identity_of(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 ? g_strdup_printf("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT,
                                                        (guint64)status.st_dev, (guint64)status.st_ino)
                                      : NULL;
}

/* Likewise for a file that is yet to be made. */
static char *place_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *identity = identity_of(folder);
    return identity != NULL ? g_build_filename(identity, name, NULL) : g_canonicalize_filename(path, NULL);
}

static gboolean is_at_place(gpointer path, G_GNUC_UNUSED gpointer option, gpointer place)
{
    g_autofree char *own = place_of(path);
    return g_str_equal(own, place);
}

static bool is_taken(const char *path)
{
    g_autofree char *place = place_of(path);
    return g_hash_table_find(created(&outputs), is_at_place, place) != NULL;
}

static bool refuse(const char *option, const char *path, const char *cause, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s: cannot write '%s': %s", option, name, cause);
    return false;
}

void output_note(const char *option, const char *path)
{
    g_hash_table_insert(created(&outputs), g_strdup(path), g_strdup(option));
}

void output_note_input(const char *path)
{
    char *identity = path != NULL ? identity_of(path) : NULL;
    if (identity != NULL)
        g_hash_table_insert(created(&inputs), identity, g_filename_display_name(path));
}

bool outputs_spare_inputs(GError **error)
{
    GHashTableIter each;
    gpointer path = NULL;
    gpointer option = NULL;
    for (g_hash_table_iter_init(&each, created(&outputs)); g_hash_table_iter_next(&each, &path, &option);) {
        g_autofree char *identity = identity_of(path);
        const char *input = identity != NULL ? g_hash_table_lookup(created(&inputs), identity) : NULL;
        if (input != NULL) {
            g_autofree char *cause = g_strdup_printf("it would overwrite the input '%s'", input);
            return refuse(option, path, cause, error);
        }
    }
    return true;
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
    if (path == NULL)
        return true;
    const char *cause = obstacle(path, is_scenario);
    if (cause != NULL)
        return refuse(option, path, cause, error);
    output_note(option, path);
    return outputs_spare_inputs(error);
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
