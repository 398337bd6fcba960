#include "model/polyhedra/polyhedra.h"

#include <isl/ilp.h>
#include <isl/mat.h>
#include <isl/point.h>
#include <isl/space.h>
#include <isl/stride_info.h>

__isl_give isl_val *val_from_wide(isl_ctx *ctx, Wide number)
{
    const uint64_t magnitude[] = {(uint64_t)ABS(number), (uint64_t)(ABS(number) >> 64)};
    isl_val *val = isl_val_int_from_chunks(ctx, 2, sizeof(uint64_t), magnitude);
    return number < 0 ? isl_val_neg(val) : val;
}

bool val_to_coordinate(__isl_take isl_val *value, int64_t *coordinate)
{
    g_autoptr(isl_val) owned = value;
    if (isl_val_is_int(owned) != isl_bool_true || isl_val_cmp_si(owned, BOX_MAX_COORDINATE) > 0 ||
        isl_val_cmp_si(owned, -BOX_MAX_COORDINATE) < 0)
        return false;
    *coordinate = isl_val_get_num_si(owned);
    return true;
}

/* Keeps the coordinates first..last that lie less than `length` past a multiple of `period` from first. */
static __isl_give isl_basic_set *restrict_dimension(__isl_take isl_basic_set *set, int d, Slice slice)
{
    isl_ctx *ctx = isl_basic_set_get_ctx(set);
    set = isl_basic_set_lower_bound_val(set, isl_dim_set, (unsigned)d, isl_val_int_from_si(ctx, slice.first));
    set = isl_basic_set_upper_bound_val(set, isl_dim_set, (unsigned)d, isl_val_int_from_si(ctx, slice.last));
    if (slice.length >= slice.period || slice.last - slice.first < slice.length)
        return set;
    isl_aff *zero = isl_aff_zero_on_domain_space(isl_basic_set_get_space(set));
    isl_aff *position = isl_aff_set_coefficient_si(isl_aff_copy(zero), isl_dim_in, d, 1);
    position = isl_aff_add_constant_val(position, isl_val_int_from_si(ctx, -slice.first));
    position = isl_aff_mod_val(position, isl_val_int_from_si(ctx, slice.period));
    isl_aff *latest = isl_aff_add_constant_val(zero, isl_val_int_from_si(ctx, slice.length - 1));
    return isl_basic_set_intersect(set, slice.length == 1 ? isl_aff_eq_basic_set(position, latest)
                                                          : isl_aff_le_basic_set(position, latest));
}

__isl_give isl_set *set_from_share(isl_ctx *ctx, const Share *share)
{
    isl_basic_set *set = isl_basic_set_universe(isl_space_set_alloc(ctx, 0, (unsigned)share->dims));
    for (int d = 0; d < share->dims; d++)
        set = restrict_dimension(set, d, share->slice[d]);
    return isl_set_from_basic_set(set);
}

__isl_give isl_set *set_from_box(isl_ctx *ctx, const Box *box)
{
    const Share share = share_of_box(box);
    return set_from_share(ctx, &share);
}

static bool append_forms(GPtrArray *forms, __isl_keep isl_mat *rows, int64_t sign)
{
    const int columns = isl_mat_cols(rows);
    bool fits = columns > 0;
    for (int row = 0; fits && row < isl_mat_rows(rows); row++) {
        LinearForm *form = g_malloc0((size_t)columns * sizeof(int64_t));
        g_ptr_array_add(forms, form);
        for (int column = 0; fits && column < columns; column++) {
            int64_t *term = column == 0 ? &form->constant : &form->coefficient[column - 1];
            fits = val_to_coordinate(isl_mat_get_element_val(rows, row, column), term);
            *term *= sign;
        }
    }
    return fits;
}

GPtrArray *basic_set_constraints(__isl_keep isl_basic_set *set)
{
    g_autoptr(GPtrArray) forms = g_ptr_array_new_with_free_func(g_free);
    isl_mat *equal = isl_basic_set_equalities_matrix(set, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div);
    isl_mat *above = isl_basic_set_inequalities_matrix(set, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div);
    const bool fits = append_forms(forms, equal, 1) && append_forms(forms, equal, -1) && append_forms(forms, above, 1);
    isl_mat_free(equal);
    isl_mat_free(above);
    return fits ? g_steal_pointer(&forms) : NULL;
}

static bool bounds_one_dimension(const LinearForm *form, Box *box)
{
    int terms = 0;
    for (int d = 0; d < box->dims; d++) {
        Range *range = &box->range[d];
        if (form->coefficient[d] == 1)
            range->lo = MAX(range->lo, -form->constant);
        else if (form->coefficient[d] == -1)
            range->hi = MIN(range->hi, form->constant);
        terms += form->coefficient[d] == 0 ? 0 : ABS(form->coefficient[d]) == 1 ? 1 : 2;
    }
    return terms == 1;
}

/* Most sets are written as boxes already, which spares solving for their bounds. */
static bool read_plain_box(__isl_keep isl_set *set, Box *box)
{
    if (isl_set_n_basic_set(set) != 1)
        return false;
    g_autoptr(isl_basic_set_list) list = isl_set_get_basic_set_list(set);
    g_autoptr(isl_basic_set) only = isl_basic_set_list_get_at(list, 0);
    g_autoptr(GPtrArray) forms = isl_basic_set_dim(only, isl_dim_div) == 0 ? basic_set_constraints(only) : NULL;
    for (int d = 0; d < box->dims; d++)
        box->range[d] = (Range){INT64_MIN, INT64_MAX, 1};
    for (guint i = 0; forms != NULL && i < forms->len; i++)
        if (!bounds_one_dimension(forms->pdata[i], box))
            return false;
    for (int d = 0; d < box->dims; d++)
        if (box->range[d].lo == INT64_MIN || box->range[d].hi == INT64_MAX || box->range[d].lo > box->range[d].hi)
            return false;
    return forms != NULL;
}

/* A stride whose offset varies with other dimensions, as on a chequerboard, is no stride of the hull. */
static int64_t uniform_stride(__isl_keep isl_set *set, int d)
{
    isl_stride_info *info = isl_set_get_stride_info(set, d);
    g_autoptr(isl_aff) offset = isl_stride_info_get_offset(info);
    int64_t stride = 1;
    if (!val_to_coordinate(isl_stride_info_get_stride(info), &stride) || isl_aff_is_cst(offset) != isl_bool_true)
        stride = 1;
    isl_stride_info_free(info);
    return MAX(stride, 1);
}

/*
 * isl's fault needs divisions, so a set without them is simply coalesced. With them, the result is kept only if it has
 * fewer parts and isl finds it equal to what it came from.
 */
__isl_give isl_set *set_coalesced(__isl_take isl_set *taken)
{
    if (isl_set_n_basic_set(taken) <= 1 || isl_set_involves_locals(taken) == isl_bool_false)
        return isl_set_coalesce(taken);
    if (set_is_tangled(taken))
        return taken;
    g_autoptr(isl_set) set = taken;
    g_autoptr(isl_set) fewer = isl_set_coalesce(isl_set_copy(set));
    const bool is_better =
        isl_set_n_basic_set(fewer) < isl_set_n_basic_set(set) && isl_set_is_equal(fewer, set) == isl_bool_true;
    return isl_set_copy(is_better ? fewer : set);
}

__isl_give isl_pw_aff *function_coalesced(__isl_take isl_pw_aff *taken)
{
    g_autoptr(isl_pw_aff) function = taken;
    g_autoptr(isl_pw_aff) fewer = isl_pw_aff_coalesce(isl_pw_aff_copy(function));
    return isl_pw_aff_copy(function == NULL || isl_pw_aff_is_equal(fewer, function) == isl_bool_true ? fewer
                                                                                                     : function);
}

/* isl 0.25 takes an empty part to have the least value 0. */
static __isl_give isl_set *without_empty_parts(__isl_keep isl_set *set)
{
    g_autoptr(isl_basic_set_list) parts = isl_set_get_basic_set_list(set);
    isl_set *kept = isl_set_empty(isl_set_get_space(set));
    for (int i = 0; i < isl_basic_set_list_size(parts); i++) {
        g_autoptr(isl_basic_set) part = isl_basic_set_list_get_at(parts, i);
        if (isl_basic_set_is_empty(part) != isl_bool_true)
            kept = isl_set_union(kept, isl_set_from_basic_set(g_steal_pointer(&part)));
    }
    return kept;
}

/*
 * Each dimension runs from the set's least value there to its greatest, which are two integer programs, in the stride
 * that isl finds for it. The hull holds the set by construction, so the set is a box if it holds the hull.
 */
bool set_hull(__isl_keep isl_set *given, Box *hull, bool *is_box)
{
    hull->dims = isl_set_dim(given, isl_dim_set);
    *is_box = hull->dims >= 0 && read_plain_box(given, hull);
    if (*is_box || hull->dims < 0)
        return *is_box;
    g_autoptr(isl_set) set = isl_set_n_basic_set(given) > 1 ? without_empty_parts(given) : isl_set_copy(given);
    for (int d = 0; d < hull->dims; d++) {
        int64_t lo = 0;
        int64_t hi = 0;
        if (!val_to_coordinate(isl_set_dim_min_val(isl_set_copy(set), d), &lo) ||
            !val_to_coordinate(isl_set_dim_max_val(isl_set_copy(set), d), &hi))
            return false;
        hull->range[d] = range_make(lo, hi, lo == hi ? 1 : uniform_stride(set, d));
    }
    g_autoptr(isl_set) around = set_from_box(isl_set_get_ctx(set), hull);
    *is_box = isl_set_is_subset(around, set) == isl_bool_true;
    return true;
}

bool set_least_point(__isl_keep isl_set *set, int64_t *coordinates)
{
    if (isl_set_is_empty(set) != isl_bool_false)
        return false;
    g_autoptr(isl_point) point = isl_set_sample_point(isl_set_lexmin(isl_set_copy(set)));
    for (int d = 0; d < isl_set_dim(set, isl_dim_set); d++) {
        g_autoptr(isl_val) value = isl_point_get_coordinate_val(point, isl_dim_set, d);
        coordinates[d] = isl_val_get_num_si(value);
    }
    return point != NULL;
}
