/* regsim instrument */
#include "model/support/arguments.h"
#include "sim/cli/cli.h"
#include "sim/files/resources.h"
#include "sim/input/openmp/stream.h"
#include "sim/input/symbols/elf_file.h"

#include <string.h>
#include <sys/wait.h>

#define USAGE                                                                               \
    "Usage: regsim instrument COMPILER ARGUMENT...\n\n"                                     \
    "Runs gcc, g++ or gfortran so that the OpenMP program that it builds can be given to\n" \
    "'regsim exec', 'sweep' and 'test'. Use it for every compile and for the link:\n\n"     \
    "  regsim instrument gcc -fopenmp -O2 heat.c -o heat\n"                                 \
    "  make CC=\"regsim instrument gcc\"\n"

#define WRAPPER "__wrap_"
#define OTHER_COMPILERS "(^|/)((amd|arm)?[cf]lang|ic[cx]|icp[cx]|ifort|ifx|nv(c|fortran)|pg(cc|f))[^/]*$"
#define C_SOURCE "\\.(c|i|ii|cc|cp|cxx|cpp|CPP|c\\+\\+|C|h|hpp)$"
#define FORTRAN_SOURCE "(?i)\\.(f|for|ftn|fpp|f\\d\\d)$"

/* Another OpenMP runtime, another sanitizer, or a link without symbols or shared libraries. */
#define DROPPED                                                                                           \
    "^(-l[gi]?omp5?|.*/lib[gi]?omp5?\\.(so[.\\d]*|a)|-f(no-)?sanitize.*|-s|-Wl,(-s|--strip-all)|-static|" \
    "-static-(pie|libgfortran|libstdc\\+\\+)|-g0|-gsplit-dwarf|-flto.*)$"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool any_matches(const char *pattern, char *const *arguments)
{
    for (; *arguments != NULL; arguments++)
        if (matches(pattern, *arguments))
            return true;
    return false;
}

static bool names_a_file(char *const *arguments)
{
    for (; *arguments != NULL; arguments++)
        if (matches("^(-$|@)", *arguments) ||
            (**arguments != '-' && !matches("(^|[/-])(gcc|g\\+\\+|gfortran|cc|c\\+\\+)(-\\d+)?$", *arguments) &&
             g_file_test(*arguments, G_FILE_TEST_EXISTS)))
            return true;
    return false;
}

/* For the library's functions, the observer has a wrapper of each that it follows. */
static void add_compile_flags(GStrvBuilder *command, const GPtrArray *wrapped, bool is_fortran)
{
    g_autofree char *folder = resource_path("share/regsim/instrument");
    g_autofree char *plugins = resource_path(OBSERVER_FOLDER "/gcc");
    g_autofree char *header = g_strconcat(folder, "/calls.h", NULL);
    arguments_add(command, "-B", plugins, "-B", folder, "-specs=regsim-hooks.specs", "-specs=regsim-plugin.specs", "-g",
                  "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fstack-reuse=none", "-fno-inline-atomics",
                  "-fno-plt", "-mstringop-strategy=libcall");
    /* These would make accesses that the source doesn't, or drop them, or take their lines away. */
    arguments_add(command, "-fno-allow-store-data-races", "-fno-tree-loop-im", "-fno-hoist-adjacent-loads",
                  "-fno-tree-cselim", "-fno-tree-sink", "-fno-ipa-reference-addressable", "-U_FORTIFY_SOURCE");
    if (is_fortran)
        return;
    arguments_add(command, "-include", header, "-isystem", folder);
    for (guint i = 0; i < wrapped->len; i++) {
        g_autofree char *flag = g_strconcat("-fno-builtin-", wrapped->pdata[i], NULL);
        g_strv_builder_add(command, flag);
    }
}

static void add_link_flags(GStrvBuilder *command, const char *library, const GPtrArray *wrapped)
{
    g_autofree char *folder = g_path_get_dirname(library);
    arguments_add(command, "-Wl,--emit-relocs,--no-as-needed", "-Xlinker", library, "-Xlinker", "-rpath", "-Xlinker",
                  folder);
    for (guint i = 0; i < wrapped->len; i++) {
        g_autofree char *flag = g_strconcat("-Wl,--wrap=", wrapped->pdata[i], NULL);
        g_strv_builder_add(command, flag);
    }
}

static GPtrArray *wrapped_functions(const char *library)
{
    g_autoptr(GPtrArray) exported = elf_file_names(library, ELF_EXPORTS);
    GPtrArray *wrapped = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < exported->len; i++)
        if (g_str_has_prefix(exported->pdata[i], WRAPPER))
            g_ptr_array_add(wrapped, g_strdup((const char *)exported->pdata[i] + strlen(WRAPPER)));
    return wrapped;
}

/* The linker's own words for a missing entry point would suggest that a flag is missing. */
static int link_program(char **command)
{
    g_autofree char *errors = NULL;
    g_autoptr(GError) failure = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                      NULL, &errors, &status, &failure))
        return cli_become(command);
    g_autoptr(GRegex) missing =
        g_regex_new("undefined (?:reference to|symbol:) \\W{0,3}(" ENTRY_POINT_PATTERN ")", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (status == 0 || !g_regex_match(missing, errors, 0, &match)) {
        (void)fputs(errors, stderr);
        return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_BAD_INPUT;
    }
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *message = g_strdup_printf(MISSING_ENTRY_POINT, name);
    cli_say("error", message);
    return EXIT_BAD_INPUT;
}

static const char *objection_to(char *const *arguments, const GPtrArray *wrapped)
{
    if (*arguments == NULL || **arguments == '-' ||
        (matches(C_SOURCE, *arguments) || matches(FORTRAN_SOURCE, *arguments)))
        return "the compiler comes first, as in 'regsim instrument gcc -fopenmp -O2 heat.c -o heat'";
    if (matches(OTHER_COMPILERS, *arguments))
        return "only gcc, g++ and gfortran can be instrumented";
    return wrapped->len == 0 ? "this regsim has no " OBSERVER_LIBRARY ", which is built on x86-64 only" : NULL;
}

int command_instrument(char **arguments)
{
    arguments += 1 + (g_strcmp0(arguments[1], "--") == 0);
    if (*arguments != NULL && matches("^(--help|-h)$", *arguments))
        return cli_print_result(USAGE, 0);
    g_autofree char *library = resource_path(OBSERVER_FOLDER "/" OBSERVER_LIBRARY);
    g_autoptr(GPtrArray) wrapped = wrapped_functions(library);
    if (objection_to(arguments, wrapped) != NULL) {
        cli_say("error", objection_to(arguments, wrapped));
        return EXIT_BAD_INPUT;
    }
    if (!names_a_file(arguments + 1) || any_matches("^-(E|MM?)$", arguments))
        return cli_become(arguments);

    /* The observer must come before any library that it stands in for. */
    const bool links = !any_matches("^-(c|S|r|fsyntax-only)$", arguments);
    bool lacks_observer = links;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (char *const *argument = arguments; *argument != NULL; argument++) {
        if (lacks_observer && **argument == '-')
            add_link_flags(command, library, wrapped);
        lacks_observer &= **argument != '-';
        if (!matches(DROPPED, *argument))
            g_strv_builder_add(command, *argument);
    }
    if (lacks_observer)
        add_link_flags(command, library, wrapped);
    add_compile_flags(command, wrapped, any_matches(FORTRAN_SOURCE "|^(-x)?f(77|95)", arguments));
    g_auto(GStrv) argv = g_strv_builder_end(command);
    return links ? link_program(argv) : cli_become(argv);
}
