/* The one way to wire a run: who hears its events, in which order, and how a report is made of what they heard. */
#pragma once

#include "sim/report/report.h"
#include "sim/wiring/recorders.h"
#include "verify/verifier.h"

/* A front end fills in the first part, and keeps owning it. */
typedef struct {
    const Listing *listing;
    const RunOptions *options;
    Events *events;
    Verifier *verifier; /* NULL if unchecked */
    GPtrArray *warnings;
    const Execution *execution; /* of a scenario; like the next, NULL for a compiled program */
    const Frame *initial;

    Tally *tally;
    Recorders *recorders; /* NULL on a real MPI */
} Wiring;

/* For a process that runs all the ranks, in this time. Fails if a line of the window is wrong. */
bool wiring_connect_simulated(Wiring *wiring, SimulatedTime time, GError **error);

/* For one rank of a real MPI, which nothing may slow: the verifier only keeps what it hears. */
void wiring_connect_real(Wiring *wiring);

void wiring_clear(Wiring *wiring);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wiring, wiring_clear)

/* `findings` says how the run ended; the wiring knows the rest. NULL, with an error, if the trace wasn't written. */
json_t *wiring_report(const Wiring *wiring, Findings findings, GError **error);
