/* One simulated, verified run of a compiled program, of either kind. */
#pragma once

#include "sim/run/run.h"

/* The arguments begin with its path. NULL, with an error, for bad input. A run that reaches no verdict still has a
 * report. */
json_t *run_program(char *const *arguments, const RunOptions *options, GError **error);
