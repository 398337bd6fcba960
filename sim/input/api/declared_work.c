#include "sim/input/api/declared_work.h"

#include "model/cost/lines.h"

void declared_work_add(DeclaredWork *work, const Listing *listing, const RegionEvent *region)
{
    const Layout *layout = &listing_array(listing, region->array)->layout;
    if (layout->bounds.dims == 0)
        return;
    if (work->touches == NULL)
        work->touches = g_array_new(FALSE, FALSE, sizeof(ArrayTouch));
    const ArrayTouch touch = touch_of_boxes(region->array, layout, region->boxes, region->count);
    for (guint i = 0; i < work->touches->len; i++) {
        ArrayTouch *known = &g_array_index(work->touches, ArrayTouch, i);
        if (known->array == touch.array) {
            *known = known->bytes < touch.bytes ? touch : *known;
            return;
        }
    }
    g_array_append_val(work->touches, touch);
}

WorkRecord declared_work_take(DeclaredWork *work, CostModel *cost, int rank)
{
    g_autoptr(GArray) touches = work->touches;
    const double timed_seconds = work->timed_seconds;
    *work = (DeclaredWork){0};
    WorkRecord record = {0};
    if (touches != NULL)
        record.memory_bytes = cost_memory_bytes(
            cost, rank, (Touches){.arrays = (const ArrayTouch *)touches->data, .count = touches->len});
    const double seconds = cost_seconds_alone(cost, &record);
    record.memory_bytes *= seconds > timed_seconds ? 1 - timed_seconds / seconds : 0;
    return record;
}
