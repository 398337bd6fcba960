/*
 * Tells an observer of accesses. A strip makes them statement by statement, so for one that needs the order of the
 * trips they are noted, and told lane by lane when the strip is over. A fault would leave that strip's trips half done,
 * so its stores are then taken back, and its trips run one at a time.
 */
#include "model/eval/machine.h"

#include <string.h>

enum { NOT_SAVED = -1 };

/* What some lanes did at one reference. */
typedef struct {
    const EvalNode *reference;
    bool is_write;
    Lanes lanes;
    LanePlace place;
    int64_t offsets, old_values; /* where they start in the log's `saved` */
} LoggedLanes;

struct StripLog {
    GArray *traced, *stores; /* LoggedLanes */
    GByteArray *saved;
    GArray *accesses; /* ElementAccess, in the order of the trips */
};

StripLog *strip_log_new(void)
{
    StripLog *log = g_new(StripLog, 1);
    *log = (StripLog){.traced = g_array_new(FALSE, FALSE, sizeof(LoggedLanes)),
                      .stores = g_array_new(FALSE, FALSE, sizeof(LoggedLanes)),
                      .saved = g_byte_array_new(),
                      .accesses = g_array_new(FALSE, FALSE, sizeof(ElementAccess))};
    return log;
}

void strip_log_free(StripLog *log)
{
    g_array_unref(log->traced);
    g_array_unref(log->stores);
    g_byte_array_unref(log->saved);
    g_array_unref(log->accesses);
    g_free(log);
}

static int64_t save(const StripLog *log, const void *bytes, size_t size)
{
    const size_t start = (log->saved->len + sizeof(int64_t) - 1) / sizeof(int64_t) * sizeof(int64_t);
    memcpy(g_byte_array_set_size(log->saved, (guint)(start + size))->data + start, bytes, size);
    return (int64_t)start;
}

/* The reference's own list of offsets lasts only until a branch runs it for other lanes. */
static LoggedLanes logged(const StripLog *log, const EvalNode *reference, LanePlace place, Lanes lanes, bool is_write)
{
    const int64_t offsets = place.offsets != NULL ? save(log, place.offsets, lanes.count * sizeof(int64_t)) : NOT_SAVED;
    return (LoggedLanes){reference, is_write, lanes, {place.first, place.stride, NULL}, offsets, NOT_SAVED};
}

static LanePlace logged_place(const StripLog *log, const LoggedLanes *entry)
{
    return entry->offsets != NOT_SAVED ? (LanePlace){.offsets = (const int64_t *)(log->saved->data + entry->offsets)}
                                       : entry->place;
}

void trace_lanes(const EvalNode *reference, const LaneMachine *machine, LanePlace place, Lanes lanes, bool is_write)
{
    const Observer *observer = machine->observer;
    if (observer->places != NULL) {
        observer->places(observer->data, place, lanes.count, is_write);
    } else if (machine->log != NULL) {
        const LoggedLanes entry = logged(machine->log, reference, place, lanes, is_write);
        g_array_append_val(machine->log->traced, entry);
    } else {
        observer->accesses(observer->data, &(ElementAccess){reference->expr, place_at(place, 0), is_write}, 1);
    }
}

void log_store(const EvalNode *target, const LaneMachine *machine, LanePlace place, Lanes lanes)
{
    if (target->shape == SHAPE_UNIFORM)
        lanes.count = 1;
    LoggedLanes entry = logged(machine->log, target, place, lanes, true);
    entry.old_values =
        save(machine->log, gather_lanes(target, machine, place, lanes.count), lanes.count * target->size);
    g_array_append_val(machine->log->stores, entry);
}

static void take_back_stores(const StripLog *log, const LaneMachine *machine)
{
    for (guint i = log->stores->len; i-- > 0;) {
        const LoggedLanes *store = &g_array_index(log->stores, LoggedLanes, i);
        scatter_lanes(store->reference, machine, logged_place(log, store), log->saved->data + store->old_values,
                      store->reference->size, store->lanes.count);
    }
}

/* A counting sort. Sets `ends` to where each lane's accesses end. */
static const ElementAccess *sort_by_lane(const StripLog *log, size_t count, guint *ends)
{
    const LoggedLanes *entries = (const LoggedLanes *)log->traced->data;
    memset(ends, 0, count * sizeof *ends);
    for (guint i = 0; i < log->traced->len; i++)
        for (size_t k = 0; k < entries[i].lanes.count; k++)
            ends[entries[i].lanes.first + k]++;
    guint total = 0;
    for (size_t lane = 0; lane < count; lane++) {
        total += ends[lane];
        ends[lane] = total - ends[lane];
    }
    ElementAccess *sorted = (ElementAccess *)g_array_set_size(log->accesses, total)->data;
    for (guint i = 0; i < log->traced->len; i++) {
        const LoggedLanes entry = entries[i];
        const LanePlace place = logged_place(log, &entry);
        const Expr *reference = entry.reference->expr;
        for (size_t k = 0; k < entry.lanes.count; k++)
            sorted[ends[entry.lanes.first + k]++] = (ElementAccess){reference, place_at(place, k), entry.is_write};
    }
    return sorted;
}

/* The trips of a sequential loop all lie in one iteration, so they are told at once. */
static void tell_lanes(const StripLog *log, const LaneMachine *machine, const Stmt *loop, size_t count)
{
    const Observer *observer = machine->observer;
    guint ends[STRIP_LANES];
    const ElementAccess *accesses = sort_by_lane(log, count, ends);
    int64_t *index = frame_control(machine->frame, machine->strip_index);
    const int64_t first = *index;
    guint told = 0;
    for (size_t lane = loop->parallel != NULL ? 0 : count - 1; lane < count; told = ends[lane++]) {
        *index = ramp_at(first, machine->strip_step, lane);
        machine_announce_iteration(machine, loop, false);
        if (ends[lane] > told)
            observer->accesses(observer->data, accesses + told, ends[lane] - told);
    }
}

static bool runs_without_fault(Action *body, LaneMachine *machine, size_t count)
{
    jmp_buf on_fault;
    if (setjmp(on_fault) != 0)
        return false;
    machine->on_fault = &on_fault;
    body->run(body, machine, (Lanes){0, count});
    return true;
}

bool run_traced_strip(const Action *loop, LaneMachine *machine, size_t count)
{
    StripLog *log = loop->evaluator->strip_log;
    g_array_set_size(log->traced, 0);
    g_array_set_size(log->stores, 0);
    g_byte_array_set_size(log->saved, 0);
    Fault ignored;
    LaneMachine attempt = *machine;
    attempt.log = log;
    attempt.fault = &ignored;
    if (!runs_without_fault(loop->body, &attempt, count)) {
        take_back_stores(log, machine);
        return false;
    }
    machine->flops = attempt.flops;
    machine->operations = attempt.operations;
    tell_lanes(log, machine, loop->stmt, count);
    return true;
}
