/* Which iterations of a phase each rank runs: by a schedule, or by who owns an element. */
#pragma once

#include "model/rank/execution.h"

/*
 * Every rank's portion of one phase, in one list. Each rank needs all of them, since it plans what it sends from what
 * the others will read.
 */
typedef struct Partition {
    guint64 id;
    Trips trips[BOX_MAX_DIMS];
    size_t bytes;
    GArray *shares;
    guint *first;                /* rank -> position in `shares`, with an end mark; NULL if every rank runs them all */
    struct Partition *redundant; /* what `expand` has each rank run besides; NULL without that clause */
} Partition;

/* The phase's inputs must be current in `frame`. A new reference; NULL after setting `fault`. */
Partition *partition_for(Execution *execution, const Relations *relations, const Frame *frame, Fault *fault);
void partition_unref(Partition *partition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Partition, partition_unref)

static inline Portion partition_portion(const Partition *partition, int rank)
{
    const guint first = partition->first != NULL ? partition->first[rank] : 0;
    const guint count = partition->first != NULL ? partition->first[rank + 1] - first : partition->shares->len;
    return (Portion){count > 0 ? &g_array_index(partition->shares, Share, first) : NULL, count};
}
