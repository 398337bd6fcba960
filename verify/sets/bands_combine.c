/*
 * Two lists are swept side by side, leaping over what the operation has no use for. Where two bands meet, their inner
 * sets are combined. If either repeats, so does the result, with the least common multiple of the periods: one such
 * stretch is worked out, and stands for all. Only where the bands are too short for that is a pattern unrolled.
 */
#include "model/support/digest.h"
#include "verify/sets/band_builder.h"

/* What is left of a list, whose bands lie `shift` further on than they say. */
typedef struct {
    const Band *next, *end;
    int64_t shift;
} BandCursor;

static void meet(SetOperation operation, BandBuilder builder, Band a, Band b);

static BandCursor cursor_on(const Bands *bands, int64_t shift)
{
    return (BandCursor){bands->band, bands->band + bands->count, shift};
}

/* Returns where its next band starts, from `at` on; INT64_MAX if there is none. */
static int64_t advance(BandCursor *cursor, int64_t at)
{
    cursor->next = band_reaching(cursor->next, cursor->end, at - cursor->shift);
    return cursor->next < cursor->end ? MAX(at, cursor->next->lo + cursor->shift) : INT64_MAX;
}

static int64_t first_of_interest(SetOperation operation, int64_t in_a, int64_t in_b)
{
    switch (operation) {
    case SET_INTERSECT:
        return MAX(in_a, in_b);
    case SET_SUBTRACT:
        return in_a;
    case SET_UNION:
        return MIN(in_a, in_b);
    }
    g_assert_not_reached();
}

static Band band_between(const Band *band, int64_t lo, int64_t hi)
{
    return (Band){lo, hi, band->period, band->inner};
}

/* A sparse pattern passes over many bands of the other list. */
static int64_t member_of(const Band *band, int64_t from)
{
    return band->period > 0 ? pattern_member_from(band->inner, band->period, from) : from;
}

static void sweep(SetOperation operation, BandBuilder builder, BandCursor a, BandCursor b, int64_t at, int64_t last)
{
    while (at <= last && !builder.store->failed) {
        const int64_t a_lo = advance(&a, at);
        const int64_t b_lo = advance(&b, at);
        at = first_of_interest(operation, a_lo, b_lo);
        if (at > last || at > MIN(a_lo, b_lo))
            continue;
        const int64_t a_end = a_lo == at ? a.next->hi + a.shift : a_lo - 1;
        const int64_t b_end = b_lo == at ? b.next->hi + b.shift : b_lo - 1;
        const int64_t end = MIN(last, MIN(a_end, b_end));
        const int64_t member =
            a_lo == b_lo ? first_of_interest(operation, member_of(a.next, at), member_of(b.next, at)) : at;
        if (member > end) {
            at = member;
            continue;
        }
        if (a_lo == b_lo)
            meet(operation, builder, band_between(a.next, at, end), band_between(b.next, at, end));
        else
            band_builder_add(builder, band_between(a_lo == at ? a.next : b.next, at, end));
        at = end + 1;
    }
}

/* The pattern with fewer bands in a given length is unrolled, and the other stays whole between those. */
static bool is_sparser(const Band *a, const Band *b)
{
    if (a->period == 0 || b->period == 0)
        return b->period == 0;
    return (double)a->inner->count / (double)a->period <= (double)b->inner->count / (double)b->period;
}

/* Both have the same ends, and at least one has a period. */
static void unroll(SetOperation operation, BandBuilder builder, Band a, Band b)
{
    const int64_t period = is_sparser(&a, &b) ? a.period : b.period;
    for (int64_t base = a.lo - place_in_period(a.lo, period); base <= a.hi && !builder.store->failed; base += period)
        sweep(operation, builder, a.period == period ? cursor_on(a.inner, base) : (BandCursor){&a, &a + 1, 0},
              b.period == period ? cursor_on(b.inner, base) : (BandCursor){&b, &b + 1, 0}, MAX(base, a.lo),
              base + MIN(period - 1, a.hi - base));
}

/* The inner set of the band that the two make: a pattern of that period, or without one the remaining coordinates. */
static Bands *inner_combination(SetOperation operation, const Band *a, const Band *b, int64_t period)
{
    enum { LONGEST_KEPT = 256 };
    if (period == 0 && (a->inner == b->inner || a->inner->dims == 0))
        return bands_combine(operation, a->inner, b->inner);
    BandStore *store = a->inner->store;
    const guint64 key[] = {operation, a->inner->id, (guint64)a->period, b->inner->id, (guint64)b->period};
    RecentCombination *recent = &store->recent[digest_bytes(0, key, sizeof key) % RECENT_COMBINATIONS];
    if (memcmp(recent->key, key, sizeof key) == 0)
        return bands_ref(recent->result);

    const BandBuilder builder = band_builder_start(store);
    if (period > 0)
        unroll(operation, builder, band_between(a, 0, period - 1), band_between(b, 0, period - 1));
    Bands *result = period > 0 ? band_builder_finish(builder, period) : bands_combine(operation, a->inner, b->inner);
    if (result == NULL || result->count <= LONGEST_KEPT) {
        bands_unref(recent->result);
        memcpy(recent->key, key, sizeof key);
        recent->result = bands_ref(result);
    }
    return result;
}

/* Both have the same ends. */
static void meet(SetOperation operation, BandBuilder builder, Band a, Band b)
{
    int64_t period = MAX(a.period, b.period);
    if (a.period > 0 && b.period > 0 && a.period != b.period &&
        __builtin_mul_overflow(a.period / common_divisor(a.period, b.period), b.period, &period))
        period = INT64_MAX;
    if (period > a.hi - a.lo) {
        unroll(operation, builder, a, b);
        return;
    }
    g_autoptr(Bands) inner = inner_combination(operation, &a, &b, period);
    band_builder_add(builder, (Band){a.lo, a.hi, period, inner});
}

Bands *bands_combine(SetOperation operation, const Bands *a, const Bands *b)
{
    if (a == NULL || b == NULL)
        return operation == SET_INTERSECT ? NULL : bands_ref(a == NULL && operation == SET_UNION ? b : a);
    if (a == b || a->dims == 0)
        return operation == SET_SUBTRACT ? NULL : bands_ref(a);
    const BandBuilder builder = band_builder_start(a->store);
    sweep(operation, builder, cursor_on(a, 0), cursor_on(b, 0), MIN(a->hull[0].lo, b->hull[0].lo),
          MAX(a->hull[0].hi, b->hull[0].hi));
    return band_builder_finish(builder, 0);
}

/* By halves, so that a band is copied only as often as the list can be halved. `overlap` may be NULL. */
static Bands *unite_halves(const Bands *const *list, guint count, bool *overlap)
{
    if (count <= 1)
        return count == 1 ? bands_ref(list[0]) : NULL;
    g_autoptr(Bands) a = unite_halves(list, count / 2, overlap);
    g_autoptr(Bands) b = unite_halves(list + count / 2, count - count / 2, overlap);
    g_autoptr(Bands) common = overlap != NULL ? bands_combine(SET_INTERSECT, a, b) : NULL;
    if (common != NULL)
        *overlap = true;
    return bands_combine(SET_UNION, a, b);
}

Bands *bands_unite_all(const Bands *const *list, guint count)
{
    return unite_halves(list, count, NULL);
}

bool bands_overlap(const Bands *const *list, guint count)
{
    bool overlap = false;
    bands_unref(unite_halves(list, count, &overlap));
    return overlap;
}
