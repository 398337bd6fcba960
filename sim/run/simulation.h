#pragma once

#include "sim/run/run_job.h"

/* An IsolatedJob for a RunJob: runs a scenario's ranks with the checkers listening, and answers with the report as
 * JSON. */
char *simulation_run(gpointer job, GError **error);
