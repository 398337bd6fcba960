/* regsim exec */
#include "sim/cli/cli.h"
#include "sim/cli/debugger.h"
#include "sim/cli/run_outputs.h"
#include "sim/files/output_file.h"
#include "sim/input/api/program.h"

static json_t *run(gconstpointer arguments, const RunOptions *options, GError **error)
{
    return run_program(arguments, options, error);
}

int command_exec(char **arguments)
{
    static const Syntax syntax = {.name = "regsim exec",
                                  .summary =
                                      "Simulates and verifies a program that 'regsim cc' or 'regsim fc' has built.",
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
