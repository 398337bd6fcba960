#pragma once

#include "model/support/error.h"

#include <stdbool.h>

/* How SimGrid must be told to write its log, for the function below to read it. */
#define SIMGRID_LOG_OPTION "--log=root.thresh:error root.fmt:[%p]%e%m%n"

/* Why SimGrid gave up, as one line; NULL if the log doesn't say. Changes `code` if the cause settles it. */
char *simgrid_log_cause(const char *log, RegsimError *code);
