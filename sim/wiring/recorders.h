/* The listeners that a run's report is made from, the checkers aside. */
#pragma once

#include "model/rank/execution.h"
#include "sim/record/window.h"
#include "sim/report/report.h"
#include "verify/verifier.h"

typedef struct Recorders Recorders;

/* All is borrowed. */
typedef struct {
    const Listing *listing;
    const RunOptions *options;
    Events *events;
    const Verifier *verifier;   /* NULL if unchecked */
    const Execution *execution; /* of a scenario; like the next, NULL for a compiled program */
    const Frame *initial;
    SimulatedTime time;
} RecordedRun;

/* Those that the options ask for. NULL, with an error, if a line of the window is wrong. */
Recorders *recorders_new(const RecordedRun *run, GError **error);
void recorders_free(Recorders *recorders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorders, recorders_free)

const Window *recorders_window(const Recorders *recorders);

/* Of findings about the whole run, with its time and traffic. NULL, with an error, if the trace wasn't written. */
json_t *recorders_report(const Recorders *recorders, Findings findings, GError **error);
