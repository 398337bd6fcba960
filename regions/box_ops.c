#include "regions/box_ops.h"

typedef __int128 Wide;

GArray *box_array_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Box));
}

static Wide positive_mod(Wide value, Wide modulus)
{
    g_assert(modulus > 0);
    const Wide rest = value % modulus;
    return rest < 0 ? rest + modulus : rest;
}

/* Returns gcd(a, b), and in `factor` an x with a * x = gcd (mod b). */
static int64_t extended_gcd(int64_t a, int64_t b, int64_t *factor)
{
    int64_t x = 1;
    int64_t next_x = 0;
    while (b != 0) {
        const int64_t rest = a % b;
        const int64_t rest_x = x - a / b * next_x;
        a = b;
        b = rest;
        x = next_x;
        next_x = rest_x;
    }
    *factor = x;
    return a;
}

/* Two progressions meet, if at all, in one whose step is the least common multiple (Chinese remainders). */
bool range_intersect(const Range *a, const Range *b, Range *common)
{
    const int64_t lo = MAX(a->lo, b->lo);
    const int64_t hi = MIN(a->hi, b->hi);
    if (lo > hi)
        return false;
    if (a->step == 1 && b->step == 1) {
        *common = (Range){lo, hi, 1};
        return true;
    }
    if (a->step == b->step || a->step == 1 || b->step == 1) {
        const Range *strided = a->step > b->step ? a : b;
        const int64_t first = lo + (strided->hi - lo) % strided->step;
        if (first > hi || (a->step == b->step && (a->lo - b->lo) % a->step != 0))
            return false;
        *common = range_make(first, hi, strided->step);
        return true;
    }
    int64_t factor = 0;
    const int64_t gcd = extended_gcd(a->step, b->step, &factor);
    if ((b->lo - a->lo) % gcd != 0)
        return false;
    const Wide step = (Wide)(a->step / gcd) * b->step;
    const Wide member = a->lo + a->step * positive_mod((Wide)((b->lo - a->lo) / gcd) * factor, b->step / gcd);
    const Wide first = lo + positive_mod(member - lo, step);
    if (first > hi)
        return false;
    *common = step < 1 || first + step > hi ? (Range){(int64_t)first, (int64_t)first, 1}
                                            : range_make((int64_t)first, hi, (int64_t)step);
    return true;
}

bool box_intersect(const Box *a, const Box *b, Box *common)
{
    common->dims = a->dims;
    for (int d = 0; d < a->dims; d++)
        if (!range_intersect(&a->range[d], &b->range[d], &common->range[d]))
            return false;
    return true;
}

bool box_meets(const Box *a, const Box *b)
{
    Box common;
    return box_intersect(a, b, &common);
}

static bool range_contains(const Range *outer, const Range *inner)
{
    if (inner->lo < outer->lo || inner->hi > outer->hi)
        return false;
    return outer->step == 1 ||
           ((inner->lo - outer->lo) % outer->step == 0 && (inner->lo == inner->hi || inner->step % outer->step == 0));
}

bool box_contains(const Box *outer, const Box *inner)
{
    for (int d = 0; d < outer->dims; d++)
        if (!range_contains(&outer->range[d], &inner->range[d]))
            return false;
    return true;
}

static void append_slab(GArray *rest, const Box *box, int dim, Range range)
{
    g_array_append_vals(rest, box, 1);
    box_at(rest, rest->len - 1)->range[dim] = range;
}

/* What `inner` skips between its ends is a few residue classes or a few gaps: take whichever is fewer. */
static void append_skipped(GArray *rest, const Box *box, int dim, const Range *inner)
{
    const int64_t step = box->range[dim].step;
    const int64_t classes = inner->step / step - 1;
    const int64_t gaps = range_count(inner) - 1;
    if (classes < gaps) {
        for (int64_t k = 1; k <= classes; k++)
            append_slab(rest, box, dim, range_make(inner->lo + k * step, inner->hi, inner->step));
    } else if (classes > 0) {
        for (int64_t at = inner->lo; at < inner->hi; at += inner->step)
            append_slab(rest, box, dim, range_make(at + step, at + inner->step - step, step));
    }
}

void box_subtract(const Box *box, const Box *cutter, GArray *rest)
{
    Box common = *box;
    Box core = *box;
    if (!box_intersect(box, cutter, &common)) {
        g_array_append_val(rest, core);
        return;
    }
    for (int d = 0; d < core.dims; d++) {
        const Range outer = core.range[d];
        const Range *inner = &common.range[d];
        if (outer.lo < inner->lo)
            append_slab(rest, &core, d, range_make(outer.lo, inner->lo - 1, outer.step));
        if (inner->hi < outer.hi)
            append_slab(rest, &core, d, range_make(inner->hi + outer.step, outer.hi, outer.step));
        append_skipped(rest, &core, d, inner);
        core.range[d] = *inner;
    }
}

static int64_t slice_block_count(const Slice *slice)
{
    return (slice->last - slice->first) / slice->period + 1;
}

int64_t slice_run_count(const Slice *slice)
{
    return MIN(slice_block_count(slice), slice->length);
}

Range slice_run(const Slice *slice, int64_t run)
{
    if (slice_block_count(slice) > slice->length)
        return range_make(slice->first + run, slice->last, slice->period);
    const int64_t lo = slice->first + run * slice->period;
    return (Range){lo, MIN(lo + slice->length - 1, slice->last), 1};
}

void box_enclose(Box *bounds, const Box *box)
{
    for (int d = 0; d < box->dims; d++) {
        const Range *a = &bounds->range[d];
        bounds->range[d] = (Range){MIN(a->lo, box->range[d].lo), MAX(a->hi, box->range[d].hi), 1};
    }
}

void box_enclose_strided(Box *bounds, const Box *box)
{
    for (int d = 0; d < box->dims; d++) {
        const Range *a = &bounds->range[d];
        const Range *b = &box->range[d];
        const int64_t steps = step_in_common(a->lo < a->hi ? a->step : 0, b->lo < b->hi ? b->step : 0);
        bounds->range[d] =
            (Range){MIN(a->lo, b->lo), MAX(a->hi, b->hi), MAX(step_in_common(steps, ABS(a->lo - b->lo)), 1)};
    }
}

int range_compare(const Range *a, const Range *b)
{
    if (a->lo != b->lo)
        return a->lo < b->lo ? -1 : 1;
    if (a->hi != b->hi)
        return a->hi < b->hi ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step);
}

int box_compare(const Box *a, const Box *b)
{
    for (int d = 0; d < a->dims; d++) {
        const int order = range_compare(&a->range[d], &b->range[d]);
        if (order != 0)
            return order;
    }
    return 0;
}

void boxes_sort(GArray *boxes, GCompareDataFunc compare, gpointer data)
{
    guint end = 1;
    while (end < boxes->len && compare(box_at(boxes, end - 1), box_at(boxes, end), data) <= 0)
        end++;
    if (end < boxes->len)
        g_array_sort_with_data(boxes, compare, data);
}

void boxes_drop_repeats(GArray *sorted)
{
    guint kept = 0;
    for (guint i = 0; i < sorted->len; i++)
        if (kept == 0 || box_compare(box_at(sorted, kept - 1), box_at(sorted, i)) != 0)
            *box_at(sorted, kept++) = *box_at(sorted, i);
    g_array_set_size(sorted, kept);
}

gint box_order(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return box_compare(a, b);
}

guint box_hash(const Box *box)
{
    uint64_t hash = 0;
    for (int d = 0; d < box->dims; d++) {
        const Range *range = &box->range[d];
        hash = (hash + (uint64_t)range->lo) * UINT64_C(0x9e3779b97f4a7c15);
        hash = (hash + (uint64_t)range->hi + ((uint64_t)range->step << 24)) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (guint)(hash >> 32);
}
