#include "verify/sets/runs.h"

GArray *runs_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Run));
}

void runs_add(GArray *runs, int64_t start, int64_t end)
{
    const Run run = {start, end};
    Run *last = runs->len > 0 ? run_at(runs, runs->len - 1) : NULL;
    if (last != NULL && last->start <= start && start <= last->end)
        last->end = MAX(last->end, end);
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
