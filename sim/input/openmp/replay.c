#include "sim/input/openmp/replay.h"

typedef struct {
    const ObservedRun *replay;
    int rank;
    const Host *host;
    Step *step;
    GPtrArray *arrays; /* StepArray, by id; NULL until it is touched */
} ReplayedRank;

double replay_operations(const StreamWork *work)
{
    return cost_of_compiled_code(work->blocks, work->loads, work->stores).operations;
}

static void announce(const ReplayedRank *own, Event event)
{
    event.rank = own->rank;
    events_announce(own->replay->events, &event);
}

static StepArray *registered(const ReplayedRank *own, const ListedArray *array)
{
    g_ptr_array_set_size(own->arrays, (int)MAX(own->arrays->len, array->id + 1));
    if (own->arrays->pdata[array->id] == NULL)
        own->arrays->pdata[array->id] = step_register(own->step, array->id, NULL, &array->layout, array->type);
    return own->arrays->pdata[array->id];
}

/* The checker hears the runs as they were seen, and not the boxes that the runtime is given. */
static void announce_touch(const ReplayedRank *own, const StepPart *part, TouchRole role)
{
    const Touched *touched = part->touched;
    const guint first = touched->first != NULL ? touched->first[own->rank] : 0;
    const guint end = touched->first != NULL ? touched->first[own->rank + 1] : touched->runs;
    const bool is_common = role == TOUCH_FRESH || role == TOUCH_REPLICATED;
    if (own->replay->is_checked && end > first && (!is_common || own->rank == 0))
        announce(own, (Event){EVENT_TOUCH, .touch = {.array = part->array->id,
                                                     .role = role,
                                                     .ends = touched->ends + (size_t)2 * first,
                                                     .runs = end - first}});
}

static void prepare(const ReplayedRank *own, const StepPart *part)
{
    StepArray *array = registered(own, part->array);
    const RegionTable *table = part->touched->table;
    switch (part->role) {
    case PART_FRESH:
        step_replicated_write(own->step, array, table);
        announce_touch(own, part, TOUCH_FRESH);
        break;
    case PART_READ:
        step_request(own->step, array, table);
        break;
    case PART_WRITTEN:
        step_declare_writes(own->step, array, table, table);
        break;
    case PART_REDUCED:
        step_declare_reduction(own->step, array, REDUCE_SUM, table);
        break;
    case PART_REPLICATED:
        break;
    }
}

static void carry_out(const ReplayedRank *own, const StepPart *part)
{
    switch (part->role) {
    case PART_READ:
        announce_touch(own, part, TOUCH_READ);
        break;
    case PART_WRITTEN:
        announce_touch(own, part, TOUCH_WRITTEN);
        break;
    case PART_REPLICATED:
        step_replicated_write(own->step, registered(own, part->array), part->touched->table);
        announce_touch(own, part, TOUCH_REPLICATED);
        break;
    case PART_FRESH:
    case PART_REDUCED:
        break;
    }
}

static void spend(const ReplayedRank *own, const StreamWork *work)
{
    WorkRecord record = {.seconds = replay_operations(work) * own->replay->seconds_per_operation};
    if (own->replay->seconds_per_operation == 0) {
        const ArrayTouch touch = {.bytes = work->bytes, .line_bytes = work->line_bytes};
        record = cost_of_compiled_code(work->blocks, work->loads, work->stores);
        record.memory_bytes = cost_memory_bytes(own->host->cost, own->rank, (Touches){.arrays = &touch, .count = 1});
    }
    cost_spend_work(own->host->cost, own->rank, &record);
}

static void run_step(const ReplayedRank *own, const ObservedStep *observed)
{
    const bool is_serial = observed->kind == STEP_OF_SERIAL_CODE;
    const ConstructKind kind = is_serial ? CONSTRUCT_SERIAL : CONSTRUCT_LOOP;
    const StreamWork *work = &observed->work[is_serial ? 0 : own->rank];
    if (observed->kind != STEP_OF_LATER_ROUND)
        announce(own, (Event){EVENT_PHASE_BEGIN, .site = observed->site});
    announce(own, (Event){EVENT_CONSTRUCT_BEGIN, .site = observed->site, .construct = {.kind = kind}});
    step_construct_begin(own->step, kind);
    for (guint i = 0; i < observed->parts->len; i++)
        prepare(own, &g_array_index(observed->parts, StepPart, i));
    step_start_work(own->step);
    for (guint i = 0; i < observed->parts->len; i++)
        carry_out(own, &g_array_index(observed->parts, StepPart, i));
    if (replay_operations(work) > 0) {
        announce(own, (Event){EVENT_WORK, .site = observed->site});
        spend(own, work);
    }
    announce(own, (Event){EVENT_WORK_END, .site = observed->site});
    step_construct_end(own->step, kind);
    announce(own, (Event){EVENT_CONSTRUCT_END, .site = observed->site, .construct = {.kind = kind}});
}

/* A region is a construct around its stretches, so that a window can start and end with it. `next` is NULL at the end.
 */
static bool pass_region_bounds(const ReplayedRank *own, const ObservedStep *next, bool is_in_region)
{
    const Site *begun = next != NULL ? next->begun_region : NULL;
    const bool goes_on = is_in_region && next != NULL && begun == NULL && next->kind != STEP_OF_SERIAL_CODE;
    if (is_in_region && !goes_on)
        announce(own, (Event){EVENT_CONSTRUCT_END, .construct = {.kind = CONSTRUCT_PARALLEL}});
    if (begun != NULL)
        announce(own, (Event){EVENT_CONSTRUCT_BEGIN, .site = begun, .construct = {.kind = CONSTRUCT_PARALLEL}});
    return goes_on || begun != NULL;
}

void replay_rank(const ObservedRun *replay, int rank, const Host *host)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new();
    const ReplayedRank own = {.replay = replay,
                              .rank = rank,
                              .host = host,
                              .step = step_new(replay->planner, replay->events, host),
                              .arrays = arrays};
    const ObservedStep *observed = NULL;
    bool is_in_region = false;
    for (guint64 number = 0; (observed = inbox_step(replay->inbox, number)) != NULL; number++) {
        is_in_region = pass_region_bounds(&own, observed, is_in_region);
        run_step(&own, observed);
        inbox_leave_step(replay->inbox, number);
    }
    pass_region_bounds(&own, NULL, is_in_region);
    announce(&own, (Event){EVENT_FINISH, .time = host->now()});
    host->meet();
    step_free(own.step);
}
