/* regsim run, and regsim explain */
#include "sim/cli/cli.h"
#include "sim/cli/debugger.h"
#include "sim/cli/run_outputs.h"
#include "sim/files/scenario_file.h"
#include "sim/run/run_inputs.h"
#include "sim/study/number_list.h"

static json_t *run(gconstpointer scenario, const RunOptions *options, GError **error)
{
    return run_scenario(scenario, options, error);
}

static int run_once(const Syntax *syntax, char **arguments)
{
    g_auto(CommandLine) line = {0};
    RunOptions *options = &line.options;
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GError) error = NULL;
    if (!command_line_parse(&line, syntax, arguments, &error) ||
        !cli_check_one_file(arguments[0], line.operands, &error) ||
        (options->shown_ranks != NULL &&
         !number_list_read("--rank", options->shown_ranks, 0, CLUSTER_MAX_RANKS - 1, shown, &error)))
        return cli_fail(error);
    options->explained_ranks = syntax->command == IN_EXPLAIN ? shown : NULL;
    g_autoptr(Scenario) scenario = scenario_file_load(line.operands[0], options, &error);
    if (scenario == NULL)
        return cli_fail(error);
    if (options->platform == NULL)
        run_note_inputs(options, scenario);
    return options->in_gdb ? debugger_start(arguments) : run_and_report(run, scenario, options);
}

int command_run(char **arguments)
{
    static const Syntax syntax = {
        .name = "regsim run",
        .summary = "Simulates a scenario on a cluster, and verifies its communication and its values.",
        .examples = "  regsim run heat.scn -n 16\n"
                    "  regsim run heat.scn -n 1024 -D N=4096 -p infiniband-cluster --no-values --html run.html",
        .operands = "FILE",
        .command = IN_RUN,
        .subject = FOR_SCENARIOS};
    return run_once(&syntax, arguments);
}

int command_explain(char **arguments)
{
    static const Syntax syntax = {
        .name = "regsim explain",
        .summary = "Runs a scenario, and shows for each line the regions, the messages and what commopt did.",
        .operands = "FILE",
        .command = IN_EXPLAIN,
        .subject = FOR_SCENARIOS};
    return run_once(&syntax, arguments);
}
