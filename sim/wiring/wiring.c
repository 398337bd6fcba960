#include "sim/wiring/wiring.h"

#include <string.h>

static void connect_judges(Wiring *wiring, int ranks, EventListener verify)
{
    wiring->tally = tally_new(ranks);
    events_listen(wiring->events, tally_listen, wiring->tally);
    if (wiring->verifier != NULL)
        events_listen_with_traces(wiring->events, verify, wiring->verifier);
}

bool wiring_connect_simulated(Wiring *wiring, SimulatedTime time, GError **error)
{
    wiring->recorders = recorders_new(&(RecordedRun){.listing = wiring->listing,
                                                     .options = wiring->options,
                                                     .events = wiring->events,
                                                     .verifier = wiring->verifier,
                                                     .execution = wiring->execution,
                                                     .initial = wiring->initial,
                                                     .time = time},
                                      error);
    connect_judges(wiring, wiring->listing->ranks, verifier_listen);
    return wiring->recorders != NULL;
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
    return wiring->recorders != NULL ? recorders_report(wiring->recorders, findings, error) : report_new(&findings);
}
