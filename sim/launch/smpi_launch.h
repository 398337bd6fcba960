/* Starts ranks on SimGrid's SMPI, all in this process. */
#pragma once

#include "model/step/host.h"
#include "sim/launch/cluster.h"

/* Runs with MPI initialised. */
typedef void (*RankMain)(int rank, const Host *host, gpointer data);

/*
 * Only inside an isolated job, and once. Sets `deadlocked` if the simulation ended with ranks that never returned.
 * False, with an error, if it could not start or a rank's host failed.
 */
bool smpi_launch(const Cluster *cluster, RankMain rank_main, gpointer data, GPtrArray *warnings, bool *deadlocked,
                 GError **error);

/* The simulated time, also from outside a rank. */
double smpi_launch_clock(void);

/* That of the ranks' Host, once they have started. */
CostModel *smpi_launch_costs(void);
