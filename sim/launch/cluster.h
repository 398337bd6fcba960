/* The simulated machine that a run asks for. */
#pragma once

#include "model/options/options.h"
#include "model/support/error.h"

typedef struct {
    const RunOptions *options; /* with its ranks and its platform */
    bool runs_program;         /* a compiled one, which gets a large stack */
    bool shares_output;        /* what the ranks print goes to these two files */
    int output, errors;
} Cluster;
