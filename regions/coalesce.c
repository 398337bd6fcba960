/* One dimension at a time, boxes that agree in all the others are lined up and their ranges joined. */
#include "regions/coalesce.h"

/* Joins the ranges along `dim` of the first few of `count` lined-up boxes; returns how many it took. */
typedef guint (*Joiner)(const Box *boxes, guint count, int dim, Range *joined);

static int compare_across(const Box *a, const Box *b, int dim)
{
    for (int d = 0; d < a->dims; d++) {
        const int order = d == dim ? 0 : range_compare(&a->range[d], &b->range[d]);
        if (order != 0)
            return order;
    }
    return 0;
}

static gint compare_lined_up(gconstpointer a, gconstpointer b, gpointer data)
{
    const int dim = *(const int *)data;
    const int order = compare_across(a, b, dim);
    return order != 0 ? order : range_compare(&((const Box *)a)->range[dim], &((const Box *)b)->range[dim]);
}

static bool steps_by(const Range *range, int64_t step)
{
    return range->lo == range->hi || range->step == step;
}

/* Ranges that carry on where the last one ended. Two lone points make no stride: that would only widen bounds. */
static guint join_consecutive(const Box *boxes, guint count, int dim, Range *joined, int64_t longest_step)
{
    const Range *first = &boxes[0].range[dim];
    const int64_t step = boxes[1].range[dim].lo - first->hi;
    if (step <= 0 || step > longest_step || !steps_by(first, step))
        return 1;
    *joined = (Range){first->lo, first->hi, step};
    guint taken = 1;
    while (taken < count && boxes[taken].range[dim].lo - joined->hi == step && steps_by(&boxes[taken].range[dim], step))
        joined->hi = boxes[taken++].range[dim].hi;
    return step > 1 && range_count(joined) == 2 ? 1 : taken;
}

static guint join_touching(const Box *boxes, guint count, int dim, Range *joined)
{
    return join_consecutive(boxes, count, dim, joined, 1);
}

static guint join_strided(const Box *boxes, guint count, int dim, Range *joined)
{
    return join_consecutive(boxes, count, dim, joined, INT64_MAX);
}

/* All the residue classes of a finer progression, such as the evens and the odds. */
static guint join_interleaved(const Box *boxes, guint count, int dim, Range *joined)
{
    const Range *first = &boxes[0].range[dim];
    const int64_t step = boxes[1].range[dim].lo - first->lo;
    if (step <= 0 || first->step <= step || first->step % step != 0 || first->step / step > count)
        return 1;
    const guint classes = (guint)(first->step / step);
    if (boxes[classes - 1].range[dim].lo != first->lo + first->step - step)
        return 1;
    int64_t members = 0;
    *joined = (Range){first->lo, first->hi, step};
    for (guint k = 0; k < classes; k++) {
        const Range *range = &boxes[k].range[dim];
        if (range->lo != first->lo + k * step || !steps_by(range, first->step))
            return 1;
        members += range_count(range);
        joined->hi = MAX(joined->hi, range->hi);
    }
    return members == range_count(joined) ? classes : 1;
}

static void join_along(GArray *boxes, int dim, Joiner join)
{
    guint kept = 0;
    guint line_end = 0;
    for (guint i = 0; i < boxes->len;) {
        while (line_end < boxes->len && compare_across(box_at(boxes, i), box_at(boxes, line_end), dim) == 0)
            line_end++;
        Range joined;
        const guint taken = line_end - i > 1 ? join(box_at(boxes, i), line_end - i, dim, &joined) : 1;
        if (kept < i)
            *box_at(boxes, kept) = *box_at(boxes, i);
        if (taken > 1)
            box_at(boxes, kept)->range[dim] = joined;
        kept++;
        i += taken;
    }
    g_array_set_size(boxes, kept);
}

static void join_while_possible(GArray *boxes, bool make_strides)
{
    guint before = 0;
    while (boxes->len > 1 && boxes->len != before) {
        before = boxes->len;
        for (int dim = box_at(boxes, 0)->dims - 1; dim >= 0; dim--) {
            boxes_sort(boxes, compare_lined_up, &dim);
            join_along(boxes, dim, join_interleaved);
            join_along(boxes, dim, join_touching);
            if (make_strides)
                join_along(boxes, dim, join_strided);
        }
    }
}

void boxes_coalesce(GArray *boxes)
{
    join_while_possible(boxes, false);
    join_while_possible(boxes, true);
    boxes_sort(boxes, box_order, NULL);
}
