/* What the runs of compiled programs share: their defaults, their listing and what they print. */
#pragma once

#include "sim/run/run_job.h"

typedef struct {
    RunJob job; /* its cluster has the files for the program's output */
    char *const *arguments;
    Listing *listing;
} ProgramJob;

/* Runs `host` on a ProgramJob, in a process of its own. `runs_on_ranks` says that the program's code runs there. */
json_t *run_compiled(IsolatedJob host, char *const *arguments, const RunOptions *options, bool runs_on_ranks,
                     GError **error);
