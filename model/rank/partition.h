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
    int first_rank, end_rank; /* the others have no share; the second is left out */
    guint *first; /* for each of those ranks its position in `shares`, then an end mark; NULL if each runs them all */
    struct Partition *redundant; /* what `expand` has each rank run besides; NULL without that clause */
} Partition;

/* The phase's inputs must be current in `frame`. A new reference; NULL after setting `fault`. */
Partition *partition_for(Execution *execution, const Relations *relations, const Frame *frame, Fault *fault);
void partition_unref(Partition *partition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Partition, partition_unref)

static inline Portion partition_portion(const Partition *partition, int rank)
{
    if (rank < partition->first_rank || rank >= partition->end_rank)
        return (Portion){NULL, 0};
    const guint *mark = partition->first != NULL ? &partition->first[rank - partition->first_rank] : NULL;
    const guint first = mark != NULL ? mark[0] : 0;
    const guint count = mark != NULL ? mark[1] - first : partition->shares->len;
    return (Portion){count > 0 ? &g_array_index(partition->shares, Share, first) : NULL, count};
}
