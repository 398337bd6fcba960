#include "verify/sets/runs.h"

GArray *runs_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Run));
}

void runs_add(GArray *runs, int64_t start, int64_t end)
{
    const Run run = {start, end};
    if (runs->len > 0 && run_at(runs, runs->len - 1)->end == start)
        run_at(runs, runs->len - 1)->end = end;
    else
        g_array_append_val(runs, run);
}

bool runs_add_box(GArray *runs, const Layout *layout, const Box *box)
{
    const Range *fastest = box->dims > 0 ? &box->range[layout_dimension(layout, 0)] : NULL;
    const bool by_rows = fastest != NULL && fastest->step == 1;
    Point point = box_first_point(box);
    do {
        const int64_t start = layout_offset(layout, &point);
        runs_add(runs, start, start + (by_rows ? range_count(fastest) : 1));
    } while (runs->len <= RUNS_MAX && layout_next_point(layout, box, by_rows, &point));
    return runs->len <= RUNS_MAX;
}

static gint compare_starts(gconstpointer a, gconstpointer b)
{
    const Run *left = a;
    const Run *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

void runs_normalise(GArray *runs)
{
    g_array_sort(runs, compare_starts);
    guint kept = 0;
    for (guint i = 0; i < runs->len; i++) {
        Run *last = kept > 0 ? run_at(runs, kept - 1) : NULL;
        if (last != NULL && run_at(runs, i)->start <= last->end)
            last->end = MAX(last->end, run_at(runs, i)->end);
        else
            *run_at(runs, kept++) = *run_at(runs, i);
    }
    g_array_set_size(runs, kept);
}

/* The starts and ends in order: a set holds the offsets that come after an odd number of its edges. */
static int64_t edge(const GArray *runs, guint i)
{
    if (i == 2 * runs->len)
        return INT64_MAX;
    return i % 2 == 0 ? run_at(runs, i / 2)->start : run_at(runs, i / 2)->end;
}

GArray *runs_combine(SetOperation operation, const GArray *a, const GArray *b)
{
    GArray *result = runs_new();
    guint passed_a = 0;
    guint passed_b = 0;
    for (int64_t at = MIN(edge(a, 0), edge(b, 0)); at != INT64_MAX;) {
        passed_a += edge(a, passed_a) == at;
        passed_b += edge(b, passed_b) == at;
        const int64_t next = MIN(edge(a, passed_a), edge(b, passed_b));
        const bool in_a = passed_a % 2 == 1;
        const bool in_b = passed_b % 2 == 1;
        if (operation == SET_UNION ? in_a || in_b : in_a && in_b == (operation == SET_INTERSECT))
            runs_add(result, at, next);
        at = next;
    }
    return result;
}

int64_t runs_count(const GArray *runs)
{
    int64_t count = 0;
    for (guint i = 0; i < runs->len; i++)
        count += run_at(runs, i)->end - run_at(runs, i)->start;
    return count;
}

Box runs_hull(const GArray *runs, const Layout *layout)
{
    Box hull = {.dims = layout->bounds.dims};
    for (int d = 0; d < hull.dims; d++)
        hull.range[d] = (Range){INT64_MAX, INT64_MIN, 1};
    for (guint i = 0; i < runs->len; i++) {
        const Point first = layout_point(layout, run_at(runs, i)->start);
        const Point last = layout_point(layout, run_at(runs, i)->end - 1);
        /* Once a run crosses into another row, it reaches both ends of every faster dimension. */
        bool wraps = false;
        for (int level = hull.dims - 1; level >= 0; level--) {
            const int d = layout_dimension(layout, level);
            hull.range[d].lo = MIN(hull.range[d].lo, wraps ? layout->bounds.range[d].lo : first.at[d]);
            hull.range[d].hi = MAX(hull.range[d].hi, wraps ? layout->bounds.range[d].hi : last.at[d]);
            wraps |= first.at[d] != last.at[d];
        }
    }
    return hull;
}
