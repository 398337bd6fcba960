/* Builds lists of bands in their shortest form, and keeps one object for each. */
#include "verify/sets/band_builder.h"

#include "model/support/digest.h"

static guint bands_hash(gconstpointer bands)
{
    return ((const Bands *)bands)->hash;
}

static gboolean bands_equal(gconstpointer left, gconstpointer right)
{
    const Bands *a = left;
    const Bands *b = right;
    return a == b ||
           (a->count == b->count && a->label == b->label && memcmp(a->band, b->band, a->count * sizeof(Band)) == 0);
}

BandStore *band_store_new(void)
{
    BandStore *store = g_new0(BandStore, 1);
    store->alive = g_hash_table_new(bands_hash, bands_equal);
    store->point = bands_point(store, 0);
    return store;
}

void band_store_free(BandStore *store)
{
    for (guint i = 0; i < RECENT_COMBINATIONS; i++)
        bands_unref(store->recent[i].result);
    bands_unref(store->point);
    g_hash_table_unref(store->alive);
    g_free(store->stack);
    g_free(store);
}

bool band_store_failed(const BandStore *store)
{
    return store->failed;
}

Bands *bands_ref(const Bands *bands)
{
    if (bands != NULL)
        ((Bands *)bands)->references++;
    return (Bands *)bands;
}

static void bands_free(Bands *bands)
{
    for (guint i = 0; i < bands->count; i++)
        bands_unref((Bands *)bands->band[i].inner);
    g_free(bands);
}

void bands_unref(Bands *bands)
{
    if (bands == NULL || --bands->references > 0)
        return;
    g_hash_table_remove(bands->store->alive, bands);
    bands_free(bands);
}

GPtrArray *bands_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)bands_unref);
}

int64_t pattern_member_from(const Bands *pattern, int64_t period, int64_t at)
{
    const int64_t place = place_in_period(at, period);
    const Band *band = band_reaching(pattern->band, pattern->band + pattern->count, place);
    if (band == pattern->band + pattern->count)
        return at - place + period + pattern->band[0].lo;
    if (place <= band->lo)
        return at - place + band->lo;
    return band->period == 0 ? at : pattern_member_from(band->inner, band->period, at);
}

/* The greatest member that is not above `at`. */
static int64_t member_until(const Bands *pattern, int64_t period, int64_t at)
{
    const int64_t place = place_in_period(at, period);
    const Band *band = band_reaching(pattern->band, pattern->band + pattern->count, place);
    if (band < pattern->band + pattern->count && band->lo <= place)
        return band->period == 0 ? at : member_until(band->inner, band->period, at);
    return at - place + (band > pattern->band ? band[-1].hi : pattern->band[pattern->count - 1].hi - period);
}

bool band_unroll(const Band *band, BandVisitor visit, gpointer data)
{
    const Band *end = band->inner->band + band->inner->count;
    for (int64_t base = band->lo - place_in_period(band->lo, band->period); base <= band->hi; base += band->period) {
        const Band *part = band_reaching(band->inner->band, end, band->lo - base);
        for (; part < end && part->lo <= band->hi - base; part++)
            if (!visit(
                    (Band){MAX(base + part->lo, band->lo), MIN(base + part->hi, band->hi), part->period, part->inner},
                    data))
                return false;
    }
    return true;
}

/* A pattern that is the same all through has a shorter period, or none. */
static Band with_shortest_period(Band band)
{
    while (band.period > 0 && band.inner->count == 1) {
        const Band *only = band.inner->band;
        const uint64_t if_unbroken =
            only->period == 0 ? (uint64_t)band.period : only->inner->width * (uint64_t)(band.period / only->period);
        if (band.inner->width != if_unbroken)
            break;
        band = (Band){band.lo, band.hi, only->period, only->inner};
    }
    return band;
}

static bool continues(const Band *last, const Band *band)
{
    return last->inner == band->inner && last->period == band->period &&
           (last->period == 0 ? last->hi + 1 : pattern_member_from(last->inner, last->period, last->hi + 1)) >=
               band->lo;
}

static void push(BandBuilder builder, Band band)
{
    BandStore *store = builder.store;
    if (store->height > builder.first && continues(&store->stack[store->height - 1], &band)) {
        store->stack[store->height - 1].hi = MAX(store->stack[store->height - 1].hi, band.hi);
        return;
    }
    store->failed |= store->height >= RUNS_MAX;
    if (store->failed)
        return;
    if (store->height == store->room) {
        store->room = 2 * store->room + 64;
        store->stack = g_renew(Band, store->stack, store->room);
    }
    bands_ref(band.inner);
    store->stack[store->height++] = band;
}

static bool add_unrolled(Band band, gpointer builder)
{
    band_builder_add(*(const BandBuilder *)builder, band);
    return true;
}

void band_builder_add(BandBuilder builder, Band band)
{
    if (band.inner == NULL || band.lo > band.hi)
        return;
    band = with_shortest_period(band);
    if (band.period > 0) {
        band.lo = pattern_member_from(band.inner, band.period, band.lo);
        band.hi = member_until(band.inner, band.period, band.hi);
    }
    if (band.period == 0 || band.hi - band.lo >= band.period)
        push(builder, band);
    else if (band.lo <= band.hi)
        band_unroll(&band, add_unrolled, &builder);
}

void band_builder_add_range(BandBuilder builder, const Range *range, const Bands *inner)
{
    if (range->step <= 1) {
        band_builder_add(builder, (Band){range->lo, range->hi, 0, inner});
        return;
    }
    const int64_t place = place_in_period(range->lo, range->step);
    const BandBuilder one_value = band_builder_start(builder.store);
    band_builder_add(one_value, (Band){place, place, 0, inner});
    g_autoptr(Bands) pattern = band_builder_finish(one_value, range->step);
    band_builder_add(builder, (Band){range->lo, range->hi, range->step, pattern});
}

typedef struct {
    uint64_t width, size;
} BandTally;

static BandTally tally_of(Band band);

/* Of the pattern's values below `end`. */
static BandTally tally_below(const Bands *pattern, int64_t end)
{
    BandTally sum = {0, 0};
    for (const Band *band = pattern->band; band < pattern->band + pattern->count && band->lo < end; band++) {
        const BandTally part = tally_of((Band){band->lo, MIN(band->hi, end - 1), band->period, band->inner});
        sum = (BandTally){sum.width + part.width, sum.size + part.size};
    }
    return sum;
}

static BandTally tally_of(Band band)
{
    g_assert(band.inner != NULL);
    const uint64_t length = (uint64_t)(band.hi - band.lo) + 1;
    if (band.period == 0)
        return (BandTally){length, length * band.inner->size};
    const int64_t start = place_in_period(band.lo, band.period);
    const uint64_t end = (uint64_t)start + length;
    const uint64_t rounds = end / (uint64_t)band.period;
    const BandTally before = tally_below(band.inner, start);
    const BandTally after = tally_below(band.inner, (int64_t)(end % (uint64_t)band.period));
    return (BandTally){rounds * band.inner->width + after.width - before.width,
                       rounds * band.inner->size + after.size - before.size};
}

static Range enclosing(const Range *a, const Range *b)
{
    const int64_t step =
        a->step == 1 || b->step == 1 ? 1 : common_divisor(common_divisor(a->step, b->step), ABS(a->lo - b->lo));
    return (Range){MIN(a->lo, b->lo), MAX(a->hi, b->hi), step};
}

static void summarise(Bands *bands)
{
    enum { MANY_PIECES = 1 << 20 };
    for (guint i = 0; i < bands->count; i++) {
        const Band *band = &bands->band[i];
        const Bands *inner = band->inner;
        const bool repeats = band->period > 0;
        const BandTally tally = tally_of(*band);
        bands->width += tally.width;
        bands->size += tally.size;
        bands->pieces = MIN(bands->pieces + inner->pieces, MANY_PIECES);
        const Range own = {band->lo, band->hi,
                           repeats ? common_divisor(band->period, inner->hull[0].step) : band->lo < band->hi};
        bands->hull[0] = i == 0 ? own : enclosing(&bands->hull[0], &own);
        if (i > 0 && inner == band[-1].inner)
            continue;
        const Bands *next = repeats ? inner->only_inner : inner;
        bands->only_inner = i == 0 || next == bands->only_inner ? next : NULL;
        bands->bytes = MIN(bands->bytes + (inner->dims > 0 ? inner->bytes : 0), G_MAXUINT);
        for (int d = 1; d < bands->dims; d++) {
            const Range *range = &inner->hull[repeats ? d : d - 1];
            bands->hull[d] = i == 0 ? *range : enclosing(&bands->hull[d], range);
        }
    }
}

static Bands *enter(Bands *bands)
{
    bands->id = ++bands->store->last_id;
    bands->references = 1;
    g_hash_table_add(bands->store->alive, bands);
    return bands;
}

Bands *bands_point(BandStore *store, BandLabel label)
{
    const Bands point = {.store = store, .hash = label, .label = label, .pieces = 1, .size = 1};
    const Bands *known = g_hash_table_lookup(store->alive, &point);
    return known != NULL ? bands_ref(known) : enter(g_memdup2(&point, sizeof point));
}

/* Whether its values are evenly spaced and go on alike, though it doesn't say so yet. */
static bool is_hidden_range(const Bands *bands, int64_t period)
{
    const Range *hull = &bands->hull[0];
    if (bands->count == 1 && (bands->band[0].period == 0 || bands->band[0].inner->width == 1))
        return false;
    return bands->only_inner != NULL && bands->width == (uint64_t)range_count(hull) && period % MAX(hull->step, 1) == 0;
}

Bands *band_builder_finish(BandBuilder builder, int64_t period)
{
    BandStore *store = builder.store;
    const guint count = store->height - builder.first;
    if (count == 0)
        return NULL;
    const Band *built = &store->stack[builder.first];
    const int dims = built->inner->dims + (built->period == 0);
    const size_t bytes = sizeof(Bands) + count * sizeof(Band) + (size_t)dims * sizeof(Range);
    Bands *bands = g_malloc(bytes);
    *bands = (Bands){.store = store,
                     .hash = (guint)digest_bytes(0, built, count * sizeof(Band)),
                     .dims = dims,
                     .count = count,
                     .bytes = bytes,
                     .hull = (Range *)&bands->band[count]};
    memcpy(bands->band, built, count * sizeof(Band));
    store->height = builder.first;

    Bands *known = bands_ref(g_hash_table_lookup(store->alive, bands));
    if (known == NULL) {
        summarise(bands);
        if (!is_hidden_range(bands, period))
            return enter(bands);
        band_builder_add_range(builder, &bands->hull[0], bands->only_inner);
        known = band_builder_finish(builder, period);
    }
    bands_free(bands);
    return known;
}
