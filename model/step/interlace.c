/* Where write regions overlap, a rank tells its own writes from the others' by comparing with a snapshot. */
#include "model/step/runtime.h"
#include "regions/pack.h"

#include <string.h>

static Layout mask_layout(const StepArray *array)
{
    return (Layout){array->layout.bounds, 1, array->layout.column_major};
}

void interlace_snapshot(const Step *step, DeclaredWrite *write)
{
    const Region *region = region_table_at(write->plan->interlaced, step->rank);
    if (region->count == 0)
        return;
    write->snapshot = write->array->base != NULL ? array_pack_region(write->array, region) : NULL;
    step_announce_region(step, EVENT_SNAPSHOT, write->array, region, NULL);
}

/* By bits, since != would miss -0.0 written over 0.0 and take every NaN for a change. */
void interlace_compare(ElementType type, const char *before, const char *after, size_t count, guint8 *changed)
{
    const ElementInfo *info = element_info(type);
    for (size_t i = 0; i < count; i++)
        changed[i] = memcmp(before + i * info->size, after + i * info->size, info->value_size) != 0;
}

static void mark_box(const Step *step, const StepArray *array, const Box *box, const char *before)
{
    const size_t count = (size_t)box_volume(box);
    g_autofree char *after = g_malloc(count * array->layout.element_size);
    g_autofree guint8 *changed = g_malloc(count);
    pack_box(&array->layout, box, array->base, after);
    step->planner->seams->compare(array->type, before, after, count, changed);
    const Layout layout = mask_layout(array);
    unpack_box(&layout, box, array->changed, changed);
}

void interlace_mark_changes(const Step *step, const DeclaredWrite *write)
{
    StepArray *array = write->array;
    const Region *region = region_table_at(write->plan->interlaced, step->rank);
    if (write->snapshot == NULL)
        return;
    if (array->changed == NULL)
        array->changed = g_malloc0((size_t)box_volume(&array->layout.bounds));
    const char *before = write->snapshot;
    for (guint i = 0; i < region->count; i++) {
        mark_box(step, array, &region->boxes[i], before);
        before += pack_size(&array->layout, &region->boxes[i]);
    }
}

size_t interlace_mask_bytes(const Box *box)
{
    return ((size_t)box_volume(box) + 7) / 8;
}

void interlace_pack_mask(const StepArray *array, const Box *box, guint8 *mask)
{
    const size_t count = (size_t)box_volume(box);
    const Layout layout = mask_layout(array);
    g_autofree guint8 *changed = g_malloc(count);
    pack_box(&layout, box, array->changed, changed);
    memset(mask, 0, interlace_mask_bytes(box));
    for (size_t i = 0; i < count; i++)
        mask[i / 8] |= (guint8)(changed[i] << i % 8);
}

void interlace_apply(const StepArray *array, const Box *box, char *packed, const char *changes)
{
    const size_t count = (size_t)box_volume(box);
    const size_t size = array->layout.element_size;
    const guint8 *mask = (const guint8 *)changes + count * size;
    for (size_t i = 0; i < count; i++)
        if (mask[i / 8] >> i % 8 & 1)
            memcpy(packed + i * size, changes + i * size, size);
}
