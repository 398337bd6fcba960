/* What the files of the cost model share. */
#pragma once

#include "model/cost/cache.h"
#include "model/cost/memory_bus.h"

/* What one rank has done until it finished, whether or not that was charged. */
typedef struct {
    double flops, operations, messages, copied_bytes;
    double speed, end; /* once it has finished */
    bool has_finished;
    bool is_in_broadcast; /* so the message that it receives next is that one */
    guint64 last_packed;  /* a digest of what it packed last in this exchange; or 0 */
    GQueue incoming;      /* LocalMessage: on their way from ranks of its host */
} RankCosts;

struct CostModel {
    const RunOptions *options;
    const int *host_of;
    Core core;
    RankCache *caches;  /* by rank */
    RankCosts *of_rank; /* by rank */
    MemoryBus *buses;   /* by host */

    /* For memory, rank 0 stands for all in the warnings. */
    int first_host_ranks;
    double first_memory_bytes;
};

/* cost.c: `end` is a stream's on that bus */
void await_memory(const Core *core, MemoryBus *bus, double end);

/* omissions.c */
bool omissions_want_sample(int rank, const WorkRecord *work);
void omissions_note_memory(CostModel *model, int rank, double bytes);
