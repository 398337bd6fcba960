/* The regions of arrays that have shadows. Each function returns a new reference. */
#pragma once

#include "model/rank/execution.h"

/* Each rank's ghost cells of that shape, without its own block. */
RegionTable *ghost_regions(const Execution *execution, const Variable *array, const ShadowShape *shape);

/* The part of each rank's region that lies in its block or its shadow. */
RegionTable *regions_within_shadow(const Execution *execution, const Variable *array, const RegionTable *table);

/* What a parallel loop or a forall fetches of what it needs: all, or of an array with a shadow each rank's block. */
RegionTable *regions_to_fetch(const Execution *execution, const Variable *variable, const RegionTable *needed);
