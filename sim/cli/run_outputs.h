/* A single run's page, trace and printed report. */
#pragma once

#include "sim/run/run.h"

typedef json_t *(*Runner)(gconstpointer subject, const RunOptions *options, GError **error);

/* Runs, writes the files and prints the report. Returns the exit status. */
int run_and_report(Runner run, gconstpointer subject, const RunOptions *options);
