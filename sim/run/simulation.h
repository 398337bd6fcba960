#pragma once

#include "sim/run/run.h"

typedef struct {
    const Instance *instance;
    const RunRequest *request; /* with its defaults filled in */
} SimulationJob;

/* The findings that are known before anything runs. */
Findings simulation_findings(const SimulationJob *job);

/* An IsolatedJob: runs the ranks with the checkers listening, and answers with the report as JSON. */
char *simulation_run(gpointer job, GError **error);
