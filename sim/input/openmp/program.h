/* One simulated, verified run of an OpenMP program that `regsim instrument` has built. */
#pragma once

#include "sim/run/run.h"

/* As run_program. */
json_t *run_openmp_program(char *const *arguments, const RunOptions *options, GError **error);
