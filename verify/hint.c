/* Works out a clause that would have covered what each rank really touched. */
#include "verify/checker.h"

#include <inttypes.h>

/* How far a dimension's accesses reach beyond each chunk's indices along one range. */
typedef struct {
    int64_t below, above;
} Reach;

typedef struct {
    bool any;
    int64_t lo, hi;
    Reach reach[BOX_MAX_DIMS];
} Extent;

static void include_rank(Extent *extent, const Judgement *judgement, const Share *share, const Range *touched)
{
    for (int k = 0; k < share->dims; k++) {
        const int64_t first = trips_index(&judgement->trips[k], share->slice[k].first);
        const int64_t last = trips_index(&judgement->trips[k], share->slice[k].last);
        const __int128 below = (__int128)touched->lo - MIN(first, last);
        const __int128 above = (__int128)touched->hi - MAX(first, last);
        const Reach own = {(int64_t)CLAMP(below, -BOX_MAX_COORDINATE / 4, BOX_MAX_COORDINATE / 4),
                           (int64_t)CLAMP(above, -BOX_MAX_COORDINATE / 4, BOX_MAX_COORDINATE / 4)};
        const Reach *all = &extent->reach[k];
        extent->reach[k] = extent->any ? (Reach){MIN(all->below, own.below), MAX(all->above, own.above)} : own;
    }
    extent->lo = extent->any ? MIN(extent->lo, touched->lo) : touched->lo;
    extent->hi = extent->any ? MAX(extent->hi, touched->hi) : touched->hi;
    extent->any = true;
}

static void append_end(GString *text, const char *index, const char *end, int64_t offset)
{
    g_string_append_printf(text, "%s.%s", index, end);
    if (offset != 0)
        g_string_append_printf(text, "%+" PRId64, offset);
}

/* The range whose chunks the dimension follows most closely; `*` if it follows none. */
static void append_dimension(GString *text, const ParallelLoop *loop, const Extent *extent, int d)
{
    int best = -1;
    int64_t best_distance = (extent->hi - extent->lo) / 2 + 1;
    for (int k = 0; k < loop->dims; k++) {
        const int64_t distance = ABS(extent->reach[k].below) + ABS(extent->reach[k].above);
        if (distance < best_distance || (distance == best_distance && k == d)) {
            best = k;
            best_distance = distance;
        }
    }
    if (best < 0) {
        g_string_append(text, "[*]");
        return;
    }
    g_string_append_c(text, '[');
    append_end(text, loop->range[best].index->name, "lo", extent->reach[best].below);
    g_string_append(text, " .. ");
    append_end(text, loop->range[best].index->name, "hi", extent->reach[best].above);
    g_string_append_c(text, ']');
}

static bool has_one_chunk(const Share *share)
{
    for (int d = 0; d < share->dims; d++)
        if (share->slice[d].last - share->slice[d].first >= share->slice[d].length)
            return false;
    return true;
}

char *suggest_region(const Judgement *judgement, const Variable *variable, RegionClauseKind kind)
{
    const ParallelLoop *loop = phase_loop(judgement->phase);
    if (loop == NULL || !parallel_declares_region(loop, kind, variable))
        return NULL;
    const char *keyword = kind == CLAUSE_RECV ? "recv" : "send";
    Extent extents[BOX_MAX_DIMS] = {{0}};
    for (int rank = 0; rank < judgement->ranks; rank++) {
        const Portion portion = judgement->entries[rank]->portion;
        const Share *share = portion.shares;
        g_autoptr(ElementSet) touched = all_touched(judgement, variable, rank, kind == CLAUSE_SEND);
        if (touched != NULL && (portion.count > 1 || !has_one_chunk(share)))
            return g_strdup_printf("widen the %s clause of %s, or drop it to have it inferred", keyword,
                                   variable->name);
        for (int d = 0; touched != NULL && d < variable->dims; d++)
            include_rank(&extents[d], judgement, share, &touched->hull.range[d]);
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "declare %s %s", keyword, variable->name);
    for (int d = 0; d < variable->dims; d++)
        append_dimension(text, loop, &extents[d], d);
    g_string_append(text, ", or drop the clause to have it inferred");
    return g_string_free(text, FALSE);
}
