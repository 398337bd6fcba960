#include "model/support/spelling.h"
#include "sim/cli/cli.h"
#include "sim/tune/estimate.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *usage, *summary;
    int (*run)(char **arguments);
} commands[] = {
    {"run", "run FILE", "Simulate and verify one scenario", command_run},
    {"explain", "explain FILE", "Show regions, messages and optimisations by source line", command_explain},
    {"test", "test PATH...", "Verify scenarios or a program on several rank counts, to gate CI", command_test},
    {"prove", "prove FILE", "Prove a scenario for all sizes and ranks, or give a failing run", command_prove},
    {"sweep", "sweep FILE...", "Study how scenarios or a program scale, and compare variants", command_sweep},
    {"tune", "tune FILE", "Search for the fastest grid, mapping, tiles and parameters", command_tune},
    {"instrument", "instrument CC...", "Compile and link an OpenMP program, in C, C++ or Fortran", command_instrument},
    {"exec", "exec PROGRAM", "Simulate and verify a program that instrument, cc or fc has built", command_exec},
    {"cc", "cc ARGUMENT...", "Compile and link C that is written against the STEP API", command_cc},
    {"fc", "fc ARGUMENT...", "Likewise for Fortran", command_fc},
    {"import", "import FILE.c", "Translate OpenMP C into a scenario", command_import},
};

static int print_help(void)
{
    g_autoptr(GString) help = g_string_new("Usage: regsim COMMAND [OPTION...]\n\n"
                                           "Tells whether a distributed array program communicates correctly, and how\n"
                                           "long it would take, by running it on a simulated cluster.\n\nCommands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(help, "  %-18s%s\n", commands[i].usage, commands[i].summary);
    g_string_append(help, "\nOptions:\n"
                          "  -h, --help        Show this; after a command, show its options\n"
                          "  --version         Show the version\n\n"
                          "To begin with an OpenMP program:\n"
                          "    regsim instrument gcc -fopenmp -O2 heat.c -o heat\n"
                          "    regsim sweep -n 1,4,16,64 --html study.html -- ./heat 1024\n\n"
                          "Exit status: 0 verified, 1 violation, 2 bad usage or input, 3 no verdict.\n");
    return cli_print_result(help->str, 0);
}

/* For the shell's completion. `spelling` is as "--protocol" or "-p". */
static int print_choices(const char *spelling)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const Option *option = option_table; option < option_table + OPTION_ROWS; option++) {
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        const char letter[] = {'-', option->letter, '\0'};
        const bool is_meant = strcmp(spelling, name) == 0 || (option->letter != 0 && strcmp(spelling, letter) == 0);
        for (const char *const *choice = option->choices; is_meant && choice != NULL && *choice != NULL; choice++)
            g_string_append_printf(text, "%s\n", *choice);
    }
    return cli_print_result(text->str, 0);
}

static char *describe_unknown_command(const char *given)
{
    if (g_str_has_suffix(given, ".scn"))
        return g_strdup_printf("a command comes first: regsim run %s", given);
    const char *names[G_N_ELEMENTS(commands)];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i].name;
    const char *nearest = spelling_nearest(given, names, G_N_ELEMENTS(names));
    return nearest != NULL ? g_strdup_printf("there is no command '%s'; did you mean '%s'?", given, nearest)
                           : g_strdup_printf("there is no command '%s'; see 'regsim --help'", given);
}

/* Else the next file to be opened would take a closed stream's number. Writing to such a stream still fails. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    /* Only the character set: numbers are read and written the same way everywhere. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    /* If a parent left this ignored, the simulation's exit status would be lost. */
    (void)signal(SIGCHLD, SIG_DFL);
    if (argc > 1 && strcmp(argv[1], "--json-errors") == 0) {
        cli_give_errors_as_json();
        argc--;
        argv++;
    }
    const char *first = argc > 1 ? argv[1] : "";
    for (size_t i = 0; argc == 3 && strcmp(first, "help") == 0 && i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[2], commands[i].name) == 0)
            return commands[i].run((char *[]){argv[2], "--help", NULL});
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0)
        return print_help();
    if (strcmp(first, "--version") == 0)
        return cli_print_result("regsim " REGSIM_VERSION "\n", 0);
    if (strcmp(first, ESTIMATE_COMMAND) == 0)
        return command_estimate(argv + 1);
    if (strcmp(first, "--choices") == 0 && argc == 3)
        return print_choices(argv[2]);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(first, commands[i].name) == 0)
            return commands[i].run(argv + 1);

    g_autofree char *message =
        argc == 1 ? g_strdup("no command given; see 'regsim --help'") : describe_unknown_command(first);
    cli_say("error", message);
    return EXIT_BAD_INPUT;
}
