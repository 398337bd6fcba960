#include "model/cost/lines.h"

#include <math.h>

typedef struct {
    double count, bytes;
} Stretches;

/* A box as equal stretches of storage, within which the gaps are below `gap` bytes. */
static Stretches stretches_of(const Layout *layout, const Box *box, double gap)
{
    Stretches stretches = {1, (double)layout->element_size};
    double row_bytes = (double)layout->element_size;
    for (int level = 0; level < box->dims; level++) {
        const int d = layout_dimension(layout, level);
        const double count = (double)range_count(&box->range[d]);
        const double pitch = row_bytes * (double)box->range[d].step;
        if (stretches.count == 1 && pitch - stretches.bytes < gap)
            stretches.bytes += (count - 1) * pitch;
        else
            stretches.count *= count;
        row_bytes *= (double)range_count(&layout->bounds.range[d]);
    }
    return stretches;
}

double box_runs(const Layout *layout, const Box *box)
{
    return stretches_of(layout, box, 1).count;
}

/* Each stretch is taken to start a line. */
static double line_bytes(const Layout *layout, const Box *box)
{
    const Stretches stretches = stretches_of(layout, box, CACHE_LINE_BYTES);
    return stretches.count * ceil(stretches.bytes / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
}

static bool is_scattered(const Layout *layout, const Box *box)
{
    enum { PREFETCHED_GAP = 8 * CACHE_LINE_BYTES };
    const Stretches stretches = stretches_of(layout, box, PREFETCHED_GAP);
    return stretches.count > 1 && stretches.bytes <= CACHE_LINE_BYTES;
}

/* Boxes may share lines, so the box around them all is a limit. */
ArrayTouch touch_of_boxes(guint array, const Layout *layout, const Box *boxes, guint count)
{
    ArrayTouch touch = {.array = array};
    if (count == 0)
        return touch;
    Box hull = boxes[0];
    double scattered_bytes = 0;
    for (guint i = 0; i < count; i++) {
        touch.bytes += (double)box_volume(&boxes[i]) * (double)layout->element_size;
        touch.line_bytes += line_bytes(layout, &boxes[i]);
        scattered_bytes += is_scattered(layout, &boxes[i]) ? line_bytes(layout, &boxes[i]) : 0;
        for (int d = 0; d < hull.dims; d++)
            hull.range[d] =
                (Range){MIN(hull.range[d].lo, boxes[i].range[d].lo), MAX(hull.range[d].hi, boxes[i].range[d].hi), 1};
    }
    touch.is_scattered = scattered_bytes > touch.line_bytes / 2;
    touch.line_bytes = fmin(touch.line_bytes, line_bytes(layout, &hull));
    return touch;
}

ArrayTouch touch_of_offsets(guint array, const Layout *layout, const GArray *offsets, double *runs)
{
    const int64_t *offset = (const int64_t *)offsets->data;
    const int64_t size = (int64_t)layout->element_size;
    ArrayTouch touch = {.array = array, .bytes = (double)offsets->len * (double)size};
    for (guint i = 0; i < offsets->len; i++) {
        *runs += i == 0 || offset[i] != offset[i - 1] + 1;
        if (i == 0 || offset[i] * size / CACHE_LINE_BYTES != offset[i - 1] * size / CACHE_LINE_BYTES)
            touch.line_bytes += CACHE_LINE_BYTES;
    }
    return touch;
}
