/* regsim tune */
#include "sim/cli/cli.h"
#include "sim/files/output_file.h"
#include "sim/files/scenario_file.h"
#include "sim/report/words.h"
#include "sim/run/run.h"
#include "sim/tune/estimate.h"
#include "sim/tune/search.h"
#include "sim/tune/tuning_report.h"

#include <math.h>
#include <string.h>

int command_estimate(char **arguments)
{
    static const Syntax syntax = {
        .name = "regsim " ESTIMATE_COMMAND, .operands = "FILE", .command = IN_RUN, .subject = FOR_SCENARIOS};
    g_auto(CommandLine) line = {0};
    g_autoptr(GError) error = NULL;
    if (!command_line_parse(&line, &syntax, arguments, &error) ||
        !cli_check_one_file(arguments[0], line.operands, &error))
        return cli_fail(error);
    g_autoptr(Scenario) scenario = scenario_file_load(line.operands[0], &line.options, &error);
    g_autoptr(json_t) estimate = scenario != NULL ? estimate_run(scenario, &line.options, &error) : NULL;
    if (estimate == NULL)
        return cli_fail(error);
    g_autofree char *text = report_to_json(estimate);
    return cli_print_result(text, 0);
}

/* Values are left out of the search if the scenario allows it. */
static bool examine_original(const RunOptions *options, gpointer data, GError **error)
{
    Trials *trials = data;
    if (options->unchecked) {
        g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                            "'tune' has to check its edits, so it can't go with --no-verify");
        return false;
    }
    g_autoptr(Instance) instance = instance_new(trials->scenario, options->ranks, options->definitions, error);
    g_autoptr(GError) refusal = NULL;
    trials->drops_values = instance != NULL && instance_drop_values(instance, &refusal);
    return instance != NULL;
}

/* `points` gets the combinations of the lists, and `fixed` the one run without them. */
static bool list_runs(RunLists *lists, Trials *trials, GPtrArray *points, GPtrArray *fixed, GError **error)
{
    const Scenario *scenario = trials->scenario;
    g_autofree char *ranks =
        g_strdup_printf("%d", scenario->default_ranks != 0 ? scenario->default_ranks : DEFAULT_RANKS);
    if (!run_lists_expand_fixed(lists, scenario, ranks, fixed, error) || !run_lists_check_parameters(lists, error))
        return false;
    if (fixed->len > 1) {
        g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "'tune' takes one number of ranks, not a list");
        return false;
    }
    return run_lists_expand(lists, scenario, ranks, points, error) && outputs_spare_inputs(error) &&
           run_point_use_options(fixed->pdata[0], examine_original, trials, error);
}

/* `report` is NULL if the run was interrupted. */
static int give_up(const json_t *report, const RunOptions *options)
{
    if (report != NULL && json_object_get(report, "refused") == NULL)
        return cli_print_report(report, options->as_json);
    const bool is_refused = json_is_true(json_object_get(report, "refused"));
    cli_say(is_refused ? "error" : "no verdict", report != NULL ? text_of(report, "unfinished") : "interrupted");
    return is_refused ? EXIT_BAD_INPUT : EXIT_NO_VERDICT;
}

static int conclude(const Trials *trials, const Winner *winner, const RunOptions *options)
{
    g_autoptr(GError) error = NULL;
    if (options->output != NULL && !output_write("-o", options->output, winner->text, strlen(winner->text), &error))
        return cli_fail(error);
    g_autoptr(json_t) report = tuning_report_new(trials, winner, options->output);
    g_autofree char *result = options->as_json ? report_to_json(report) : tuning_report_text(report);
    g_autofree char *text = g_strconcat(result, options->as_json ? "\n" : NULL, NULL);
    return cli_print_result(text, 0);
}

/* A candidate that takes far longer to simulate than the original does is given up. */
static int tune(const RunLists *lists, Trials *trials, const GPtrArray *points, const RunPoint *fixed)
{
    enum { LEAST_PATIENCE = 30, PATIENCE = 20 };
    const RunOptions *options = &lists->line.options;
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    Candidate *original = trials_candidate(trials, &(Arrangement){0}, fixed, false);
    g_ptr_array_add(first, original);
    const gint64 start = g_get_monotonic_time();
    trials_measure(trials, first, BY_SIMULATION);
    if (!isfinite(candidate_seconds(original, BY_SIMULATION)))
        return give_up(original->report, options);
    trials->batch =
        run_lists_batch(lists, LEAST_PATIENCE + PATIENCE * (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    search_arrangements(trials, points, !run_lists_give(lists, "overlap"));
    trials->batch = run_lists_batch(lists, 0);
    g_auto(Winner) winner = {0};
    return winner_find(trials, options->output, &winner) ? conclude(trials, &winner, options)
                                                         : give_up(winner.report, options);
}

int command_tune(char **arguments)
{
    static const Syntax syntax = {
        .name = "regsim tune",
        .summary =
            "Searches a scenario's grids, nested loops, mappings, pipeline tiles and overlap for the fastest on one\n"
            "number of ranks, and verifies that. Parameters and options that are given as lists are searched too.",
        .examples = "  regsim tune heat.scn -n 64 -D DEPTH=1..4 -o best.scn",
        .operands = "FILE",
        .command = IN_TUNE,
        .subject = FOR_SCENARIOS};
    g_autoptr(GError) error = NULL;
    g_autoptr(RunLists) lists = run_lists_new(&syntax, arguments, &error);
    if (lists == NULL)
        return cli_fail(error);
    if (lists->has_program || looks_like_program(lists->line.operands[0])) {
        cli_say("error", "'tune' edits a scenario; for a compiled program, 'regsim exec' gives advice");
        return EXIT_BAD_INPUT;
    }
    g_autoptr(Scenario) scenario = cli_check_one_file("tune", lists->line.operands, &error) &&
                                           output_check_scenario("-o", lists->line.options.output, &error)
                                       ? run_lists_load(lists, lists->line.operands[0], &error)
                                       : NULL;
    if (scenario == NULL)
        return cli_fail(error);
    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func((GDestroyNotify)run_point_free);
    g_autoptr(GPtrArray) fixed = g_ptr_array_new_with_free_func((GDestroyNotify)run_point_free);
    g_autoptr(Trials) trials = trials_new(scenario, run_lists_batch(lists, 0));
    return list_runs(lists, trials, points, fixed, &error) ? tune(lists, trials, points, fixed->pdata[0])
                                                           : cli_fail(error);
}
