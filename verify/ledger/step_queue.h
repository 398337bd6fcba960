/* Holds the ranks' entries for each step, until every rank has added its own or skipped that step. */
#pragma once

#include "verify/ledger/entry.h"

/* One step of all ranks. Those that had no part in it share a blank entry, which tells no more than where they were. */
typedef struct {
    int ranks;
    GArray *busy; /* the other ranks (int), ascending */
    int blank;    /* the first with a blank entry; or -1 */
    const Entry *entries[];
} StepRecord;

void step_record_unref(StepRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepRecord, step_record_unref)

typedef struct StepQueue StepQueue;

StepQueue *step_queue_new(int ranks);
void step_queue_free(StepQueue *queue);

/* For the rank's next step. Takes the entry and leaves NULL, or else leaves it all zeros, to be used again. */
void step_queue_add(StepQueue *queue, int rank, Entry **entry);
void step_queue_skip(StepQueue *queue, int rank, guint64 steps);

/* The oldest; NULL if some rank has not finished it. */
StepRecord *step_queue_take(StepQueue *queue);
