/* Takes forall statements through their iterations, a strip of the last range at a time. */
#include "model/eval/forall_sweep.h"

static void set_index(const ForallSweep *sweep, int d, int64_t value)
{
    for (guint i = 0; i < sweep->count; i++)
        *frame_control(sweep->machine->frame, sweep->works[i].stmt->parallel->range[d].index) = value;
}

static void run_strips(ForallSweep *sweep, Trips trips)
{
    LaneMachine *machine = sweep->machine;
    const int last = sweep->works[0].stmt->parallel->dims - 1;
    machine->strip_step = trips.step;
    for (int64_t done = 0; done < trips.count; done += (int64_t)sweep->width) {
        set_index(sweep, last, trips_index(&trips, done));
        for (sweep->current = 0; sweep->current < sweep->count; sweep->current++) {
            machine->work = &sweep->works[sweep->current];
            machine->strip_index = machine->work->stmt->parallel->range[last].index;
            machine_announce_iteration(machine, machine->work->stmt, false);
            sweep->strip(sweep, (Lanes){0, MIN(sweep->width, (size_t)(trips.count - done))});
        }
    }
    sweep->current = 0;
    machine->work = &sweep->works[0];
    machine->strip_index = NULL;
}

static void run_range(ForallSweep *sweep, const Share *share, int d);

static void run_trips(ForallSweep *sweep, const Share *share, int d, Trips trips)
{
    LaneMachine *machine = sweep->machine;
    const bool innermost = d == sweep->works[0].stmt->parallel->dims - 1;
    const WorkCounts before = machine_counts(machine);
    const int64_t times = machine_merge_trips(machine, sweep->like_trips != NULL && sweep->like_trips[d], &trips);
    if (innermost)
        run_strips(sweep, trips);
    for (int64_t counter = 0; !innermost && counter < trips.count; counter++) {
        set_index(sweep, d, trips_index(&trips, counter));
        run_range(sweep, share, d + 1);
    }
    machine_repeat_counts(machine, before, times);
}

/* The trips of an ascending range whose index lies in lo..hi. */
static Trips trips_between(const Trips *whole, __int128 lo, __int128 hi)
{
    const __int128 first = lo > whole->first ? (lo - whole->first + whole->step - 1) / whole->step : 0;
    const __int128 last = hi >= whole->first ? MIN((hi - whole->first) / whole->step, whole->count - 1) : -1;
    return (Trips){trips_index(whole, (int64_t)first), whole->step, (int64_t)MAX(last - first + 1, 0)};
}

static void run_indices_in_slice(ForallSweep *sweep, const Share *share, int d, Trips whole)
{
    const Slice *slice = &share->slice[d];
    if (whole.count <= 1)
        whole.step = 1;
    if (whole.step < 0)
        whole = (Trips){trips_index(&whole, whole.count - 1), -whole.step, whole.count};
    const int64_t last = trips_index(&whole, whole.count - 1);
    if (slice->length >= slice->period) {
        run_trips(sweep, share, d, trips_between(&whole, slice->first, slice->last));
    } else if (slice->length == 1 && whole.step == 1) {
        const Trips owned = slice_block(slice, &(Trips){0, 1, 0}, 0);
        run_trips(sweep, share, d, trips_between(&owned, whole.first, last));
    } else {
        const __int128 passed = MAX((__int128)whole.first - slice->first, 0) / slice->period;
        for (__int128 start = slice->first + passed * slice->period; start <= MIN(slice->last, last);
             start += slice->period)
            run_trips(sweep, share, d, trips_between(&whole, start, MIN(start + slice->length - 1, slice->last)));
    }
}

static void run_range(ForallSweep *sweep, const Share *share, int d)
{
    const Trips whole = machine_trips(sweep->machine, sweep->bounds[d]);
    if (share == NULL) {
        run_trips(sweep, share, d, whole);
    } else if (sweep->works[0].stmt->parallel->range[d].is_dependent) {
        run_indices_in_slice(sweep, share, d, whole);
    } else {
        for (int64_t block = 0; block < slice_blocks(&share->slice[d]); block++)
            run_trips(sweep, share, d, slice_block(&share->slice[d], &whole, block));
    }
}

bool sweep_run(ForallSweep *sweep, const Portion *portion)
{
    jmp_buf on_fault;
    LaneMachine *machine = sweep->machine;
    machine->on_fault = &on_fault;
    machine->work = &sweep->works[0];
    sweep->current = 0;
    if (setjmp(on_fault) == 0)
        for (guint i = 0; i < (portion != NULL ? portion->count : 1); i++)
            run_range(sweep, portion != NULL ? &portion->shares[i] : NULL, 0);
    machine->on_fault = NULL;
    return machine->fault->kind == FAULT_NONE;
}
