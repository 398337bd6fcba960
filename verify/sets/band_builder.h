/* What the files that make Bands share. */
#pragma once

#include "model/support/bisect.h"
#include "verify/sets/bands.h"

/* Inner lists meet again and again, in each row of a set. Those that were combined lately are kept. */
typedef struct {
    guint64 key[5];
    Bands *result;
} RecentCombination;

enum { RECENT_COMBINATIONS = 1 << 11 };

struct BandStore {
    GHashTable *alive;
    Band *stack; /* of the lists being built */
    guint height, room;
    guint64 last_id;
    bool failed;
    Bands *point; /* with the label 0 */
    RecentCombination recent[RECENT_COMBINATIONS];
};

/* Builders nest: one that starts while another is open has to finish before that one is added to. */
typedef struct {
    BandStore *store;
    guint first;
} BandBuilder;

static inline BandBuilder band_builder_start(BandStore *store)
{
    return (BandBuilder){store, store->height};
}

/*
 * In ascending order; but a band without a period may overlap the last one if they go on alike. The ends need not be
 * members, and `inner` may be NULL.
 */
void band_builder_add(BandBuilder builder, Band band);
void band_builder_add_range(BandBuilder builder, const Range *range, const Bands *inner);

/* `period` is 0 unless the list will be a pattern. */
Bands *band_builder_finish(BandBuilder builder, int64_t period);

Bands *bands_point(BandStore *store, BandLabel label);

/* The first of next..end that reaches `at`. It costs the logarithm of the distance. */
static inline const Band *band_reaching(const Band *next, const Band *end, int64_t at)
{
    if (next == end || next->hi >= at)
        return next;
    ptrdiff_t leap = 1;
    for (; leap < end - next && next[leap].hi < at; leap *= 2)
        next += leap;
    return next + 1 + FIRST_WHERE(i, (guint)MIN(leap, end - next) - 1, next[i + 1].hi >= at);
}

static inline int64_t place_in_period(int64_t at, int64_t period)
{
    const int64_t rest = at % period;
    return rest < 0 ? rest + period : rest;
}

static inline int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* The least member that is not below `at`, of a pattern repeated without end. */
int64_t pattern_member_from(const Bands *pattern, int64_t period, int64_t at);

/* Visits the pattern's bands one by one, moved and cut to where a periodic band has them. False if stopped. */
typedef bool (*BandVisitor)(Band band, gpointer data);
bool band_unroll(const Band *band, BandVisitor visit, gpointer data);
