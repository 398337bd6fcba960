/* One simulated, verified run of a program that was built against the STEP API. */
#pragma once

#include "sim/run/run.h"

/* As run_program. */
json_t *run_step_program(char *const *arguments, const RunOptions *options, GError **error);
