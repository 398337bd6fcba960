#include "sim/run/run_job.h"

#include "model/cost/omissions.h"
#include "model/cost/runtime_costs.h"
#include "sim/launch/gate.h"
#include "sim/launch/jitter.h"
#include "sim/launch/message_time.h"
#include "sim/launch/platform_costs.h"
#include "sim/launch/thread_clock.h"
#include "sim/run/heap.h"
#include "sim/run/tools.h"

#include <signal.h>

/* A run that is out of time stops at its next event, and reports what it has found. This long it may take for that. */
#define SECONDS_OF_GRACE 0.5

static void kill_if_stuck(double seconds_late, gpointer child)
{
    if (seconds_late > SECONDS_OF_GRACE)
        kill(GPOINTER_TO_INT(child), SIGKILL);
}

static void watch_child(GPid child, gpointer monitor)
{
    if (child != 0)
        monitor_start(monitor, kill_if_stuck, GINT_TO_POINTER(child));
    else
        monitor_stop(monitor);
}

static char *isolate_monitored(IsolatedJob run, RunJob *job, GError **error)
{
    g_autoptr(Monitor) monitor = monitor_new(job->options->time_limit);
    if (monitor == NULL)
        return isolate(run, job, error);
    const RunJob given = *job;
    Cluster cluster = *job->cluster;
    if (cluster.shares_output) {
        cluster.output = monitor_relay(monitor, cluster.output);
        cluster.errors = monitor_relay(monitor, cluster.errors);
    }
    job->cluster = &cluster;
    job->monitor = monitor;
    char *answer = isolate_accompanied(run, job, watch_child, monitor, error);
    *job = given;
    g_autofree char *expiry = answer == NULL ? monitor_describe_expiry(monitor) : NULL;
    if (expiry != NULL) {
        g_clear_error(error);
        g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, expiry);
    }
    return answer;
}

static json_t *run_on_settled_machine(IsolatedJob run, RunJob *job, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *answer = isolate_monitored(run, job, &failure);
    if (answer != NULL)
        return json_loads(answer, 0, NULL);
    if (failure->code != REGSIM_ERROR_NO_VERDICT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    return report_new(&(Findings){.listing = job->listing,
                                  .instance = job->instance,
                                  .options = job->options,
                                  .minimum_bytes = -1,
                                  .unfinished = failure->message});
}

json_t *run_isolated(IsolatedJob run, RunJob *job, GError **error)
{
    const RunJob given = *job;
    RunOptions options = *job->options;
    FineCosts fine_costs;
    if (!platform_settle_costs(&options, &fine_costs, error))
        return NULL;
    Cluster cluster = *job->cluster;
    cluster.options = job->options = &options;
    job->cluster = &cluster;
    json_t *report = run_on_settled_machine(run, job, error);
    *job = given;
    return report;
}

static void charge_runtime(const Event *event, void *wiring)
{
    cost_spend_on_event(smpi_launch_costs(), ((const Wiring *)wiring)->listing, event);
}

static void delay_messages(const Event *event, G_GNUC_UNUSED void *data)
{
    if (event->kind == EVENT_SEND || (event->kind == EVENT_WAIT && wait_is_collective(&event->wait)))
        jitter_pause();
}

static void stop_with_verifier(G_GNUC_UNUSED const Event *event, void *data)
{
    const FrontEnd *front_end = data;
    if (verifier_has_stopped(front_end->wiring.verifier))
        run_stop(front_end, verifier_error(front_end->wiring.verifier));
}

static void track_and_stop_in_time(const Event *event, void *data)
{
    const FrontEnd *front_end = data;
    const Monitor *monitor = front_end->job->monitor;
    if (monitor_whereabouts(monitor)->is_out_of_time) {
        g_autofree char *expiry = monitor_describe_expiry(monitor);
        run_stop(front_end, g_error_new_literal(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, expiry));
    }
    tracker_listen_last(event, front_end->tracker);
}

static bool is_violated(const Wiring *wiring)
{
    return wiring->verifier != NULL && verifier_violations(wiring->verifier)->len > 0;
}

static void start_rank(int rank, const Host *host, gpointer data)
{
    const FrontEnd *front_end = data;
    if (!front_end->job->cluster->runs_program)
        heap_use_huge_pages();
    front_end->run_rank(rank, host, front_end->data);
}

bool run_launch(FrontEnd *front_end, bool *deadlocked, GError **error)
{
    Wiring *wiring = &front_end->wiring;
    if (front_end->job->monitor != NULL)
        front_end->tracker = tracker_new(monitor_whereabouts(front_end->job->monitor), wiring->listing);
    if (front_end->tracker != NULL && wiring->verifier != NULL)
        events_listen(wiring->events, tracker_listen_first, front_end->tracker);
    if (!wiring_connect_simulated(wiring,
                                  (SimulatedTime){.clock = smpi_launch_clock,
                                                  .gate = gate_pass,
                                                  .message_time = message_time_between,
                                                  .usual_message_time = message_time_estimate},
                                  error) ||
        !tools_start(front_end->job, front_end->arguments, wiring->events, wiring->verifier, error))
        return false;
    if (wiring->verifier != NULL)
        events_listen(wiring->events, stop_with_verifier, front_end);
    if (front_end->watch != NULL)
        events_listen(wiring->events, front_end->watch, front_end->data);
    if (front_end->tracker != NULL)
        events_listen_in_detail(wiring->events, track_and_stop_in_time, front_end);
    /* These let other ranks run, so they come last. */
    events_listen(wiring->events, charge_runtime, &front_end->wiring);
    if (wiring->options->given.jitter)
        events_listen(wiring->events, delay_messages, NULL);
    if (!front_end->job->cluster->runs_program)
        thread_clock_spare();
    const bool launched =
        smpi_launch(front_end->job->cluster, start_rank, front_end, wiring->warnings, deadlocked, error);
    g_clear_pointer(&front_end->tracker, tracker_free);
    return launched && (is_violated(wiring) || window_check_stuck(recorders_window(wiring->recorders), error));
}

/* An error that follows a violation is its effect. */
char *run_conclude(const FrontEnd *front_end, bool finished, const GError *failure, GError **error)
{
    if (front_end->flush != NULL)
        front_end->flush();
    tools_finish();
    const Wiring *wiring = &front_end->wiring;
    const Verifier *verifier = wiring->verifier;
    Findings findings = {.notes = front_end->notes,
                         .final_values = front_end->final_values,
                         .strikes = step_fault_strikes(),
                         .has_work = finished && wiring->execution != NULL,
                         .checks = verifier != NULL ? 1U << CHECK_REGIONS : 0,
                         .minimum_bytes = -1};
    const bool violated = is_violated(wiring);
    if (failure != NULL && failure->code != REGSIM_ERROR_NO_VERDICT && !violated) {
        g_propagate_error(error, g_error_copy(failure));
        return NULL;
    }
    if (finished && failure == NULL && !violated && !window_check_finished(recorders_window(wiring->recorders), error))
        return NULL;
    if (!finished || failure != NULL) {
        findings.unfinished = violated          ? "it stopped at a violation"
                              : failure != NULL ? failure->message
                                                : "the ranks wait for ever";
        wiring->tally->simulated_time = MAX(wiring->tally->simulated_time, finished ? 0 : smpi_launch_clock());
    } else if (verifier != NULL) {
        findings.checks |= front_end->final_checks;
        findings.minimum_bytes = verifier_minimum_bytes(verifier);
    }
    if (findings.unfinished == NULL && !violated)
        cost_warn_of_omissions(smpi_launch_costs(), wiring->warnings);
    g_autoptr(json_t) report = wiring_report(wiring, findings, error);
    return report != NULL ? report_to_json(report) : NULL;
}

void run_stop(const FrontEnd *front_end, const GError *failure)
{
    GError *error = NULL;
    const char *answer = run_conclude(front_end, false, failure, &error);
    isolate_finish(answer, error);
}
