#include "sim/input/api/program.h"

#include "include/step_api.h"
#include "model/support/text_file.h"
#include "sim/input/api/harness.h"
#include "sim/input/api/loader.h"
#include "sim/launch/world.h"
#include "sim/run/run_job.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    RunJob job;
    char *const *arguments;
    Listing *listing;
    FrontEnd front_end;
    int *statuses; /* by rank */
} Hosting;

static _Noreturn void stop(const GError *failure, gpointer hosting)
{
    run_stop(&((const Hosting *)hosting)->front_end, failure);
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
    Verifier *verifier = hosting->front_end.wiring.verifier;
    GError *failure = NULL;
    for (int rank = 0; rank < hosting->listing->ranks; rank++) {
        const int status = hosting->statuses[rank];
        if (status != 0 && verifier != NULL)
            verifier_report_failed_rank(verifier, rank, status);
        if (status != 0 && failure == NULL)
            failure = g_error_new(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "rank %d exits with status %d", rank, status);
    }
    if (failure == NULL && deadlocked && verifier != NULL)
        verifier_report_deadlock(verifier);
    if (failure == NULL && (deadlocked || (verifier != NULL && !verifier_is_complete(verifier))))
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
                                .times_work = options->times_work,
                                .listing = hosting->listing,
                                .planner = planner_new(listing->ranks),
                                .events = events_new(),
                                .warnings = g_ptr_array_new(),
                                .stop = stop,
                                .data = hosting};
    setup.planner->seams = injection_seams(options->injection);
    setup.planner->options = *options;
    if (!harness_start(&setup, error))
        return NULL;
    hosting->statuses = g_new0(int, (size_t)listing->ranks);
    Verifier *verifier = options->unchecked ? NULL : verifier_new_for_program(listing, options->allows_dead_writes);
    const char *notes[3] = {NULL};
    const char **next = notes;
    if (verifier != NULL)
        *next++ = "reads outside RECV are not seen, and values are not compared with a sequential run";
    if (!options->times_work)
        *next = "the time is that of communication alone; --time-work adds the program's own";
    FrontEnd *front_end = &hosting->front_end;
    *front_end = (FrontEnd){.job = &hosting->job,
                            .wiring = {.listing = listing,
                                       .options = options,
                                       .events = setup.events,
                                       .verifier = verifier,
                                       .warnings = setup.warnings},
                            .arguments = setup.arguments,
                            .notes = notes,
                            .final_checks = 1U << CHECK_MERGES | (options->allows_dead_writes ? 0 : 1U << CHECK_WRITES),
                            .run_rank = run_rank,
                            .flush = loader_flush,
                            .data = hosting};
    bool deadlocked = false;
    if (!run_launch(front_end, &deadlocked, error))
        return NULL;
    const GError *failure = report_ending(hosting, deadlocked);
    const bool all_finalized = front_end->wiring.tally->finished == listing->ranks && !deadlocked;
    const char *answer = run_conclude(
        front_end, all_finalized,
        all_finalized && verifier != NULL && verifier_violations(verifier)->len > 0 ? NULL : failure, error);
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
