#include "verify/sets/plain_boxes.h"

bool hulls_may_meet(const Box *a, const Box *b)
{
    for (int d = 0; d < a->dims; d++) {
        const Range *x = &a->range[d];
        const Range *y = &b->range[d];
        if (x->hi < y->lo || y->hi < x->lo)
            return false;
        const int64_t step = x->lo == x->hi ? y->step : y->lo == y->hi || x->step == y->step ? x->step : 1;
        if (step > 1 && (x->lo - y->lo) % step != 0)
            return false;
    }
    return true;
}

static bool range_within(const Range *inner, const Range *outer)
{
    const bool on_its_steps = outer->step == 1 || ((inner->lo - outer->lo) % outer->step == 0 &&
                                                   (inner->lo == inner->hi || inner->step % outer->step == 0));
    return outer->lo <= inner->lo && inner->hi <= outer->hi && on_its_steps;
}

bool hull_within(const Box *inner, const Box *outer)
{
    for (int d = 0; d < outer->dims; d++)
        if (!range_within(&inner->range[d], &outer->range[d]))
            return false;
    return true;
}

void hull_enclose(Box *bounds, const Box *box)
{
    for (int d = 0; d < box->dims; d++)
        bounds->range[d] =
            (Range){MIN(bounds->range[d].lo, box->range[d].lo), MAX(bounds->range[d].hi, box->range[d].hi), 1};
}

/* The step that both lie on, in phase; 0 if there is none. */
static int64_t common_step(const Range *a, const Range *b)
{
    const int64_t step = a->lo == a->hi ? b->step : b->lo == b->hi || a->step == b->step ? a->step : 0;
    return step != 0 && (a->lo - b->lo) % step == 0 ? step : 0;
}

static Plainness intersect_ranges(const Range *a, const Range *b, Range *result)
{
    const Range *strided = a->step > b->step ? a : b;
    if (common_step(a, b) == 0 && MIN(a->step, b->step) > 1)
        return NOT_PLAIN;
    const int64_t from = MAX(a->lo, b->lo);
    const int64_t lo = from + (strided->hi - from) % strided->step;
    if (from > MIN(a->hi, b->hi) || lo > MIN(a->hi, b->hi))
        return PLAINLY_EMPTY;
    *result = range_make(lo, MIN(a->hi, b->hi), strided->step);
    return PLAINLY_A_BOX;
}

static Plainness intersect(const Box *a, const Box *b, Box *result)
{
    for (int d = 0; d < a->dims; d++) {
        const Plainness plainness = intersect_ranges(&a->range[d], &b->range[d], &result->range[d]);
        if (plainness != PLAINLY_A_BOX)
            return plainness;
    }
    return PLAINLY_A_BOX;
}

static bool same_range(const Range *a, const Range *b)
{
    return a->lo == b->lo && a->hi == b->hi && a->step == b->step;
}

/* -1 if they are the same; the number of dimensions if several differ. */
static int differing_dimension(const Box *a, const Box *b)
{
    int found = -1;
    for (int d = 0; d < a->dims; d++)
        if (!same_range(&a->range[d], &b->range[d]))
            found = found == -1 ? d : a->dims;
    return found;
}

/* Plain if what they have in common is one end of the first. */
static Plainness subtract(const Box *a, const Box *b, Box *result)
{
    Box common = *a;
    const Plainness plainness = intersect(a, b, &common);
    if (plainness != PLAINLY_A_BOX)
        return plainness == PLAINLY_EMPTY ? PLAINLY_A_BOX : NOT_PLAIN;
    const int d = differing_dimension(a, &common);
    if (d == -1 || d == a->dims)
        return d == -1 ? PLAINLY_EMPTY : NOT_PLAIN;
    const Range *whole = &a->range[d];
    const Range *cut = &common.range[d];
    if ((cut->lo != cut->hi && cut->step != whole->step) || (cut->lo != whole->lo && cut->hi != whole->hi))
        return NOT_PLAIN;
    result->range[d] = cut->lo == whole->lo ? range_make(cut->hi + whole->step, whole->hi, whole->step)
                                            : range_make(whole->lo, cut->lo - whole->step, whole->step);
    return PLAINLY_A_BOX;
}

/* Plain if one continues the other. */
static Plainness unite(const Box *a, const Box *b, Box *result)
{
    const int d = differing_dimension(a, b);
    if (d == -1 || d == a->dims)
        return d == -1 ? PLAINLY_A_BOX : NOT_PLAIN;
    const Range *x = &a->range[d];
    const Range *y = &b->range[d];
    const int64_t step = common_step(x, y);
    if (step == 0 || MAX(x->lo, y->lo) - MIN(x->hi, y->hi) > step)
        return NOT_PLAIN;
    result->range[d] = range_make(MIN(x->lo, y->lo), MAX(x->hi, y->hi), step);
    return PLAINLY_A_BOX;
}

Plainness plain_combination(SetOperation operation, const Box *a, const Box *b, Box *result)
{
    *result = *a;
    switch (operation) {
    case SET_INTERSECT:
        return intersect(a, b, result);
    case SET_SUBTRACT:
        return subtract(a, b, result);
    case SET_UNION:
        return unite(a, b, result);
    }
    g_assert_not_reached();
}
