#include "sim/files/dump.h"

#include "model/element/npy.h"
#include "sim/files/output_file.h"

#include <errno.h>

char *dump_path(const char *folder, const Variable *variable)
{
    return variable->top_level ? g_strdup_printf("%s/%s.npy", folder, variable->name) : NULL;
}

static bool dump_variable(const Variable *variable, const Layout *layout, const char *values, const char *folder,
                          GError **error)
{
    g_autoptr(GString) file = npy_encode(variable->type, layout, values);
    g_autofree char *path = dump_path(folder, variable);
    return output_write("--dump", path, file->str, file->len, error);
}

bool dump_variables(const Instance *instance, const Frame *frame, const char *folder, GError **error)
{
    for (guint id = 0; id < instance->scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(instance->scenario, id);
        if (variable->top_level && !dump_variable(variable, &instance->layout[id], frame->base[id], folder, error))
            return false;
    }
    return true;
}

bool dump_make_folder(const char *folder, GError **error)
{
    if (folder == NULL || g_mkdir_with_parents(folder, 0777) == 0)
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--dump: cannot make the folder '%s': %s", folder,
                g_strerror(errno));
    return false;
}
