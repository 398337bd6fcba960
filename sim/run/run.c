#include "sim/report/dump.h"
#include "sim/run/simulation.h"

#include <unistd.h>

static char *default_platform(const Scenario *scenario)
{
    const char *platform = scenario->default_platform != NULL ? scenario->default_platform : "flat";
    return platform_is_built_in(platform) ? g_strdup(platform) : scenario_resolve_path(scenario, platform);
}

static int greatest(const GArray *ranks)
{
    int rank = 0;
    for (guint i = 0; ranks != NULL && i < ranks->len; i++)
        rank = MAX(rank, (int)g_array_index(ranks, int64_t, i));
    return rank;
}

static bool check_request(const RunRequest *request, GError **error)
{
    if (request->cluster.ranks > CLUSTER_MAX_RANKS)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%d ranks are more than the limit of %d",
                    request->cluster.ranks, CLUSTER_MAX_RANKS);
    else if (greatest(request->explained_ranks) >= request->cluster.ranks)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--rank %d: the ranks are 0 to %d",
                    greatest(request->explained_ranks), request->cluster.ranks - 1);
    else
        return dump_make_folder(request->dump_folder, error);
    return false;
}

json_t *run_scenario(const Scenario *scenario, const RunRequest *given, GError **error)
{
    g_autofree char *platform = default_platform(scenario);
    RunRequest request = *given;
    if (request.cluster.ranks == 0)
        request.cluster.ranks = scenario->default_ranks != 0 ? scenario->default_ranks : DEFAULT_RANKS;
    if (request.cluster.platform == NULL)
        request.cluster.platform = platform;
    g_autoptr(Instance) instance = instance_new(scenario, request.cluster.ranks, request.definitions, error);
    request.cluster.sends_without_values = request.without_values;
    if (instance == NULL || (request.without_values && !instance_drop_values(instance, error)) ||
        !check_request(&request, error))
        return NULL;

    request.cluster.shares_output = request.tool != NULL;
    request.cluster.output = dup(request.keeps_stdout ? STDERR_FILENO : STDOUT_FILENO);
    request.cluster.errors = dup(STDERR_FILENO);
    json_t *report = run_isolated(simulation_run, &(RunJob){instance->listing, instance, &request}, error);
    close(request.cluster.output);
    close(request.cluster.errors);
    return report;
}
