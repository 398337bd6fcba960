/* A rank's work in one phase, or in a group of foralls: in one go, or part of it while the exchange is in flight. */
#pragma once

#include "model/rank/rank.h"

typedef struct Work Work;

struct Work {
    const Relations *const *relations; /* of each phase */
    guint phase_count;
    const Partition *partition;
    bool can_split;
    Outcome (*evaluate)(Rank *rank, Portion portion, gpointer data);
    void (*finish_exchange)(Step *step);
    gpointer data;
};

typedef struct {
    GArray *split; /* the shares in the order that they ran; NULL if they ran as dealt */
    Portion portion;
    Fault fault;
} WorkDone;

WorkDone work_run(Rank *rank, const Work *work);
void work_done_clear(WorkDone *done);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkDone, work_done_clear)

/* memory_traffic.c: the bytes of shared arrays that the rank's portion takes from memory. Once for each work. */
double memory_traffic(const Rank *rank, const Work *work);
