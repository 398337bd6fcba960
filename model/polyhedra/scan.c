/*
 * A basic set that is no box is cut into rows along one dimension, in integers. Every division in its constraints
 * repeats along the row with some period, so within one residue of that period all constraints are linear, and
 * leave one strided run.
 */
#include "model/polyhedra/scan.h"

enum { MAX_RUNS_TRIED = 1 << 26, MAX_DIVISIONS = 32 };

typedef __int128 Wide;

typedef struct {
    Box hull;
    int divisions;
    GPtrArray *constraints;
    int64_t numerator[MAX_DIVISIONS][1 + BOX_MAX_DIMS + MAX_DIVISIONS]; /* as a LinearForm */
    int64_t denominator[MAX_DIVISIONS];
    bool coupled[BOX_MAX_DIMS];
    int row;
    int64_t period;
} RowScan;

static const LinearForm *numerator_of(const RowScan *scan, int division)
{
    return (const LinearForm *)scan->numerator[division];
}

static bool read_division(RowScan *scan, __isl_keep isl_basic_set *set, int division)
{
    g_autoptr(isl_aff) aff = isl_basic_set_get_div(set, division);
    if (!val_to_coordinate(isl_aff_get_denominator_val(aff), &scan->denominator[division]))
        return false;
    aff = isl_aff_scale_val(aff, isl_aff_get_denominator_val(aff));
    int64_t *terms = scan->numerator[division];
    bool fits = val_to_coordinate(isl_aff_get_constant_val(aff), terms++);
    for (int d = 0; fits && d < scan->hull.dims; d++)
        fits = val_to_coordinate(isl_aff_get_coefficient_val(aff, isl_dim_in, d), terms++);
    for (int k = 0; fits && k < isl_aff_dim(aff, isl_dim_div); k++, terms++)
        fits =
            val_to_coordinate(isl_aff_get_coefficient_val(aff, isl_dim_div, k), terms) && (k < division || *terms == 0);
    return fits;
}

static void note_coupling(RowScan *scan, const LinearForm *form, int terms_allowed)
{
    int terms = 0;
    for (int k = 0; k < scan->hull.dims + scan->divisions; k++)
        terms += form->coefficient[k] != 0;
    for (int d = 0; terms > terms_allowed && d < scan->hull.dims; d++)
        scan->coupled[d] |= form->coefficient[d] != 0;
}

static void choose_row(RowScan *scan)
{
    for (guint i = 0; i < scan->constraints->len; i++)
        note_coupling(scan, scan->constraints->pdata[i], 1);
    for (int k = 0; k < scan->divisions; k++)
        note_coupling(scan, numerator_of(scan, k), 0);
    for (int d = 0; d < scan->hull.dims; d++)
        if (scan->coupled[d] && (!scan->coupled[scan->row] ||
                                 range_count(&scan->hull.range[d]) >= range_count(&scan->hull.range[scan->row])))
            scan->row = d;

    /* A period as long as the row leaves single points, which are linear too. */
    const Range *row = &scan->hull.range[scan->row];
    bool follows_row[MAX_DIVISIONS] = {false};
    scan->period = row->step;
    for (int k = 0; k < scan->divisions; k++) {
        const LinearForm *form = numerator_of(scan, k);
        follows_row[k] = form->coefficient[scan->row] != 0;
        for (int earlier = 0; earlier < k; earlier++)
            follows_row[k] |= follows_row[earlier] && form->coefficient[scan->hull.dims + earlier] != 0;
        if (follows_row[k])
            scan->period = (int64_t)MIN((Wide)scan->period * scan->denominator[k], row->hi - row->lo + row->step);
    }
}

static Wide floor_divide(Wide a, Wide b)
{
    return a / b - (a % b < 0);
}

static Wide evaluate(const LinearForm *form, const Wide *values, int count)
{
    Wide sum = form->constant;
    for (int k = 0; k < count; k++)
        sum += form->coefficient[k] * values[k];
    return sum;
}

static void fill_values(const RowScan *scan, const Point *point, int64_t along_row, Wide *values)
{
    const int dims = scan->hull.dims;
    for (int d = 0; d < dims; d++)
        values[d] = d == scan->row ? along_row : point->at[d];
    for (int k = 0; k < scan->divisions; k++)
        values[dims + k] = floor_divide(evaluate(numerator_of(scan, k), values, dims + k), scan->denominator[k]);
}

/* The members of start, start + period, ... in the row through `point`. False if there are none. */
static bool solve_run(const RowScan *scan, const Point *point, int64_t start, Range *run)
{
    Wide here[BOX_MAX_DIMS + MAX_DIVISIONS] = {0};
    Wide next[BOX_MAX_DIMS + MAX_DIVISIONS] = {0};
    Wide first = 0;
    Wide last = (scan->hull.range[scan->row].hi - start) / scan->period;
    fill_values(scan, point, start, here);
    fill_values(scan, point, last > 0 ? start + scan->period : start, next);
    for (guint i = 0; i < scan->constraints->len && first <= last; i++) {
        const Wide value = evaluate(scan->constraints->pdata[i], here, scan->hull.dims + scan->divisions);
        const Wide slope = evaluate(scan->constraints->pdata[i], next, scan->hull.dims + scan->divisions) - value;
        if (slope > 0)
            first = MAX(first, -floor_divide(value, slope));
        else if (slope < 0)
            last = MIN(last, floor_divide(value, -slope));
        else if (value < 0)
            return false;
    }
    if (first <= last)
        *run =
            range_make((int64_t)(start + first * scan->period), (int64_t)(start + last * scan->period), scan->period);
    return first <= last;
}

static bool scan_rows(const RowScan *scan, BoxVisitor visit, gpointer data)
{
    const Range *row = &scan->hull.range[scan->row];
    const int64_t residues = MIN(scan->period / row->step, range_count(row));
    Layout rows = {.bounds = scan->hull};
    for (int d = 0; d < scan->hull.dims; d++)
        if (!scan->coupled[d] || d == scan->row)
            rows.bounds.range[d] = range_make(scan->hull.range[d].lo, scan->hull.range[d].lo, 1);
    if (box_volume(&rows.bounds) > MAX_RUNS_TRIED / residues)
        return false;

    Point point = box_first_point(&rows.bounds);
    do {
        Box box = scan->hull;
        for (int d = 0; d < box.dims; d++)
            if (scan->coupled[d])
                box.range[d] = (Range){point.at[d], point.at[d], 1};
        for (int64_t residue = 0; residue < residues; residue++)
            if (solve_run(scan, &point, row->lo + residue * row->step, &box.range[scan->row]) && !visit(&box, data))
                return false;
    } while (layout_next_point(&rows, &rows.bounds, 0, &point));
    return true;
}

static bool scan_basic_set(__isl_keep isl_basic_set *basic, BoxVisitor visit, gpointer data)
{
    g_autoptr(isl_set) set = isl_set_from_basic_set(isl_basic_set_copy(basic));
    if (isl_set_is_empty(set) == isl_bool_true)
        return true;
    Box hull;
    bool is_box = false;
    if (!set_hull(set, &hull, &is_box))
        return false;
    if (is_box)
        return visit(&hull, data);

    g_autoptr(GPtrArray) constraints = basic_set_constraints(basic);
    RowScan scan = {.hull = hull, .divisions = isl_basic_set_dim(basic, isl_dim_div), .constraints = constraints};
    if (constraints == NULL || scan.divisions > MAX_DIVISIONS)
        return false;
    for (int k = 0; k < scan.divisions; k++)
        if (!read_division(&scan, basic, k))
            return false;
    choose_row(&scan);
    return scan_rows(&scan, visit, data);
}

bool scan_boxes(__isl_keep isl_set *set, BoxVisitor visit, gpointer data)
{
    g_autoptr(isl_set) explicit = isl_set_compute_divs(isl_set_copy(set));
    g_autoptr(isl_basic_set_list) parts = isl_set_get_basic_set_list(explicit);
    for (int i = 0; i < isl_basic_set_list_size(parts); i++) {
        g_autoptr(isl_basic_set) part = isl_basic_set_list_get_at(parts, i);
        if (!scan_basic_set(part, visit, data))
            return false;
    }
    return parts != NULL;
}
