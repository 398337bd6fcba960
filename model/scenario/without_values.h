/* What a run needs when it leaves out the values. */
#pragma once

#include "model/scenario/scenario.h"

/* By variable id. NULL, with an error that names the place, if computed data steer the run. */
bool *steering_variables(const Scenario *scenario, GError **error);

/* The same, leaving out whatever steers by one of the `computed` variables. */
bool *steering_variables_but(const Scenario *scenario, const bool *computed);
