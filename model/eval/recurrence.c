/*
 * Brent's search for a cycle: keep the state of trip 2^k, and compare the next 2^k trips with it. The state is what the
 * loop writes and its path follows from, so a counter that is only printed afterwards hides no cycle. A state is not
 * kept until the loop has had a trip for every few of its bytes, which bounds the cost by that of the trips.
 */
#include "model/eval/recurrence.h"

#include "model/scenario/steering.h"

enum { BYTES_A_TRIP = 256 };

struct Recurrence {
    const Instance *instance;
    GPtrArray *state; /* Variable: scalars first, since those differ soonest */
    size_t bytes;
    char *kept;
    bool has_kept;
};

Recurrence *recurrence_new(const Instance *instance, const bool *has_values, const Stmt *loop)
{
    const Scenario *scenario = instance->scenario;
    g_autofree bool *unknown = g_new(bool, scenario->variables->len);
    g_autofree bool *steers = g_new0(bool, scenario->variables->len);
    for (guint id = 0; id < scenario->variables->len; id++)
        unknown[id] =
            !instance_has_values(instance, scenario_variable(scenario, id)) || (has_values != NULL && !has_values[id]);
    gather_needed(loop, unknown, steers);

    Recurrence *recurrence = g_new(Recurrence, 1);
    *recurrence = (Recurrence){.instance = instance, .state = g_ptr_array_new()};
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        if (!steers[id] || unknown[id] || !stmt_writes(loop, variable))
            continue;
        g_ptr_array_insert(recurrence->state, variable->dims == 0 ? 0 : -1, (gpointer)variable);
        recurrence->bytes += instance_bytes(instance, variable);
    }
    return recurrence;
}

void recurrence_free(Recurrence *recurrence)
{
    g_ptr_array_unref(recurrence->state);
    g_free(recurrence->kept);
    g_free(recurrence);
}

static bool is_as_kept(const Recurrence *recurrence, const Frame *frame)
{
    const char *kept = recurrence->kept;
    for (guint i = 0; i < recurrence->state->len; i++) {
        const Variable *variable = recurrence->state->pdata[i];
        const size_t bytes = instance_bytes(recurrence->instance, variable);
        if (memcmp(kept, frame->base[variable->id], bytes) != 0)
            return false;
        kept += bytes;
    }
    return true;
}

static void keep(Recurrence *recurrence, const Frame *frame)
{
    char *kept = recurrence->kept = g_realloc(recurrence->kept, recurrence->bytes);
    for (guint i = 0; i < recurrence->state->len; i++) {
        const Variable *variable = recurrence->state->pdata[i];
        kept = mempcpy(kept, frame->base[variable->id], instance_bytes(recurrence->instance, variable));
    }
    recurrence->has_kept = true;
}

bool recurrence_found(Recurrence *recurrence, const Frame *frame, int64_t trips)
{
    recurrence->has_kept &= trips > RECURRENCE_STRIDE;
    if (recurrence->has_kept && is_as_kept(recurrence, frame))
        return true;
    if ((trips & (trips - 1)) == 0 && recurrence->bytes / BYTES_A_TRIP <= (size_t)trips)
        keep(recurrence, frame);
    return false;
}
