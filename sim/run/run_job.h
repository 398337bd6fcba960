/*
 * A simulated run, whatever its front end. That calls run_isolated; in the new process it fills in a FrontEnd, calls
 * run_launch, makes its last checks, and answers with run_conclude.
 */
#pragma once

#include "sim/launch/isolate.h"
#include "sim/launch/smpi_launch.h"
#include "sim/monitor/tracker.h"
#include "sim/run/run.h"
#include "sim/wiring/wiring.h"

typedef struct {
    const Listing *listing;
    const Instance *instance;  /* NULL for a compiled program */
    const RunOptions *options; /* with its defaults filled in */
    const Cluster *cluster;
    const Monitor *monitor; /* set by run_isolated; NULL if nobody watches */
} RunJob;

/* Runs `job`, which starts with a RunJob, in a process of its own. That shows its progress, and is held to the time
 * limit. One that dies there still gets a report. */
json_t *run_isolated(IsolatedJob run, RunJob *job, GError **error);

typedef struct {
    const RunJob *job;
    Wiring wiring;
    char *const *arguments;   /* for a tool */
    const char *const *notes; /* for the report; or NULL */
    unsigned final_checks;    /* a bit for each Check that only a finished run has made */
    RankMain run_rank;
    EventListener watch;  /* hears an event after the verifier has let it pass; or NULL */
    void (*flush)(void);  /* before the report is made; or NULL */
    gpointer data;        /* for `run_rank` and `watch` */
    Tracker *tracker;     /* set by run_launch; or NULL */
    json_t *final_values; /* for the report; or NULL */
} FrontEnd;

/* Connects the listeners and the tools, and runs the ranks. Doesn't return if the verifier stops. */
bool run_launch(FrontEnd *front_end, bool *deadlocked, GError **error);

/*
 * The report as JSON; NULL, with an error, if the failure was bad input. `failure` says why the run could not finish,
 * if no violation does.
 */
char *run_conclude(const FrontEnd *front_end, bool finished, const GError *failure, GError **error);

/* Ends the process with the report of an unfinished run. */
_Noreturn void run_stop(const FrontEnd *front_end, const GError *failure);
