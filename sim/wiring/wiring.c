#include "sim/wiring/wiring.h"

#include <string.h>

static void connect_judges(Wiring *wiring, int ranks, EventListener verify)
{
    wiring->tally = tally_new(ranks);
    events_listen(wiring->events, tally_listen, wiring->tally);
    if (wiring->verifier != NULL)
        events_listen(wiring->events, verify, wiring->verifier);
}

void wiring_connect_simulated(Wiring *wiring, double (*clock)(void))
{
    wiring->recorders = recorders_new(wiring->options, wiring->listing, wiring->events, clock);
    if (wiring->options->explained_ranks != NULL)
        recorders_explain(wiring->recorders, wiring->options->explained_ranks, wiring->execution, wiring->initial);
    connect_judges(wiring, wiring->listing->ranks, verifier_listen);
}

void wiring_connect_real(Wiring *wiring)
{
    connect_judges(wiring, 1, verifier_keep);
}

void wiring_clear(Wiring *wiring)
{
    g_clear_pointer(&wiring->tally, tally_free);
    g_clear_pointer(&wiring->recorders, recorders_free);
}

json_t *wiring_report(const Wiring *wiring, Findings findings, GError **error)
{
    const Verifier *verifier = wiring->verifier;
    findings.listing = wiring->listing;
    findings.options = wiring->options;
    findings.tally = wiring->tally;
    findings.warnings = wiring->warnings;
    findings.violations = verifier != NULL ? verifier_violations(verifier) : NULL;
    if (wiring->execution != NULL) {
        findings.instance = wiring->execution->instance;
        findings.flops = wiring->execution->flops;
        findings.strikes += wiring->execution->strikes;
        memcpy(findings.counters, wiring->execution->commopt->counters, sizeof findings.counters);
    }
    g_autoptr(json_t) report = report_new(&findings);
    const int64_t *minimum_bytes = findings.minimum_bytes >= 0 ? verifier_minimum_bytes_by_variable(verifier) : NULL;
    return wiring->recorders == NULL ||
                   recorders_finish(wiring->recorders, minimum_bytes, findings.violations, report, error)
               ? g_steal_pointer(&report)
               : NULL;
}
