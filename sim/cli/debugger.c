#include "sim/cli/debugger.h"

#include "model/support/arguments.h"
#include "sim/cli/cli.h"
#include "sim/files/resources.h"

#include <string.h>

int debugger_start(char *const *arguments)
{
    g_autofree char *script = resource_path("share/regsim/regsim-gdb.py");
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    arguments_add(command, "gdb", "-q", "-x", script, "-ex", "regsim start", "--args", self);
    for (bool is_dropped = false; *arguments != NULL; arguments++) {
        if (is_dropped || strcmp(*arguments, "--gdb") != 0)
            g_strv_builder_add(command, *arguments);
        else
            is_dropped = true;
    }
    g_auto(GStrv) argv = g_strv_builder_end(command);
    return cli_become(argv);
}
