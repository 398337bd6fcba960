/*
 * A least-recently-used cache, followed array by array. The working set that decides whether an array is still there is
 * all that the rank has touched since it last touched that array, with all that it touches now. An array that it has
 * never touched counts as older than the others, so a program whose data all fit pays nothing, even the first time.
 *
 * Only sizes are kept, and an array's smaller parts are taken to lie within its larger ones. So a use stands in for a
 * later one of up to twice its size, and replaces the earlier ones of up to twice its own. A loop over a boundary thus
 * doesn't make the whole array recent, and an array has at most one entry for each power of two.
 */
#include "model/cost/cache.h"

#include "model/cost/fine_costs.h"

#include <math.h>

/* What one trip touches is found again in the innermost cache, however small `--cache` is. */
#define INNERMOST_CACHE_BYTES 32768.0

typedef struct {
    guint array;
    double bytes;
} CacheUse;

/* Between the points of a curve it goes by the logarithm of the size. */
static double miss_share(const RunOptions *options, double working_set)
{
    MissPoint below = {(double)options->cache, 0};
    if (working_set <= below.working_set)
        return 0;
    const FineCosts *fine = options->fine_costs;
    for (guint i = 0; fine != NULL && i < fine->miss_count; below = fine->misses[i++]) {
        const MissPoint above = fine->misses[i];
        if (working_set <= above.working_set)
            return above.share - (above.share - below.share) * log(above.working_set / working_set) /
                                     log(above.working_set / MAX(below.working_set, 1));
    }
    return 1;
}

/* What a byte of it weighs against one of a stream. */
static double weight_of(const RunOptions *options, const ArrayTouch *touch)
{
    return touch->is_scattered && options->fine_costs != NULL ? fmax(options->fine_costs->scatter_factor, 1) : 1;
}

static double bytes_missed_of(const RunOptions *options, const ArrayTouch *touch, double working_set)
{
    return touch->line_bytes * weight_of(options, touch) * miss_share(options, working_set);
}

/* Returns by how much that grows the set, in which an array counts with its largest use. */
static double add_to_set(GArray *set, CacheUse use)
{
    for (guint i = 0; i < set->len; i++) {
        CacheUse *known = &g_array_index(set, CacheUse, i);
        if (known->array == use.array) {
            const double growth = MAX(use.bytes - known->bytes, 0);
            known->bytes += growth;
            return growth;
        }
    }
    g_array_append_val(set, use);
    return use.bytes;
}

/* One walk back through the uses serves all the arrays. */
static double bytes_missed(const GArray *uses, const RunOptions *options, Touches touches)
{
    g_autoptr(GArray) set = g_array_new(FALSE, FALSE, sizeof(CacheUse));
    g_autoptr(GArray) unfound =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(ArrayTouch)), touches.arrays, touches.count);
    double working_set = 0, missed = 0;
    for (guint i = 0; i < touches.count; i++)
        working_set += add_to_set(set, (CacheUse){touches.arrays[i].array, touches.arrays[i].line_bytes});
    for (guint at = uses->len; at-- > 0 && unfound->len > 0;) {
        const CacheUse use = g_array_index(uses, CacheUse, at);
        working_set += add_to_set(set, use);
        for (guint i = unfound->len; i-- > 0;) {
            const ArrayTouch touch = g_array_index(unfound, ArrayTouch, i);
            if (touch.array == use.array && touch.line_bytes <= 2 * use.bytes) {
                missed += bytes_missed_of(options, &touch, working_set);
                g_array_remove_index_fast(unfound, i);
            }
        }
    }
    for (guint i = 0; i < unfound->len; i++)
        missed += bytes_missed_of(options, &g_array_index(unfound, ArrayTouch, i), working_set);
    return missed;
}

static void remember(GArray *uses, CacheUse use)
{
    for (guint i = uses->len; i-- > 0;)
        if (g_array_index(uses, CacheUse, i).array == use.array &&
            g_array_index(uses, CacheUse, i).bytes <= 2 * use.bytes)
            g_array_remove_index(uses, i);
    g_array_append_val(uses, use);
}

/* If one trip's data don't fit, each trip fetches them anew: a matrix product reads its right matrix for each row. */
static double bytes_missed_by_trips(const RunOptions *options, Touches touches)
{
    double bytes = 0, weighed = 0;
    for (guint i = 0; i < touches.count; i++) {
        bytes += touches.arrays[i].trip_bytes;
        weighed += touches.arrays[i].trip_bytes * weight_of(options, &touches.arrays[i]);
    }
    return bytes > INNERMOST_CACHE_BYTES ? touches.trips * weighed * miss_share(options, bytes) : 0;
}

double rank_cache_touch(RankCache *cache, const RunOptions *options, Touches touches)
{
    if (cache->uses == NULL)
        cache->uses = g_array_new(FALSE, FALSE, sizeof(CacheUse));
    const double missed = bytes_missed(cache->uses, options, touches);
    for (guint i = 0; i < touches.count; i++)
        if (touches.arrays[i].line_bytes > 0)
            remember(cache->uses, (CacheUse){touches.arrays[i].array, touches.arrays[i].line_bytes});
    return fmax(missed, bytes_missed_by_trips(options, touches));
}
