#include "sim/run/compiled_run.h"

#include "model/support/text_file.h"
#include "sim/run/run_inputs.h"

#include <sys/mman.h>
#include <unistd.h>

/* Only faults of the runtime can strike, and of those not the two that only a comparison of values would find. */
static bool check_injection(Injection injection, GError **error)
{
    const bool is_elsewhere = injection != INJECT_NOTHING && injection_seams(injection) == &step_sound_seams;
    if (!is_elsewhere && injection != INJECT_IN_RUNTIME + STEP_FAULT_COMPARE_VALUES &&
        injection != INJECT_IN_RUNTIME + STEP_FAULT_WRONG_IDENTITY)
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--inject %s needs a scenario", injection_names[injection]);
    return false;
}

static void keep_output(json_t *report, int file)
{
    g_autofree char *text = text_file_in_memory(file);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL && (line[1] != NULL || **line != '\0'); line++)
        json_array_append_new(json_object_get(report, "output"), json_string(*line));
}

json_t *run_compiled(IsolatedJob host, char *const *arguments, const RunOptions *given, bool runs_on_ranks,
                     GError **error)
{
    RunOptions options = *given;
    options.protocol = PROTOCOL_STEP;
    options.ranks = options.ranks != 0 ? options.ranks : DEFAULT_RANKS;
    g_autofree char *platform = run_platform(given, NULL);
    options.platform = platform;
    if (!check_injection(options.injection, error))
        return NULL;
    const Cluster cluster = {.options = &options,
                             .runs_program = runs_on_ranks,
                             .shares_output = runs_on_ranks,
                             .output = options.as_json ? memfd_create("output", MFD_CLOEXEC) : dup(STDOUT_FILENO),
                             .errors = dup(STDERR_FILENO)};
    g_autoptr(Listing) listing = listing_new_compiled(arguments[0], options.ranks);
    ProgramJob program = {.job = {.listing = listing, .options = &options, .cluster = &cluster},
                          .arguments = arguments,
                          .listing = listing};
    json_t *report = run_isolated(host, &program.job, error);
    if (report != NULL && options.as_json)
        keep_output(report, cluster.output);
    close(cluster.output);
    close(cluster.errors);
    return report;
}
