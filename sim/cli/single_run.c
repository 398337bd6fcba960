#include "sim/cli/single_run.h"

#include "sim/cli/cli.h"
#include "sim/cli/debugger.h"
#include "sim/cli/report_options.h"
#include "sim/cli/run_inputs.h"

static json_t *run(gconstpointer scenario, const RunRequest *request, GError **error)
{
    return run_scenario(scenario, request, error);
}

int single_run(const SingleRunCommand *command, char **given)
{
    g_auto(RunOptions) options = {0};
    g_auto(GStrv) files = NULL;
    g_auto(ReportOptions) outputs = {0};
    const GOptionEntry entries[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, NULL, "FILE"},
        {0},
    };
    g_autofree char *name = g_strconcat("regsim ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    if (command->entries != NULL)
        g_option_context_add_main_entries(context, command->entries, NULL);
    run_options_add(&options, NULL, context);
    report_options_add(&outputs, context);
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GError) error = NULL;
    RunRequest request;
    if (!cli_parse_options(context, given, RUN_FLAGS "|overlap|gdb", &error) ||
        !cli_check_one_file(command->name, files, &error) || !run_options_to_request(&options, &request, &error) ||
        (command->adjust != NULL && !command->adjust(&request, command->data, &error)))
        return cli_fail(error);
    g_autoptr(Scenario) scenario = run_options_load(&options, files[0], &error);
    if (scenario == NULL)
        return cli_fail(error);
    if (request.cluster.platform == NULL)
        run_note_inputs(&request, scenario);
    return outputs.in_gdb ? debugger_start(given) : run_and_report(&outputs, run, scenario, &request);
}
