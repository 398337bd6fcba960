/*
 * A run's time from its plans alone: no ranks are started, and SimGrid has no part. One walk through the phases asks
 * for the plans that ranks would ask for, and moves a clock for each rank by its counted work and by each round of
 * messages. Foralls are taken to fetch what they need as parallel loops do. It is good enough to rank layouts by.
 */
#pragma once

#include "model/options/options.h"
#include "model/scenario/scenario.h"
#include "sim/json/json.h"

/* In place of "run" on a command line, this asks for the estimate. It is no part of the interface, and may change. */
#define ESTIMATE_COMMAND "--internal-estimate"

/* Not for pipelines, nor for halos that the scenario exchanges itself. */
bool estimate_is_possible(const Scenario *scenario);

/* A report with only a "verdict", "simulated_time" and "messages". */
json_t *estimate_run(const Scenario *scenario, const RunOptions *options, GError **error);
