#include "sim/input/program.h"

#include "sim/input/api/program.h"
#include "sim/input/openmp/program.h"
#include "sim/input/openmp/stream.h"
#include "sim/input/symbols/elf_file.h"

static bool needs_library(const char *path, const char *pattern)
{
    g_autoptr(GPtrArray) libraries = elf_file_names(path, ELF_LIBRARIES);
    for (guint i = 0; i < libraries->len; i++)
        if (g_regex_match_simple(pattern, libraries->pdata[i], G_REGEX_RAW, 0))
            return true;
    return false;
}

json_t *run_program(char *const *arguments, const RunOptions *options, GError **error)
{
    g_autofree char *name = g_filename_display_name(arguments[0]);
    const bool is_observed = elf_file_has(arguments[0], ELF_LIBRARIES, OBSERVER_LIBRARY);
    if (!is_observed && needs_library(arguments[0], "^lib[gi]?omp5?\\.so") && !needs_library(arguments[0], "^libstep"))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "'%s' is an OpenMP program that was not instrumented; compile and link it again with "
                    "'regsim instrument' before the compiler's name",
                    name);
    else if (is_observed ? options->times_work : options->given.sequential_time)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "'%s' is %s program, so give %s", name,
                    is_observed ? "an OpenMP" : "not an OpenMP",
                    is_observed ? "--sequential-time in place of --time-work"
                                : "--time-work in place of --sequential-time");
    else
        return (is_observed ? run_openmp_program : run_step_program)(arguments, options, error);
    return NULL;
}
