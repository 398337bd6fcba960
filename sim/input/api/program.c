#include "sim/input/api/program.h"

#include "include/step_api.h"
#include "sim/input/api/harness.h"
#include "sim/input/api/loader.h"
#include "sim/launch/world.h"
#include "sim/run/compiled_run.h"

typedef struct {
    const Listing *listing;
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
    const ProgramJob *program = data;
    const Listing *listing = program->listing;
    const RunOptions *options = program->job.options;
    Hosting *hosting = &(Hosting){.listing = listing};
    const HarnessSetup setup = {.arguments = program->arguments,
                                .watches_memory = !options->unchecked,
                                .times_work = options->times_work,
                                .listing = program->listing,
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
        *next = options->memory_bandwidth > 0 || options->host_memory_bandwidth > 0
                    ? "the time is that of communication and of memory alone; --time-work adds the program's own"
                    : "the time is that of communication alone; --time-work adds the program's own";
    FrontEnd *front_end = &hosting->front_end;
    *front_end = (FrontEnd){.job = &program->job,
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

json_t *run_step_program(char *const *arguments, const RunOptions *options, GError **error)
{
    if (options->ranks <= STEP_MAX_NB_LOOPSLICES)
        return run_compiled(host_program, arguments, options, true, error);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%d ranks are more than the %d that a program's tables hold",
                options->ranks, STEP_MAX_NB_LOOPSLICES);
    return NULL;
}
