/* Between bands and the other forms of a set: boxes, combs, runs and isl's. */
#include "verify/sets/band_builder.h"

#include <isl/local_space.h>
#include <isl/space.h>

/* The subscript that comes next, when `left` of them are still to come. */
static int next_subscript(const Layout *layout, int left)
{
    return layout_dimension(layout, left - 1);
}

static int order_of_ranges(const Range *a, const Range *b)
{
    if (a->lo != b->lo)
        return a->lo < b->lo ? -1 : 1;
    if (a->hi != b->hi)
        return a->hi < b->hi ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step);
}

static gint compare_along(gconstpointer a, gconstpointer b, gpointer subscript)
{
    const int d = *(const int *)subscript;
    return order_of_ranges(&(*(const Box *const *)a)->range[d], &(*(const Box *const *)b)->range[d]);
}

/*
 * Boxes with the same range in the next subscript make one band. Those bands go into one list for as long as they keep
 * clear of each other, as most do; the lists are then united.
 */
static Bands *gather_boxes(BandStore *store, const Layout *layout, int left, const Box **boxes, guint count)
{
    if (left == 0)
        return bands_ref(store->point);
    int d = next_subscript(layout, left);
    if (count > 1)
        g_qsort_with_data((gconstpointer)boxes, (gint)count, sizeof *boxes, compare_along, &d);
    g_autoptr(GPtrArray) lists = NULL;
    const BandBuilder builder = band_builder_start(store);
    for (guint first = 0, end = 0; first < count; first = end) {
        const Range *range = &boxes[first]->range[d];
        while (end < count && order_of_ranges(range, &boxes[end]->range[d]) == 0)
            end++;
        g_autoptr(Bands) inner = gather_boxes(store, layout, left - 1, boxes + first, end - first);
        const Band *last = store->height > builder.first ? &store->stack[store->height - 1] : NULL;
        if (last != NULL && last->hi >= range->lo && (last->inner != inner || range->step > 1)) {
            lists = lists != NULL ? lists : bands_list_new();
            g_ptr_array_add(lists, band_builder_finish(builder, 0));
        }
        band_builder_add_range(builder, range, inner);
    }
    if (lists == NULL)
        return band_builder_finish(builder, 0);
    g_ptr_array_add(lists, band_builder_finish(builder, 0));
    return bands_unite_all((const Bands *const *)lists->pdata, lists->len);
}

Bands *bands_of_boxes(BandStore *store, const Layout *layout, const Box *boxes, guint count)
{
    g_autofree const Box **order = g_new(const Box *, count);
    for (guint i = 0; i < count; i++)
        order[i] = &boxes[i];
    return count > 0 ? gather_boxes(store, layout, layout->bounds.dims, order, count) : NULL;
}

static bool may_meet(const Bands *bands, const Layout *layout, const Box *box, int *patience)
{
    if (bands->dims == 0)
        return true;
    const Range *range = &box->range[next_subscript(layout, bands->dims)];
    for (guint i = FIRST_WHERE(k, bands->count, bands->band[k].hi >= range->lo);
         i < bands->count && bands->band[i].lo <= range->hi; i++)
        if (--*patience < 0 || bands->band[i].period != 0 || may_meet(bands->band[i].inner, layout, box, patience))
            return true;
    return false;
}

bool bands_may_meet(const Bands *bands, const Layout *layout, const Box *box)
{
    return may_meet(bands, layout, box, &(int){16});
}

static Bands *bands_of_comb(BandStore *store, const Comb *comb, const Bands *inner)
{
    const BandBuilder builder = band_builder_start(store);
    if (comb->length >= comb->period) {
        band_builder_add(builder, (Band){comb->lo, comb->hi, 0, inner});
        return band_builder_finish(builder, 0);
    }
    const int64_t start = place_in_period(comb->phase, comb->period);
    const int64_t wrapped = comb->length - (comb->period - start);
    band_builder_add(builder, (Band){0, wrapped - 1, 0, inner});
    band_builder_add(builder, (Band){start, wrapped > 0 ? comb->period - 1 : start + comb->length - 1, 0, inner});
    g_autoptr(Bands) pattern = band_builder_finish(builder, comb->period);
    band_builder_add(builder, (Band){comb->lo, comb->hi, comb->period, pattern});
    return band_builder_finish(builder, 0);
}

Bands *bands_of_combs(BandStore *store, const Layout *layout, const Comb *by_subscript)
{
    Bands *bands = bands_ref(store->point);
    for (int left = 1; left <= layout->bounds.dims; left++) {
        g_autoptr(Bands) inner = bands;
        bands = bands_of_comb(store, &by_subscript[next_subscript(layout, left)], inner);
    }
    return bands;
}

Bands *bands_of_share(BandStore *store, const Layout *layout, const Share *share)
{
    Comb combs[BOX_MAX_DIMS] = {{0}};
    for (int d = 0; d < share->dims; d++) {
        const Slice *slice = &share->slice[d];
        combs[d] = (Comb){.lo = slice->first,
                          .hi = slice->last,
                          .phase = slice->first,
                          .length = slice->length,
                          .period = slice->period};
    }
    return bands_of_combs(store, layout, combs);
}

typedef struct {
    BandStore *store;
    const Layout *layout;
    const Run *next, *end;
    int64_t at;                     /* all before this offset is taken */
    Bands *whole[BOX_MAX_DIMS + 1]; /* by the number of subscripts left: all their values */
} RunReader;

/* Takes the runs within the `size` elements from `base` on, which differ only in the subscripts that are left. */
static Bands *read_runs(RunReader *reader, int left, int64_t base, int64_t size)
{
    const Range *bounds = &reader->layout->bounds.range[next_subscript(reader->layout, left)];
    const int64_t stride = size / range_count(bounds);
    const BandBuilder builder = band_builder_start(reader->store);
    while (reader->next < reader->end && MAX(reader->at, reader->next->start) < base + size) {
        const int64_t start = MAX(reader->at, reader->next->start);
        const int64_t row = (start - base) / stride;
        const int64_t whole_rows =
            start == base + row * stride ? (MIN(reader->next->end, base + size) - start) / stride : 0;
        g_autoptr(Bands) inner = whole_rows > 0 ? bands_ref(reader->whole[left - 1])
                                                : read_runs(reader, left - 1, base + row * stride, stride);
        band_builder_add(builder, (Band){bounds->lo + row, bounds->lo + row + MAX(whole_rows, 1) - 1, 0, inner});
        if (whole_rows > 0) {
            reader->at = start + whole_rows * stride;
            reader->next += reader->at == reader->next->end;
        }
    }
    return band_builder_finish(builder, 0);
}

Bands *bands_of_runs(BandStore *store, const Layout *layout, const GArray *runs)
{
    const int dims = layout->bounds.dims;
    if (runs->len == 0 || dims == 0)
        return runs->len > 0 ? bands_ref(store->point) : NULL;
    RunReader reader = {.store = store, .layout = layout, .next = run_at(runs, 0), .end = run_at(runs, runs->len)};
    const Box *bounds = &layout->bounds;
    for (int left = 0; left < dims; left++)
        reader.whole[left] = gather_boxes(store, layout, left, &bounds, 1);
    Bands *bands = read_runs(&reader, dims, 0, box_volume(bounds));
    for (int left = 0; left < dims; left++)
        bands_unref(reader.whole[left]);
    return bands;
}

Box bands_hull(const Bands *bands, const Layout *layout)
{
    Box hull = {.dims = bands->dims};
    for (int k = 0; k < bands->dims; k++)
        hull.range[next_subscript(layout, bands->dims - k)] =
            (Range){bands->hull[k].lo, bands->hull[k].hi, MAX(bands->hull[k].step, 1)};
    return hull;
}

/* `place` is what the list's first coordinate stands for; NULL if it is the subscript itself. */
static __isl_give isl_set *list_to_isl(const Bands *bands, const Layout *layout, __isl_keep isl_space *space,
                                       __isl_keep isl_aff *place)
{
    if (bands->dims == 0)
        return isl_set_universe(isl_space_copy(space));
    isl_ctx *isl = isl_space_get_ctx(space);
    g_autoptr(isl_aff) value = place != NULL
                                   ? isl_aff_copy(place)
                                   : isl_aff_var_on_domain(isl_local_space_from_space(isl_space_copy(space)),
                                                           isl_dim_set, (unsigned)next_subscript(layout, bands->dims));
    isl_set *all = isl_set_empty(isl_space_copy(space));
    for (const Band *band = bands->band; band < bands->band + bands->count; band++) {
        g_autoptr(isl_aff) within =
            band->period > 0 ? isl_aff_mod_val(isl_aff_copy(value), isl_val_int_from_si(isl, band->period)) : NULL;
        isl_aff *lo = isl_aff_val_on_domain_space(isl_space_copy(space), isl_val_int_from_si(isl, band->lo));
        isl_aff *hi = isl_aff_val_on_domain_space(isl_space_copy(space), isl_val_int_from_si(isl, band->hi));
        isl_set *between =
            isl_set_intersect(isl_aff_ge_set(isl_aff_copy(value), lo), isl_aff_le_set(isl_aff_copy(value), hi));
        all = isl_set_union(all, isl_set_intersect(between, list_to_isl(band->inner, layout, space, within)));
    }
    return all;
}

__isl_give isl_set *bands_to_isl(const Bands *bands, const Layout *layout, isl_ctx *isl)
{
    isl_space *space = isl_space_set_alloc(isl, 0, (unsigned)bands->dims);
    isl_set *set = list_to_isl(bands, layout, space, NULL);
    isl_space_free(space);
    return set;
}

typedef struct {
    const Layout *layout;
    Box box;
    BoxVisitor visit;
    gpointer data;
} BoxWalk;

static bool walk_list(BoxWalk *walk, const Bands *bands);

static bool walk_band(Band band, gpointer data)
{
    BoxWalk *walk = data;
    if (band.period > 0 && band.inner->width > 1)
        return band_unroll(&band, walk_band, walk);
    const int64_t step = MAX(band.period, 1);
    const Bands *inner = band.period > 0 ? band.inner->only_inner : band.inner;
    const int64_t lo = band.lo + (band.period > 0 ? place_in_period(band.inner->hull[0].lo - band.lo, step) : 0);
    if (lo > band.hi)
        return true;
    walk->box.range[next_subscript(walk->layout, inner->dims + 1)] = range_make(lo, band.hi, step);
    return walk_list(walk, inner);
}

static bool walk_list(BoxWalk *walk, const Bands *bands)
{
    for (guint i = 0; i < bands->count; i++)
        if (!walk_band(bands->band[i], walk))
            return false;
    return bands->dims > 0 || walk->visit(&walk->box, walk->data);
}

bool bands_visit_boxes(const Bands *bands, const Layout *layout, BoxVisitor visit, gpointer data)
{
    return walk_list(&(BoxWalk){.layout = layout, .box.dims = bands->dims, .visit = visit, .data = data}, bands);
}
