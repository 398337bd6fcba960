#pragma once

#include "sim/launch/cluster.h"

/* The host (sg_host_t) of each rank, on the loaded platform. Adds to `warnings` if ranks have to share cores. */
GPtrArray *place_ranks(const Cluster *cluster, GPtrArray *warnings, GError **error);
