#include "model/rank/phase_pipeline.h"

#include "model/rank/inferred_regions.h"

/* A tile counts as the writer of all that it may write, so it needs what it may leave alone. Returns whether any does.
 */
static bool add_gaps(GPtrArray *needed, const GPtrArray *may_write, const GPtrArray *must_write)
{
    bool any = false;
    for (guint tile = 0; tile < needed->len; tile++) {
        g_autoptr(Region) gap = region_subtract(may_write->pdata[tile], must_write->pdata[tile]);
        g_autoptr(Region) read = needed->pdata[tile];
        needed->pdata[tile] = region_union(read, gap);
        any |= gap->count > 0;
    }
    return any;
}

void phase_plan_add_pipeline(Execution *execution, PhasePlan *plan, const Frame *frame, Fault *fault)
{
    const Tiling *tiling = plan->tiling =
        tiling_new(plan->partition, plan->relations->phase, frame, execution->instance->ranks, fault);
    if (tiling == NULL)
        return;
    const guint count = tiling->count;
    g_autofree Portion *tiles = g_new(Portion, count);
    g_autoptr(GArray) runners = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(int)), count);
    for (int rank = 0; rank < execution->instance->ranks; rank++) {
        for (guint i = tiling->first[rank]; i < tiling->first[rank + 1]; i++) {
            tiles[tiling->numbers[i]] = (Portion){&tiling->tiles[i], 1};
            g_array_index(runners, int, tiling->numbers[i]) = rank;
        }
    }
    const Inference inference = {
        .execution = execution, .relations = plan->relations, .frame = frame, .portions = tiles, .count = count};
    plan->pipeline = pipeline_plan_new();
    for (guint i = 0; i < plan->variables->len; i++) {
        VariableRegions *regions = &g_array_index(plan->variables, VariableRegions, i);
        if (!regions->is_carried)
            continue;
        g_autoptr(GPtrArray) needed = infer_regions(&inference, regions->variable, FOOTPRINT_NEEDED);
        g_autoptr(GPtrArray) may_write = infer_regions(&inference, regions->variable, FOOTPRINT_MAY_WRITE);
        g_autoptr(GPtrArray) must_write = infer_regions(&inference, regions->variable, FOOTPRINT_MUST_WRITE);
        const bool has_gaps = add_gaps(needed, may_write, must_write);
        const PipelineFlow *flow = pipeline_plan_add(plan->pipeline, execution->planner, runners, needed, may_write);
        g_autoptr(RegionTable) inherited = regions->needed;
        regions->needed = has_gaps ? region_table_ref(flow->unsupplied)
                                   : planner_intersect(execution->planner, inherited, flow->unsupplied);
    }
    pipeline_plan_finish(plan->pipeline, execution->planner);
}
