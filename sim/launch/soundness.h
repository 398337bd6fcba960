#pragma once

#include "sim/launch/cluster.h"

/*
 * Refuses a loaded platform on which SimGrid would crash later without saying why. `hosts` is by rank.
 * SimGrid itself aborts at a missing route, so this is for use inside an isolated job.
 */
bool check_platform_soundness(const Cluster *cluster, const GPtrArray *hosts, GError **error);
