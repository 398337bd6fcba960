/*
 * What moves within a pipeline. Its tiles are numbered in an order that all ranks keep, and it means what running them
 * in that order would. A tile's number is the round in which its results leave.
 */
#pragma once

#include "model/step/timetable.h"

typedef struct {
    FetchPlan *plan;           /* only its transfers */
    RegionTable *unsupplied;   /* what tiles need, and no earlier tile writes */
    RegionTable *last_written; /* in the end, each element is with one rank */
    RegionTable *copies;       /* what others have received of those last values */
} PipelineFlow;

typedef struct {
    GArray *flows; /* PipelineFlow, by array: these are the timetable's loads */
    GArray *hops;  /* until it is finished */
    Timetable *timetable;
} PipelinePlan;

PipelinePlan *pipeline_plan_new(void);

/*
 * Adds the flow of an array that the tiles write. By tile, `runners` has its rank (int), `written` the Region that it
 * may write, and `needed` the one that it may read or leave unwritten there.
 */
const PipelineFlow *pipeline_plan_add(PipelinePlan *plan, const Planner *planner, const GArray *runners,
                                      const GPtrArray *needed, const GPtrArray *written);

/* Makes the timetable. */
void pipeline_plan_finish(PipelinePlan *plan, const Planner *planner);

void pipeline_plan_free(PipelinePlan *plan);
size_t pipeline_plan_bytes(const PipelinePlan *plan);

/* Each hop comes with the delay until the tile that needs it. Shortens those so that messages can be taken in order. */
void pipeline_set_delays(GArray *hops);

static inline const PipelineFlow *pipeline_flow(const PipelinePlan *plan, guint i)
{
    return &g_array_index(plan->flows, PipelineFlow, i);
}
