/* A rank's handle, its arrays and their pending exchanges. */
#include "model/step/runtime.h"
#include "model/step/timetable.h"
#include "regions/pack.h"

static void array_free(gpointer data)
{
    StepArray *array = data;
    region_table_unref(array->whole);
    directory_unref(array->state);
    g_clear_pointer(&array->owned, region_table_unref);
    g_clear_pointer(&array->owners, directory_unref);
    g_clear_pointer(&array->translations, g_hash_table_unref);
    g_free(array->changed);
    g_free(array);
}

static void pending_clear(gpointer pending)
{
    g_clear_pointer(&((PendingFetch *)pending)->plan, fetch_plan_unref);
}

static void write_clear(gpointer data)
{
    DeclaredWrite *write = data;
    write_plan_unref(write->plan);
    g_free(write->snapshot);
}

static void reduction_clear(gpointer data)
{
    DeclaredReduction *reduction = data;
    region_table_unref(reduction->region);
    region_table_unref(reduction->seeded);
}

static GArray *list_of(guint element_size, GDestroyNotify clear)
{
    GArray *list = g_array_new(FALSE, FALSE, element_size);
    g_array_set_clear_func(list, clear);
    return list;
}

Step *step_new(Planner *planner, const Events *events, const Host *host)
{
    Step *step = g_new(Step, 1);
    *step = (Step){.communicator = MPI_COMM_WORLD,
                   .planner = planner,
                   .events = events,
                   .host = host,
                   .arrays = g_ptr_array_new_with_free_func(array_free),
                   .pending = list_of(sizeof(PendingFetch), pending_clear),
                   .constructs = list_of(sizeof(Construct), NULL),
                   .writes = list_of(sizeof(DeclaredWrite), write_clear),
                   .reductions = list_of(sizeof(DeclaredReduction), reduction_clear)};
    MPI_Comm_rank(MPI_COMM_WORLD, &step->rank);
    step_announce(step, (Event){EVENT_RUNTIME, .runtime = step});
    return step;
}

void step_use_own_communicator(Step *step)
{
    MPI_Comm_dup(MPI_COMM_WORLD, &step->communicator);
    /* The program may have asked for error codes, which the runtime doesn't look at. */
    MPI_Comm_set_errhandler(step->communicator, MPI_ERRORS_ARE_FATAL);
}

guint64 step_value_of_master(const Step *step, guint64 value)
{
    MPI_Bcast(&value, 1, MPI_UINT64_T, 0, step->communicator);
    return value;
}

void step_free(Step *step)
{
    step_announce(step, (Event){EVENT_RUNTIME, .runtime = NULL});
    g_ptr_array_unref(step->arrays);
    g_array_unref(step->pending);
    g_array_unref(step->constructs);
    g_array_unref(step->writes);
    g_array_unref(step->reductions);
    if (step->communicator != MPI_COMM_WORLD)
        MPI_Comm_free(&step->communicator);
    g_free(step);
}

int step_rank(const Step *step)
{
    return step->rank;
}

void step_announce(const Step *step, Event event)
{
    event.rank = step->rank;
    attendee_note_event(step->attendee, &event);
    events_announce(step->events, &event);
}

void step_announce_region(const Step *step, EventKind kind, const StepArray *array, const Region *region,
                          const void *values)
{
    const RegionEvent announced = {.array = array->id,
                                   .boxes = region->boxes,
                                   .count = region->count,
                                   .values = values,
                                   .bytes = array_region_bytes(array, region),
                                   .buffer = BUFFER_ARRAY};
    step_announce(step, (Event){kind, .region = announced});
}

StepArray *step_register(Step *step, guint id, void *base, const Layout *layout, ElementType type)
{
    StepArray *array = g_new(StepArray, 1);
    g_autoptr(Region) whole = region_new(&layout->bounds, 1);
    *array = (StepArray){.id = id,
                         .memory_id = id,
                         .base = base,
                         .layout = *layout,
                         .type = type,
                         .whole = region_table_uniform(step->planner->tables, whole),
                         .state = planner_initial(step->planner)};
    g_ptr_array_add(step->arrays, array);
    return array;
}

void step_mark_fortran(StepArray *array)
{
    array->is_fortran = true;
}

void step_swap(StepArray *a, StepArray *b)
{
    StepArray first = *a;
    StepArray second = *b;
    first.id = b->id;
    second.id = a->id;
    *a = second;
    *b = first;
}

guint step_memory_id(const StepArray *array)
{
    return array->memory_id;
}

const Directory *step_state(const StepArray *array)
{
    return array->state;
}

void step_adopt_state(StepArray *array, const Directory *state)
{
    array_set_state(array, directory_ref(state));
}

void step_attend(Step *step, Attendee *attendee)
{
    step->attendee = attendee;
}

void step_move(StepArray *array, void *base)
{
    array->base = base;
}

RegionTable *step_held_by_master(const Step *step, const StepArray *array, const RegionTable *table)
{
    g_autoptr(GArray) boxes = box_array_new();
    const Region *region = region_table_at(table, 0);
    g_autoptr(GPtrArray) entries = directory_entries(array->state, NULL);
    for (guint i = 0; i < entries->len; i++)
        entry_append_missing(entries->pdata[i], 0, &((const DirectoryEntry *)entries->pdata[i])->box, boxes);
    g_autoptr(Region) missing = region_from_array(boxes);
    g_autoptr(GPtrArray) regions = region_list_new(step->planner->ranks);
    regions->pdata[0] = region_subtract(region, missing);
    return region_table_new(step->planner->tables, regions);
}

void array_set_state(StepArray *array, Directory *taken)
{
    directory_unref(array->state);
    array->state = taken;
}

size_t array_region_bytes(const StepArray *array, const Region *region)
{
    return (size_t)region_volume(region) * array->layout.element_size;
}

char *array_pack_region(const StepArray *array, const Region *region)
{
    char *packed = g_malloc(array_region_bytes(array, region));
    size_t at = 0;
    for (guint i = 0; i < region->count; i++) {
        pack_box(&array->layout, &region->boxes[i], array->base, packed + at);
        at += pack_size(&array->layout, &region->boxes[i]);
    }
    return packed;
}

void array_unpack_region(const StepArray *array, const Region *region, const char *packed)
{
    for (guint i = 0; i < region->count; i++) {
        unpack_box(&array->layout, &region->boxes[i], array->base, packed);
        packed += pack_size(&array->layout, &region->boxes[i]);
    }
}

char *step_keep_values(const Step *step, const StepArray *array, const RegionTable *regions)
{
    return array->base != NULL ? array_pack_region(array, region_table_at(regions, step->rank)) : NULL;
}

void step_restore_values(const Step *step, const StepArray *array, const RegionTable *regions, char *kept)
{
    array_unpack_region(array, region_table_at(regions, step->rank), kept);
    g_free(kept);
}

/* Pieces always come from their last writers, so pending exchanges never wait on one another. */
void step_request(Step *step, StepArray *array, const RegionTable *needed)
{
    if (needed->is_empty || array->state->count == 0)
        return;
    const PendingFetch pending = {.array = array, .plan = planner_fetch(step->planner, array->state, needed)};
    array_set_state(array, directory_ref(pending.plan->next));
    if (pending.plan->transfers->len > 0)
        g_array_append_val(step->pending, pending);
    else
        fetch_plan_unref(pending.plan);
}

double step_count_lacking(const Step *step, const StepArray *array, const RegionTable *needed)
{
    if (needed->is_empty || array->state->count == 0)
        return 0;
    g_autoptr(FetchPlan) plan = planner_fetch(step->planner, array->state, needed);
    double count = 0;
    for (guint i = 0; i < plan->transfers->len; i++) {
        const Transfer *transfer = &g_array_index(plan->transfers, Transfer, i);
        count += transfer->role != PIECE_MERGE_CHANGES ? (double)box_volume(&transfer->box) : 0;
    }
    return count;
}

void step_request_all(Step *step, StepArray *array)
{
    step_request(step, array, array->whole);
    array_set_state(array, planner_initial(step->planner));
}

void step_request_on_master(Step *step, StepArray *array)
{
    g_autoptr(RegionTable) needed = planner_on_master(step->planner, array->whole);
    step_request(step, array, needed);
}

void step_flush(Step *step)
{
    if (step->pending->len == 0)
        return;
    exchange_finish(step, step->in_flight != NULL ? g_steal_pointer(&step->in_flight) : exchange_post(step, false));
    g_array_set_size(step->pending, 0);
}

GArray *step_take_pending(Step *step)
{
    GArray *taken = step->pending;
    step->pending = list_of(sizeof(PendingFetch), pending_clear);
    return taken;
}

void step_replicated_write(Step *step, StepArray *array, const RegionTable *region)
{
    if (!region->is_empty && array->state->count > 0)
        array_set_state(array, planner_replicate(step->planner, array->state, region));
}
