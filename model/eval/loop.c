/* Counted loops, sequential and parallel. */
#include "model/eval/machine.h"

#define MAX_TRIPS (INT64_C(1) << 40)

Trips machine_trips(LaneMachine *machine, EvalNode *const bound[3])
{
    const int64_t first = node_integer(bound[0], machine);
    const int64_t last = node_integer(bound[1], machine);
    const int64_t step = node_integer(bound[2], machine);
    if (step == 0)
        machine_fail(machine, FAULT_ERROR, bound[2]->expr->span, "a loop's step can't be zero");
    if (step > 0 ? last < first : last > first)
        return (Trips){first, step, 0};
    const uint64_t distance = step > 0 ? (uint64_t)last - (uint64_t)first : (uint64_t)first - (uint64_t)last;
    const uint64_t steps = distance / (step > 0 ? (uint64_t)step : 0 - (uint64_t)step);
    if (steps >= MAX_TRIPS)
        machine_fail(machine, FAULT_LIMIT, bound[1]->expr->span, "this loop has more than the limit of 2^40 trips");
    return (Trips){first, step, (int64_t)steps + 1};
}

void machine_announce_iteration(const LaneMachine *machine, const Stmt *stmt, bool over)
{
    const ParallelLoop *loop = stmt->parallel;
    const Observer *observer = machine->observer;
    if (loop == NULL || !observer_needs_order(observer))
        return;
    int64_t indices[BOX_MAX_DIMS];
    for (int d = 0; d < loop->dims; d++)
        indices[d] = *frame_control(machine->frame, loop->range[d].index);
    observer->iteration(observer->data, stmt, over ? NULL : indices);
}

/* Returns how many trips it ran, from the first. The rest must go one at a time. */
static int64_t run_strips(const Action *action, LaneMachine *machine, Trips trips)
{
    int64_t *value = frame_control(machine->frame, machine->strip_index);
    int64_t done = 0;
    for (int64_t independent = 0; done < trips.count;) {
        *value = trips_index(&trips, done);
        independent = independent > 0 ? independent : independent_trips(action, machine, trips.count - done);
        const int64_t count = MIN(independent, STRIP_LANES);
        if (count == 0)
            break;
        if (!observer_needs_order(machine->observer))
            action->body->run(action->body, machine, (Lanes){0, (size_t)count});
        else if (!run_traced_strip(action, machine, (size_t)count))
            break;
        done += count;
        independent -= count;
    }
    return done;
}

/* Returns how many trips it began. */
static int64_t run_innermost(Action *action, LaneMachine *machine, const Variable *index, Trips trips)
{
    int64_t *value = frame_control(machine->frame, index);
    int64_t done = 0;
    if (action->strip_references != NULL) {
        machine->strip_index = index;
        machine->strip_step = trips.step;
        done = run_strips(action, machine, trips);
    }
    for (; done < trips.count; done++) {
        *value = trips_index(&trips, done);
        machine_announce_iteration(machine, action->stmt, false);
        if (action->body->run(action->body, machine, ONE_LANE) == FLOW_BREAK)
            trips.count = done + 1;
    }
    machine->strip_index = NULL;
    return trips.count;
}

static ActionFlow run_for(Action *action, LaneMachine *machine, G_GNUC_UNUSED Lanes lanes)
{
    Trips trips = machine_trips(machine, action->bound[0]);
    const WorkCounts before = machine_counts(machine);
    const int64_t times = machine_merge_trips(machine, action->like_trips[0], &trips);
    const int64_t begun = run_innermost(action, machine, action->stmt->range.index, trips);
    machine_repeat_counts(machine, before, times);
    machine->operations += loop_operations(action->trip, (double)(begun * times));
    return FLOW_NEXT;
}

static void run_share(Action *action, LaneMachine *machine, const Share *share, const Trips *whole, int d);

static void run_range(Action *action, LaneMachine *machine, const Share *share, const Trips *whole, int d, Trips trips)
{
    const Variable *index = action->stmt->parallel->range[d].index;
    const WorkCounts before = machine_counts(machine);
    const int64_t times = machine_merge_trips(machine, action->like_trips[d], &trips);
    if (d == share->dims - 1)
        run_innermost(action, machine, index, trips);
    for (int64_t counter = 0; d < share->dims - 1 && counter < trips.count; counter++) {
        *frame_control(machine->frame, index) = trips_index(&trips, counter);
        run_share(action, machine, share, whole, d + 1);
    }
    machine_repeat_counts(machine, before, times);
    if (d == share->dims - 1)
        machine->operations += loop_operations(action->trip, (double)(trips.count * times));
}

int64_t slice_blocks(const Slice *slice)
{
    return slice->length == 1 ? 1 : (slice->last - slice->first) / slice->period + 1;
}

Trips slice_block(const Slice *slice, const Trips *whole, int64_t block)
{
    const int64_t start = slice->first + block * slice->period;
    if (slice->length == 1)
        return (Trips){trips_index(whole, start), ramp_at(0, whole->step, (size_t)slice->period),
                       (slice->last - start) / slice->period + 1};
    return (Trips){trips_index(whole, start), whole->step, MIN(slice->length, slice->last - start + 1)};
}

static void run_share(Action *action, LaneMachine *machine, const Share *share, const Trips *whole, int d)
{
    for (int64_t block = 0; block < slice_blocks(&share->slice[d]); block++)
        run_range(action, machine, share, whole, d, slice_block(&share->slice[d], &whole[d], block));
}

static ActionFlow run_parallel(Action *action, LaneMachine *machine, G_GNUC_UNUSED Lanes lanes)
{
    Trips whole[BOX_MAX_DIMS] = {{0}};
    Share share = {.dims = action->stmt->parallel->dims};
    for (int d = 0; d < share.dims; d++) {
        whole[d] = machine_trips(machine, action->bound[d]);
        share.slice[d] = (Slice){0, whole[d].count - 1, 1, 1};
    }
    /* Only the outermost parallel loop is shared out. */
    if (machine->share != NULL)
        share = *g_steal_pointer(&machine->share);
    if (share.dims > 0 && !share_is_empty(&share))
        run_share(action, machine, &share, whole, 0);
    machine_announce_iteration(machine, action->stmt, true);
    return FLOW_NEXT;
}

static void compile_body_for_strips(const ActionCompiler *compiler, Action *action, const Variable *index)
{
    g_autoptr(GHashTable) lane_storage = g_hash_table_new(NULL, NULL);
    GArray *references = g_array_new(FALSE, FALSE, sizeof(StripReference));
    g_ptr_array_add(compiler->evaluator->arrays, references);
    const ActionCompiler inner = {.evaluator = compiler->evaluator,
                                  .outermost = compiler->outermost,
                                  .strip_index = index,
                                  .strip_references = references,
                                  .lane_storage = lane_storage};
    action->body = compile_statement(&inner, action->stmt->body);
    action->strip_references = references;
    action->evaluator = compiler->evaluator;
    keep_possible_conflicts(references);
}

void compile_bounds(const ActionCompiler *compiler, const LoopRange *range, EvalNode *bound[3])
{
    bound[0] = compile_value(compiler, range->first, false);
    bound[1] = compile_value(compiler, range->last, false);
    bound[2] = compile_value(compiler, range->step, false);
}

void compile_loop(const ActionCompiler *compiler, Action *action)
{
    const Stmt *stmt = action->stmt;
    const int dims = stmt->parallel != NULL ? stmt->parallel->dims : 1;
    const LoopRange *ranges = stmt->parallel != NULL ? stmt->parallel->range : &stmt->range;
    for (int d = 0; d < dims; d++) {
        compile_bounds(compiler, &ranges[d], action->bound[d]);
        action->like_trips[d] = has_like_trips(compiler, stmt, ranges[d].index);
    }
    action->trip = trip_operations(stmt, &compiler->evaluator->weights);
    action->run = stmt->parallel != NULL ? run_parallel : run_for;
    if (can_run_in_strips(stmt->body))
        compile_body_for_strips(compiler, action, ranges[dims - 1].index);
    else
        action->body = compile_statement(compiler, stmt->body);
}
