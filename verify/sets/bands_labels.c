/* Many disjoint sets as one, whose points say which they came from. */
#include "verify/sets/band_builder.h"

/* An intersection keeps the labels of its first operand, here a box round the second. */
Bands *bands_with_label(const Bands *bands, BandLabel label)
{
    g_autoptr(Bands) around = bands_point(bands->store, label);
    for (int d = bands->dims - 1; d >= 0; d--) {
        g_autoptr(Bands) inner = around;
        const BandBuilder builder = band_builder_start(bands->store);
        band_builder_add(builder, (Band){bands->hull[d].lo, bands->hull[d].hi, 0, inner});
        around = band_builder_finish(builder, 0);
    }
    return bands_combine(SET_INTERSECT, around, bands);
}

typedef struct {
    BandLabel label;
    Band band;
} LabelledBand;

/* A list, as the pattern of some period or (0) as none, and what it has been split into. */
typedef struct {
    const Bands *bands;
    int64_t period;
    GArray *parts;
} BandSplit;

static guint split_hash(gconstpointer split)
{
    return ((const BandSplit *)split)->bands->hash;
}

static gboolean split_equal(gconstpointer left, gconstpointer right)
{
    const BandSplit *a = left;
    const BandSplit *b = right;
    return a->bands == b->bands && a->period == b->period;
}

static void split_free(gpointer split)
{
    g_array_unref(((BandSplit *)split)->parts);
    g_free(split);
}

static void labelled_clear(gpointer part)
{
    bands_unref(((LabelledBands *)part)->bands);
}

static gint compare_labels(gconstpointer left, gconstpointer right)
{
    const LabelledBand *a = left;
    const LabelledBand *b = right;
    return (a->label > b->label) - (a->label < b->label);
}

/* The sort is stable, so each label's bands still ascend. */
static void gather_by_label(BandStore *store, GArray *dealt, int64_t period, GArray *parts)
{
    g_array_sort(dealt, compare_labels);
    const LabelledBand *all = (const LabelledBand *)dealt->data;
    for (guint i = 0; i < dealt->len;) {
        const BandLabel label = all[i].label;
        const BandBuilder builder = band_builder_start(store);
        for (; i < dealt->len && all[i].label == label; i++)
            band_builder_add(builder, all[i].band);
        const LabelledBands part = {label, band_builder_finish(builder, period)};
        if (part.bands != NULL)
            g_array_append_val(parts, part);
    }
}

/* The result belongs to `done`. */
static GArray *split(GHashTable *done, const Bands *bands, int64_t period)
{
    const BandSplit *known = g_hash_table_lookup(done, &(BandSplit){.bands = bands, .period = period});
    if (known != NULL)
        return known->parts;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(LabelledBands));
    g_array_set_clear_func(parts, labelled_clear);
    g_autoptr(GArray) dealt = g_array_sized_new(FALSE, FALSE, sizeof(LabelledBand), bands->count);
    for (const Band *band = bands->band; band < bands->band + bands->count; band++) {
        if (band->inner->dims == 0) {
            const LabelledBand one = {band->inner->label, {band->lo, band->hi, 0, bands->store->point}};
            g_array_append_val(dealt, one);
            continue;
        }
        const GArray *inner = split(done, band->inner, band->period);
        for (guint i = 0; i < inner->len; i++) {
            const LabelledBands *part = &g_array_index(inner, LabelledBands, i);
            const LabelledBand one = {part->label, {band->lo, band->hi, band->period, part->bands}};
            g_array_append_val(dealt, one);
        }
    }
    gather_by_label(bands->store, dealt, period, parts);
    g_hash_table_add(done, g_memdup2(&(BandSplit){bands, period, parts}, sizeof(BandSplit)));
    return parts;
}

GArray *bands_by_label(const Bands *bands)
{
    g_assert(bands->dims > 0);
    g_autoptr(GHashTable) done = g_hash_table_new_full(split_hash, split_equal, split_free, NULL);
    return g_array_ref(split(done, bands, 0));
}
