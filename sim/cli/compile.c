/* regsim cc and regsim fc */
#include "model/support/arguments.h"
#include "sim/cli/cli.h"
#include "sim/files/resources.h"

#include <string.h>

typedef struct {
    const char *command, *for_simulation, *for_real, *own_flag;
} Compiler;

/* Those that sim/input/api/private/fortran_random.c stands in for. */
static const char *const fortran_generators[] = {
    "random_r4",   "random_r8",      "random_r10",     "random_r16",  "arandom_r4", "arandom_r8", "arandom_r10",
    "arandom_r16", "random_seed_i4", "random_seed_i8", "random_init", "rand",       "irand",      "srand"};

static bool has_any(char **arguments, const char *pattern)
{
    for (; *arguments != NULL; arguments++)
        if (g_regex_match_simple(pattern, *arguments, G_REGEX_RAW, 0))
            return true;
    return false;
}

/* smpif90 would call the output ".o". */
static char *default_output(char **arguments, bool links)
{
    for (; !links && *arguments != NULL; arguments++) {
        g_autofree char *name = g_path_get_basename(*arguments);
        if (g_regex_match_simple("\\.f(or|\\d\\d)?\\z", name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return g_strdup_printf("%.*s.o", (int)(strrchr(name, '.') - name), name);
    }
    return g_strdup("a.out");
}

static void add_libraries(GStrvBuilder *command, bool is_real)
{
    g_autofree char *folder = resource_path("lib");
    arguments_add(command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder, is_real ? "-lstep" : "-lstep-smpi",
                  "-lm");
    if (is_real)
        return;
    /* A rank must find its own globals, not the C library's of the same name; and regsim must hear of its heap. */
    g_strv_builder_add(command, "-Wl,-Bsymbolic,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free");
    g_autofree char *own = resource_path("lib/regsim");
    arguments_add(command, "-Wl,--entry=regsim_direct_start", "-L", own, "-ldirect-start");
    /* And it must have its own state where libraries keep one for a process. */
    arguments_add(command, "-lprivate-state");
    for (size_t i = 0; i < G_N_ELEMENTS(fortran_generators); i++) {
        g_autofree char *wrap = g_strconcat("-Wl,--wrap=_gfortran_", fortran_generators[i], NULL);
        g_strv_builder_add(command, wrap);
    }
}

static int compile(const Compiler *compiler, char **arguments)
{
    const bool is_real = g_strv_contains((const char *const *)arguments, "--mpi");
    const bool has_mpi = *compiler->for_real != '\0';
    arguments += g_strcmp0(*arguments, "--mpi") == 0;
    if (*arguments == NULL || strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0) {
        g_autofree char *help = g_strdup_printf("Usage: regsim %s [--mpi] ARGUMENT...\n\n"
                                                "Runs %s with the STEP API's header and library, for 'regsim exec'.\n"
                                                "With --mpi it runs %s, for mpirun.\n",
                                                compiler->command, compiler->for_simulation,
                                                has_mpi ? compiler->for_real : "a real MPI's compiler");
        if (*arguments == NULL)
            cli_say("error", "nothing to compile; see --help");
        return *arguments == NULL ? EXIT_BAD_INPUT : cli_print_result(help, 0);
    }
    if (is_real && !has_mpi) {
        cli_say("error", "--mpi needs libstep, and this regsim was built without an MPI");
        return EXIT_BAD_INPUT;
    }
    const bool links = !has_any(arguments, "^-(c|S|E|MM?|fsyntax-only)\\z");
    g_autofree char *headers = resource_path("include");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    arguments_add(command, is_real ? compiler->for_real : compiler->for_simulation, "-I", headers, compiler->own_flag);
    /* Reports find a call's line from the address that it returns to. */
    if (!is_real)
        arguments_add(command, "-g", "-fno-optimize-sibling-calls");
    for (char **argument = arguments; *argument != NULL; argument++) {
        if (!is_real && strcmp(*argument, "-fopenmp") == 0)
            cli_say("warning", "-fopenmp is left out, since a simulated rank has one thread");
        else if (strcmp(*argument, "--mpi") != 0)
            g_strv_builder_add(command, *argument);
    }
    g_autofree char *output = default_output(arguments, links);
    if (strcmp(compiler->command, "fc") == 0 && !is_real && !has_any(arguments, "^-o"))
        arguments_add(command, "-o", output);
    if (links)
        add_libraries(command, is_real);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    return cli_become(argv);
}

int command_cc(char **arguments)
{
    return compile(&(Compiler){.command = "cc",
                               .for_simulation = "smpicc",
                               .for_real = REGSIM_MPICC,
                               .own_flag = "-DSMPI_NO_OVERRIDE_MALLOC"},
                   arguments + 1);
}

int command_fc(char **arguments)
{
    return compile(&(Compiler){.command = "fc",
                               .for_simulation = "smpif90",
                               .for_real = REGSIM_MPIFC,
                               .own_flag = "-fallow-argument-mismatch"},
                   arguments + 1);
}
