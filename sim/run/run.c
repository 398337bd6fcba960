#include "sim/files/dump.h"
#include "sim/run/run_inputs.h"
#include "sim/run/simulation.h"

#include <unistd.h>

static int greatest(const GArray *ranks)
{
    int rank = 0;
    for (guint i = 0; ranks != NULL && i < ranks->len; i++)
        rank = MAX(rank, (int)g_array_index(ranks, int64_t, i));
    return rank;
}

static bool check_options(const RunOptions *options, GError **error)
{
    if (options->ranks > CLUSTER_MAX_RANKS)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%d ranks are more than the limit of %d", options->ranks,
                    CLUSTER_MAX_RANKS);
    else if (greatest(options->explained_ranks) >= options->ranks)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--rank %d: the ranks are 0 to %d",
                    greatest(options->explained_ranks), options->ranks - 1);
    else
        return dump_make_folder(options->dump_folder, error);
    return false;
}

json_t *run_scenario(const Scenario *scenario, const RunOptions *given, GError **error)
{
    g_autofree char *platform = run_platform(given, scenario);
    RunOptions options = *given;
    if (options.ranks == 0)
        options.ranks = scenario->default_ranks != 0 ? scenario->default_ranks : DEFAULT_RANKS;
    options.platform = platform;
    g_autoptr(Instance) instance = instance_new(scenario, options.ranks, options.definitions, error);
    if (instance == NULL || (options.without_values && !instance_drop_values(instance, error)) ||
        !check_options(&options, error))
        return NULL;

    options.announces_needs = options.explained_ranks != NULL;
    options.traces = !options.unchecked;
    options.collects_result = !options.unchecked || options.dump_folder != NULL || options.lists_final_values;
    const Cluster cluster = {.options = &options,
                             .shares_output = options.tool != NULL,
                             .output = dup(options.as_json ? STDERR_FILENO : STDOUT_FILENO),
                             .errors = dup(STDERR_FILENO)};
    json_t *report = run_isolated(
        simulation_run,
        &(RunJob){.listing = instance->listing, .instance = instance, .options = &options, .cluster = &cluster}, error);
    close(cluster.output);
    close(cluster.errors);
    return report;
}
