/* The costs that a platform's file states. */
#pragma once

#include "model/cost/fine_costs.h"
#include "sim/launch/cluster.h"

/*
 * Completes the options with what the platform says, and they don't. They then point to `fine` if it says more than
 * options can. What SimGrid reads from <config> for itself is only noted, for the report, and not marked as given.
 */
bool platform_settle_costs(RunOptions *options, FineCosts *fine, GError **error);
