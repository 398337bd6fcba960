/* A rank's tiles of a pipeline, one after another. */
#include "model/rank/work.h"
#include "model/step/pipeline.h"

static GPtrArray *carried_arrays(const Rank *rank, const PhasePlan *plan)
{
    GPtrArray *arrays = g_ptr_array_new();
    for (guint i = 0; i < plan->variables->len; i++)
        if (phase_plan_regions(plan, i)->is_carried)
            g_ptr_array_add(arrays, rank->arrays[phase_plan_regions(plan, i)->variable->id]);
    return arrays;
}

/* After a fault the rank still sends and receives, so that the others come to the end of the phase and it is judged. */
WorkDone work_run_pipeline(Rank *rank, const Work *work, const PhasePlan *plan)
{
    const int own = step_rank(rank->step);
    WorkDone done = {.portion = tiling_portion(plan->tiling, own)};
    const guint count = done.portion.count;
    const guint *numbers = count > 0 ? &plan->tiling->numbers[plan->tiling->first[own]] : NULL;
    rank_announce(rank, (Event){EVENT_SHARE, .work = {.portion = done.portion, .trips = plan->partition->trips}});
    g_autoptr(GPtrArray) arrays = carried_arrays(rank, plan);
    StepPipeline *pipeline = step_pipeline_begin(rank->step, plan->pipeline, arrays, count > 0 ? numbers[0] : 0);
    double memory_bytes = -1;
    for (guint i = 0; i < count; i++) {
        step_pipeline_enter(pipeline, numbers[i], numbers[MIN(i + 1, count - 1)]);
        if (done.fault.kind == FAULT_NONE)
            done.fault = work_run_part(rank, work, (Portion){&done.portion.shares[i], 1}, done.portion, &memory_bytes);
        step_pipeline_leave(pipeline, numbers[i]);
    }
    step_pipeline_end(pipeline);
    return done;
}
