#include "model/footprint/separable.h"

#include "regions/box_ops.h"

/* Beyond any product of a factor and a counter. */
#define OPEN_END ((Wide)1 << 120)

/* coefficient * x + constant >= 0, for a coefficient of 1 or -1 */
static void apply_bound(int64_t coefficient, int64_t constant, int64_t *lo, int64_t *hi)
{
    if (coefficient > 0)
        *lo = MAX(*lo, -constant);
    else
        *hi = MIN(*hi, constant);
}

/* The position of the only coefficient that isn't zero; -1 if there is none, -2 if there are several. */
static int only_term(const int64_t *coefficients, int count)
{
    int found = -1;
    for (int k = 0; k < count; k++)
        if (coefficients[k] != 0)
            found = found == -1 ? k : -2;
    return found;
}

static bool read_constraint(Separable *separable, const LinearForm *form)
{
    const int counter = only_term(form->coefficient, separable->counters);
    const int d = only_term(form->coefficient + separable->counters, separable->subscripts);
    if (counter == -2 || d == -2 || (counter == -1 && d == -1))
        return false;
    const int64_t sign = form->coefficient[d == -1 ? counter : separable->counters + d];
    if (ABS(sign) != 1)
        return false;
    if (d == -1) {
        apply_bound(sign, form->constant, &separable->first[counter], &separable->last[counter]);
        return true;
    }
    SeparableSubscript *subscript = &separable->subscript[d];
    if (counter == -1) {
        apply_bound(sign, form->constant, &subscript->lo, &subscript->hi);
        return true;
    }
    const int64_t factor = -sign * form->coefficient[counter];
    for (int other = 0; other < separable->subscripts; other++)
        if (other != d && separable->subscript[other].counter == counter)
            return false;
    if (subscript->counter != -1 && (subscript->counter != counter || subscript->factor != factor))
        return false;
    subscript->counter = counter;
    subscript->factor = factor;
    apply_bound(sign, form->constant, &subscript->window_lo, &subscript->window_hi);
    return true;
}

bool separable_read(__isl_keep isl_basic_map *relation, const Box *bounds, Separable *separable)
{
    if (isl_basic_map_dim(relation, isl_dim_div) != 0)
        return false;
    *separable = (Separable){.counters = isl_basic_map_dim(relation, isl_dim_in), .subscripts = bounds->dims};
    for (int k = 0; k < separable->counters; k++) {
        separable->first[k] = -BOX_MAX_COORDINATE;
        separable->last[k] = BOX_MAX_COORDINATE;
    }
    for (int d = 0; d < bounds->dims; d++)
        separable->subscript[d] = (SeparableSubscript){.counter = -1,
                                                       .factor = 0,
                                                       .window_lo = INT64_MIN,
                                                       .window_hi = INT64_MAX,
                                                       .lo = bounds->range[d].lo,
                                                       .hi = bounds->range[d].hi};

    g_autoptr(isl_basic_set) pairs = isl_basic_map_wrap(isl_basic_map_copy(relation));
    g_autoptr(GPtrArray) constraints = basic_set_constraints(pairs);
    for (guint i = 0; constraints != NULL && i < constraints->len; i++)
        if (!read_constraint(separable, constraints->pdata[i]))
            return false;
    for (int d = 0; d < bounds->dims; d++)
        if (separable->subscript[d].window_lo > separable->subscript[d].window_hi)
            return false;
    return constraints != NULL;
}

/* Appends the members of lo, lo + step, ..., hi that lie within first..last. */
static void append_clipped(GArray *ranges, Wide lo, Wide hi, Wide step, int64_t first, int64_t last)
{
    if (lo < first)
        lo += (first - lo + step - 1) / step * step;
    hi = MIN(hi, last);
    if (lo > hi)
        return;
    const Range range = range_make((int64_t)lo, (int64_t)hi, (int64_t)MIN(step, hi - lo + 1));
    g_array_append_val(ranges, range);
}

static void append_counters(GArray *ranges, const Separable *separable, const Share *share, int counter)
{
    for (int64_t k = 0; k < slice_run_count(&share->slice[counter]); k++) {
        const Range run = slice_run(&share->slice[counter], k);
        append_clipped(ranges, run.lo, run.hi, run.step, separable->first[counter], separable->last[counter]);
    }
}

/* Windows that touch make one run. Others make a run per window, or a strided run per position in the window. */
static bool append_windows(GArray *ranges, const SeparableSubscript *subscript, Range counters, guint limit)
{
    const Wide ends[] = {(Wide)subscript->factor * counters.lo, (Wide)subscript->factor * counters.hi};
    const Wide window_lo = subscript->window_lo == INT64_MIN ? -OPEN_END : subscript->window_lo;
    const Wide window_hi = subscript->window_hi == INT64_MAX ? OPEN_END : subscript->window_hi;
    const Wide lo = MIN(ends[0], ends[1]) + window_lo;
    const Wide last_lo = MAX(ends[0], ends[1]) + window_lo;
    const Wide pitch = (Wide)ABS(subscript->factor) * counters.step;
    const Wide width = window_hi - window_lo + 1;
    const Wide windows = range_count(&counters);
    if (width >= pitch) {
        append_clipped(ranges, lo, last_lo + width - 1, 1, subscript->lo, subscript->hi);
        return true;
    }
    for (Wide k = 0; k < MIN(width, windows) && k <= limit; k++) {
        if (windows <= width)
            append_clipped(ranges, lo + k * pitch, lo + k * pitch + width - 1, 1, subscript->lo, subscript->hi);
        else
            append_clipped(ranges, lo + k, last_lo + k, pitch, subscript->lo, subscript->hi);
    }
    return MIN(width, windows) <= limit;
}

/* `choices` has, for each subscript, the positions of its ranges. */
static bool append_product(const GArray *ranges, const Layout *choices, guint limit, GArray *boxes)
{
    for (int d = 0; d < choices->bounds.dims; d++)
        if (choices->bounds.range[d].hi < choices->bounds.range[d].lo)
            return true;
    if (box_volume(&choices->bounds) > limit)
        return false;
    Point choice = box_first_point(&choices->bounds);
    do {
        Box box = {.dims = choices->bounds.dims};
        for (int d = 0; d < box.dims; d++)
            box.range[d] = g_array_index(ranges, Range, choice.at[d]);
        g_array_append_val(boxes, box);
    } while (layout_next_point(choices, &choices->bounds, 0, &choice));
    return true;
}

/* One list has the ranges of each counter in turn, and then those of each subscript. */
bool separable_image(const Separable *separable, const Share *share, guint limit, GArray *boxes)
{
    g_autoptr(GArray) ranges = g_array_sized_new(FALSE, FALSE, sizeof(Range), BOX_MAX_DIMS);
    guint first_of_counter[BOX_MAX_DIMS + 1] = {0};
    for (int k = 0; k < separable->counters; k++) {
        append_counters(ranges, separable, share, k);
        first_of_counter[k + 1] = ranges->len;
        if (ranges->len == first_of_counter[k])
            return true;
    }
    Layout choices = {.bounds.dims = separable->subscripts};
    for (int d = 0; d < separable->subscripts; d++) {
        const SeparableSubscript *subscript = &separable->subscript[d];
        const int k = subscript->counter;
        const guint first = ranges->len;
        if (k == -1)
            append_clipped(ranges, subscript->lo, subscript->hi, 1, subscript->lo, subscript->hi);
        for (guint i = k != -1 ? first_of_counter[k] : 0; k != -1 && i < first_of_counter[k + 1]; i++)
            if (!append_windows(ranges, subscript, g_array_index(ranges, Range, i), limit) ||
                ranges->len - first > limit)
                return false;
        choices.bounds.range[d] = (Range){first, (int64_t)ranges->len - 1, 1};
    }
    return append_product(ranges, &choices, limit, boxes);
}

bool separable_preimage(const Separable *separable, const Box *box, Box *counters)
{
    counters->dims = separable->counters;
    for (int k = 0; k < separable->counters; k++)
        counters->range[k] = (Range){separable->first[k], separable->last[k], 1};
    for (int d = 0; d < separable->subscripts; d++) {
        const SeparableSubscript *subscript = &separable->subscript[d];
        const Wide lo = MAX(box->range[d].lo, subscript->lo);
        const Wide hi = MIN(box->range[d].hi, subscript->hi);
        if (lo > hi)
            return false;
        if (subscript->counter == -1 || subscript->factor == 0)
            continue;
        /* The product of the factor and the counter lies between these. */
        const Wide least = lo - (subscript->window_hi == INT64_MAX ? OPEN_END : subscript->window_hi);
        const Wide greatest = hi - (subscript->window_lo == INT64_MIN ? -OPEN_END : subscript->window_lo);
        const Wide pitch = ABS(subscript->factor);
        Range *range = &counters->range[subscript->counter];
        const Wide first = -quotient_rounded_down(subscript->factor > 0 ? -least : greatest, pitch);
        const Wide last = quotient_rounded_down(subscript->factor > 0 ? greatest : -least, pitch);
        if (first > range->hi || last < range->lo)
            return false;
        *range = (Range){(int64_t)MAX(first, range->lo), (int64_t)MIN(last, range->hi), 1};
    }
    for (int k = 0; k < separable->counters; k++)
        if (counters->range[k].lo > counters->range[k].hi)
            return false;
    return true;
}
