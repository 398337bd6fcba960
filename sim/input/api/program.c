#include "sim/input/api/program.h"

#include "include/step_api.h"
#include "model/support/text_file.h"
#include "sim/input/api/harness.h"
#include "sim/input/api/loader.h"
#include "sim/launch/smpi_launch.h"
#include "sim/launch/world.h"
#include "sim/run/tools.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    RunJob job;
    char *const *arguments;
    Listing *listing;
    Verifier *verifier; /* NULL if unchecked */
    Tally *tally;
    const Recorders *recorders;
    GPtrArray *warnings;
    int *statuses; /* by rank */
} Hosting;

static char *conclude(const Hosting *hosting, bool finished, const GError *failure, GError **error)
{
    const char *notes[3] = {NULL};
    const char **next = notes;
    if (hosting->verifier != NULL)
        *next++ = "reads outside RECV are not seen, and values are not compared with a sequential run";
    if (!hosting->job.options->times_work)
        *next = "the time is that of communication alone; --time-work adds the program's own";
    loader_flush();
    const unsigned checks = 1U << CHECK_MERGES | (hosting->job.options->allows_dead_writes ? 0 : 1U << CHECK_WRITES);
    Findings findings = run_findings(&hosting->job);
    findings.warnings = hosting->warnings;
    findings.notes = notes;
    return run_conclude(
        &(Ending){findings, hosting->verifier, hosting->tally, hosting->recorders, checks, finished, failure}, error);
}

static _Noreturn void stop(const GError *failure, gpointer hosting)
{
    GError *error = NULL;
    const char *answer = conclude(hosting, false, failure, &error);
    isolate_finish(answer, error);
}

static void stop_with_verifier(G_GNUC_UNUSED const Event *event, void *data)
{
    const Hosting *hosting = data;
    if (verifier_has_stopped(hosting->verifier))
        stop(verifier_error(hosting->verifier), data);
}

/* SMPI aborts on a message to a rank that has gone, so all stay until the last is done. */
static void run_rank(int rank, const Host *host, gpointer data)
{
    const Hosting *hosting = data;
    isolate_blame(REGSIM_ERROR_NO_VERDICT, "the program crashed, or its simulation stopped");
    world_publish();
    hosting->statuses[rank] = harness_run_rank(rank, host);
    host->meet();
}

/* Ranks that wait for one that has failed are no deadlock. */
static GError *report_ending(const Hosting *hosting, bool deadlocked)
{
    GError *failure = NULL;
    for (int rank = 0; rank < hosting->listing->ranks; rank++) {
        const int status = hosting->statuses[rank];
        if (status != 0 && hosting->verifier != NULL)
            verifier_report_failed_rank(hosting->verifier, rank, status);
        if (status != 0 && failure == NULL)
            failure = g_error_new(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "rank %d exits with status %d", rank, status);
    }
    if (failure == NULL && deadlocked && hosting->verifier != NULL)
        verifier_report_deadlock(hosting->verifier);
    if (failure == NULL && (deadlocked || (hosting->verifier != NULL && !verifier_is_complete(hosting->verifier))))
        failure = g_error_new_literal(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "some ranks never finished");
    return failure;
}

/* The API keeps what it is given, so the process ends without returning. */
static char *host_program(gpointer data, GError **error)
{
    Hosting *hosting = data;
    const Listing *listing = hosting->listing;
    const RunOptions *options = hosting->job.options;
    const HarnessSetup setup = {.arguments = hosting->arguments,
                                .watches_memory = !options->unchecked,
                                .times_work = hosting->job.options->times_work,
                                .listing = hosting->listing,
                                .planner = planner_new(listing->ranks),
                                .events = events_new(),
                                .warnings = hosting->warnings = g_ptr_array_new(),
                                .stop = stop,
                                .data = hosting};
    setup.planner->seams = injection_seams(options->injection);
    setup.planner->options = *options;
    if (!harness_start(&setup, error))
        return NULL;
    hosting->statuses = g_new0(int, (size_t)listing->ranks);
    hosting->tally = tally_new(listing->ranks);
    events_listen(setup.events, tally_listen, hosting->tally);
    hosting->recorders = recorders_new(options, listing, setup.events);
    if (!options->unchecked) {
        hosting->verifier = verifier_new_for_program(listing, options->allows_dead_writes);
        events_listen(setup.events, verifier_listen, hosting->verifier);
    }
    if (!tools_start(&hosting->job, setup.arguments, setup.events, hosting->verifier, error))
        return NULL;
    if (!options->unchecked)
        events_listen(setup.events, stop_with_verifier, hosting);
    run_add_jitter(options, setup.events);
    bool deadlocked = false;
    if (!smpi_launch(hosting->job.cluster, run_rank, hosting, hosting->warnings, &deadlocked, error))
        return NULL;
    const GError *failure = report_ending(hosting, deadlocked);
    const bool all_finalized = hosting->tally->finished == listing->ranks && !deadlocked;
    const char *answer = conclude(
        hosting, all_finalized,
        all_finalized && hosting->verifier != NULL && verifier_violations(hosting->verifier)->len > 0 ? NULL : failure,
        error);
    isolate_finish(answer, *error);
}

static bool check_options(const RunOptions *options, GError **error)
{
    const Injection injection = options->injection;
    if (options->ranks > STEP_MAX_NB_LOOPSLICES)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "%d ranks are more than the %d that a program's tables hold", options->ranks,
                    STEP_MAX_NB_LOOPSLICES);
    else if (injection >= INJECT_SKIP_ITERATION || injection == INJECT_IN_RUNTIME + STEP_FAULT_COMPARE_VALUES ||
             injection == INJECT_IN_RUNTIME + STEP_FAULT_WRONG_IDENTITY)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--inject %s needs a scenario",
                    injection_names[injection]);
    else
        return true;
    return false;
}

static void keep_output(json_t *report, int file)
{
    g_autofree char *text = text_file_in_memory(file);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL && (line[1] != NULL || **line != '\0'); line++)
        json_array_append_new(json_object_get(report, "output"), json_string(*line));
}

json_t *run_program(char *const *arguments, const RunOptions *given, GError **error)
{
    RunOptions options = *given;
    options.protocol = PROTOCOL_STEP;
    options.ranks = options.ranks != 0 ? options.ranks : DEFAULT_RANKS;
    options.platform = options.platform != NULL ? options.platform : "flat";
    if (!check_options(&options, error))
        return NULL;
    platform_fill_in(&options);
    const Cluster cluster = {.options = &options,
                             .runs_program = true,
                             .shares_output = true,
                             .output = options.as_json ? memfd_create("output", MFD_CLOEXEC) : dup(STDOUT_FILENO),
                             .errors = dup(STDERR_FILENO)};
    g_autoptr(Listing) listing = listing_new_compiled(arguments[0], options.ranks);
    Hosting hosting = {.job = {.listing = listing, .options = &options, .cluster = &cluster},
                       .arguments = arguments,
                       .listing = listing};
    json_t *report = run_isolated(host_program, &hosting.job, error);
    if (report != NULL && options.as_json)
        keep_output(report, cluster.output);
    close(cluster.output);
    close(cluster.errors);
    return report;
}
