#include "sim/run/run_job.h"

#include "sim/launch/jitter.h"
#include "sim/run/tools.h"

json_t *run_isolated(IsolatedJob run, RunJob *job, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *answer = isolate(run, job, &failure);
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

bool run_launch(FrontEnd *front_end, bool *deadlocked, GError **error)
{
    Wiring *wiring = &front_end->wiring;
    wiring_connect_simulated(wiring, smpi_launch_clock);
    if (!tools_start(front_end->job, front_end->arguments, wiring->events, wiring->verifier, error))
        return false;
    if (wiring->verifier != NULL)
        events_listen(wiring->events, stop_with_verifier, front_end);
    if (front_end->watch != NULL)
        events_listen(wiring->events, front_end->watch, front_end->data);
    /* This one lets other ranks run, so it comes last. */
    if (wiring->options->given.jitter)
        events_listen(wiring->events, delay_messages, NULL);
    return smpi_launch(front_end->job->cluster, front_end->run_rank, front_end->data, wiring->warnings, deadlocked,
                       error);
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
                         .strikes = step_fault_strikes(),
                         .has_work = finished && wiring->execution != NULL,
                         .checks = verifier != NULL ? 1U << CHECK_REGIONS : 0,
                         .minimum_bytes = -1};
    const bool violated = verifier != NULL && verifier_violations(verifier)->len > 0;
    if (failure != NULL && failure->code != REGSIM_ERROR_NO_VERDICT && !violated) {
        g_propagate_error(error, g_error_copy(failure));
        return NULL;
    }
    if (!finished || failure != NULL) {
        findings.unfinished = violated          ? "it stopped at a violation"
                              : failure != NULL ? failure->message
                                                : "the ranks wait for ever";
        wiring->tally->simulated_time = MAX(wiring->tally->simulated_time, finished ? 0 : smpi_launch_clock());
    } else if (verifier != NULL) {
        findings.checks |= front_end->final_checks;
        findings.minimum_bytes = verifier_minimum_bytes(verifier);
    }
    g_autoptr(json_t) report = wiring_report(wiring, findings, error);
    return report != NULL ? report_to_json(report) : NULL;
}

void run_stop(const FrontEnd *front_end, const GError *failure)
{
    GError *error = NULL;
    const char *answer = run_conclude(front_end, false, failure, &error);
    isolate_finish(answer, error);
}
