/* A proof says nothing of values, so `expect same` is tried on a few numbers of ranks. */
#pragma once

#include "sim/prove/refutation.h"

/* Makes `refutation` one if two runs with the `given` parameters differ. `time_limit` is on the monotonic clock. */
void refute_same_values(const Scenario *scenario, const char *const *given, gint64 time_limit, Refutation *refutation);
