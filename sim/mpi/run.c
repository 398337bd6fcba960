/* regsim-mpi run */
#include "model/rank/execution.h"
#include "sim/files/dump.h"
#include "sim/files/scenario_file.h"
#include "sim/mpi/commands.h"
#include "sim/mpi/owners_results.h"
#include "sim/wiring/wiring.h"

#include <mpi.h>
#include <stdlib.h>

static double started;

static double seconds_so_far(void)
{
    return MPI_Wtime() - started;
}

static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

/* A host is known by its first rank. */
static Nodes *find_nodes(void)
{
    MPI_Comm neighbours = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
    gpointer first = GINT_TO_POINTER(own_rank());
    MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, neighbours);
    MPI_Comm_free(&neighbours);
    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    g_ptr_array_set_size(hosts, rank_count());
    MPI_Allgather(&first, sizeof first, MPI_BYTE, hosts->pdata, sizeof first, MPI_BYTE, MPI_COMM_WORLD);
    return nodes_new(hosts);
}

/* The other ranks may be waiting for this one, so there is no orderly way out. */
static void abort_on_fault(const Event *event, void *source)
{
    const Fault *fault = event->kind == EVENT_WORK_END ? event->work.fault : NULL;
    if (fault == NULL)
        return;
    g_autoptr(GError) error = NULL;
    fault_set_error(fault, source, &error);
    const int status = cli_fail(error);
    exit(fault->kind == FAULT_OUT_OF_BOUNDS ? EXIT_VIOLATION : status);
}

static void add_up(Tally *tally)
{
    int64_t *const totals[] = {&tally->messages, &tally->bytes, &tally->control_bytes, &tally->reduction_bytes};
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        MPI_Allreduce(MPI_IN_PLACE, totals[i], 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &tally->simulated_time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

static json_t *report_of(const Wiring *wiring)
{
    const Verifier *verifier = wiring->verifier;
    static const char *const notes[] = {
        "only values are compared; 'regsim run' checks regions, races and 'expect' lines", NULL};
    const GError *failure = verifier != NULL ? verifier_error(verifier) : NULL;
    Findings findings = {.checks = verifier != NULL ? 1U << CHECK_VALUES : 0,
                         .notes = verifier != NULL ? notes : NULL,
                         .minimum_bytes = -1};
    if (verifier != NULL && !verifier_is_complete(verifier))
        findings.unfinished = failure != NULL ? failure->message : "the sequential run could not follow";
    json_t *report = wiring_report(wiring, findings, NULL);
    json_object_set(report, "measured_time", json_object_get(report, "simulated_time"));
    json_object_set_new(report, "simulated_time", json_null());
    return report;
}

static int run_instance(const Instance *instance, const RunOptions *options)
{
    g_autoptr(GError) error = NULL;
    const bool verifies = !options->unchecked && own_rank() == 0;
    g_autoptr(Image) image = image_new(instance, &error);
    g_autoptr(Frame) initial = image != NULL ? frame_new(image, &error) : NULL;
    g_autoptr(Frame) frame = initial != NULL ? frame_new(image, &error) : NULL;
    g_autoptr(Frame) sequential = frame != NULL && verifies ? frame_new(image, &error) : NULL;
    const int status = agree_on_failure(error);
    if (status != 0)
        return status;
    g_autoptr(Execution) execution = execution_new(instance, initial, *options);
    execution_stand_alone(execution);
    g_autoptr(Verifier) verifier = verifies ? verifier_new_for_values(instance, execution->evaluator,
                                                                      execution->analyzer, g_steal_pointer(&sequential))
                                            : NULL;
    events_listen(execution->events, abort_on_fault, instance->scenario->source);
    g_auto(Wiring) wiring = {.listing = instance->listing,
                             .options = options,
                             .events = execution->events,
                             .verifier = verifier,
                             .warnings = execution->warnings,
                             .execution = execution,
                             .initial = initial};
    wiring_connect_real(&wiring);
    g_autoptr(OwnersResults) results = owners_results_new(instance);
    if (!options->unchecked)
        events_listen(execution->events, owners_results_listen, results);
    g_autoptr(Nodes) nodes = find_nodes();
    meet();
    started = MPI_Wtime();
    execution_run_rank(execution, &(Host){.now = seconds_so_far, .meet = meet, .nodes = nodes}, frame);
    add_up(wiring.tally);
    owners_results_hand_over(results, verifier);
    if (own_rank() != 0)
        return 0;
    if (verifier != NULL)
        verifier_catch_up(verifier);
    if (verifier != NULL && verifier_is_complete(verifier))
        verifier_check_result(verifier, frame);
    if (options->dump_folder != NULL && !dump_variables(instance, frame, options->dump_folder, &error))
        return cli_fail(error);
    g_autoptr(json_t) report = report_of(&wiring);
    return cli_print_report(report, options->as_json);
}

static bool check_options(const RunOptions *options, GError **error)
{
    if (options->collectives == PATH_OFFLOAD)
        g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                            "--collectives offload is a model, so it needs 'regsim run'");
    return options->collectives != PATH_OFFLOAD;
}

int command_real_run(char **arguments)
{
    static const Syntax syntax = {
        .name = "regsim-mpi run",
        .summary = "Runs a scenario on the ranks that mpirun has started, times it, and compares its values\n"
                   "with those of sequential execution.",
        .operands = "FILE",
        .command = IN_REAL_RUN,
        .subject = FOR_SCENARIOS};
    g_auto(CommandLine) line = {0};
    RunOptions *options = &line.options;
    g_autoptr(GError) error = NULL;
    const bool parsed = command_line_parse(&line, &syntax, arguments, &error) &&
                        cli_check_one_file("run", line.operands, &error) && check_options(options, &error);
    options->platform = "real MPI";
    options->collects_result = !options->unchecked || options->dump_folder != NULL;
    g_autoptr(Scenario) scenario = parsed ? scenario_file_load(line.operands[0], options, &error) : NULL;
    g_autoptr(Instance) instance =
        scenario != NULL ? instance_new(scenario, rank_count(), options->definitions, &error) : NULL;
    if (instance != NULL && own_rank() == 0)
        dump_make_folder(options->dump_folder, &error);
    const int status = agree_on_failure(error);
    return status != 0 || instance == NULL ? status : run_instance(instance, options);
}
