#include "model/rank/waypoint.h"

#include "model/rank/scalars.h"

struct Waypoint {
    guint64 steps;
    guint next;
    Course course;
    Scalar *scalars;
    guint variables, operations;
    Directory **states; /* by variable id; NULL unless tracked */
    OpResult results[]; /* by operation id; with no buffer or inspection, which are each rank's own */
};

Waypoint *waypoint_of(const Rank *rank)
{
    const Execution *execution = rank->execution;
    const guint variables = execution->instance->scenario->variables->len;
    const guint operations = execution->commopt->operations->len;
    Waypoint *waypoint = g_rc_box_alloc(sizeof(Waypoint) + operations * sizeof(OpResult));
    *waypoint = (Waypoint){.steps = rank->attendee->steps,
                           .next = rank->cursor.next,
                           .course = rank->course,
                           .scalars = scalars_save(execution->instance, rank->frame),
                           .variables = variables,
                           .operations = operations,
                           .states = g_new(Directory *, variables)};
    for (guint id = 0; id < variables; id++)
        waypoint->states[id] = rank->arrays[id] != NULL ? directory_ref(step_state(rank->arrays[id])) : NULL;
    for (guint id = 0; id < operations; id++)
        waypoint->results[id] = result_shared_part(&rank->results[id]);
    return waypoint;
}

static void waypoint_clear(gpointer data)
{
    Waypoint *waypoint = data;
    for (guint id = 0; id < waypoint->variables; id++)
        g_clear_pointer(&waypoint->states[id], directory_unref);
    for (guint id = 0; id < waypoint->operations; id++)
        result_clear_shared_part(&waypoint->results[id]);
    g_free(waypoint->states);
    g_free(waypoint->scalars);
}

void waypoint_unref(Waypoint *waypoint)
{
    g_rc_box_release_full(waypoint, waypoint_clear);
}

void waypoint_arrive(const Waypoint *waypoint, Rank *rank)
{
    if (waypoint->steps > rank->attendee->steps)
        rank_announce(rank, (Event){EVENT_ABSENCE, .steps = waypoint->steps - rank->attendee->steps});
    rank->cursor.next = waypoint->next;
    rank->course = waypoint->course;
    scalars_restore(rank->execution->instance, rank->frame, waypoint->scalars, false);
    for (guint id = 0; id < waypoint->variables; id++)
        if (waypoint->states[id] != NULL && waypoint->states[id] != step_state(rank->arrays[id]))
            step_adopt_state(rank->arrays[id], waypoint->states[id]);
    for (guint id = 0; id < waypoint->operations; id++)
        if (waypoint->results[id].made_at != rank->results[id].made_at)
            adopt_result(rank, rank->execution->commopt->operations->pdata[id], &waypoint->results[id]);
}
