/* One simulated, verified run of a program that was built against the STEP API. */
#pragma once

#include "sim/run/run.h"

typedef struct {
    char *const *arguments; /* its path first */
    bool times_work;
    bool allows_dead_writes; /* those outside SEND */
} ProgramRun;

/* NULL, with an error, for bad input. A run that reaches no verdict still has a report. */
json_t *run_program(const ProgramRun *program, const RunRequest *request, GError **error);
