/*
 * A basic set is cut into boxes in integers. Every division in its constraints repeats along a dimension with some
 * period, so within one residue of that period all constraints are linear. If they don't even change from one period to
 * the next, each residue of the dimension is one strided range; otherwise its values are taken one by one. One
 * dimension, the row, is spared that: there the linear constraints are solved, and leave one strided run.
 */
#include "model/polyhedra/scan.h"

#include "model/polyhedra/polyhedron.h"

enum {
    MAX_RUNS_TRIED = 1 << 26,
    RUNS_WORTH_A_HULL = 2048 /* isl takes about as long to find the exact bounds and strides */
};

typedef struct {
    const Polyhedron *polyhedron;
    Box hull;
    GPtrArray *constraints;       /* those that cut the hull */
    int64_t period[BOX_MAX_DIMS]; /* 0 where the values are taken one by one */
    Box starts;                   /* the first values of the ranges and runs to try */
    int row;
    Wide here[POLYHEDRON_MAX_TERMS], next[POLYHEDRON_MAX_TERMS]; /* the terms at a run's start, and a period on */
} RowScan;

/* Sets what each term gains over one period along `d`. Returns the period, or 0 if the hull is shorter. */
static int64_t find_period(const RowScan *scan, int d, Wide *gain)
{
    const Polyhedron *polyhedron = scan->polyhedron;
    const Range *range = &scan->hull.range[d];
    memset(gain, 0, (size_t)polyhedron_terms(polyhedron) * sizeof *gain);
    gain[d] = range->step;
    for (int k = 0; k < polyhedron->divisions; k++) {
        const Division *division = &polyhedron->division[k];
        const int term = polyhedron->dims + k;
        const Wide numerator = form_value(division->numerator, gain, term) - division->numerator->constant;
        const Wide common = greatest_common_divisor(ABS(numerator), division->denominator);
        g_assert(common > 0);
        const Wide factor = division->denominator / common;
        if (gain[d] * factor > range->hi - range->lo)
            return 0;
        for (int earlier = 0; earlier < term; earlier++)
            gain[earlier] *= factor;
        gain[term] = numerator / common;
    }
    return (int64_t)gain[d];
}

static bool constraints_repeat(const RowScan *scan, const Wide *gain)
{
    for (guint i = 0; i < scan->constraints->len; i++) {
        const LinearForm *form = scan->constraints->pdata[i];
        if (form_value(form, gain, polyhedron_terms(scan->polyhedron)) != form->constant)
            return false;
    }
    return true;
}

static Range first_period(const Range *range, int64_t period)
{
    return period == 0 ? *range : range_make(range->lo, MIN(range->hi, range->lo + period - 1), range->step);
}

/* The row is the dimension where solving saves most tries. */
static void plan_scan(RowScan *scan)
{
    const Polyhedron *polyhedron = scan->polyhedron;
    Range ranges[POLYHEDRON_MAX_TERMS];
    memcpy(ranges, scan->hull.range, (size_t)scan->hull.dims * sizeof(Range));
    polyhedron_bound_divisions(polyhedron, ranges);
    g_ptr_array_set_size(scan->constraints, 0);
    for (guint i = 0; i < polyhedron->constraints->len; i++)
        if (!form_holds_throughout(polyhedron->constraints->pdata[i], ranges, polyhedron_terms(polyhedron)))
            g_ptr_array_add(scan->constraints, polyhedron->constraints->pdata[i]);
    int64_t row_period = 0;
    double best_saving = 0;
    for (int d = 0; d < scan->hull.dims; d++) {
        Wide gain[POLYHEDRON_MAX_TERMS];
        const int64_t period = find_period(scan, d, gain);
        scan->period[d] = period > 0 && constraints_repeat(scan, gain) ? period : 0;
        scan->starts.range[d] = first_period(&scan->hull.range[d], scan->period[d]);
        const Range as_row = first_period(&scan->hull.range[d], period);
        const double saving = (double)range_count(&scan->starts.range[d]) / (double)range_count(&as_row);
        if (saving >= best_saving) {
            best_saving = saving;
            scan->row = d;
            row_period = period;
        }
    }
    scan->period[scan->row] = row_period;
    scan->starts.range[scan->row] = first_period(&scan->hull.range[scan->row], row_period);
}

static void fill_terms(const RowScan *scan, const Point *point, int64_t along_row, Wide *terms)
{
    for (int d = 0; d < scan->hull.dims; d++)
        terms[d] = point->at[d] + (d == scan->row ? along_row : 0);
    for (int k = 0; k < scan->polyhedron->divisions; k++)
        polyhedron_divide(scan->polyhedron, k, terms);
}

/* The members among `start` and the points whole periods further along the row. False if there are none. */
static bool solve_run(RowScan *scan, const Point *start, Range *run)
{
    const int64_t origin = start->at[scan->row];
    const int64_t period = scan->period[scan->row];
    const int terms = polyhedron_terms(scan->polyhedron);
    Wide *here = scan->here;
    Wide *next = scan->next;
    Wide first = 0;
    Wide last = period > 0 ? (scan->hull.range[scan->row].hi - origin) / period : 0;
    fill_terms(scan, start, 0, here);
    fill_terms(scan, start, last > 0 ? period : 0, next);
    for (guint i = 0; i < scan->constraints->len && first <= last; i++) {
        const Wide value = form_value(scan->constraints->pdata[i], here, terms);
        const Wide slope = form_value(scan->constraints->pdata[i], next, terms) - value;
        if (slope > 0)
            first = MAX(first, -quotient_rounded_down(value, slope));
        else if (slope < 0)
            last = MIN(last, quotient_rounded_down(value, -slope));
        else if (value < 0)
            return false;
    }
    if (first <= last)
        *run = range_make((int64_t)(origin + first * period), (int64_t)(origin + last * period), MAX(period, 1));
    return first <= last;
}

static bool scan_rows(RowScan *scan, BoxVisitor visit, gpointer data)
{
    const Layout order = {.bounds = scan->starts};
    Point start = box_first_point(&scan->starts);
    Box box = scan->hull;
    do {
        if (!solve_run(scan, &start, &box.range[scan->row]))
            continue;
        for (int d = 0; d < box.dims; d++)
            if (d != scan->row)
                box.range[d] = scan->period[d] > 0 ? range_make(start.at[d], scan->hull.range[d].hi, scan->period[d])
                                                   : (Range){start.at[d], start.at[d], 1};
        if (!visit(&box, data))
            return false;
    } while (layout_next_point(&order, &scan->starts, 0, &start));
    return true;
}

/* `runs` goes down by those that it tries. */
static bool scan_basic_set(__isl_keep isl_basic_set *basic, double *runs, BoxVisitor visit, gpointer data)
{
    g_autoptr(Polyhedron) polyhedron = polyhedron_new(basic);
    g_autoptr(GPtrArray) cutting = g_ptr_array_new();
    const int dims = isl_basic_set_dim(basic, isl_dim_set);
    RowScan scan = {.polyhedron = polyhedron, .hull.dims = dims, .starts.dims = dims, .constraints = cutting};
    Range ranges[POLYHEDRON_MAX_TERMS];
    for (int d = 0; d < dims; d++)
        ranges[d] = range_unbounded();
    if (polyhedron != NULL && !polyhedron_narrow(polyhedron, ranges))
        return true;
    bool is_bounded = polyhedron != NULL && dims > 0;
    for (int d = 0; d < dims; d++) {
        scan.hull.range[d] = ranges[d];
        is_bounded &= !range_is_open(&ranges[d]);
    }
    if (is_bounded)
        plan_scan(&scan);
    if (!is_bounded || (double)box_volume(&scan.starts) > MIN(*runs, RUNS_WORTH_A_HULL)) {
        g_autoptr(isl_set) set = isl_set_from_basic_set(isl_basic_set_copy(basic));
        bool is_box = false;
        if (isl_set_is_empty(set) == isl_bool_true)
            return true;
        if (!set_hull(set, &scan.hull, &is_box) || (!is_box && polyhedron == NULL))
            return false;
        if (is_box)
            return visit(&scan.hull, data);
        plan_scan(&scan);
    }
    *runs -= (double)box_volume(&scan.starts);
    return *runs >= 0 && scan_rows(&scan, visit, data);
}

bool scan_boxes_within(__isl_keep isl_set *set, double runs, BoxVisitor visit, gpointer data)
{
    g_autoptr(isl_set) explicit = isl_set_compute_divs(isl_set_copy(set));
    g_autoptr(isl_basic_set_list) parts = isl_set_get_basic_set_list(explicit);
    runs = MIN(runs, MAX_RUNS_TRIED);
    for (int i = 0; i < isl_basic_set_list_size(parts); i++) {
        g_autoptr(isl_basic_set) part = isl_basic_set_list_get_at(parts, i);
        if (!scan_basic_set(part, &runs, visit, data))
            return false;
    }
    return parts != NULL;
}

bool scan_boxes(__isl_keep isl_set *set, BoxVisitor visit, gpointer data)
{
    return scan_boxes_within(set, MAX_RUNS_TRIED, visit, data);
}
