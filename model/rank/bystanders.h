/*
 * In a wavefront most ranks have nothing to do in most steps, and run far ahead of the others. Were each to go through
 * the runtime, all the plans in between would have to be kept, or be made again for each rank. So the first that finds
 * itself a bystander notes who is concerned and how the directories end up, and the others take only that.
 */
#pragma once

#include "model/rank/phase_plan.h"
#include "model/rank/rank.h"

/* What a construct comes to for a rank that has no region in it, and no message to send or to pass on. */
typedef struct {
    Relations *relations;
    Partition *partition;
    guint exchanges;
    GPtrArray *states;  /* Directory, for each tracked variable that it uses */
    guint8 concerned[]; /* a bit for each rank */
} Outline;

void outline_unref(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_unref)

/* A new reference; NULL unless it is known that the construct doesn't concern the rank. Its inputs must be current. */
Outline *outline_for_bystander(const Rank *rank, const Phase *phase);

/* In place of the runtime's part in the construct. */
void outline_follow(const Outline *outline, const Rank *rank);

/* Call these two before and after the runtime's part. The first gives NULL if no outline is to be made. */
GByteArray *outline_begin(const Rank *rank, const PhasePlan *plan);
void outline_end(const Rank *rank, const PhasePlan *plan, const GByteArray *key);
