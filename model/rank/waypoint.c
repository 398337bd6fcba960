#include "model/rank/waypoint.h"

#include "model/rank/scalars.h"

typedef struct {
    Directory *state; /* NULL unless it is tracked */
    guint memory_id;
} ArrayState;

struct Waypoint {
    guint64 steps;
    guint next;
    Course course;
    Scalar *scalars;
    WorkRecord *arrears;
    guint variables, operations;
    ArrayState *arrays; /* by variable id */
    OpResult results[]; /* by operation id; with no buffer or inspection, which are each rank's own */
};

static size_t arrears_bytes(const Rank *rank)
{
    return rank->execution->instance->scenario->phases->len * sizeof(WorkRecord);
}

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
                           .arrears = g_memdup2(rank->arrears, arrears_bytes(rank)),
                           .variables = variables,
                           .operations = operations,
                           .arrays = g_new0(ArrayState, variables)};
    for (guint id = 0; id < variables; id++)
        if (rank->arrays[id] != NULL)
            waypoint->arrays[id] =
                (ArrayState){directory_ref(step_state(rank->arrays[id])), step_memory_id(rank->arrays[id])};
    for (guint id = 0; id < operations; id++)
        waypoint->results[id] = result_shared_part(&rank->results[id]);
    return waypoint;
}

static void waypoint_clear(gpointer data)
{
    Waypoint *waypoint = data;
    for (guint id = 0; id < waypoint->variables; id++)
        g_clear_pointer(&waypoint->arrays[id].state, directory_unref);
    for (guint id = 0; id < waypoint->operations; id++)
        result_clear_shared_part(&waypoint->results[id]);
    g_free(waypoint->arrays);
    g_free(waypoint->scalars);
    g_free(waypoint->arrears);
}

void waypoint_unref(Waypoint *waypoint)
{
    g_rc_box_release_full(waypoint, waypoint_clear);
}

/* The variables before it have caught up already, so its memory is with none of those. */
static void catch_up(Rank *rank, guint id, const ArrayState *wanted)
{
    const Scenario *scenario = rank->execution->instance->scenario;
    for (guint other = id + 1; step_memory_id(rank->arrays[id]) != wanted->memory_id; other++)
        if (rank->arrays[other] != NULL && step_memory_id(rank->arrays[other]) == wanted->memory_id)
            rank_swap(rank, scenario_variable(scenario, id), scenario_variable(scenario, other));
    if (wanted->state != step_state(rank->arrays[id]))
        step_adopt_state(rank->arrays[id], wanted->state);
}

void waypoint_arrive(const Waypoint *waypoint, Rank *rank)
{
    if (waypoint->steps > rank->attendee->steps)
        rank_announce(rank, (Event){EVENT_ABSENCE, .steps = waypoint->steps - rank->attendee->steps});
    rank->cursor.next = waypoint->next;
    rank->course = waypoint->course;
    memcpy(rank->arrears, waypoint->arrears, arrears_bytes(rank));
    scalars_restore(rank->execution->instance, rank->frame, waypoint->scalars, false);
    for (guint id = 0; id < waypoint->variables; id++)
        if (rank->arrays[id] != NULL)
            catch_up(rank, id, &waypoint->arrays[id]);
    for (guint id = 0; id < waypoint->operations; id++)
        if (waypoint->results[id].made_at != rank->results[id].made_at)
            adopt_result(rank, rank->execution->commopt->operations->pdata[id], &waypoint->results[id]);
}
