#pragma once

#include "sim/launch/cluster.h"
#include "sim/launch/platform_outline.h"

/*
 * Looks over a loaded platform for what SimGrid would die of without saying why. `hosts` is by rank. A host that can't
 * compute is refused. A gap in the network does no harm until a message meets it, so it only becomes a suspect.
 * For use inside an isolated job.
 */
bool check_platform_soundness(const Cluster *cluster, const PlatformOutline *outline, const GPtrArray *hosts,
                              GError **error);
