/* A rank's work in one phase, or in a group of foralls: in one go, or part of it while the exchange is in flight. */
#pragma once

#include "model/rank/phase_plan.h"
#include "model/rank/rank.h"

typedef struct Work Work;

struct Work {
    const Relations *const *relations; /* of each phase */
    guint phase_count;
    const Partition *partition;
    bool can_split;
    Outcome (*evaluate)(Rank *rank, Portion portion, gpointer data);
    Outcome (*evaluate_redundant)(Rank *rank, Portion portion, gpointer data); /* what `expand` adds; or NULL */
    void (*finish_exchange)(Step *step);
    gpointer data;
};

typedef struct {
    GArray *split; /* the shares in the order that they ran; NULL if they ran as dealt */
    Portion portion;
    Fault fault;
} WorkDone;

WorkDone work_run(Rank *rank, const Work *work);

/* Evaluates that part of the rank's portion, and lets its time pass. The first part of `whole` sets `memory_bytes`,
 * which starts at -1. */
Fault work_run_part(Rank *rank, const Work *work, Portion part, Portion whole, double *memory_bytes);

/* run_pipeline.c: in place of work_run */
WorkDone work_run_pipeline(Rank *rank, const Work *work, const PhasePlan *plan);

void work_done_clear(WorkDone *done);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkDone, work_done_clear)

/* memory_traffic.c: the bytes of shared arrays that the rank's portion takes from memory. Once for each work. */
double memory_traffic(const Rank *rank, const Work *work);
