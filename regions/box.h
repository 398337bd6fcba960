/* The box type alone. The checkers use it, but none of the operations in this folder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { BOX_MAX_DIMS = 7 };

/* Coordinates stay within this magnitude, so that the difference of any two fits 64 bits. */
#define BOX_MAX_COORDINATE ((INT64_C(1) << 62) - 1)

/* lo, lo + step, ..., hi. Never empty; hi is a member; a single point has step 1. */
typedef struct {
    int64_t lo, hi, step;
} Range;

/* A product of ranges, so never empty. With no dimension it is the one element of a scalar. */
typedef struct {
    int dims;
    Range range[BOX_MAX_DIMS];
} Box;

typedef struct {
    int64_t at[BOX_MAX_DIMS];
} Point;

/* How an array lies in memory. */
typedef struct {
    Box bounds;
    size_t element_size;
    bool column_major;
} Layout;

/*
 * The counters first..last that lie in a block of `length`; a block starts every `period` from `first`. That one form
 * covers a block, a cyclic and a block-cyclic deal of a loop: {2, 9, 2, 6} is 2, 3, 8, 9.
 */
typedef struct {
    int64_t first, last, length, period;
} Slice;

/*
 * Iterations of a loop nest that one rank runs: the product of a slice for each loop. Loops are counted from 0 in
 * steps of 1, whatever their indices do (see Trips), so that dealing them out need not know their bounds. Empty if any
 * last < first. A box could not say "two of every six".
 */
typedef struct {
    int dims;
    Slice slice[BOX_MAX_DIMS];
} Share;

/*
 * All that one rank runs of a loop: disjoint shares, none of them empty. A schedule gives a rank one share, but the
 * iterations whose element it owns may need several, and so may work that is split to overlap an exchange. It borrows
 * the shares.
 */
typedef struct {
    const Share *shares;
    unsigned count;
} Portion;

/* A loop's index is first + counter * step, for counters below `count`. */
typedef struct {
    int64_t first, step, count;
} Trips;

static inline int64_t trips_index(const Trips *trips, int64_t counter)
{
    return (int64_t)((uint64_t)trips->first + (uint64_t)counter * (uint64_t)trips->step);
}

static inline int64_t range_count(const Range *range)
{
    return range->step > 1 ? (range->hi - range->lo) / range->step + 1 : range->hi - range->lo + 1;
}

/* The members of lo..hi that are reached from lo; needs lo <= hi and step > 0. */
static inline Range range_make(int64_t lo, int64_t hi, int64_t step)
{
    const int64_t last = hi - (hi - lo) % step;
    return (Range){lo, last, last == lo ? 1 : step};
}

/* Saturates at INT64_MAX. */
static inline int64_t box_volume(const Box *box)
{
    int64_t volume = 1;
    for (int d = 0; d < box->dims; d++)
        if (__builtin_mul_overflow(volume, range_count(&box->range[d]), &volume))
            return INT64_MAX;
    return volume;
}

static inline bool share_is_empty(const Share *share)
{
    for (int d = 0; d < share->dims; d++)
        if (share->slice[d].last < share->slice[d].first)
            return true;
    return false;
}

/* A real, since the product may pass 64 bits. */
static inline long double share_count(const Share *share)
{
    long double count = !share_is_empty(share);
    for (int d = 0; d < share->dims; d++) {
        const Slice *slice = &share->slice[d];
        const int64_t span = slice->last - slice->first + 1;
        const int64_t length = slice->length < slice->period ? slice->length : slice->period;
        const int64_t rest = span % slice->period;
        const int64_t whole_blocks = span / slice->period;
        count *= (long double)(whole_blocks * length + (rest < length ? rest : length));
    }
    return count;
}

static inline Share share_of_box(const Box *box)
{
    Share share = {.dims = box->dims};
    for (int d = 0; d < box->dims; d++)
        share.slice[d] = (Slice){box->range[d].lo, box->range[d].hi, 1, box->range[d].step};
    return share;
}

/* The dimension that varies `level`-th fastest in memory. */
static inline int layout_dimension(const Layout *layout, int level)
{
    return layout->column_major ? level : layout->bounds.dims - 1 - level;
}

/* Elements between neighbours along `dim`. */
static inline int64_t layout_stride(const Layout *layout, int dim)
{
    int64_t stride = 1;
    for (int level = 0; layout_dimension(layout, level) != dim; level++)
        stride *= range_count(&layout->bounds.range[layout_dimension(layout, level)]);
    return stride;
}

static inline int64_t layout_offset(const Layout *layout, const Point *point)
{
    int64_t offset = 0;
    for (int level = layout->bounds.dims - 1; level >= 0; level--) {
        const int d = layout_dimension(layout, level);
        const Range *range = &layout->bounds.range[d];
        offset = offset * (range->hi - range->lo + 1) + (point->at[d] - range->lo);
    }
    return offset;
}

static inline bool box_equal(const Box *a, const Box *b)
{
    return a->dims == b->dims && memcmp(a->range, b->range, (size_t)a->dims * sizeof(Range)) == 0;
}

/* Of the box's first element in storage, or of its last. */
static inline int64_t layout_corner_offset(const Layout *layout, const Box *box, bool last)
{
    Point corner = {{0}};
    for (int d = 0; d < box->dims; d++)
        corner.at[d] = last ? box->range[d].hi : box->range[d].lo;
    return layout_offset(layout, &corner);
}

static inline Point layout_point(const Layout *layout, int64_t offset)
{
    Point point = {{0}};
    for (int level = 0; level < layout->bounds.dims; level++) {
        const int d = layout_dimension(layout, level);
        const int64_t extent = range_count(&layout->bounds.range[d]);
        point.at[d] = layout->bounds.range[d].lo + offset % extent;
        offset /= extent;
    }
    return point;
}

static inline size_t layout_bytes(const Layout *layout)
{
    return (size_t)box_volume(&layout->bounds) * layout->element_size;
}

static inline Point box_first_point(const Box *box)
{
    Point point = {{0}};
    for (int d = 0; d < box->dims; d++)
        point.at[d] = box->range[d].lo;
    return point;
}

/* Steps through `box` in storage order, leaving the `skipped` fastest dimensions alone. False after the end. */
static inline bool layout_next_point(const Layout *layout, const Box *box, int skipped, Point *point)
{
    for (int level = skipped; level < box->dims; level++) {
        const int d = layout_dimension(layout, level);
        if (point->at[d] < box->range[d].hi) {
            point->at[d] += box->range[d].step;
            return true;
        }
        point->at[d] = box->range[d].lo;
    }
    return false;
}
