#include "sim/cli/output_file.h"

#include "model/support/error.h"

#include <errno.h>
#include <unistd.h>

bool output_check(const char *option, const char *path, GError **error)
{
    if (path == NULL)
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *inside = g_build_filename(folder, ".", NULL);
    const bool is_special =
        *path == '\0' || (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
    if (!is_special && access(inside, W_OK) == 0)
        return true;
    const char *cause = is_special ? "it is not an ordinary file" : g_strerror(errno);
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s: cannot write '%s': %s", option, name, cause);
    return false;
}

bool output_write(const char *option, const char *path, const char *contents, size_t size, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (g_file_set_contents(path, contents, (gssize)size, &failure))
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s: %s", option, failure->message);
    return false;
}
