#include "sim/input/openmp/parts.h"

#include "model/support/digest.h"

/* A structure's members come in turn, so a box may continue one that is this far back. */
enum { RECENT_BOXES = 4 };

Layout parts_layout(size_t element_size)
{
    const int64_t size = (int64_t)element_size;
    return (Layout){.bounds = {2, {{0, STREAM_ARRAY_BYTES / size - 1, 1}, {0, size - 1, 1}}}, .element_size = 1};
}

static void add_box(GArray *boxes, int64_t first, int64_t last, int64_t from_byte, int64_t to_byte)
{
    for (guint back = 1; first == last && back <= MIN(boxes->len, RECENT_BOXES); back++) {
        Box *box = &g_array_index(boxes, Box, boxes->len - back);
        Range *elements = &box->range[0];
        if (box->range[1].lo == from_byte && box->range[1].hi == to_byte &&
            (elements->lo == elements->hi || elements->hi + elements->step == first)) {
            *elements = (Range){elements->lo, first, first - elements->hi};
            return;
        }
    }
    g_array_append_vals(boxes, &(Box){2, {{first, last, 1}, {from_byte, to_byte, 1}}}, 1);
}

static Region *region_of(const StreamRun *runs, guint count, int64_t size)
{
    g_autoptr(GArray) boxes = box_array_new();
    for (const StreamRun *run = runs; run < runs + count; run++) {
        for (int64_t at = run->start; at < run->end;) {
            const int64_t whole = at % size == 0 ? (run->end - at) / size : 0;
            const int64_t next = whole > 0 ? at + whole * size : MIN(run->end, (at / size + 1) * size);
            add_box(boxes, at / size, (next - 1) / size, at % size, (next - 1) % size);
            at = next;
        }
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

static Touched *touched_new(RegionTables *tables, int ranks, int64_t size, const StreamRun *runs, guint count)
{
    Touched *touched = g_rc_box_new0(Touched);
    touched->runs = count;
    touched->ends = g_new(int64_t, (size_t)2 * count);
    for (size_t i = 0; i < count; i++) {
        touched->ends[2 * i] = runs[i].start;
        touched->ends[2 * i + 1] = runs[i].end;
    }
    if (runs->rank == STREAM_ALL_RANKS) {
        g_autoptr(Region) region = region_of(runs, count, size);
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
            regions->pdata[rank] = region_of(runs + touched->first[rank], end - touched->first[rank], size);
    }
    touched->table = region_table_new(tables, regions);
    return touched;
}

Touched *touched_of_runs(Memo *known, RegionTables *tables, int ranks, const Layout *layout, const StreamRun *runs,
                         gsize count)
{
    const int64_t size = range_count(&layout->bounds.range[1]);
    const uint64_t key[] = {(uint64_t)size, count, digest_bytes(0, runs, count * sizeof *runs)};
    Touched *touched = memo_find(known, key, sizeof key);
    if (touched != NULL)
        return g_rc_box_acquire(touched);
    if (!are_sound(runs, count, ranks))
        return NULL;
    touched = touched_new(tables, ranks, size, runs, (guint)count);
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
