#include "sim/input/openmp/observer/stretch.h"

#include "sim/input/openmp/observer/extents.h"
#include "sim/input/openmp/observer/heap.h"
#include "sim/input/openmp/observer/names.h"
#include "sim/input/openmp/observer/ordering.h"
#include "sim/input/openmp/observer/outbox.h"
#include "sim/input/openmp/observer/rounds.h"
#include "sim/input/openmp/observer/segment.h"
#include "sim/input/openmp/observer/sites.h"
#include "sim/input/symbols/functions.h"

static struct {
    uintptr_t region, opening; /* code; the second is 0 for a region's first */
    uint64_t elapsed;          /* before it */
} stretch;

static void restart_clocks(void)
{
    uint64_t longest = 0;
    for (int rank = 0; rank < observer.ranks; rank++) {
        Thread *thread = &observer.threads[rank];
        longest = MAX(longest, thread->clock - thread->stretch_start);
        thread->stretch_start = thread->segment_start = thread->clock;
        thread->work = (StreamWork){0};
    }
    stretch.elapsed += longest;
    observer.stretches++;
}

void stretch_begin_region(uintptr_t code, const void *data)
{
    segment_close();
    if (outbox_is_open())
        outbox_send(MESSAGE_REGION, g_variant_new_uint32(sites_of_code(code)));
    names_set_region(code, data);
    /* The regions of one function may have their data at one place. */
    extents_forget((uintptr_t)data, (uintptr_t)data + function_at(code)->shared_size);
    restart_clocks();
    stretch.region = code;
    stretch.opening = 0;
    observer.is_parallel = true;
    observer.compares = observer.ranks > 1;
    history_begin();
}

uintptr_t stretch_region(void)
{
    return stretch.region;
}

void stretch_end(uintptr_t code)
{
    heap_erase_freed();
    StretchOutcome *outcome = history_end();
    rounds_send(outcome, sites_of_stretch(stretch.region, stretch.opening, code, outcome->typical));
    heap_end_stretch();
    ordering_end_stretch();
    restart_clocks();
    history_begin();
    stretch.opening = code;
    if (code == 0)
        names_set_region(0, NULL);
    observer.is_parallel = code != 0;
    observer.compares &= observer.is_parallel;
}

uint64_t stretch_elapsed(void)
{
    return stretch.elapsed + segment_clock() - observer.running->stretch_start;
}
