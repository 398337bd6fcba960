#include "sim/run/simulation.h"

#include "sim/launch/smpi_launch.h"
#include "sim/report/dump.h"
#include "sim/run/tools.h"

typedef struct {
    const RunJob *job;
    const Image *image;
    Execution *execution;
    Verifier *verifier; /* NULL if unchecked */
    Tally *tally;
    const Recorders *recorders;
    Frame *result; /* rank 0's, once it has finished */
} Simulation;

static char *conclude(const Simulation *simulation, bool finished, const GError *failure, GError **error)
{
    Findings findings = run_findings(simulation->job);
    memcpy(findings.counters, simulation->execution->commopt->counters, sizeof findings.counters);
    findings.has_work = finished;
    findings.flops = simulation->execution->flops;
    findings.strikes = simulation->execution->strikes;
    if (finished && simulation->verifier != NULL && simulation->job->instance->ranks > 1)
        execution_warn_of_idle_loops(simulation->execution);
    findings.warnings = simulation->execution->warnings;
    const unsigned values = simulation->job->options->without_values ? 0 : 1U << CHECK_VALUES;
    return run_conclude(
        &(Ending){findings, simulation->verifier, simulation->tally, simulation->recorders, values, finished, failure},
        error);
}

static _Noreturn void stop(const Simulation *simulation, const GError *failure)
{
    GError *error = NULL;
    const char *answer = conclude(simulation, false, failure, &error);
    isolate_finish(answer, error);
}

/* A fault is left to the verifier, which may find its cause once every rank has come as far. */
static void watch(const Event *event, void *data)
{
    const Simulation *simulation = data;
    if (simulation->verifier != NULL && verifier_has_stopped(simulation->verifier))
        stop(simulation, verifier_error(simulation->verifier));
    const Fault *fault = event->kind == EVENT_WORK_END ? event->work.fault : NULL;
    if (fault == NULL || (simulation->verifier != NULL && fault->kind != FAULT_LIMIT))
        return;
    Fault reported = *fault;
    if (fault->kind == FAULT_OUT_OF_BOUNDS)
        fault_set(&reported, FAULT_LIMIT, fault->span,
                  "a subscript is out of bounds; run without --no-verify to see which");
    GError *failure = NULL;
    fault_set_error(&reported, simulation->job->instance->scenario->source, &failure);
    stop(simulation, failure);
}

static void run_rank(int rank, const Host *host, gpointer data)
{
    Simulation *simulation = data;
    if (simulation->job->options->tool != NULL)
        isolate_blame(REGSIM_ERROR_NO_VERDICT, "the tool crashed, or the simulation stopped");
    GError *failure = NULL;
    g_autoptr(Frame) frame = frame_new(simulation->image, &failure);
    if (frame == NULL)
        stop(simulation, failure);
    if (execution_run_rank(simulation->execution, host, frame) && rank == 0)
        simulation->result = g_steal_pointer(&frame);
}

static void check_outcome(const Simulation *simulation)
{
    const Tally *tally = simulation->tally;
    const Scalar metrics[METRIC_COUNT] = {
        [METRIC_MESSAGES].int64 = tally->messages,
        [METRIC_BYTES].int64 = tally->bytes,
        [METRIC_MINIMUM_BYTES].int64 = verifier_minimum_bytes(simulation->verifier),
        [METRIC_REDUCTION_BYTES].int64 = tally->reduction_bytes,
        [METRIC_SIMULATED_TIME].real64 = tally->simulated_time,
    };
    verifier_check_result(simulation->verifier, simulation->result);
    verifier_check_expectations(simulation->verifier, metrics);
}

static char *simulate(Simulation *simulation, GError **error)
{
    const RunOptions *options = simulation->job->options;
    Verifier *verifier = simulation->verifier;
    bool deadlocked = false;
    if (!smpi_launch(simulation->job->cluster, run_rank, simulation, simulation->execution->warnings, &deadlocked,
                     error))
        return NULL;
    if (deadlocked && verifier != NULL)
        verifier_report_deadlock(verifier);
    if (deadlocked || simulation->result == NULL || (verifier != NULL && !verifier_is_complete(verifier)))
        stop(simulation, g_error_new_literal(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "some ranks never finished"));

    g_autoptr(Frame) result = simulation->result;
    if (verifier != NULL)
        check_outcome(simulation);
    if (options->dump_folder != NULL && !dump_variables(simulation->job->instance, result, options->dump_folder, error))
        return NULL;
    return conclude(simulation, true, verifier != NULL ? verifier_error(verifier) : NULL, error);
}

char *simulation_run(gpointer data, GError **error)
{
    const RunJob *job = data;
    const RunOptions *options = job->options;
    g_autoptr(Image) image = image_new(job->instance, error);
    g_autoptr(Frame) initial = image != NULL ? frame_new(image, error) : NULL;
    if (initial == NULL)
        return NULL;
    g_autoptr(Execution) execution = execution_new(job->instance, initial, *options);
    g_autoptr(Prologue) prologue =
        options->injection == INJECT_NOTHING
            ? prologue_new(job->instance, image, execution->evaluator, execution->analyzer, !options->unchecked)
            : NULL;
    execution->prologue = prologue;
    execution->memory = memory_budget_for(job->instance);
    g_autoptr(Tally) tally = tally_new(job->instance->ranks);
    g_autoptr(Verifier) verifier = NULL;
    events_listen(execution->events, tally_listen, tally);
    g_autoptr(Recorders) recorders = recorders_new(options, job->listing, execution->events);
    if (options->explained_ranks != NULL)
        recorders_explain(recorders, options->explained_ranks, execution, initial);
    if (!options->unchecked) {
        Frame *frame = frame_new(image, error);
        if (frame == NULL)
            return NULL;
        verifier = verifier_new(job->instance, execution->evaluator, execution->analyzer, frame);
        events_listen(execution->events, verifier_listen, verifier);
    }
    char *const arguments[] = {job->instance->scenario->source->path, NULL};
    if (!tools_start(job, arguments, execution->events, verifier, error))
        return NULL;
    Simulation simulation = {
        job, prologue != NULL ? prologue_image(prologue) : image, execution, verifier, tally, recorders, NULL};
    events_listen(execution->events, watch, &simulation);
    run_add_jitter(options, execution->events);
    return simulate(&simulation, error);
}
