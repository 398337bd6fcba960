/* What the runs of a scenario and of a compiled program have in common. */
#pragma once

#include "sim/launch/isolate.h"
#include "sim/run/recorders.h"
#include "verify/verifier.h"

typedef struct {
    const Listing *listing;
    const Instance *instance;  /* NULL for a compiled program */
    const RunOptions *options; /* with its defaults filled in */
    const Cluster *cluster;
} RunJob;

/* Runs `job`, which starts with a RunJob, in a process of its own. One that dies there still gets a report. */
json_t *run_isolated(IsolatedJob run, RunJob *job, GError **error);

/* The findings that are known before anything runs. */
Findings run_findings(const RunJob *job);

/* As the last listener. */
void run_add_jitter(const RunOptions *options, Events *events);

typedef struct {
    Findings findings;
    const Verifier *verifier; /* NULL if unchecked */
    Tally *tally;
    const Recorders *recorders;
    unsigned final_checks; /* a bit for each Check that only a finished run has made */
    bool finished;
    const GError *failure; /* why the run could not finish, if no violation says so */
} Ending;

/* The report as JSON; NULL, with an error, if the failure was bad input. */
char *run_conclude(const Ending *ending, GError **error);
