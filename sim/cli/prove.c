/* regsim prove */
#include "sim/cli/cli.h"
#include "sim/files/scenario_file.h"
#include "sim/prove/attempt.h"

#include <string.h>

/* A formula of P has one value only if P has. */
static bool pin_parameter(const Scenario *scenario, const char *definition, int ranks, int64_t *values,
                          const int64_t **pinned, GError **error)
{
    Scalar value;
    const Variable *parameter = instance_read_definition(scenario, MAX(ranks, 1), definition, &value, error);
    if (parameter == NULL)
        return false;
    if (ranks == 0 && strchr(strchr(definition, '='), 'P') != NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "-D %s needs -n; for all P, give the formula as the parameter's default", definition);
        return false;
    }
    values[parameter->id] = value.int64;
    pinned[parameter->id] = parameter->type == TYPE_INT64 ? &values[parameter->id] : NULL;
    return true;
}

static json_t *prove(const Scenario *scenario, const RunOptions *options, GError **error)
{
    const int ranks = options->ranks;
    g_autofree int64_t *values = g_new0(int64_t, scenario->variables->len);
    g_autofree const int64_t **pinned = g_new0(const int64_t *, scenario->variables->len);
    values[0] = ranks;
    pinned[0] = ranks != 0 ? &values[0] : NULL;
    for (const char *const *definition = options->definitions; definition != NULL && *definition != NULL; definition++)
        if (!pin_parameter(scenario, *definition, ranks, values, pinned, error))
            return NULL;
    return attempt_proof(scenario, pinned, options, error);
}

int command_prove(char **arguments)
{
    static const Syntax syntax = {
        .name = "regsim prove",
        .summary = "Proves, for all the sizes and ranks that 'assume' allows, that accesses are in bounds, that no\n"
                   "parallel loop races, that declared regions and exchanges cover what is touched, and that\n"
                   "nothing unset is read.\n"
                   "Exit status: 0 proved, 1 refuted by a run, 2 bad input, 3 unknown.",
        .operands = "FILE",
        .command = IN_PROVE,
        .subject = FOR_SCENARIOS};
    g_auto(CommandLine) line = {0};
    const RunOptions *options = &line.options;
    g_autoptr(GError) error = NULL;
    if (!command_line_parse(&line, &syntax, arguments, &error) || !cli_check_one_file("prove", line.operands, &error))
        return cli_fail(error);
    g_autoptr(Scenario) scenario = scenario_file_load(line.operands[0], options, &error);
    g_autoptr(json_t) report = scenario != NULL ? prove(scenario, options, &error) : NULL;
    if (report == NULL)
        return cli_fail(error);
    g_autofree char *body =
        options->as_json ? report_to_json(report) : proof_report_to_text(report, cli_wants_colour());
    g_autofree char *text = g_strconcat(body, options->as_json ? "\n" : NULL, NULL);
    return cli_print_result(text, proof_exit_status(report));
}
