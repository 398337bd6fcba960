/* A run's GASP tool and its table for a debugger. Unless they are asked for, they hear nothing and cost nothing. */
#pragma once

#include "sim/run/run_job.h"

bool tools_are_wanted(const RunJob *job);

/* Once in a process, after the verifier has begun to listen. That may be NULL. The tool gets `arguments`. */
bool tools_start(const RunJob *job, char *const *arguments, Events *events, const Verifier *verifier, GError **error);

/* However the run has ended. */
void tools_finish(void);
