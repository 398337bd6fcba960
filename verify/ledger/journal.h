/*
 * Ranks drift apart, but are judged in program order: a read can be called current only once all earlier writes are
 * known, whichever rank is ahead. All ranks go through the same steps (exchanges, work, reductions). The journal copies
 * a rank's events into Notes, and those of one step into an Entry, which the event that ends the step closes. Entries
 * wait until every rank has closed its own, and then leave together as one step to judge.
 */
#pragma once

#include "verify/ledger/step_queue.h"

typedef struct Journal Journal;

/* `spaces` is by array id; both are borrowed. */
Journal *journal_new(const Listing *listing, int ranks, const GPtrArray *spaces);
void journal_free(Journal *journal);

void journal_record(Journal *journal, const Event *event);

/* The oldest; NULL if some rank has not finished it. */
StepRecord *journal_take_step(Journal *journal);
