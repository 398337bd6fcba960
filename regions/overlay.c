/* Like quicksort: split the box by its middle cutter, and pass each part only the cutters that meet it. */
#include "regions/overlay.h"

typedef struct {
    const Box *cutters;
    GArray *covering;
    bool skip_covered;
    OverlayVisitor visit;
    gpointer data;
} Overlay;

static void split(const Overlay *overlay, const Box *box, const GArray *positions);

static void split_by_middle(const Overlay *overlay, const Box *box, const GArray *crossing)
{
    const Box *pivot = &overlay->cutters[g_array_index(crossing, guint, crossing->len / 2)];
    g_autoptr(GArray) parts = box_array_new();
    g_array_set_size(parts, 1);
    box_intersect(box, pivot, box_at(parts, 0));
    box_subtract(box, pivot, parts);
    for (guint i = overlay->skip_covered ? 1 : 0; i < parts->len; i++)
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
