/* For one phase and its inputs: who runs which iterations, and every rank's regions of every tracked variable. */
#pragma once

#include "model/rank/tiling.h"
#include "model/step/pipeline_plan.h"

typedef struct {
    const Variable *variable;
    const Reduction *reduction;
    bool goes_to_homes; /* of a reduction whose `may_write` is each rank's own, though it has no shadow */
    bool is_carried;    /* by a pipeline, whose plan then tells of its writes */
    RegionTable *needed;
    RegionTable *fetched;   /* the part of that which the runtime brings */
    RegionTable *may_write; /* NULL if it is only read; of a reduction without a shadow, all ranks' together */
    RegionTable *must_write;
    RegionTable *redundant; /* of a reduction: what the iterations that `expand` adds may update; else NULL */
} VariableRegions;

/*
 * What the runtime is told of a phase. It depends on the phase's inputs and not on where values lie, so it is made
 * once and serves all ranks and all trips of a time loop. The planner turns its tables into transfers.
 */
typedef struct {
    Relations *relations;
    Partition *partition;
    GArray *variables; /* VariableRegions */
    Tiling *tiling;    /* NULL unless it is a pipeline, like the next */
    PipelinePlan *pipeline;
} PhasePlan;

/* The phase's inputs must be current in `frame`. A new reference; NULL after setting `fault`. */
PhasePlan *phase_plan_for(Execution *execution, const Phase *phase, const Frame *frame, Fault *fault);

/* With a list of variables of its own. Not of a pipeline. */
PhasePlan *phase_plan_copy(const PhasePlan *plan);
void phase_plan_unref(PhasePlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhasePlan, phase_plan_unref)

static inline const VariableRegions *phase_plan_regions(const PhasePlan *plan, guint i)
{
    return &g_array_index(plan->variables, VariableRegions, i);
}
