/* Cuts the ranks' portions of a pipeline into tiles. */
#pragma once

#include "model/rank/partition.h"

typedef struct {
    Share *tiles;   /* by rank, and in the order that it runs them */
    guint *numbers; /* each one's place in the order of all */
    guint *first;   /* rank -> position in those two, with an end mark */
    guint count;
} Tiling;

/* NULL after setting `fault`. */
Tiling *tiling_new(const Partition *partition, const Phase *phase, const Frame *frame, int ranks, Fault *fault);
void tiling_free(Tiling *tiling);

static inline Portion tiling_portion(const Tiling *tiling, int rank)
{
    const guint count = tiling->first[rank + 1] - tiling->first[rank];
    return (Portion){count > 0 ? &tiling->tiles[tiling->first[rank]] : NULL, count};
}
