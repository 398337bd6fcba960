/* A construct whose work goes tile by tile, with messages in between. Tiles are known by their numbers in the plan. */
#pragma once

#include "model/step/pipeline_plan.h"
#include "model/step/step.h"

typedef struct StepPipeline StepPipeline;

/*
 * In place of step_start_work, and of declaring the writes to `arrays` (StepArray), which has one for each flow.
 * `first_tile` is this rank's; any number if it has none. Borrows `plan`.
 */
StepPipeline *step_pipeline_begin(Step *step, const PipelinePlan *plan, const GPtrArray *arrays, guint first_tile);

/* Waits for what the tile needs. What the rank's `next` tile needs can then travel while this one runs. */
void step_pipeline_enter(StepPipeline *pipeline, guint tile, guint next);

/* Sends the tile's results, without waiting for their receivers. */
void step_pipeline_leave(StepPipeline *pipeline, guint tile);

/* Waits for all sends, tells the directories what was written, and frees it. */
void step_pipeline_end(StepPipeline *pipeline);
