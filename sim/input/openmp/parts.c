#include "sim/input/openmp/parts.h"

#include "model/support/digest.h"

/* A structure's members come in turn, so a box may continue one that is this far back. */
enum { RECENT_BOXES = 4 };

Layout parts_layout(const int64_t *inner_extents, gsize count)
{
    Layout layout = {.bounds = {.dims = 1}, .element_size = 1};
    int64_t rows = STREAM_ARRAY_BYTES;
    for (gsize i = count - MIN(count, BOX_MAX_DIMS - 1); i < count; i++) {
        const int64_t extent = CLAMP(inner_extents[i], 1, rows);
        if (extent > 1)
            layout.bounds.range[layout.bounds.dims++] = (Range){0, extent - 1, 1};
        rows /= extent;
    }
    layout.bounds.range[0] = (Range){0, rows - 1, 1};
    return layout;
}

/* If `next` is one more step of it along one dimension. */
static bool extend(Box *box, const Box *next)
{
    int along = -1;
    for (int d = 0; d < box->dims; d++) {
        if (memcmp(&box->range[d], &next->range[d], sizeof(Range)) == 0)
            continue;
        if (along >= 0)
            return false;
        along = d;
    }
    if (along < 0)
        return true;
    Range *range = &box->range[along];
    const int64_t at = next->range[along].lo;
    if (next->range[along].hi != at || at <= range->hi || (range->lo != range->hi && range->hi + range->step != at))
        return false;
    *range = (Range){range->lo, at, at - range->hi};
    return true;
}

static void add_box(GArray *boxes, const Box *box)
{
    for (guint back = 1; back <= MIN(boxes->len, RECENT_BOXES); back++)
        if (extend(&g_array_index(boxes, Box, boxes->len - back), box))
            return;
    g_array_append_vals(boxes, box, 1);
}

/* The largest that starts at that offset and is contiguous. */
static Box box_from(const Layout *layout, int64_t start, int64_t end)
{
    const Point first = layout_point(layout, start);
    Box box = {.dims = layout->bounds.dims};
    int64_t fitting = end - start;
    for (int d = box.dims - 1; d >= 0; d--) {
        const int64_t extent = range_count(&layout->bounds.range[d]);
        const int64_t count = CLAMP(fitting, 1, extent - first.at[d]);
        box.range[d] = (Range){first.at[d], first.at[d] + count - 1, 1};
        fitting = count == extent ? fitting / extent : 0;
    }
    return box;
}

/* Each pass joins along one more dimension. */
static Region *region_of(const StreamRun *runs, guint count, const Layout *layout)
{
    g_autoptr(GArray) boxes = box_array_new();
    for (const StreamRun *run = runs; run < runs + count; run++) {
        for (int64_t at = run->start; at < run->end;) {
            const Box box = box_from(layout, at, run->end);
            add_box(boxes, &box);
            at += box_volume(&box);
        }
    }
    for (int pass = 2; pass < layout->bounds.dims; pass++) {
        g_autoptr(GArray) earlier = boxes;
        boxes = box_array_new();
        for (guint i = 0; i < earlier->len; i++)
            add_box(boxes, &g_array_index(earlier, Box, i));
    }
    return region_from_array(boxes);
}

static bool are_sound(const StreamRun *runs, gsize count, int ranks)
{
    for (gsize i = 0; i < count; i++) {
        const StreamRun *run = &runs[i];
        if (run->rank < STREAM_ALL_RANKS || run->rank >= ranks || run->start < 0 || run->start >= run->end ||
            run->end > STREAM_ARRAY_BYTES / 2 || (run->rank < 0) != (runs->rank < 0) ||
            (i > 0 && (run[-1].rank == run->rank ? run[-1].end > run->start : run[-1].rank > run->rank)))
            return false;
    }
    return count > 0;
}

static Touched *touched_new(RegionTables *tables, int ranks, const Layout *layout, const StreamRun *runs, guint count)
{
    Touched *touched = g_rc_box_new0(Touched);
    touched->runs = count;
    touched->ends = g_new(int64_t, (size_t)2 * count);
    for (size_t i = 0; i < count; i++) {
        touched->ends[2 * i] = runs[i].start;
        touched->ends[2 * i + 1] = runs[i].end;
    }
    if (runs->rank == STREAM_ALL_RANKS) {
        g_autoptr(Region) region = region_of(runs, count, layout);
        touched->table = region_table_uniform(tables, region);
        return touched;
    }
    g_autoptr(GPtrArray) regions = region_list_new(ranks);
    touched->first = g_new0(guint, (size_t)ranks + 1);
    for (int rank = 0; rank < ranks; rank++) {
        guint end = touched->first[rank];
        while (end < count && runs[end].rank == rank)
            end++;
        touched->first[rank + 1] = end;
        if (end > touched->first[rank])
            regions->pdata[rank] = region_of(runs + touched->first[rank], end - touched->first[rank], layout);
    }
    touched->table = region_table_new(tables, regions);
    return touched;
}

Touched *touched_of_runs(Memo *known, RegionTables *tables, int ranks, const Layout *layout, const StreamRun *runs,
                         gsize count)
{
    const uint64_t key[] = {digest_bytes(0, layout->bounds.range, (size_t)layout->bounds.dims * sizeof(Range)), count,
                            digest_bytes(0, runs, count * sizeof *runs)};
    Touched *touched = memo_find(known, key, sizeof key);
    if (touched != NULL)
        return g_rc_box_acquire(touched);
    if (!are_sound(runs, count, ranks))
        return NULL;
    touched = touched_new(tables, ranks, layout, runs, (guint)count);
    memo_store(known, key, sizeof key, g_rc_box_acquire(touched), touched_unref,
               touched->table->bytes + count * sizeof *runs + (size_t)ranks * sizeof(guint));
    return touched;
}

static void touched_clear(gpointer data)
{
    Touched *touched = data;
    region_table_unref(touched->table);
    g_free(touched->ends);
    g_free(touched->first);
}

void touched_unref(gpointer touched)
{
    g_rc_box_release_full(touched, touched_clear);
}
