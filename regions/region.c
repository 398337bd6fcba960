#include "regions/region.h"

#include "regions/box_index.h"
#include "regions/coalesce.h"
#include "regions/overlay.h"
#include "regions/pack.h"

/* They must be as a region keeps them. */
static Region *region_of_boxes(const Box *boxes, guint count)
{
    Region *region = g_rc_box_alloc(sizeof(Region) + count * sizeof(Box));
    region->count = count;
    for (guint i = 0; i < count; i++)
        region->boxes[i] = boxes[i];
    return region;
}

static Region *region_from_disjoint(GArray *boxes)
{
    boxes_coalesce(boxes);
    return region_of_boxes((const Box *)boxes->data, boxes->len);
}

static gint compare_largest_first(gconstpointer a, gconstpointer b)
{
    const int64_t left = box_volume(a);
    const int64_t right = box_volume(b);
    return left != right ? (left < right) - (left > right) : box_compare(a, b);
}

/* Of ranges in one dimension: joins those that overlap. False, having joined only some, if one with a stride does. */
static bool join_overlapping_runs(GArray *boxes)
{
    boxes_sort(boxes, box_order, NULL);
    guint kept = 1;
    for (guint i = 1; i < boxes->len; i++) {
        Range *last = &box_at(boxes, kept - 1)->range[0];
        const Range *next = &box_at(boxes, i)->range[0];
        if (next->lo > last->hi) {
            box_at(boxes, kept++)->range[0] = *next;
        } else if (last->step == 1 && next->step == 1) {
            last->hi = MAX(last->hi, next->hi);
        } else {
            g_array_remove_range(boxes, kept, i - kept);
            return false;
        }
    }
    g_array_set_size(boxes, kept);
    return true;
}

/* As a triangle's rows do. */
static bool follow_one_another(const Box *boxes, guint count)
{
    bool follow = boxes[0].dims > 0;
    for (guint i = 1; follow && i < count; i++)
        follow = boxes[i - 1].range[0].hi < boxes[i].range[0].lo;
    return follow;
}

/* Each box gives up what larger ones hold, so that the large ones stay whole. */
Region *region_new(const Box *boxes, guint count)
{
    if (count <= 1)
        return region_of_boxes(boxes, count);
    g_autoptr(GArray) sorted = g_array_append_vals(box_array_new(), boxes, count);
    if (follow_one_another(boxes, count) || (boxes[0].dims == 1 && join_overlapping_runs(sorted)))
        return region_from_disjoint(sorted);
    g_array_sort(sorted, compare_largest_first);
    boxes_drop_repeats(sorted);

    g_autoptr(BoxIndex) index = box_index_new(box_at(sorted, 0), sorted->len);
    g_autoptr(GArray) larger = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) disjoint = box_array_new();
    for (guint i = 0; i < sorted->len; i++) {
        const GArray *met = box_index_search(index, box_at(sorted, i));
        g_array_set_size(larger, 0);
        for (guint k = 0; g_array_index(met, guint, k) < i; k++)
            g_array_append_val(larger, g_array_index(met, guint, k));
        overlay_subtract(box_at(sorted, i), box_at(sorted, 0), larger, disjoint);
    }
    return region_from_disjoint(disjoint);
}

Region *region_from_array(const GArray *boxes)
{
    return region_new((const Box *)boxes->data, boxes->len);
}

Region *region_from_offsets(const Layout *layout, GArray *offsets)
{
    offsets_sort_unique(offsets);
    g_autoptr(GArray) boxes = box_array_new();
    const int fastest = layout->bounds.dims > 0 ? layout_dimension(layout, 0) : 0;
    for (guint i = 0; i < offsets->len; i++) {
        const int64_t *offset = &g_array_index(offsets, int64_t, i);
        Range *row = i > 0 ? &box_at(boxes, boxes->len - 1)->range[fastest] : NULL;
        if (row != NULL && offset[-1] + 1 == *offset && row->hi < layout->bounds.range[fastest].hi) {
            row->hi++;
            continue;
        }
        const Point point = layout_point(layout, *offset);
        Box box = {.dims = layout->bounds.dims};
        for (int d = 0; d < box.dims; d++)
            box.range[d] = (Range){point.at[d], point.at[d], 1};
        g_array_append_val(boxes, box);
    }
    return region_from_disjoint(boxes);
}

Region *region_ref(const Region *region)
{
    return g_rc_box_acquire((Region *)region);
}

void region_unref(Region *region)
{
    g_rc_box_release(region);
}

Region *region_union(const Region *a, const Region *b)
{
    if (a->count == 0 || b->count == 0)
        return region_ref(a->count == 0 ? b : a);
    g_autoptr(GArray) boxes = g_array_append_vals(box_array_new(), a->boxes, a->count);
    return region_from_array(g_array_append_vals(boxes, b->boxes, b->count));
}

Region *region_intersect(const Region *a, const Region *b)
{
    if (a->count == 0 || b->count == 0)
        return region_ref(a->count == 0 ? a : b);
    if (a->count == 1 && box_contains(&b->boxes[0], &a->boxes[0]))
        return region_ref(a);
    g_autoptr(BoxIndex) index = box_index_new(b->boxes, b->count);
    g_autoptr(GArray) parts = box_array_new();
    for (guint i = 0; i < a->count; i++) {
        const GArray *met = box_index_search(index, &a->boxes[i]);
        for (guint k = 0; k < met->len; k++) {
            Box common;
            box_intersect(&a->boxes[i], &b->boxes[g_array_index(met, guint, k)], &common);
            g_array_append_val(parts, common);
        }
    }
    return region_from_disjoint(parts);
}

Region *region_subtract(const Region *a, const Region *b)
{
    if (a->count == 0 || b->count == 0)
        return region_ref(a);
    g_autoptr(BoxIndex) index = box_index_new(b->boxes, b->count);
    g_autoptr(GArray) rest = box_array_new();
    for (guint i = 0; i < a->count; i++)
        overlay_subtract(&a->boxes[i], b->boxes, box_index_search(index, &a->boxes[i]), rest);
    return region_from_disjoint(rest);
}

Region *region_bounds(const Region *region)
{
    if (region->count == 0)
        return region_ref(region);
    Box bounds = region->boxes[0];
    for (guint i = 0; i < region->count; i++)
        box_enclose(&bounds, &region->boxes[i]);
    return region_new(&bounds, 1);
}

Box region_hull(const Region *region)
{
    Box hull = region->boxes[0];
    for (guint i = 1; i < region->count; i++)
        box_enclose_strided(&hull, &region->boxes[i]);
    return hull;
}

int64_t region_volume(const Region *region)
{
    int64_t volume = 0;
    for (guint i = 0; i < region->count; i++)
        if (__builtin_add_overflow(volume, box_volume(&region->boxes[i]), &volume))
            return INT64_MAX;
    return volume;
}

bool region_identical(const Region *a, const Region *b)
{
    if (a->count != b->count)
        return false;
    for (guint i = 0; i < a->count; i++)
        if (a->boxes[i].dims != b->boxes[i].dims || box_compare(&a->boxes[i], &b->boxes[i]) != 0)
            return false;
    return true;
}

guint region_hash(const Region *region)
{
    guint hash = region->count;
    for (guint i = 0; i < region->count; i++)
        hash = hash * 31 + box_hash(&region->boxes[i]);
    return hash;
}
