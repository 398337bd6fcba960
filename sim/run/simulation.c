#include "sim/run/simulation.h"

#include "sim/files/dump.h"
#include "sim/report/final_values.h"
#include "sim/run/tools.h"

typedef struct {
    FrontEnd *front_end;
    const RunJob *job;
    const Image *image;
    Execution *execution;
    Verifier *verifier; /* NULL if unchecked */
    Frame *result;      /* rank 0's, once it has finished */
} Simulation;

/* A fault is left to the verifier, which may find its cause once every rank has come as far. */
static void watch(const Event *event, void *data)
{
    const Simulation *simulation = data;
    const Fault *fault = event->kind == EVENT_WORK_END ? event->work.fault : NULL;
    if (fault == NULL || (simulation->verifier != NULL && fault->kind != FAULT_LIMIT))
        return;
    Fault reported = *fault;
    if (fault->kind == FAULT_OUT_OF_BOUNDS)
        fault_set(&reported, FAULT_LIMIT, fault->span,
                  "a subscript is out of bounds; run without --no-verify to see which");
    GError *failure = NULL;
    fault_set_error(&reported, simulation->job->instance->scenario->source, &failure);
    run_stop(simulation->front_end, failure);
}

static void run_rank(int rank, const Host *host, gpointer data)
{
    Simulation *simulation = data;
    if (simulation->job->options->tool != NULL)
        isolate_blame(REGSIM_ERROR_NO_VERDICT, "the tool crashed, or the simulation stopped");
    GError *failure = NULL;
    g_autoptr(Frame) frame = frame_new(simulation->image, &failure);
    if (frame == NULL)
        run_stop(simulation->front_end, failure);
    if (execution_run_rank(simulation->execution, host, frame) && rank == 0)
        simulation->result = g_steal_pointer(&frame);
}

static void check_outcome(const Simulation *simulation)
{
    const Tally *tally = simulation->front_end->wiring.tally;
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
    if (!run_launch(simulation->front_end, &deadlocked, error))
        return NULL;
    if (deadlocked && verifier != NULL)
        verifier_report_deadlock(verifier);
    if (deadlocked || simulation->result == NULL || (verifier != NULL && !verifier_is_complete(verifier)))
        run_stop(simulation->front_end,
                 g_error_new_literal(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "some ranks never finished"));

    g_autoptr(Frame) result = simulation->result;
    if (verifier != NULL && verifier_violations(verifier)->len == 0 && simulation->job->instance->ranks > 1)
        verifier_warn_of_waste(verifier, simulation->execution->warnings);
    if (verifier != NULL)
        check_outcome(simulation);
    if (options->dump_folder != NULL && !dump_variables(simulation->job->instance, result, options->dump_folder, error))
        return NULL;
    g_autoptr(json_t) final_values =
        options->lists_final_values ? final_values_new(simulation->job->instance, result, error) : NULL;
    if (options->lists_final_values && final_values == NULL)
        return NULL;
    simulation->front_end->final_values = final_values;
    if (verifier != NULL && simulation->job->instance->ranks > 1)
        execution_warn_of_idle_loops(simulation->execution);
    return run_conclude(simulation->front_end, true, verifier != NULL ? verifier_error(verifier) : NULL, error);
}

/* Whoever looks into a rank, or breaks its runtime, finds it going through everything. */
static bool may_leap(const RunJob *job)
{
    return job->instance->ranks > 2 && job->options->injection == INJECT_NOTHING && !job->options->announces_needs &&
           !tools_are_wanted(job);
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
    g_autoptr(Scout) scout = scout_new(job->instance, image);
    execution->scout = scout;
    g_autoptr(Itinerary) itinerary = may_leap(job) ? itinerary_new(job->instance) : NULL;
    execution->itinerary = itinerary;
    execution->memory = memory_budget_for(job->instance);
    Frame *sequential = options->unchecked ? NULL : frame_new(image, error);
    if (!options->unchecked && sequential == NULL)
        return NULL;
    g_autoptr(Verifier) verifier =
        sequential != NULL ? verifier_new(job->instance, execution->evaluator, execution->analyzer, sequential) : NULL;
    char *const arguments[] = {job->instance->scenario->source->path, NULL};
    Simulation simulation = {.job = job,
                             .image = prologue != NULL ? prologue_image(prologue) : image,
                             .execution = execution,
                             .verifier = verifier};
    FrontEnd front_end = {.job = job,
                          .wiring = {.listing = job->listing,
                                     .options = options,
                                     .events = execution->events,
                                     .verifier = verifier,
                                     .warnings = execution->warnings,
                                     .execution = execution,
                                     .initial = initial},
                          .arguments = arguments,
                          .final_checks = options->without_values ? 0 : 1U << CHECK_VALUES,
                          .run_rank = run_rank,
                          .watch = watch,
                          .data = &simulation};
    simulation.front_end = &front_end;
    char *answer = simulate(&simulation, error);
    wiring_clear(&front_end.wiring);
    return answer;
}
