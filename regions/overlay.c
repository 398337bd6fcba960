/* Like quicksort: split the box by its middle cutter, and pass each part only the cutters that meet it. */
#include "regions/overlay.h"

#include "regions/box_index.h"

enum { FEW_CUTTERS = 32, FEW_PARTS = 8, PIVOT_SAMPLES = 5 };

typedef struct {
    const Box *cutters;
    GArray *covering;
    bool skip_covered;
    OverlayVisitor visit;
    gpointer data;
} Overlay;

static void split(const Overlay *overlay, const Box *box, const GArray *positions);

static const Box *cutter_at(const Overlay *overlay, const GArray *positions, guint i)
{
    return &overlay->cutters[g_array_index(positions, guint, i)];
}

static gint compare_samples(gconstpointer a, gconstpointer b)
{
    return box_compare(*(const Box *const *)a, *(const Box *const *)b);
}

/* A long list may be several sorted ones end to end, whose middle is the first of one of them. So it is sampled. */
static const Box *middle_cutter(const Overlay *overlay, const GArray *crossing)
{
    if (crossing->len <= FEW_CUTTERS)
        return cutter_at(overlay, crossing, crossing->len / 2);
    const Box *samples[PIVOT_SAMPLES];
    for (guint i = 0; i < PIVOT_SAMPLES; i++) {
        const uint32_t fraction = (crossing->len + i) * UINT32_C(0x9e3779b9);
        samples[i] = cutter_at(overlay, crossing, (guint)((uint64_t)fraction * crossing->len >> 32));
    }
    qsort((void *)samples, PIVOT_SAMPLES, sizeof *samples, compare_samples);
    return samples[PIVOT_SAMPLES / 2];
}

/* A strided cutter can leave as many parts as there are cutters. */
static void split_each_by_index(const Overlay *overlay, const Box *parts, guint count, const GArray *crossing)
{
    g_autoptr(BoxIndex) index = box_index_new(parts, count);
    g_autoptr(GPtrArray) by_part = g_ptr_array_new_full(count, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(by_part, g_array_new(FALSE, FALSE, sizeof(guint)));
    for (guint k = 0; k < crossing->len; k++) {
        const GArray *met = box_index_search(index, cutter_at(overlay, crossing, k));
        for (guint i = 0; i < met->len; i++)
            g_array_append_val(by_part->pdata[g_array_index(met, guint, i)], g_array_index(crossing, guint, k));
    }
    for (guint i = 0; i < count; i++)
        split(overlay, &parts[i], by_part->pdata[i]);
}

static void split_by_middle(const Overlay *overlay, const Box *box, const GArray *crossing)
{
    const Box *pivot = middle_cutter(overlay, crossing);
    g_autoptr(GArray) parts = box_array_new();
    if (!overlay->skip_covered)
        box_intersect(box, pivot, box_at(g_array_set_size(parts, 1), 0));
    box_subtract(box, pivot, parts);
    if (parts->len > FEW_PARTS && crossing->len > FEW_CUTTERS) {
        split_each_by_index(overlay, box_at(parts, 0), parts->len, crossing);
        return;
    }
    for (guint i = 0; i < parts->len; i++)
        split(overlay, box_at(parts, i), crossing);
}

static void split(const Overlay *overlay, const Box *box, const GArray *positions)
{
    const guint covered_before = overlay->covering->len;
    g_autoptr(GArray) crossing = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < positions->len; i++) {
        const guint position = g_array_index(positions, guint, i);
        const Box *cutter = &overlay->cutters[position];
        if (box_contains(cutter, box)) {
            if (overlay->skip_covered)
                return;
            g_array_append_val(overlay->covering, position);
        } else if (box_meets(cutter, box)) {
            g_array_append_val(crossing, position);
        }
    }
    if (crossing->len == 0)
        overlay->visit(box, overlay->covering, overlay->data);
    else
        split_by_middle(overlay, box, crossing);
    g_array_set_size(overlay->covering, covered_before);
}

static void append_cell(const Box *cell, G_GNUC_UNUSED const GArray *covering, gpointer rest)
{
    g_array_append_vals(rest, cell, 1);
}

void overlay_subtract(const Box *box, const Box *cutters, const GArray *positions, GArray *rest)
{
    if (positions->len == 0) {
        g_array_append_vals(rest, box, 1);
        return;
    }
    g_autoptr(GArray) covering = g_array_new(FALSE, FALSE, sizeof(guint));
    split(
        &(Overlay){.cutters = cutters, .covering = covering, .skip_covered = true, .visit = append_cell, .data = rest},
        box, positions);
}

void overlay_cells(const Box *box, const Box *cutters, const GArray *positions, OverlayVisitor visit, gpointer data)
{
    g_autoptr(GArray) covering = g_array_new(FALSE, FALSE, sizeof(guint));
    split(&(Overlay){.cutters = cutters, .covering = covering, .skip_covered = false, .visit = visit, .data = data},
          box, positions);
}
