/* Every rank's region of one reference of a forall. Each function returns a new reference. */
#pragma once

#include "model/footprint/footprint.h"
#include "model/rank/partition.h"

/* Empty if `relations` or `partition` is NULL. */
RegionTable *reference_regions(Execution *execution, const Relations *relations, const Partition *partition,
                               const CommRef *ref, FootprintKind kind);

/* For all ranks alike, a strided box around all that the reference reads. */
RegionTable *reference_section(Execution *execution, const Relations *relations, const CommRef *ref);

/* The box, or nothing if it is NULL, for all ranks alike. */
RegionTable *box_regions(Execution *execution, const Box *box);
