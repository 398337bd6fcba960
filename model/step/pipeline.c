/* No rank waits for a send before its last tile, and each waits only for earlier tiles, so none can wait for ever. */
#include "model/step/pipeline.h"

#include "model/step/exchange.h"

struct StepPipeline {
    Step *step;
    const PipelinePlan *plan;
    GArray *fetches; /* PendingFetch, by flow */
    Exchange *exchange;
    Exchange *prefetch; /* the exchange before it, if that has sends left; with the next two, its fetches */
    PendingFetch *prefetched;
    gsize prefetched_count;
};

/* The first tiles would otherwise start a latency late, for messages that only later ranks wait for. */
static void receive_pending(StepPipeline *pipeline)
{
    Step *step = pipeline->step;
    if (step->pending->len == 0)
        return;
    step->in_flight = exchange_post(step, false);
    if (!exchange_finish_receiving(step, step->in_flight))
        return;
    pipeline->prefetch = g_steal_pointer(&step->in_flight);
    pipeline->prefetched = g_array_steal(step->pending, &pipeline->prefetched_count);
}

StepPipeline *step_pipeline_begin(Step *step, const PipelinePlan *plan, const GPtrArray *arrays, guint first_tile)
{
    StepPipeline *pipeline = g_new(StepPipeline, 1);
    *pipeline = (StepPipeline){.step = step, .plan = plan, .fetches = g_array_new(FALSE, FALSE, sizeof(PendingFetch))};
    for (guint i = 0; i < arrays->len; i++) {
        const PendingFetch fetch = {.array = arrays->pdata[i], .plan = pipeline_flow(plan, i)->plan};
        g_array_append_val(pipeline->fetches, fetch);
    }
    pipeline->exchange = exchange_new(step, pipeline->fetches, g_rc_box_acquire(plan->timetable), STEP_PIPELINE_TAG);
    exchange_post_receives(pipeline->exchange, first_tile);
    receive_pending(pipeline);
    step_start_work(step);
    return pipeline;
}

void step_pipeline_enter(StepPipeline *pipeline, guint tile, guint next)
{
    exchange_post_receives(pipeline->exchange, next);
    exchange_await_receives(pipeline->exchange, tile);
}

void step_pipeline_leave(StepPipeline *pipeline, guint tile)
{
    exchange_post_sends(pipeline->exchange, tile);
}

static void commit(const Step *step, StepArray *array, const PipelineFlow *flow)
{
    if (flow->last_written->is_empty)
        return;
    g_autoptr(WritePlan) writes = planner_writes(step->planner, flow->last_written, flow->last_written);
    g_autoptr(Directory) written = planner_commit(step->planner, array->state, writes);
    g_autoptr(FetchPlan) as_if_requested = planner_fetch(step->planner, written, flow->copies);
    array_set_state(array, directory_ref(as_if_requested->next));
}

void step_pipeline_end(StepPipeline *pipeline)
{
    step_pipeline_enter(pipeline, G_MAXUINT, G_MAXUINT);
    Exchange *const exchanges[] = {pipeline->prefetch, pipeline->exchange};
    for (size_t i = 0; i < G_N_ELEMENTS(exchanges); i++) {
        if (exchanges[i] == NULL)
            continue;
        exchange_await_sends(exchanges[i], G_MAXUINT);
        exchange_free(exchanges[i]);
    }
    for (guint i = 0; i < pipeline->fetches->len; i++)
        commit(pipeline->step, g_array_index(pipeline->fetches, PendingFetch, i).array,
               pipeline_flow(pipeline->plan, i));
    for (gsize i = 0; i < pipeline->prefetched_count; i++)
        fetch_plan_unref(pipeline->prefetched[i].plan);
    g_free(pipeline->prefetched);
    g_array_unref(pipeline->fetches);
    g_free(pipeline);
}
