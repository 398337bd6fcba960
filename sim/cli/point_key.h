#pragma once

#include "sim/cli/run_lists.h"

/* A digest of all that decides a point's report: regsim's version, the options and the files that the run reads. */
char *point_key(const RunPoint *point, const Scenario *scenario);
