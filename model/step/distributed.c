/* Starts whose regions every rank knows. Those that need an inspector are in inspector.c. */
#include "model/step/runtime.h"

StepBuffer *step_buffer_new(Step *step, guint id, size_t size)
{
    char *memory = size > 0 ? spare_memory_take(step->planner->spare, size) : NULL;
    if (size > 0 && memory == NULL)
        return NULL;
    step_announce(step, (Event){EVENT_BUFFER_RESET, .buffer = {id, true, size}});
    return g_memdup2(&(StepBuffer){id, memory, size}, sizeof(StepBuffer));
}

void step_buffer_free(Step *step, StepBuffer *buffer)
{
    step_announce(step, (Event){EVENT_BUFFER_RESET, .buffer = {buffer->id, false, buffer->size}});
    if (buffer->memory != NULL)
        spare_memory_return(step->planner->spare, buffer->memory, buffer->size);
    g_free(buffer);
}

void step_buffer_land(Step *step, StepBuffer *buffer, const StepArray *array, const Region *region)
{
    if (array->base != NULL)
        spare_memory_return(step->planner->spare, g_steal_pointer(&buffer->memory), buffer->size);
    step_announce(step,
                  (Event){EVENT_LANDING, .region = {array->id, region->boxes, region->count, .buffer = buffer->id}});
}

void step_distribute(Step *step, StepArray *array, const Mapping *mapping)
{
    array->mapping = mapping;
    array->owned = planner_owned(step->planner, mapping);
    step_owners_write(step, array, array->owned, array->owned);
    array->owners = directory_ref(array->state);
}

void step_owners_write(Step *step, StepArray *array, const RegionTable *may_write, const RegionTable *must_write)
{
    if (may_write->is_empty)
        return;
    g_autoptr(WritePlan) plan = planner_writes(step->planner, may_write, must_write);
    step_request(step, array, plan->prefetched);
    array_set_state(array, planner_commit(step->planner, array->state, plan));
}

Directory *step_owners(const StepArray *array)
{
    return directory_ref(array->owners);
}

void step_start(Step *step, StepArray *array, const Directory *owners, const RegionTable *needed,
                const StepBuffer *into)
{
    if (needed->is_empty)
        return;
    g_autoptr(RegionTable) supplied = planner_supplied(step->planner, owners, array->owned, needed);
    step_request(step, array, supplied);
    step_flush(step);

    g_autoptr(RegionTable) own = into != NULL ? planner_intersect(step->planner, needed, array->owned) : NULL;
    if (own != NULL)
        attendee_note_regions(step->attendee, own);
    const Region *local = own != NULL ? region_table_at(own, step->rank) : &(Region){0};
    g_autofree Piece *pieces = g_new(Piece, local->count);
    for (guint i = 0; i < local->count; i++)
        pieces[i] = (Piece){array->id, PIECE_COPY, local->boxes[i], NULL};
    g_autoptr(FetchPlan) plan = planner_fetch(step->planner, owners, needed);
    if (into != NULL || plan->transfers->len > 0)
        exchange_enqueue(step, &(PendingFetch){.array = array, .plan = plan, .to = into}, pieces, local->count);
    if (into != NULL)
        step_flush(step);
    if (into == NULL && array->state->count > 0) {
        g_autoptr(FetchPlan) as_if_requested = planner_fetch(step->planner, array->state, needed);
        array_set_state(array, directory_ref(as_if_requested->next));
    }
}
