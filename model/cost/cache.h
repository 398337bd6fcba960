/* Which of a rank's data is still in its cache when it is used again. */
#pragma once

#include "model/cost/cost.h"

/* Starts out as zeros. */
typedef struct {
    GArray *uses; /* the latest is last */
} RankCache;

/* As cost_memory_bytes, for options that give a cache. */
double rank_cache_touch(RankCache *cache, const RunOptions *options, Touches touches);
