#include "sim/run/run_job.h"

#include "sim/launch/jitter.h"
#include "sim/launch/smpi_launch.h"
#include "sim/run/tools.h"

Findings run_findings(const RunJob *job)
{
    return (Findings){.listing = job->listing, .instance = job->instance, .options = job->options, .minimum_bytes = -1};
}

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
    Findings findings = run_findings(job);
    findings.unfinished = failure->message;
    return report_new(&findings);
}

static void delay_messages(const Event *event, G_GNUC_UNUSED void *data)
{
    if (event->kind == EVENT_SEND || (event->kind == EVENT_WAIT && event->wait.kind >= WAIT_IN_REDUCTION))
        jitter_pause();
}

void run_add_jitter(const RunOptions *options, Events *events)
{
    if (options->given.jitter)
        events_listen(events, delay_messages, NULL);
}

/* An error that follows a violation is its effect. */
char *run_conclude(const Ending *ending, GError **error)
{
    tools_finish();
    const Verifier *verifier = ending->verifier;
    const GError *failure = ending->failure;
    Findings findings = ending->findings;
    findings.tally = ending->tally;
    findings.strikes += step_fault_strikes();
    findings.violations = verifier != NULL ? verifier_violations(verifier) : NULL;
    findings.checks = verifier != NULL ? 1U << CHECK_REGIONS : 0;
    const bool violated = findings.violations != NULL && findings.violations->len > 0;
    if (failure != NULL && failure->code != REGSIM_ERROR_NO_VERDICT && !violated) {
        g_propagate_error(error, g_error_copy(failure));
        return NULL;
    }
    if (!ending->finished || failure != NULL) {
        findings.unfinished = violated          ? "it stopped at a violation"
                              : failure != NULL ? failure->message
                                                : "the ranks wait for ever";
        ending->tally->simulated_time = MAX(ending->tally->simulated_time, ending->finished ? 0 : smpi_launch_clock());
    } else if (verifier != NULL) {
        findings.checks |= ending->final_checks;
        findings.minimum_bytes = verifier_minimum_bytes(verifier);
    }
    g_autoptr(json_t) report = report_new(&findings);
    const int64_t *minimum_bytes = findings.minimum_bytes >= 0 ? verifier_minimum_bytes_by_variable(verifier) : NULL;
    return recorders_finish(ending->recorders, minimum_bytes, findings.violations, report, error)
               ? report_to_json(report)
               : NULL;
}
