/* regsim-mpi run */
#include "sim/cli/run_options.h"
#include "sim/mpi/commands.h"
#include "sim/report/dump.h"
#include "verify/verifier.h"

#include <mpi.h>
#include <stdlib.h>

static double started;

static double seconds_so_far(void)
{
    return MPI_Wtime() - started;
}

/* Real work takes its own time. */
static void charge_nothing(G_GNUC_UNUSED double flops)
{
}

static double unit_speed(void)
{
    return 1;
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

static json_t *report_of(const RunRequest *request, const Execution *execution, const Tally *tally,
                         const Verifier *verifier)
{
    static const char *const notes[] = {
        "only values are compared; 'regsim run' checks regions, races and 'expect' lines", NULL};
    const GError *failure = verifier != NULL ? verifier_error(verifier) : NULL;
    Findings findings = {.listing = execution->instance->listing,
                         .instance = execution->instance,
                         .platform = "real MPI",
                         .protocol = protocol_names[request->protocol],
                         .regions = region_mode_names[request->regions],
                         .overlaps = request->overlaps,
                         .passes = request->protocol == PROTOCOL_AUTO ? request->passes : 0,
                         .collectives = request->collectives,
                         .jitter_seed = -1,
                         .tally = tally,
                         .violations = verifier != NULL ? verifier_violations(verifier) : NULL,
                         .checks = verifier != NULL ? 1U << CHECK_VALUES : 0,
                         .notes = verifier != NULL ? notes : NULL,
                         .minimum_bytes = -1,
                         .warnings = execution->warnings};
    if (verifier != NULL && !verifier_is_complete(verifier))
        findings.unfinished = failure != NULL ? failure->message : "the sequential run could not follow";
    memcpy(findings.counters, execution->commopt->counters, sizeof findings.counters);
    json_t *report = report_new(&findings);
    json_object_set(report, "measured_time", json_object_get(report, "simulated_time"));
    json_object_set_new(report, "simulated_time", json_null());
    return report;
}

static int run_instance(const Instance *instance, const RunRequest *request, bool as_json)
{
    g_autoptr(GError) error = NULL;
    const bool verifies = !request->unchecked && own_rank() == 0;
    g_autoptr(Image) image = image_new(instance, &error);
    g_autoptr(Frame) initial = image != NULL ? frame_new(image, &error) : NULL;
    g_autoptr(Frame) frame = initial != NULL ? frame_new(image, &error) : NULL;
    g_autoptr(Frame) sequential = frame != NULL && verifies ? frame_new(image, &error) : NULL;
    const int status = agree_on_failure(error);
    if (status != 0)
        return status;
    g_autoptr(Execution) execution =
        execution_new(instance, initial,
                      (ExecutionOptions){.protocol = request->protocol,
                                         .regions = request->regions,
                                         .passes = request->passes,
                                         .collectives = request->collectives,
                                         .overlaps = request->overlaps,
                                         .collects_result = !request->unchecked || request->dump_folder != NULL});
    g_autoptr(Tally) tally = tally_new(1);
    g_autoptr(Verifier) verifier = verifies ? verifier_new_for_values(instance, execution->evaluator,
                                                                      execution->analyzer, g_steal_pointer(&sequential))
                                            : NULL;
    events_listen(execution->events, abort_on_fault, instance->scenario->source);
    events_listen(execution->events, tally_listen, tally);
    if (verifier != NULL)
        events_listen(execution->events, verifier_keep, verifier);
    g_autoptr(Nodes) nodes = find_nodes();
    meet();
    started = MPI_Wtime();
    execution_run_rank(execution, &(Host){seconds_so_far, charge_nothing, unit_speed, meet, NULL, nodes, NULL}, frame);
    add_up(tally);
    if (own_rank() != 0)
        return 0;
    if (verifier != NULL)
        verifier_catch_up(verifier);
    if (verifier != NULL && verifier_is_complete(verifier))
        verifier_check_result(verifier, frame);
    if (request->dump_folder != NULL && !dump_variables(instance, frame, request->dump_folder, &error))
        return cli_fail(error);
    g_autoptr(json_t) report = report_of(request, execution, tally, verifier);
    return cli_print_report(report, as_json);
}

static bool check_request(const RunRequest *request, GError **error)
{
    if (request->collectives.mode == PATH_OFFLOAD)
        g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                            "--collectives offload is a model, so it needs 'regsim run'");
    return request->collectives.mode != PATH_OFFLOAD;
}

int command_real_run(char **arguments)
{
    static const char *const shared[] = {"define",  "protocol",  "regions", "opt", "collectives",
                                         "overlap", "no-verify", "dump",    NULL};
    g_auto(RunOptions) options = {0};
    g_auto(GStrv) files = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the report as one line of JSON", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, NULL, "FILE"},
        {0},
    };
    g_set_prgname("regsim-mpi run");
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Runs a scenario on the ranks that mpirun has started, times it, and "
                                          "compares its values\nwith those of sequential execution.");
    run_options_add(&options, shared, context);
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GError) error = NULL;
    RunRequest request = {0};
    const bool parsed = cli_parse_options(context, arguments, RUN_FLAGS "|overlap", &error) &&
                        cli_check_one_file("run", files, &error) &&
                        run_options_to_request(&options, &request, &error) && check_request(&request, &error);
    g_autoptr(Scenario) scenario = parsed ? run_options_load(&options, files[0], &error) : NULL;
    g_autoptr(Instance) instance =
        scenario != NULL ? instance_new(scenario, rank_count(), request.definitions, &error) : NULL;
    if (instance != NULL && own_rank() == 0)
        dump_make_folder(request.dump_folder, &error);
    const int status = agree_on_failure(error);
    return status != 0 || instance == NULL ? status : run_instance(instance, &request, as_json);
}
