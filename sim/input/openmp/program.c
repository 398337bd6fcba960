#include "sim/input/openmp/program.h"

#include "sim/input/openmp/replay.h"
#include "sim/run/compiled_run.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_SECONDS 1e12
#define STANDING_NOTE "races within one rank, as between two of its iterations or simd lanes, are not seen"

static void run_rank(int rank, const Host *host, gpointer replay)
{
    replay_rank(replay, rank, host);
}

/* From a run on one rank whose output is dropped. A file on standard input is rewound after it. */
static bool count_sequential_work(const ProgramJob *program, double *operations, GError **error)
{
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    const off_t input = lseek(STDIN_FILENO, 0, SEEK_CUR);
    ObservedProcess process;
    if (!process_start(&process, program->arguments, 1, nowhere, nowhere, error))
        return false;
    MessageKind kind = MESSAGE_START;
    for (GVariant *message; kind != MESSAGE_END && (message = process_read(&process, &kind)) != NULL;
         g_variant_unref(message)) {
        g_autoptr(GVariant) counts = kind == MESSAGE_STEP ? g_variant_get_child_value(message, 2) : NULL;
        if (counts != NULL && g_variant_get_size(counts) == sizeof(StreamWork))
            *operations += replay_operations(g_variant_get_data(counts));
    }
    const bool has_succeeded = process_finish(&process) == 0 && kind == MESSAGE_END && *operations > 0;
    lseek(STDIN_FILENO, input, SEEK_SET);
    close(nowhere);
    if (!has_succeeded)
        g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                            "--sequential-time needs a run on one rank, and that fails; try it with -n 1 alone");
    return has_succeeded;
}

/* Why the program didn't come to its end; NULL if it did. */
static char *describe_breakdown(const Testimony *testimony, int status)
{
    if (testimony->failure != NULL)
        return g_strdup(testimony->failure);
    if (testimony->is_deadlocked)
        return g_strdup("the program's threads wait for ever");
    if (WIFSIGNALED(status))
        return g_strdup_printf("the program crashed, or was ended by a signal: %s", strsignal(WTERMSIG(status)));
    if (!testimony->has_started)
        return g_strdup("the program could not be loaded");
    return testimony->has_ended ? NULL
                                : g_strdup("the program ended without calling exit, so its last steps were not seen");
}

static char *describe_doubt(const Testimony *testimony)
{
    if (!testimony->has_parallel_steps)
        return g_strdup("the program ran no parallel region, so nothing was checked; was it compiled with -fopenmp?");
    return testimony->blind_spots->len > 0 ? g_strdup(testimony->blind_spots->pdata[0]) : NULL;
}

static char *conclude(FrontEnd *front_end, const Testimony *testimony, int status, GError **error)
{
    Verifier *verifier = front_end->wiring.verifier;
    g_autofree char *breakdown = describe_breakdown(testimony, status);
    g_autofree char *why = g_strdup(breakdown);
    if (why == NULL && WEXITSTATUS(status) != 0 && verifier != NULL)
        verifier_report_failed_rank(verifier, testimony->ending_rank, WEXITSTATUS(status));
    else if (why == NULL && WEXITSTATUS(status) != 0)
        why = g_strdup_printf("rank %d exits with status %d", testimony->ending_rank, WEXITSTATUS(status));
    const bool is_violated = verifier != NULL && verifier_violations(verifier)->len > 0;
    if (why == NULL && verifier != NULL && !is_violated)
        why = describe_doubt(testimony);
    if (breakdown != NULL && is_violated && !testimony->is_deadlocked)
        g_ptr_array_add(testimony->warnings, g_steal_pointer(&breakdown));

    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    if (verifier != NULL)
        g_ptr_array_add(notes, STANDING_NOTE);
    for (guint i = 0; i < testimony->blind_spots->len; i++)
        if (g_strcmp0(testimony->blind_spots->pdata[i], why) != 0)
            g_ptr_array_add(notes, testimony->blind_spots->pdata[i]);
    g_ptr_array_extend(notes, testimony->notes, NULL, NULL);
    g_ptr_array_add(notes, NULL);
    front_end->notes = (const char *const *)notes->pdata;
    g_autoptr(GError) failure = why != NULL ? g_error_new_literal(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, why) : NULL;
    return run_conclude(front_end, true, failure, error);
}

/* The process ends without returning, since taking all this apart would only cost time. */
static char *observe_program(gpointer data, GError **error)
{
    const ProgramJob *program = data;
    const RunOptions *options = program->job.options;
    const Cluster *cluster = program->job.cluster;
    double operations = 0;
    ObservedProcess process;
    if ((options->sequential_time > 0 && !count_sequential_work(program, &operations, error)) ||
        !process_start(&process, program->arguments, options->ranks, cluster->output, cluster->errors, error))
        return NULL;
    Planner *planner = planner_new(options->ranks);
    planner->seams = injection_seams(options->injection);
    planner->options = *options;
    Events *events = events_new();
    Verifier *verifier = options->unchecked ? NULL : verifier_new_for_observed(program->listing);
    ObservedRun replay = {.inbox = inbox_new(&process, program->listing, planner->tables, verifier),
                          .planner = planner,
                          .events = events,
                          .is_checked = verifier != NULL,
                          .seconds_per_operation =
                              operations > 0 ? MIN(options->sequential_time, LONGEST_SECONDS) / operations : 0};
    const Testimony *testimony = inbox_testimony(replay.inbox);
    FrontEnd front_end = {.job = &program->job,
                          .wiring = {.listing = program->listing,
                                     .options = options,
                                     .events = events,
                                     .verifier = verifier,
                                     .warnings = testimony->warnings},
                          .arguments = program->arguments,
                          .final_checks = 1U << CHECK_RACES,
                          .run_rank = run_rank,
                          .data = &replay};
    bool deadlocked = false;
    if (!run_launch(&front_end, &deadlocked, error))
        isolate_finish(NULL, *error);
    if (deadlocked && verifier != NULL)
        verifier_report_deadlock(verifier);
    if (deadlocked || (verifier != NULL && !verifier_is_complete(verifier)))
        run_stop(&front_end, g_error_new_literal(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "some ranks never finished"));
    const char *answer = conclude(&front_end, testimony, process_finish(&process), error);
    isolate_finish(answer, *error);
}

json_t *run_openmp_program(char *const *arguments, const RunOptions *given, GError **error)
{
    RunOptions options = *given;
    options.without_values = true;
    return process_check_entry_points(arguments[0], error)
               ? run_compiled(observe_program, arguments, &options, false, error)
               : NULL;
}
