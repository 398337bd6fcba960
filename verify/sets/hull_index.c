/*
 * The boxes' intervals along the dimension where they overlap least, sorted by their start. The running maximum of
 * their ends is sorted too, so bisection finds the first interval that can reach a query, and the scan stops at the
 * first that starts beyond it.
 */
#include "verify/sets/hull_index.h"

#include "model/support/bisect.h"

#include <math.h>

typedef struct {
    int64_t lo, hi;
    int64_t farthest; /* the greatest hi up to here */
    guint position;
} Interval;

struct HullIndex {
    int dim; /* -1 for scalars */
    double depth;
    GArray *intervals;
};

static int least_crowded_dimension(const Box *const *hulls, guint count, double *best_depth)
{
    int best = -1;
    *best_depth = INFINITY;
    for (int d = 0; count > 0 && d < hulls[0]->dims; d++) {
        Range all = hulls[0]->range[d];
        double widths = 0;
        for (guint i = 0; i < count; i++) {
            all.lo = MIN(all.lo, hulls[i]->range[d].lo);
            all.hi = MAX(all.hi, hulls[i]->range[d].hi);
            widths += (double)(hulls[i]->range[d].hi - hulls[i]->range[d].lo + 1);
        }
        const double depth = widths / (double)(all.hi - all.lo + 1);
        if (depth < *best_depth) {
            best = d;
            *best_depth = depth;
        }
    }
    return best;
}

static gint compare_starts(gconstpointer a, gconstpointer b)
{
    const Interval *left = a;
    const Interval *right = b;
    return (left->lo > right->lo) - (left->lo < right->lo);
}

static Range range_along(const Box *box, int dim)
{
    return dim >= 0 ? box->range[dim] : (Range){0, 0, 1};
}

HullIndex *hull_index_new(const Box *const *hulls, guint count)
{
    HullIndex *index = g_new(HullIndex, 1);
    index->dim = least_crowded_dimension(hulls, count, &index->depth);
    index->intervals = g_array_sized_new(FALSE, FALSE, sizeof(Interval), count);
    for (guint i = 0; i < count; i++) {
        const Range range = range_along(hulls[i], index->dim);
        const Interval interval = {.lo = range.lo, .hi = range.hi, .farthest = range.hi, .position = i};
        g_array_append_val(index->intervals, interval);
    }
    g_array_sort(index->intervals, compare_starts);
    for (guint i = 1; i < count; i++) {
        Interval *interval = &g_array_index(index->intervals, Interval, i);
        interval->farthest = MAX(interval->hi, interval[-1].farthest);
    }
    return index;
}

void hull_index_free(HullIndex *index)
{
    g_array_unref(index->intervals);
    g_free(index);
}

bool hull_index_is_crowded(const HullIndex *index)
{
    return index->dim >= 0 && index->depth > HULLS_IN_A_CROWD;
}

void hull_index_search(const HullIndex *index, const Box *query, GArray *found)
{
    const Range range = range_along(query, index->dim);
    const Interval *intervals = (const Interval *)index->intervals->data;
    const guint first = FIRST_WHERE(i, index->intervals->len, intervals[i].farthest >= range.lo);
    g_array_set_size(found, 0);
    for (guint i = first; i < index->intervals->len && intervals[i].lo <= range.hi; i++)
        if (intervals[i].hi >= range.lo)
            g_array_append_val(found, intervals[i].position);
}
