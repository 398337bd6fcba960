#include "model/step/shadows.h"

#include "model/step/runtime.h"

/* Ghost cells on their way. A swap may give the array's memory to another handle meanwhile, so this has a copy. */
typedef struct {
    StepArray array;
    RegionTable *regions;
} GhostDestination;

typedef struct {
    Exchange *exchange;
    GArray *fetches; /* PendingFetch */
    guint count;
    GhostDestination destinations[];
} Flight;

static void supply_owners(Step *step, const GArray *ghosts)
{
    for (guint i = 0; i < ghosts->len; i++) {
        const StepGhosts *one = &g_array_index(ghosts, StepGhosts, i);
        if (one->regions->is_empty)
            continue;
        g_autoptr(RegionTable) supplied =
            planner_supplied(step->planner, one->array->owners, one->array->owned, one->regions);
        step_request(step, one->array, supplied);
    }
    step_flush(step);
}

static void enqueue(Step *step, StepArray *array, const RegionTable *regions)
{
    if (regions->is_empty)
        return;
    g_autoptr(FetchPlan) plan = planner_fetch(step->planner, array->owners, regions);
    exchange_enqueue(step, &(PendingFetch){.array = array, .plan = plan, .is_direct = true}, NULL, 0);
}

/* So that serial code need not fetch them again. */
static void note_copies(const Step *step, StepArray *array, const RegionTable *regions)
{
    if (regions->is_empty || array->state->count == 0)
        return;
    g_autoptr(FetchPlan) as_if_requested = planner_fetch(step->planner, array->state, regions);
    array_set_state(array, directory_ref(as_if_requested->next));
}

void step_exchange_ghosts(Step *step, const GArray *ghosts)
{
    supply_owners(step, ghosts);
    for (guint i = 0; i < ghosts->len; i++) {
        const StepGhosts *one = &g_array_index(ghosts, StepGhosts, i);
        enqueue(step, one->array, one->regions);
        note_copies(step, one->array, one->regions);
    }
    step_flush(step);
}

static void announce_coming(const Piece *piece, gpointer step)
{
    step_announce(step, (Event){EVENT_NEED, .region = {.array = piece->array, .boxes = &piece->box, .count = 1}});
}

void step_start_ghosts(Step *step, const GArray *ghosts)
{
    supply_owners(step, ghosts);
    Flight *flight = g_malloc(sizeof(Flight) + ghosts->len * sizeof(GhostDestination));
    flight->count = ghosts->len;
    for (guint i = 0; i < ghosts->len; i++) {
        const StepGhosts *one = &g_array_index(ghosts, StepGhosts, i);
        flight->destinations[i] = (GhostDestination){*one->array, region_table_ref(one->regions)};
        enqueue(step, &flight->destinations[i].array, one->regions);
    }
    flight->exchange = exchange_post(step, true);
    flight->fetches = step_take_pending(step);
    exchange_visit_incoming(flight->exchange, announce_coming, step);
    step->flights = g_list_append(step->flights, flight);
}

static bool brings(const Flight *flight, const StepArray *array)
{
    for (guint i = 0; i < flight->count; i++)
        if (array == NULL || flight->destinations[i].array.memory_id == array->memory_id)
            return true;
    return false;
}

static void land(Step *step, Flight *flight)
{
    exchange_finish(step, flight->exchange);
    for (guint i = 0; i < flight->count; i++) {
        for (guint k = 0; k < step->arrays->len; k++) {
            StepArray *array = step->arrays->pdata[k];
            if (array->memory_id == flight->destinations[i].array.memory_id)
                note_copies(step, array, flight->destinations[i].regions);
        }
        region_table_unref(flight->destinations[i].regions);
    }
    g_array_unref(flight->fetches);
    g_free(flight);
}

void step_await_ghosts(Step *step, const StepArray *array)
{
    for (GList *link = step->flights, *next = NULL; link != NULL; link = next) {
        next = link->next;
        if (brings(link->data, array)) {
            land(step, link->data);
            step->flights = g_list_delete_link(step->flights, link);
        }
    }
}
