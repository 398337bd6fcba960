/* regsim import */
#include "sim/input/import/import.h"

#include "sim/cli/c_inputs.h"
#include "sim/cli/cli.h"
#include "sim/files/output_file.h"
#include "sim/files/resources.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define INSTRUMENT_HINT "build it with 'regsim instrument %s -fopenmp ...' and run that with 'regsim exec'"

/* The compiler for a file that isn't C; else NULL. */
static const char *other_compiler(const char *path)
{
    if (g_regex_match_simple("\\.(C|(?i:cc|cpp|cxx|c\\+\\+|hpp|hh))\\z", path, G_REGEX_RAW, 0))
        return "g++";
    return g_regex_match_simple("\\.(f|for|ftn|fpp|f77|f90|f95|f03|f08)\\z", path, G_REGEX_RAW | G_REGEX_CASELESS, 0)
               ? "gfortran"
               : NULL;
}

static ImportFunction *load_importer(GError **error)
{
    g_autofree char *path = resource_path("lib/regsim/import.so");
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (module != NULL)
        return (ImportFunction *)dlsym(module, "import_c");
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "'import' needs libclang 19; install libclang1-19 (%s)",
                    dlerror());
    else
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "this regsim was built without libclang; install libclang-19-dev and build it again");
    return NULL;
}

static bool check_request(char **files, char **folders, const char *output, GError **error)
{
    if (files == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "no C file given; see 'regsim import --help'");
        return false;
    }
    for (char **file = files; *file != NULL; file++) {
        if (other_compiler(*file) != NULL) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "'import' takes only C, not '%s'; " INSTRUMENT_HINT,
                        *file, other_compiler(*file));
            return false;
        }
    }
    c_note_inputs(files, folders);
    return output_check_scenario("-o", output, error);
}

static int import(const ImportRequest *request, const char *output)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    ImportFunction *translate = load_importer(&error);
    g_autofree char *text = translate != NULL ? translate(request, notes, &error) : NULL;
    if (g_error_matches(error, REGSIM_ERROR, REGSIM_ERROR_IN_FILE)) {
        const int status = cli_fail(error);
        g_autofree char *hint = g_strdup_printf("the program needs no translation if you " INSTRUMENT_HINT, "gcc");
        cli_say("hint", hint);
        return status;
    }
    if (text == NULL || (output != NULL && !output_write("-o", output, text, strlen(text), &error)))
        return cli_fail(error);
    for (guint i = 0; i < notes->len; i++)
        (void)fprintf(stderr, "%s\n", (const char *)notes->pdata[i]);
    return output == NULL ? cli_print_result(text, 0) : 0;
}

int command_import(char **arguments)
{
    g_auto(GStrv) files = NULL, folders = NULL, definitions = NULL;
    g_autofree char *output = NULL, *function = NULL;
    gboolean parallelize = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the scenario there, and not to standard output",
         "FILE"},
        {"include", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &folders, "Look for headers there too", "FOLDER"},
        {"define", 'D', 0, G_OPTION_ARG_STRING_ARRAY, &definitions, "Define a macro", "NAME[=VALUE]"},
        {"function", 0, 0, G_OPTION_ARG_STRING, &function, "Follow this function, and not main", "NAME"},
        {"parallelize", 0, 0, G_OPTION_ARG_NONE, &parallelize, "Make the outermost loops without dependences parallel",
         NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, NULL, "FILE.c..."},
        {0},
    };
    g_set_prgname("regsim import");
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Translates a C program with OpenMP loops into a scenario.");

    g_autoptr(GError) error = NULL;
    if (!command_line_parse_entries(context, entries, arguments, &error) ||
        !check_request(files, folders, output, &error))
        return cli_fail(error);
    return import(&(ImportRequest){.path = files[0],
                                   .other_files = files + 1,
                                   .include_folders = folders,
                                   .definitions = definitions,
                                   .function = function,
                                   .parallelize = parallelize},
                  output);
}
