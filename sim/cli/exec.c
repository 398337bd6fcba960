/* regsim exec */
#include "sim/cli/cli.h"
#include "sim/cli/debugger.h"
#include "sim/cli/run_outputs.h"
#include "sim/files/output_file.h"
#include "sim/input/program.h"
#include "sim/run/program_arguments.h"

static json_t *run(gconstpointer arguments, const RunOptions *options, GError **error)
{
    const int ranks = options->ranks != 0 ? options->ranks : DEFAULT_RANKS;
    g_auto(GStrv) command = program_arguments_fill_in(arguments, ranks, NULL, NULL, error);
    json_t *report = command != NULL ? run_program(command, options, error) : NULL;
    if (report != NULL)
        json_object_set_new(report, "arguments", program_arguments_describe(command));
    return report;
}

int command_exec(char **arguments)
{
    static const Syntax syntax = {
        .name = "regsim exec",
        .summary = "Simulates and verifies a program that 'regsim instrument', 'cc' or 'fc' has built.\n"
                   "Options come before the program: all that follows it is its own.",
        .examples = "  regsim exec -n 16 ./heat 256 10\n"
                    "  regsim exec -n 64 -p infiniband-cluster --from heat.c:21@2 --html run.html ./heat 1024 10",
        .operands = "PROGRAM [ARGUMENT...]",
        .command = IN_EXEC,
        .subject = FOR_PROGRAMS};
    g_auto(CommandLine) line = {0};
    g_autoptr(GError) error = NULL;
    if (!command_line_parse(&line, &syntax, arguments, &error))
        return cli_fail(error);
    if (line.operands == NULL) {
        cli_say("error", "no program given; see 'regsim exec --help'");
        return EXIT_BAD_INPUT;
    }
    for (char **argument = line.operands; *argument != NULL; argument++)
        output_note_input(*argument);
    return line.options.in_gdb ? debugger_start(arguments) : run_and_report(run, line.operands, &line.options);
}
