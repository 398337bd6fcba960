/* What the files of the cost model share. */
#pragma once

#include "model/cost/cache.h"
#include "model/cost/memory_bus.h"

struct CostModel {
    const RunOptions *options;
    const int *host_of;
    Core core;
    RankCache *caches; /* by rank */
    MemoryBus *buses;  /* by host */
};
