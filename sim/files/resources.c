#include "sim/files/resources.h"

#include <glib.h>

/* The build folder is laid out like an installation, but that the commands are at its top. */
char *resource_path(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *path = g_build_filename(folder, g_str_has_suffix(folder, "/bin") ? ".." : ".", name, NULL);
    return g_canonicalize_filename(path, NULL);
}
