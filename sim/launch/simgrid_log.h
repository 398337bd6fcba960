#pragma once

/* How SimGrid must be told to write its log, for the function below to read it. */
#define SIMGRID_LOG_OPTION "--log=root.thresh:error root.fmt:[%p]%e%m%n"

/* The ends of a simulation that may be the platform's fault. */
typedef enum { SIMGRID_NO_ROUTE, SIMGRID_STALLED, SIMGRID_OTHER_END } SimgridEnd;

/* Why SimGrid gave up, as one line; NULL if the log doesn't say. */
char *simgrid_log_cause(const char *log, SimgridEnd *end);
