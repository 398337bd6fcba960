/* What a rank held and needed around a violation, cell by cell. */
#include "verify/checker.h"

enum { WINDOW_ROWS = 24, WINDOW_COLUMNS = 48 };

Box violation_window(const Violation *violation, const Box *bounds)
{
    Box window = *bounds;
    for (int d = 0; d < bounds->dims; d++) {
        const Range *range = &bounds->range[d];
        const int64_t length = d == bounds->dims - 1 ? WINDOW_COLUMNS : d == bounds->dims - 2 ? WINDOW_ROWS : 1;
        const int64_t centre = CLAMP(violation->element.at[d], range->lo, range->hi);
        const int64_t lo = MAX(MIN(centre - length / 2, range->hi - length + 1), range->lo);
        window.range[d] = (Range){lo, MIN(lo + length - 1, range->hi), 1};
    }
    return window;
}

ElementSet *picture_window_set(const Violation *violation, const SetSpace *space)
{
    const Box window = violation_window(violation, &space->layout.bounds);
    return set_of_boxes(space, &window, 1);
}

static void paint(char *cells, const ElementSet *window, const ElementSet *set, Cell cell)
{
    g_autoptr(ElementSet) visible = set_intersect(window, set);
    g_autoptr(GArray) runs = visible != NULL ? set_runs(visible) : runs_new();
    const Layout rows = {window->hull, 1, false};
    for (guint i = 0; i < runs->len; i++) {
        for (int64_t offset = run_at(runs, i)->start; offset < run_at(runs, i)->end; offset++) {
            const Point element = layout_point(&window->space->layout, offset);
            cells[layout_offset(&rows, &element)] = (char)cell;
        }
    }
}

void draw_violation(Violation *violation, const SetSpace *space, const ElementSet *backdrop, const ElementSet *used,
                    const ElementSet *bad)
{
    g_autoptr(ElementSet) window = picture_window_set(violation, space);
    violation->cells = g_strnfill((gsize)set_count(window), CELL_OTHER);
    paint(violation->cells, window, backdrop, CELL_BACKDROP);
    paint(violation->cells, window, used, CELL_USED);
    paint(violation->cells, window, bad, CELL_BAD);
}

void draw_wrong_values(Violation *violation, const Layout *layout, bool (*is_bad)(int64_t offset, gconstpointer data),
                       gconstpointer data)
{
    const Layout rows = {violation_window(violation, &layout->bounds), 1, false};
    const int64_t count = box_volume(&rows.bounds);
    violation->cells = g_strnfill((gsize)count, CELL_OTHER);
    for (int64_t cell = 0; cell < count; cell++) {
        const Point element = layout_point(&rows, cell);
        if (is_bad(layout_offset(layout, &element), data))
            violation->cells[cell] = CELL_BAD;
    }
}
