/* The commands of regsim-mpi. Every rank runs them, with MPI started; rank 0 speaks. */
#pragma once

#include "sim/cli/cli.h"

int command_real_run(char **arguments);
int command_calibrate(char **arguments);

int own_rank(void);
int rank_count(void);

/* For all ranks together: 0 if none has an error. Else the first that has prints it, and all get its exit status. */
int agree_on_failure(const GError *error);
