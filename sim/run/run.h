/* One simulated, verified run of a scenario: from its options to its report. */
#pragma once

#include "model/rank/execution.h"
#include "sim/launch/cluster.h"
#include "sim/report/report.h"

enum { DEFAULT_RANKS = 4 };

/* NULL, with an error, for bad input. A run that reaches no verdict still has a report. */
json_t *run_scenario(const Scenario *scenario, const RunOptions *options, GError **error);
